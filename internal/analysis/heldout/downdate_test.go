package heldout

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestDowndateAgreesWithAnEigendecomposition(t *testing.T) {
	for _, poles := range [][]float64{{9, 5, 4.999, 2, 1}, {9, 4, 4, 4, 1}, {1, 1e-2, 1e-4, 1e-6, 1e-8}} {
		n := len(poles)
		z, squares, scatter := mat.NewVecDense(n, nil), make([]float64, n), mat.NewSymDense(n, nil)
		for j, part := range []float64{.3, .1, .2, 0, .25} {
			squares[j] = part * poles[j]
			z.SetVec(j, math.Sqrt(squares[j]))
			scatter.SetSym(j, j, poles[j])
		}
		scatter.SymRankOne(scatter, -1, z)
		var eigen mat.EigenSym
		var vectors mat.Dense
		eigen.Factorize(scatter, true)
		eigen.VectorsTo(&vectors)
		got, want := make([]float64, n-1), 0.0
		downdate(got, poles, squares)
		for i := range got { // gonum's values ascend
			want += math.Pow(mat.Dot(vectors.ColView(i), z), 2)
			testkit.Near(t, "residual", []float64{got[n-2-i] / want}, []float64{1}, 1e-4)
		}
	}
}
