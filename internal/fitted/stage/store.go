package stage

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

// Memory returns the bytes of a stage of k scores over so many columns, with the
// forms of its weights that applying it makes.
func Memory(k, cols int) float64 { return 8 * float64(k) * (3*float64(k) + float64(cols)) }

// Arrays returns what a model file holds of the spec, beside its Codes.
func (s Spec) Arrays() []container.Array {
	arrays := []container.Array{container.NewMatrix("rotation", s.Rotation), container.NewArray("shift", s.Shift)}
	if s.Codes != "" {
		arrays = append(arrays, container.NewArray("code_center", s.Center), container.NewArray("code_step", s.Step))
	}
	return arrays
}

// Load is the reverse of [Spec.Arrays].
func Load(f *container.File, codes matrix.Codes, k int) (Spec, error) {
	s := Spec{Rotation: container.GetMatrix[float64](f, "rotation", k, k), Shift: container.Get[float64](f, "shift", k)}
	switch codes {
	case "":
	case matrix.CodesInt8, matrix.CodesBit:
		s.Quantizer = Quantizer{codes, container.Get[float64](f, "code_center", k), container.Get[float64](f, "code_step", k)}
	default:
		return s, &matrix.ModelError{Problem: fmt.Sprintf("this release does not know the quantizer %q; upgrade Eckart", codes)}
	}
	if slices.ContainsFunc(s.Step, func(step float64) bool { return step < 0 || step == 0 && codes == matrix.CodesInt8 }) {
		f.Damaged("a step of its quantizer is not positive")
	}
	if f.Err() == nil && !orthogonal(s.Rotation) {
		f.Damaged("its rotation is not one")
	}
	return s, f.Err()
}

func orthogonal(r *matrix.Dense[float64]) bool {
	gram := blas.Product(0, blas.N, blas.T, r, r)
	for i := range gram.Rows {
		gram.Row(i)[i]--
	}
	return blas.Norm(gram.Data) < math.Sqrt(matrix.Float64.Epsilon())
}
