package figure

import (
	"math"
	"strconv"
)

// Values are numbers that JSON gives to the precision of a figure, with null for NaN.
type Values []float64

// Range returns the least and the greatest value that is not NaN.
func (v Values) Range() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, x := range v {
		if !math.IsNaN(x) {
			low, high = min(low, x), max(high, x)
		}
	}
	return low, high
}

// Digits returns the significant digits that resolve the range to four.
func (v Values) Digits() int {
	const digits = 4
	low, high := v.Range()
	if !(high > low) {
		return digits
	}
	return digits + int(min(max(0, math.Round(math.Log10(max(-low, high)/(high-low)))), 10))
}

// MarshalJSON writes whole numbers in full.
func (v Values) MarshalJSON() ([]byte, error) { return v.list(v.Digits()), nil }

// list writes JSON with so many digits, or all for -1.
func (v Values) list(digits int) []byte {
	text := []byte{'['}
	for i, x := range v {
		if i > 0 {
			text = append(text, ',')
		}
		switch {
		case math.IsNaN(0 * x):
			text = append(text, "null"...)
		case x == math.Trunc(x) && math.Abs(x) < 1e12:
			text = strconv.AppendInt(text, int64(x), 10)
		default:
			text = strconv.AppendFloat(text, x, 'g', digits, 64)
		}
	}
	return append(text, ']')
}
