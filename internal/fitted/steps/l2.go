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
func Unit[F matrix.Float](v []F) {
	length := lengthOf(v)
	if math.IsNaN(length) {
		length = lengthOf(slices.DeleteFunc(slices.Clone(v), func(x F) bool { return math.IsNaN(float64(x)) }))
	}
	if length > 0 {
		for t, x := range v {
			v[t] = F(float64(x) / length)
		}
	}
}

func lengthOf[F matrix.Float](v []F) float64 {
	if wide, ok := any(v).([]float64); ok {
		return blas.Norm(wide)
	}
	squares := 0.0 // of float32 values, which cannot overflow
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares)
}
