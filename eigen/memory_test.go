package eigen

import (
	"context"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestARefusalsFigureSuffices(t *testing.T) {
	const n = 20_000
	nearlyEmpty, err := matrix.FromTriplets(n, n, []int32{0, 1, 7}, []int32{0, 5, 7}, []float64{9, 2, 3})
	if err != nil {
		t.Fatal(err)
	}
	mesh, _ := grid(t, 60, 70, 0)
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts Options
	}{
		"dense":   {testkit.Normal[float64](1, 300, 300), Options{Symmetry: SymmetryYes}},
		"general": {testkit.Normal[float64](2, 100, 100), Options{}},
		"krylov":  {nearlyEmpty, Options{K: 2, Symmetry: SymmetryYes}},
		"near":    {mesh, Options{K: 4, Near: 1}},
		"power":   {nearlyEmpty, Options{K: 1, Solver: matrix.SolverPower}},
	} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			c.opts.Memory, c.opts.Threads = memory, 1
			_, err := Decompose(ctx, c.a, c.opts)
			return err
		})
	}
}
