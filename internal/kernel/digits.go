package kernel

const (
	longest = 15 // bytes in a field
	window  = 64 // bytes that must remain in the text for a field to be read
)

// Digits reads runs of decimal fields, such as -12.345678. A field of up to 15
// bytes has a mantissa below 2⁵³ and a power of ten that is exact too, so one
// division gives the correctly rounded value. Longer fields are only taken
// apart, and the caller rounds them.
type Digits struct {
	// Pairs reads fields from the start of text into dst, two at a time. A field
	// is a minus or none, and digits with at most one point among them. Each is
	// followed by sep, or the last by CR or LF. It stops before the first pair
	// that is otherwise, and returns the number of fields read and the index past
	// the byte that follows the last. Both marks must be ASCII.
	Pairs func(dst []float64, text []byte, sep, point byte) (count, next int)

	decimals func(dst []Decimal, text []byte, sep, point byte) int
}

// Decimal is a field whose value is ±Mantissa × 10^Power.
type Decimal struct {
	Mantissa uint64 // its significant digits, padded with zeros to 19
	Power    int16
	Negative uint16 // 1 or 0
	Next     uint32 // the index past the byte that follows the field
}

// Decimals takes apart the fields at the start of text and returns their count.
// A field is spaces or none, a minus or none, digits with at most one point
// among them, of which at most 19 are significant, and an exponent such as e-05
// or none. Each is followed by sep, or the last by CR or LF. Decimals may stop
// at any field, and does at the first that is otherwise. Without vector
// instructions it reads none: its twin is the caller's scanner, which is faster
// there than anything with this contract.
func (k *Digits) Decimals(dst []Decimal, text []byte, sep, point byte) int {
	return k.decimals(borrow(dst), borrow(text), sep, point)
}

func noDecimals([]Decimal, []byte, byte, byte) int { return 0 }

func pairs(dst []float64, text []byte, sep, point byte) (count, next int) {
	for count+2 <= len(dst) && next+window <= len(text) {
		first, n := field(text[next:], point)
		if n == 0 || text[next+n] != sep {
			break
		}
		second, m := field(text[next+n+1:], point)
		end := text[next+n+1+m]
		if m == 0 || end != sep && end != '\n' && end != '\r' {
			break
		}
		dst[count], dst[count+1] = first, second
		count, next = count+2, next+n+m+2
		if end != sep {
			break
		}
	}
	return count, next
}

// divisors holds the powers of ten, and then their negatives.
var divisors = func() (table [2][longest + 1]float64) {
	for i, power := 0, 1.0; i <= longest; i, power = i+1, power*10 {
		table[0][i], table[1][i] = power, -power
	}
	return table
}()

// field returns the value and length of the field that starts text, or length 0.
func field(text []byte, point byte) (value float64, n int) {
	text = text[:longest]
	sign := 0
	if text[0] == '-' {
		sign = 1
	}
	var mantissa int64
	for n = sign; n < len(text) && text[n]-'0' < 10; n++ {
		mantissa = mantissa*10 + int64(text[n]-'0')
	}
	whole, decimals := n-sign, 0
	if n < len(text) && text[n] == point {
		for n++; n < len(text) && text[n]-'0' < 10; n++ {
			mantissa = mantissa*10 + int64(text[n]-'0')
			decimals++
		}
	}
	if whole+decimals == 0 {
		return 0, 0
	}
	return float64(mantissa) / divisors[sign][decimals], n
}
