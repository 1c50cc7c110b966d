package steps

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// l2 scales a row to length 1.
type l2 struct{}

func (l2) Name() string             { return "normalize_l2" }
func (l2) Set(p *matrix.Preprocess) { p.Normalize = matrix.NormL2 }
func (l2) Undo([]float64) bool      { return false }

func (s l2) from(p matrix.Preprocess) (Step, bool) { return s, p.Normalize == matrix.NormL2 }

func (l2) join(p *Program) { p.after = append(p.after, func(r *row) { Unit(r.values) }) }

// Unit scales v to length 1, unless it is zero. Missing values count as zero.
func Unit(v []float64) {
	length := blas.Norm(v)
	if math.IsNaN(length) {
		length = blas.Norm(slices.DeleteFunc(slices.Clone(v), math.IsNaN))
	}
	if length > 0 {
		for t := range v {
			v[t] /= length
		}
	}
}
