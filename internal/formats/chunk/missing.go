package chunk

import "math"

// BlankOut turns the values that stand for no value into NaN.
func BlankOut(values []float64, missing float64) {
	for i, value := range values {
		if value == missing {
			values[i] = math.NaN()
		}
	}
}
