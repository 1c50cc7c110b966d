package eigen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func complexVector(r *Result, i int) []complex128 {
	x := make([]complex128, r.n)
	for j := range x {
		if x[j] = complex(r.Vectors().At(j, i), 0); r.VectorsImag() != nil {
			x[j] += complex(0, r.VectorsImag().At(j, i))
		}
	}
	return x
}

func TestComplexPairs(t *testing.T) {
	for _, n := range []int{2, 3, 10, 90} {
		for _, scale := range []float64{1, 1e-300, 1e300} {
			a := testkit.Normal[float64](uint64(n), n, n)
			floats.Scale(scale, a.Data)
			r, limit := mustDecompose(t, a, Options{}), 30*float64(n)*testkit.Eps*floats.Norm(a.Data, 2)
			re, im := r.Eigenvalues(), r.EigenvaluesImag()
			if r.Symmetric() || r.Definiteness() != Undetermined || len(r.Remarks()) > 0 || slices.Max(r.ErrorEstimates()) > 100*limit {
				t.Fatalf("n = %d: warnings %v, estimates %v", n, r.Remarks(), r.ErrorEstimates())
			}
			testkit.Near(t, "the trace", []float64{floats.Sum(re)}, []float64{mat.Trace(matrix.ToGonum(a))}, limit)
			for i := range n {
				if i > 0 && re[i] > re[i-1] || im[i] > 0 && (re[i+1] != re[i] || im[i+1] != -im[i]) {
					t.Fatalf("n = %d: out of order: %v, %v", n, re, im)
				}
				x := complexVector(r, i)
				var length, residual float64
				var top complex128
				for row := range n {
					sum := -complex(re[i], im[i]) * x[row]
					for j, v := range x {
						sum += complex(a.At(row, j), 0) * v
					}
					length, residual = math.Hypot(length, cmplx.Abs(x[row])), math.Hypot(residual, cmplx.Abs(sum))
					if cmplx.Abs(x[row]) > cmplx.Abs(top)*(1+1e-6) {
						top = x[row]
					}
				}
				if !(residual <= limit) || math.Abs(length-1) > 30*testkit.Eps || imag(top) != 0 || real(top) < 0 {
					t.Fatalf("n = %d, vector %d: residual %g, length %g, largest entry %v", n, i, residual, length, top)
				}
			}
		}
	}
}

func TestUnsymmetricFiles(t *testing.T) {
	for _, name := range []string{"Ragusa16", "west0479"} {
		file, err := format.Open(t.Context(), format.Options{}, testkit.Data(t, "sparse/suitesparse/"+name+".mtx"))
		if err != nil {
			t.Fatal(err)
		}
		block, err := file.Load(t.Context(), 0)
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		r, a := mustDecompose(t, block.Values, Options{}), dataset.Widen(0, block.Values)
		n, limit := a.Rows, 30*float64(a.Rows)*testkit.Eps*blas.Norm(a.Data)
		x, y := r.Vectors(), cmp.Or(r.VectorsImag(), matrix.NewDense[float64](n, n, nil))
		ax, ay := blas.Product(0, blas.T, blas.T, x, a), blas.Product(0, blas.T, blas.T, y, a)
		for i := range n {
			var residual float64
			for j, v := range complexVector(r, i) {
				residual = math.Hypot(residual, cmplx.Abs(complex(ax.At(i, j), ay.At(i, j))-complex(r.values[i], r.imag[i])*v))
			}
			if !(residual <= limit) {
				t.Fatalf("%s: pair %d has residual %g, over %g", name, i, residual, limit)
			}
		}
		testkit.Near(t, name+": the trace", []float64{floats.Sum(r.values)}, []float64{mat.Trace(matrix.ToGonum(a))}, limit)
	}
}

func TestGeneralValuesAtTheEndsOfTheRange(t *testing.T) {
	if _, err := Decompose(t.Context(), square(1e308, 1.5e308, 1e308, 1e308), Options{}); !errors.As(err, new(*matrix.ShapeError)) {
		t.Errorf("a value that overflows: got %v", err)
	}
	testkit.Near(t, "a triangle", mustDecompose(t, square(1e300, 1e300, 0, 1e-300), Options{}).Eigenvalues(), []float64{1e300, 1e-300}, 0)
	testkit.Near(t, "unlike units", mustDecompose(t, square(0, 1e200, 1e-200, 0), Options{}).Eigenvalues(), []float64{1, -1}, 4*testkit.Eps)
}

func TestSomeComplexPairs(t *testing.T) {
	a := similar(1, matrix.ToGonum(square(1, -5, 1, 1, 5, 1, 1, 1, 0, 0, 3, 1, 0, 0, 0, -2))) // 3, 1 ± 5i and -2
	for _, c := range []struct {
		opts   Options
		re, im []float64
		tied   bool
	}{
		{Options{K: 1}, []float64{3}, []float64{0}, false},
		{Options{K: 2}, []float64{3, 1}, []float64{0, 5}, true},
		{Options{K: 2, Which: Magnitude}, []float64{1, 1}, []float64{5, -5}, false},
		{Options{K: 3, Which: Smallest}, []float64{1, 1, -2}, []float64{5, -5, 0}, false},
	} {
		r := mustDecompose(t, a, c.opts)
		testkit.Near(t, "real parts", r.Eigenvalues(), c.re, slices.Max(r.ErrorEstimates()))
		testkit.Near(t, "imaginary parts", r.EigenvaluesImag(), c.im, slices.Max(r.ErrorEstimates()))
		if warned(r, "tied") != c.tied || (r.VectorsImag() == nil) != (c.opts.K == 1) {
			t.Errorf("%+v: warnings %v, imaginary vectors %v", c.opts, r.Remarks(), r.VectorsImag())
		}
	}
}

func TestDefectiveMatricesAreNamedAndTheirErrorsOwned(t *testing.T) {
	for _, n := range []int{2, 3, 5, 12, 40} {
		jordan := matrix.NewDense[float64](n, n, nil)
		for i := range n {
			copy(jordan.Row(i)[i:], []float64{2, 1})
		}
		for seed := range uint64(6) {
			a := jordan
			if seed > 0 {
				a = similar(seed, matrix.ToGonum(jordan))
			}
			r := mustDecompose(t, a, Options{})
			if !warned(r, "defective") {
				t.Errorf("n = %d, seed %d: no warning", n, seed)
			}
			for i, estimate := range r.ErrorEstimates() {
				if miss := math.Hypot(r.values[i]-2, r.imag[i]); !(miss <= estimate) {
					t.Errorf("n = %d, seed %d: value %d is off by %g, estimated as %g", n, seed, i, miss, estimate)
				}
			}
		}
	}
	if r := mustDecompose(t, similar(1, matrix.ToGonum(square(2, 0, 1, 0, 2, 1, 0, 0, 5))), Options{}); len(r.Remarks()) > 0 {
		t.Errorf("a repeated value with two vectors: %v", r.Remarks())
	}
}

func TestStochasticMatrices(t *testing.T) {
	for name, c := range map[string]struct {
		a       *matrix.Dense[float64]
		want    []float64
		warning string
	}{
		"links":     {square(0, 0.5, 1, 0, 1.0/3, 0, 0, 0.5, 1.0/3, 0, 0, 0.5, 1.0/3, 0.5, 0, 0), []float64{3.0 / 9, 2.0 / 9, 2.0 / 9, 2.0 / 9}, ""},
		"periodic":  {square(0, 0.5, 0, 1, 0, 1, 0, 0.5, 0), []float64{0.25, 0.5, 0.25}, ""},
		"a cycle":   {square(0, 0, 1, 1, 0, 0, 0, 1, 0), []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}, ""},
		"absorbing": {square(1, 0.5, 0, 0.5), []float64{1, 0}, ""},
		"symmetric": {square(0.9, 0.1, 0.1, 0.9), []float64{0.5, 0.5}, ""},
		"two traps": {square(1, 0.5, 0, 0, 0, 0, 0, 0.5, 1), nil, "more than one"},
		"by rows":   {square(0.9, 0.1, 0.5, 0.5), nil, "transpose"},
	} {
		for _, solver := range []matrix.Solver{matrix.SolverDense, matrix.SolverPower} {
			r, what := mustDecompose(t, c.a, Options{K: 1, Solver: solver}), fmt.Sprint(name, ", ", solver)
			testkit.Near(t, what, r.Eigenvalues(), []float64{1}, r.ErrorEstimates()[0])
			testkit.Near(t, what, r.Distribution(), c.want, 1e-6)
			if c.warning == "" && len(r.Remarks()) > 0 || c.warning != "" && !warned(r, c.warning) {
				t.Errorf("%s: warnings %v", what, r.Remarks())
			}
		}
	}
}

func TestPrincipalPair(t *testing.T) {
	for _, c := range []struct {
		a    *matrix.Dense[float64]
		opts Options
		want float64
	}{
		{square(1, 1, 0, 5), Options{K: 1, Start: []float64{1, 0}}, 5},
		{square(1, 1, 0, -5), Options{}, -5},
		{square(2, 1e4, 0, 1), Options{K: 1}, 2},
		{square(0, 4, 1, 0), Options{K: 1, Start: []float64{2, -1}}, 2},
	} {
		c.opts.Solver = matrix.SolverPower
		r := mustDecompose(t, c.a, c.opts)
		testkit.Near(t, fmt.Sprint(c.a.Data), r.Eigenvalues(), []float64{c.want}, min(r.ErrorEstimates()[0], 1e-6*math.Abs(c.want)))
	}
}

func TestLargeChainAndOperators(t *testing.T) {
	const n = smallSparse + 1
	a := sparse(t, n, func(put func(i, j int, x float64)) { // step on or start again, so that state i has 2^-(i+1)
		for i := range n {
			put((i+1)%n, i, 0.5)
			put(0, i, 0.5)
		}
	})
	r := mustDecompose(t, a, Options{K: 1})
	testkit.Near(t, "the distribution", r.Distribution()[:3], []float64{0.5, 0.25, 0.125}, 1e-6)
	if _, err := Decompose(t.Context(), a, Options{K: 2}); !errors.As(err, new(*matrix.OptionError)) || r.Solver() != matrix.SolverPower {
		t.Errorf("one pair came from %s, and two gave %v", r.Solver(), err)
	}
	operator, err := sweep.New(t.Context(), matrix.Block{Values: a}, sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := DecomposeOperator(t.Context(), operator, Options{K: 1}); !errors.As(err, new(*matrix.OptionError)) {
		t.Errorf("an operator that is not symmetric: got %v", err)
	}
	if r, err = DecomposeOperator(t.Context(), operator, Options{K: 1, Solver: matrix.SolverPower}); err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, "its principal value", r.Eigenvalues(), []float64{1}, r.ErrorEstimates()[0])
}

// Matrices of a few small whole numbers are often singular, defective or cyclic.
func TestAwkwardMatricesGetFiniteAnswers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 3, 4, 6, 9, 80}).Draw(t, "n")
		a, index := matrix.NewDense[float64](n, n, nil), rapid.IntRange(0, n-1)
		for range rapid.IntRange(0, 3*n).Draw(t, "entries") {
			a.Row(index.Draw(t, "i"))[index.Draw(t, "j")] = float64(rapid.IntRange(-1, 2).Draw(t, "entry"))
		}
		r, err := Decompose(t.Context(), a, Options{})
		if err != nil {
			t.Fatal(err)
		}
		miss, doubt := math.Abs(floats.Sum(r.values)-mat.Trace(matrix.ToGonum(a))), floats.Sum(r.errors)
		if !(miss <= doubt+float64(n)*testkit.Eps*floats.Norm(r.values, 1)) || math.IsInf(doubt, 0) || floats.HasNaN(r.Vectors().Data) {
			t.Fatalf("the values %v ± %v miss the trace by %g, or a vector is not finite", r.values, r.errors, miss)
		}
	})
}
