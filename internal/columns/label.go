package columns

import (
	"fmt"
	"math"
	"strconv"
)

// NumberLabel returns a float of the given bits as a label: without an exponent
// if it is of ordinary size, and empty if it is missing.
func NumberLabel(value float64, bits int) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return ""
	case size == math.Trunc(size) && size < 1e21:
		return strconv.FormatFloat(value, 'f', 0, bits)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

// Called returns a column's name, or else its position from 1.
func Called(names []string, j int) string {
	if names == nil {
		return fmt.Sprint("column ", j+1)
	}
	return names[j]
}
