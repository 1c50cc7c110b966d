package steps

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// log1p replaces a count x by ln(1 + x).
type log1p struct{}

func (log1p) Name() string             { return "log1p" }
func (log1p) Set(p *matrix.Preprocess) { p.Log1p = true }

func (log1p) Apply(indices []int32, values []float64) *matrix.CellError {
	fault := findNegative(indices, values)
	for t, v := range values {
		values[t] = math.Log1p(v)
	}
	return fault
}

func (log1p) Undo(row []float64) bool {
	for j, v := range row {
		row[j] = math.Expm1(v)
	}
	return true
}
