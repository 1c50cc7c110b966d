// Package number reads decimal numbers from text without allocating. Every
// value is the one that strconv.ParseFloat gives, bit for bit.
package number

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// maxDigits is the number of decimal digits that always fit in a uint64.
const maxDigits = 19

// Parse reads all of text as a decimal number, or as inf, infinity or nan in
// any case and with any sign. Unlike strconv it takes neither hexadecimal nor
// underscores, and a number too large for a float64 is infinite, not an error.
func Parse(text []byte) (value float64, ok bool) {
	if value, n := Scan(text, '.'); n > 0 {
		return value, n == len(text)
	}
	sign := 1
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			sign = -1
		}
		text = text[1:]
	}
	switch {
	case bytes.EqualFold(text, []byte("inf")), bytes.EqualFold(text, []byte("infinity")):
		return math.Inf(sign), true
	case bytes.EqualFold(text, []byte("nan")):
		return math.NaN(), true
	}
	return 0, false
}

// Scan reads the longest decimal number at the start of text, whose decimal
// mark is point, and returns its length, which is 0 if there is none. It is
// fastest when text runs on for eight bytes past the number.
func Scan(text []byte, point byte) (value float64, n int) {
	if len(text) == 0 {
		return 0, 0
	}
	// Signs are random in real data, so they must not cost a branch.
	var negative uint64
	if text[0] == '-' {
		negative = 1
	}
	n = int(negative)
	if text[0] == '+' {
		n = 1
	}
	first := n
	var mantissa uint64
	for ; n < len(text) && text[n]-'0' < 10; n++ {
		mantissa = mantissa*10 + uint64(text[n]-'0')
	}
	digits, exponent := n-first, 0
	if n < len(text) && text[n] == point {
		var count int
		mantissa, count = appendDigits(mantissa, text[n+1:])
		n += 1 + count
		digits += count
		exponent = -count
	}
	if digits == 0 {
		return 0, 0
	}
	if digits > maxDigits {
		digits -= leadingZeros(text[first:n], point)
	}
	if n+1 < len(text) && text[n]|0x20 == 'e' {
		power, length := scanExponent(text[n+1:])
		exponent += power
		n += length
	}
	if digits <= maxDigits {
		if value, ok := compose(mantissa, exponent); ok {
			return math.Float64frombits(math.Float64bits(value) | negative<<63), n
		}
	}
	return parseSlowly(text[:n], point), n
}

// ScanCount reads the digits at the start of text as a whole number and
// returns their length, which is 0 if there are none or more than 18.
func ScanCount(text []byte) (value int64, n int) {
	digits, n := appendDigits(0, text)
	if n >= maxDigits {
		return 0, 0
	}
	return int64(digits), n
}

var powersOfTen = [8]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// appendDigits continues mantissa, modulo 2⁶⁴, with the digits that start text.
func appendDigits(mantissa uint64, text []byte) (result uint64, n int) {
	for n+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[n:]) ^ 0x3030303030303030
		// Adding 0x76 sets a byte's top bit if it is above 9. A carry can only
		// come out of a byte that is no digit, and so spoils later bytes only.
		if others := (word + 0x7676767676767676 | word) & 0x8080808080808080; others != 0 {
			count := bits.TrailingZeros64(others) / 8 & 7
			return mantissa*powersOfTen[count] + eightDigits(word<<8<<(56-8*uint(count))), n + count
		}
		mantissa = mantissa*1e8 + eightDigits(word)
		n += 8
	}
	for ; n < len(text) && text[n]-'0' < 10; n++ {
		mantissa = mantissa*10 + uint64(text[n]-'0')
	}
	return mantissa, n
}

// eightDigits joins eight digit values, the leading one in the lowest byte,
// into pairs, then fours, then one number.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func leadingZeros(text []byte, point byte) (count int) {
	for _, c := range text {
		if c == '0' {
			count++
		} else if c != point {
			break
		}
	}
	return count
}

// scanExponent reads what follows an e. The length counts the e too, and is 0
// if no exponent follows.
func scanExponent(text []byte) (power, length int) {
	const beyondAnyFloat = 1 << 27
	n := 0
	if text[0] == '-' || text[0] == '+' {
		n = 1
	}
	first := n
	for ; n < len(text) && text[n]-'0' < 10; n++ {
		power = min(power*10+int(text[n]-'0'), beyondAnyFloat)
	}
	if n == first {
		return 0, 0
	}
	if text[0] == '-' {
		power = -power
	}
	return power, n + 1
}

func parseSlowly(text []byte, point byte) float64 {
	if point != '.' {
		text = bytes.Replace(text, []byte{point}, []byte{'.'}, 1)
	}
	// The syntax is known to be right, and a range error comes with ±Inf.
	value, _ := strconv.ParseFloat(string(text), 64)
	return value
}
