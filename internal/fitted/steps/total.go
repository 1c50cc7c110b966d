package steps

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// Total is the sum that a row of counts is scaled to.
const Total = 10000

// total scales a row of counts to a fixed sum. Missing values count as zero.
type total struct{}

func (total) Name() string             { return "normalize_total" }
func (total) Set(p *matrix.Preprocess) { p.Normalize = matrix.NormTotal }
func (total) Undo([]float64) bool      { return false }

func (s total) from(p matrix.Preprocess) (Step, bool) {
	return s, p.Normalize == matrix.NormTotal && p.Values != matrix.ValuesLogged
}

func (total) join(p *Program) {
	p.counts, p.sizer, p.points = true, totalOf, append(p.points, func(x, sum float64) float64 { return x / sum * Total })
}

// totalOf gives a row of zeros the size 1, so that it stays as it is.
func totalOf(r *row) (float64, *matrix.CellError) {
	if r.total == 0 {
		return 1, nil
	}
	return r.total, nil
}

// hellinger takes the root of each count's share of its row, after which the
// distance between rows is Hellinger's (Legendre and Gallagher, 2001).
type hellinger struct{}

func (hellinger) Name() string                            { return "hellinger" }
func (hellinger) Set(p *matrix.Preprocess)                { p.Hellinger = true }
func (s hellinger) from(p matrix.Preprocess) (Step, bool) { return s, p.Hellinger }

func (hellinger) join(p *Program) {
	p.counts, p.sizer, p.points = true, totalOf, append(p.points, func(x, sum float64) float64 { return math.Sqrt(x / sum) })
}

func (hellinger) Undo(row []float64) bool {
	for j, v := range row {
		row[j] = max(v, 0) * max(v, 0)
	}
	return false
}
