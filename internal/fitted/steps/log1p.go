package steps

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// log1p replaces a count x by ln(1 + x).
type log1p struct{}

func (log1p) Name() string             { return "log1p" }
func (log1p) Set(p *matrix.Preprocess) { p.Log1p = true }

func (s log1p) from(p matrix.Preprocess) (Step, bool) {
	return s, p.Log1p && p.Values != matrix.ValuesLogged
}

func (log1p) join(p *Program) {
	p.counts, p.logs, p.points = true, true, append(p.points, func(x, _ float64) float64 { return math.Log1p(x) })
}

func (log1p) Undo(row []float64) bool {
	for j, v := range row {
		row[j] = math.Expm1(v)
	}
	return true
}
