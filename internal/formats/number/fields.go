package number

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
)

// Fields reads up to len(dst) numbers with the ASCII byte sep between them and
// perhaps spaces before them. It stops before the first field that is anything
// else or is not followed by sep, CR or LF. It returns how many it read, and
// the index of the byte after the last of them.
func Fields(dst []float64, text []byte, sep, point byte) (count, end int) {
	// The fastest kernel takes only short, plain numbers. Where it twice running
	// finds none, the rest are likely to be long too.
	const patience = 2
	for at, misses := 0, 0; count < len(dst); at = end + 1 {
		n, next := 0, 0
		if misses < patience {
			if n, next = kernel.Active.Digits.Pairs(dst[count:], text[at:], sep, point); n > 0 {
				misses = 0
			}
		}
		if n == 0 {
			room := dst[count:]
			if misses++; misses < patience {
				room = room[:min(2, len(room))]
			}
			n, next = longFields(room, text[at:], sep, point)
		}
		if n == 0 {
			value, length := oneField(text[at:], sep, point)
			if length == 0 {
				break
			}
			dst[count], n, next = value, 1, length
		}
		if count, end = count+n, at+next-1; text[end] != sep {
			break
		}
	}
	return count, end
}

// longFields returns how many fields it read, and the index past the byte that
// follows them.
func longFields(dst []float64, text []byte, sep, point byte) (count, next int) {
	var parts [32]kernel.Decimal
	count = kernel.Active.Digits.Decimals(parts[:min(len(dst), len(parts))], text, sep, point)
	for i, part := range parts[:count] {
		value, ok := composeWide(part.Mantissa, int(part.Power))
		if dst[i] = math.Float64frombits(math.Float64bits(value) | uint64(part.Negative)<<63); !ok {
			dst[i], _ = oneField(text[next:], sep, point)
		}
		next = int(part.Next)
	}
	return count, next
}

// oneField returns the index past the byte that follows the field, or 0.
func oneField(text []byte, sep, point byte) (value float64, next int) {
	for next < len(text) && text[next] == ' ' {
		next++
	}
	value, length := Scan(text[next:], point)
	if next += length; length == 0 || next == len(text) || text[next] != sep && text[next] != '\n' && text[next] != '\r' {
		return 0, 0
	}
	return value, next + 1
}
