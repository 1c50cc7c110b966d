package svd_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// drawSpectrum returns n values: k that are kept, and after a drop of any size a
// flat, falling or empty tail, perhaps with one value that stands a little above it.
func drawSpectrum(r *rand.Rand, n, k int) []float64 {
	values := make([]float64, n)
	level, decay := math.Pow(10, -12*math.Pow(r.Float64(), 3)), []float64{1, 0.999, 0.97, 0.5, 0}[r.IntN(5)]
	for i := range values {
		if values[i] = 1 + float64(k-i)*r.Float64(); i >= k {
			values[i], level = level, level*decay
		}
		if i == k {
			level /= 1 + r.Float64()*float64(r.IntN(2))
		}
	}
	return values
}

func TestUncertaintiesCoverTheTrueErrors(t *testing.T) {
	for seed := range testkit.Seeds(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, cols, k := 20+r.IntN(200), 20+r.IntN(120), 1+r.IntN(8)
		wide := testkit.WithSpectrum(seed, rows, cols, drawSpectrum(r, min(rows, cols), k))
		var a matrix.Matrix = wide
		if seed%3 == 0 {
			narrow := matrix.NewDense[float32](rows, cols, nil)
			for i, v := range wide.Data {
				narrow.Data[i] = float32(v)
			}
			a = narrow
		}
		want := testkit.SingularValues(t, a)
		oracle := 8 * 0x1p-52 * want[0] // its own error
		for _, solver := range solvers {
			got, err := svd.Decompose(t.Context(), a, svd.Options{K: k, Solver: solver, Seed: seed, NoU: true, Tol: []float64{0, 1e-2}[seed%5/4]})
			if _, missed := errors.AsType[*matrix.AccuracyError](err); missed && solver == matrix.SolverPower {
				continue
			} else if err != nil {
				t.Fatal(seed, solver, err)
			}
			frobenius, spectral := got.Uncertainties()
			if off := math.Abs(got.SpectralError() - want[k]); !(off <= spectral+oracle) {
				t.Errorf("seed %d, %s: the spectral error is %g ± %g, want %g", seed, got.Solver(), got.SpectralError(), spectral, want[k])
			}
			if tail := floats.Norm(want[k:], 2); !(math.Abs(got.FrobeniusError()-tail) <= frobenius+oracle) {
				t.Errorf("seed %d, %s: the Frobenius error is %g ± %g, want %g", seed, got.Solver(), got.FrobeniusError(), frobenius, tail)
			}
			// An estimate that covers everything would say nothing.
			if seed%3 > 0 && seed%5 < 4 && want[k] > 0.1 && (frobenius > 1e-3*got.FrobeniusError() || spectral > want[k]) {
				t.Errorf("seed %d, %s: uncertainties of %g and %g beside %g", seed, got.Solver(), frobenius, spectral, want[k])
			}
		}
	}
}
