package steps

import (
	"github.com/eckart-go/eckart/matrix"
)

// total scales a row of counts to a fixed sum. Missing values count as zero.
type total struct{}

func (total) Name() string             { return "normalize_total" }
func (total) Set(p *matrix.Preprocess) { p.Normalize = matrix.NormTotal }
func (total) Undo([]float64) bool      { return false }

func (total) Apply(indices []int32, values []float64) *matrix.CellError {
	const wanted = 10000
	if fault := findNegative(indices, values); fault != nil {
		return fault
	}
	sum := 0.0
	for _, v := range values {
		if v > 0 {
			sum += v
		}
	}
	for t := 0; t < len(values) && sum > 0; t++ {
		values[t] = values[t] / sum * wanted
	}
	return nil
}

func findNegative(indices []int32, values []float64) *matrix.CellError {
	return find(indices, values, func(v float64) bool { return v < 0 }, "is negative, but the logarithm and the row total are for counts")
}
