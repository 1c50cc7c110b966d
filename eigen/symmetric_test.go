package eigen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

var solvers = []matrix.Solver{matrix.SolverDense, matrix.SolverKrylov, matrix.SolverPower}

func square(entries ...float64) *matrix.Dense[float64] {
	n := int(math.Sqrt(float64(len(entries))))
	return matrix.NewDense(n, n, entries)
}

// similar returns Q a Qᵀ for a seeded orthogonal Q.
func similar(seed uint64, a mat.Matrix) *matrix.Dense[float64] {
	n, _ := a.Dims()
	q := matrix.ToGonum(testkit.Orthonormal(seed, n, n))
	var b mat.Dense
	b.Product(q, a, q.T())
	return matrix.FromGonum(&b)
}

// withValues returns H diag(values) H for the reflection H = I - 2vvᵀ/vᵀv. Each
// entry is rounded once, so the values are true within half of ε‖A‖.
func withValues(seed uint64, values ...float64) *matrix.Dense[float64] {
	n, random := len(values), rand.New(rand.NewPCG(seed, 0))
	v, squares := make([]int64, n), int64(0)
	for i := range v {
		v[i] = 1 + random.Int64N(99)
		squares += v[i] * v[i]
	}
	h := func(i, j int) *big.Rat {
		if i == j {
			return big.NewRat(squares-2*v[i]*v[j], squares)
		}
		return big.NewRat(-2*v[i]*v[j], squares)
	}
	a := matrix.NewDense[float64](n, n, nil)
	for at := range a.Data {
		var sum, term big.Rat
		for k, value := range values {
			term.SetFloat64(value)
			sum.Add(&sum, term.Mul(term.Mul(&term, h(at/n, k)), h(at%n, k)))
		}
		a.Data[at], _ = sum.Float64()
	}
	return a
}

func sparse(t *testing.T, n int, entries func(put func(i, j int, x float64))) *matrix.CSR[float64] {
	var is, js []int32
	var values []float64
	entries(func(i, j int, x float64) {
		is, js, values = append(is, int32(i)), append(js, int32(j)), append(values, x)
	})
	a, err := matrix.FromTriplets(n, n, is, js, values)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func mustDecompose(t *testing.T, a matrix.Matrix, opts Options) *Result {
	t.Helper()
	r, err := Decompose(t.Context(), a, opts)
	if err != nil {
		t.Fatalf("%+v: %v", opts, err)
	}
	return r
}

func warned(r *Result, text string) bool {
	return slices.ContainsFunc(r.Remarks(), func(w matrix.Remark) bool { return strings.Contains(w.Text, text) })
}

// checkPairs checks values within their estimates and the tolerance, residuals,
// orthogonality and signs.
func checkPairs(t *testing.T, what string, a matrix.Matrix, r *Result, want []float64, norm float64) {
	t.Helper()
	n, _ := a.Dims()
	values, estimates, v := r.Eigenvalues(), r.ErrorEstimates(), r.Vectors().Transpose()
	rounding := 30 * float64(n) * testkit.Eps
	if len(values) != len(want) {
		t.Fatalf("%s: got %v, want %v", what, values, want)
	}
	products := matrix.NewDense[float64](n, len(want), nil)
	sweep.Multiply(1, products, a, r.Vectors())
	for i, value := range values {
		if !(math.Abs(value-want[i]) <= estimates[i] && estimates[i] <= max(1e-6*math.Abs(want[i]), rounding*norm)) {
			t.Fatalf("%s: value %d is %.17g ± %g, want %.17g", what, i, value, estimates[i], want[i])
		}
		residual := products.Slice(0, n, i, i+1).Clone().Data
		if floats.AddScaled(residual, -value, v.Row(i)); !(floats.Norm(residual, 2) <= 1e-6*norm) {
			t.Fatalf("%s: residual %d is %g", what, i, floats.Norm(residual, 2))
		}
		if floats.Max(v.Row(i)) < -floats.Min(v.Row(i))*(1-2e-6) {
			t.Fatalf("%s: the largest entry of vector %d is negative", what, i)
		}
		for j := range i + 1 {
			if got := floats.Dot(v.Row(i), v.Row(j)); math.Abs(got-float64((j+1)/(i+1))) > rounding {
				t.Fatalf("%s: vectors %d and %d have the product %g", what, i, j, got)
			}
		}
	}
}

func TestEverySolverAndEnd(t *testing.T) {
	spectra := map[string][]float64{
		"indefinite": {9, 5, 2, 1, 0.5, 0, -0.3, -3, -6, -11},
		"opposite":   {4, 3, 1, 0.5, -0.5, -1, -3, -4},
		"repeated":   {7, 7, 7, 2, 1, 0.5, -1, -1},
		"close":      {5, 5 - 1e-5, 3, 1, 0.2, -0.9, -2, -2 - 1e-5},
		"negative":   {-1, -2, -3, -5, -8, -13},
		"rank two":   {6, 2, 0, 0, 0, 0},
		"zero":       {0, 0, 0, 0, 0},
	}
	for name, spectrum := range spectra {
		for _, scale := range []float64{1, 1e-300, 1e300} {
			values := floats.ScaleTo(slices.Clone(spectrum), scale, spectrum)
			a, norm := withValues(1, values...), floats.Norm(values, math.Inf(1))
			for _, solver := range solvers {
				for _, which := range []Which{Largest, Smallest, Magnitude} {
					for _, k := range []int{2, 4, len(values)} {
						want, merit := slices.Clone(values), (&Options{Which: which}).merit
						slices.SortStableFunc(want, func(x, y float64) int { return cmp.Compare(merit(y, 0), merit(x, 0)) })
						tied := k < len(want) && merit(want[k-1], 0) == merit(want[k], 0)
						want = want[:k]
						slices.Sort(want)
						slices.Reverse(want)
						what := fmt.Sprint(name, " times ", scale, ", ", solver, ", ", which, " ", k)
						r, err := Decompose(t.Context(), a, Options{K: k, Which: which, Solver: solver})
						if err != nil {
							t.Fatalf("%s: %v", what, err)
						}
						checkPairs(t, what, a, r, want, norm)
						if warned(r, "tied") != tied || !r.Symmetric() || r.Solver() != solver {
							t.Errorf("%s: symmetric %v, solver %s, warnings %v", what, r.Symmetric(), r.Solver(), r.Remarks())
						}
					}
				}
			}
		}
	}
}

func TestValuesFarBelowTheLargest(t *testing.T) {
	values := []float64{1, 1e-3, 1e-6, 1e-9, 1e-12, 0, 0, 0}
	for _, solver := range solvers {
		a := withValues(2, values...)
		checkPairs(t, string(solver), a, mustDecompose(t, a, Options{K: 5, Solver: solver}), values[:5], 1)
	}
}

func ringLaplacian(t *testing.T, n int) matrix.Matrix {
	return sparse(t, n, func(put func(i, j int, x float64)) {
		for i := range n {
			put(i, i, 2)
			put(i, (i+1)%n, -1)
			put((i+1)%n, i, -1)
		}
	})
}

func TestRepeatedValueOfARing(t *testing.T) {
	a, second := ringLaplacian(t, 60), 2+2*math.Cos(2*math.Pi/60)
	for _, solver := range solvers {
		for seed := range uint64(3) {
			checkPairs(t, fmt.Sprint(solver, seed), a, mustDecompose(t, a, Options{K: 3, Solver: solver, Seed: seed}), []float64{4, second, second}, 4)
		}
	}
}

// The values of the matrix min(i, j) are known in closed form.
func TestDenseEstimatesHoldAtSize(t *testing.T) {
	const n = 300
	a, want := matrix.NewDense[float64](n, n, nil), make([]float64, n)
	for i := range n {
		for j := range n {
			a.Row(i)[j] = float64(min(i, j) + 1)
		}
		want[i] = math.Pow(2*math.Sin(float64(2*i+1)*math.Pi/(4*n+2)), -2)
	}
	before, r := a.Clone(), mustDecompose(t, a, Options{Threads: 1})
	checkPairs(t, "min(i, j)", a, r, want, want[0])
	if other := mustDecompose(t, a, Options{Threads: 5}); !reflect.DeepEqual(other.Vectors(), r.Vectors()) || !reflect.DeepEqual(a, before) {
		t.Error("the thread count changed the vectors, or the input was changed")
	}
	if alone := mustDecompose(t, a, Options{NoVectors: true}); alone.Vectors() != nil || !slices.Equal(alone.Eigenvalues(), r.Eigenvalues()) {
		t.Error("NoVectors gave vectors, or other values")
	}
}

func TestPowerIterationDoesNotStall(t *testing.T) {
	for _, c := range []struct {
		a     *matrix.Dense[float64]
		opts  Options
		value []float64
	}{
		{square(30, 28, 28, 30), Options{Start: []float64{1, 1}}, []float64{58, 2}},
		{square(30, 28, 28, 30), Options{K: 1, Start: []float64{1, -1}}, []float64{58}},
		{square(3, 0, 0, -3), Options{}, []float64{3, -3}},
		{square(3, 0, 0, -3), Options{K: 1, Which: Smallest}, []float64{-3}},
		{square(1, -1, -1, 1), Options{K: 1}, []float64{2}},
		{square(1, 0, 0, 0, 2, 0, 0, 0, -9), Options{K: 1, Start: []float64{1e-320, 0, 0}}, []float64{2}},
	} {
		c.opts.Solver = matrix.SolverPower
		checkPairs(t, fmt.Sprint(c.a.Data), c.a, mustDecompose(t, c.a, c.opts), c.value, floats.Norm(c.a.Data, 2))
	}
	_, err := Decompose(t.Context(), ringLaplacian(t, 60), Options{K: 2, Solver: matrix.SolverPower, MaxSteps: 20})
	if _, ok := errors.AsType[*matrix.AccuracyError](err); !ok {
		t.Errorf("with too few steps: got %v", err)
	}
}

func TestDefiniteness(t *testing.T) {
	for _, c := range []struct {
		values []float64
		opts   Options
		want   Definiteness
	}{
		{[]float64{3, 2, 1e-12}, Options{K: 1}, PositiveDefinite},
		{[]float64{3, 2, 0}, Options{}, PositiveSemidefinite},
		{[]float64{0, 0, 0}, Options{}, PositiveSemidefinite},
		{[]float64{3, 2, -1e-12}, Options{}, Indefinite},
		{[]float64{0, -2, -3}, Options{}, NegativeSemidefinite},
		{[]float64{-1, -2, -3}, Options{}, NegativeDefinite},
		{[]float64{3, 2, -0.01}, Options{K: 1, Solver: matrix.SolverPower}, Undetermined},
		{[]float64{3, 2, 1}, Options{K: 1, Which: Smallest, Solver: matrix.SolverKrylov}, PositiveDefinite},
		{[]float64{9, 8, -1}, Options{K: 1, Which: Smallest, Solver: matrix.SolverKrylov}, Indefinite},
		{[]float64{-1, -2, -3}, Options{K: 1, Solver: matrix.SolverPower}, NegativeDefinite},
	} {
		if got := mustDecompose(t, withValues(3, c.values...), c.opts).Definiteness(); got != c.want {
			t.Errorf("%v, %+v: got %q, want %q", c.values, c.opts, got, c.want)
		}
	}
	single := matrix.NewDense[float32](3, 3, nil)
	for i, x := range withValues(3, 3, 2, 0).Data {
		single.Data[i] = float32(x)
	}
	if got := mustDecompose(t, single, Options{}).Definiteness(); got != PositiveSemidefinite {
		t.Errorf("a singular matrix rounded to float32 is %q", got)
	}
}

func TestSymmetryUpToRounding(t *testing.T) {
	for name, c := range map[string]struct {
		a    matrix.Matrix
		want bool
	}{
		"one bit":                {square(1, 0.3, math.Nextafter(0.3, 1), 1), true},
		"noise for zero":         {square(1, 1e-17, -1e-17, 0), true},
		"one bit of float32":     {matrix.NewDense(2, 2, []float32{1, 0.3, math.Nextafter32(0.3, 1), 1}), true},
		"six decimals":           {square(1, 0.123457, 0.123456, 1), true},
		"three decimals":         {square(1, 0.5, 0.001, 0.5, 1, 0.25, 0, 0.25, 1), true},
		"six digits":             {square(1.5e-7, 123457e3, 123456e3, 2), true},
		"two units":              {square(1, 0.123458, 0.123456, 1), false},
		"finer digits elsewhere": {square(1.00000001, 0.123457, 0.123456, 1), false},
		"whole numbers":          {square(1, 5001, 5000, 1), false},
		"round numbers":          {square(10, 5010, 5000, 10), false},
		"bytes":                  {matrix.NewDense(2, 2, []uint8{1, 201, 200, 1}), false},
		"short numbers":          {square(0.9, 0.2, 0.1, 0.8), false},
		"rare moves":             {square(0.9999, 0.0002, 0.0001, 0.9998), false},
		"sparse, one side": {sparse(t, 3, func(put func(i, j int, x float64)) {
			put(0, 2, 0)
			put(2, 0, 1)
		}), false},
		"sparse, rounded": {sparse(t, 3, func(put func(i, j int, x float64)) {
			put(0, 1, 0.5)
			put(1, 0, 0.5)
			put(2, 0, 0.0001)
		}), true},
	} {
		if r := mustDecompose(t, c.a, Options{}); r.Symmetric() != c.want || (r.Asymmetry() > 0) != c.want {
			t.Errorf("%s: symmetric %v, asymmetry %g", name, r.Symmetric(), r.Asymmetry())
		}
		if mustDecompose(t, c.a, Options{Symmetry: SymmetryNo}).Symmetric() {
			t.Errorf("%s: SymmetryNo was ignored", name)
		}
		if _, err := Decompose(t.Context(), c.a, Options{Symmetry: SymmetryRequired}); (err == nil) != c.want {
			t.Errorf("%s: SymmetryRequired gave %v", name, err)
		}
	}
	for _, solver := range solvers {
		r := mustDecompose(t, square(3, 1, 3, 6), Options{Symmetry: SymmetryYes, Solver: solver})
		checkPairs(t, "the symmetric part", square(3, 2, 2, 6), r, []float64{7, 2}, 7)
	}
}

func TestEveryMismatchIsFound(t *testing.T) {
	const n = 8*band + 3
	a := matrix.NewDense[float64](n, n, nil)
	for _, i := range []int{0, band - 1, band, 8*band - 1, 8 * band, n - 1} {
		for _, j := range []int{0, 1, band, band + 1, 8 * band, n - 2, n - 1} {
			a.Row(i)[j] = 1
			if exactlySymmetric(2, a) != (i == j) {
				t.Errorf("the entry (%d, %d) was misjudged", i, j)
			}
			a.Row(i)[j] = 0
		}
	}
}

func TestLargeSparseStaysSparse(t *testing.T) {
	const n = 50000
	a := sparse(t, n, func(put func(i, j int, x float64)) {
		for i := range n {
			put(i, i, 1/float64(i+1))
		}
	})
	r := mustDecompose(t, a, Options{K: 2, Memory: 200 << 20})
	checkPairs(t, "a diagonal", a, r, []float64{1, 0.5}, 1)
	_, err := Decompose(t.Context(), a, Options{Memory: 200 << 20})
	if refusal, ok := errors.AsType[*matrix.MemoryError](err); !ok || refusal.Need < 8*n*n {
		t.Errorf("all its pairs: got %v", err)
	}
}

func TestChoice(t *testing.T) {
	full := func(n int) matrix.Matrix { return &matrix.Dense[float64]{Rows: n, Cols: n, Stride: n} }
	for _, c := range []struct {
		a         matrix.Matrix
		symmetric bool
		opts      Options
		want      matrix.Solver
	}{
		{full(200), true, Options{K: 3}, matrix.SolverDense},
		{full(8000), true, Options{K: 3}, matrix.SolverKrylov},
		{full(4000), true, Options{K: 3000}, matrix.SolverDense},
		{full(8000), false, Options{K: 3}, matrix.SolverDense},
		{full(1000), true, Options{K: 100, Memory: 8 << 20}, matrix.SolverKrylov},
		{ringLaplacian(t, 60), true, Options{K: 3}, matrix.SolverDense},
		{ringLaplacian(t, 4000), true, Options{K: 500}, matrix.SolverKrylov},
	} {
		n, _ := c.a.Dims()
		ctx := run.Begin(t.Context(), cmp.Or(c.opts.Memory, 8<<30))
		p := newProblem(n, matrix.Float64, c.opts)
		if p.a, p.symmetric = c.a, c.symmetric; p.choose(ctx) != c.want {
			t.Errorf("n = %d, %+v: chose %s, want %s", n, c.opts, p.choose(ctx), c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	good, skewed := square(3, 2, 2, 6), square(1, 2, 3, 4)
	for text, c := range map[string]struct {
		a    matrix.Matrix
		opts Options
	}{
		"is 2 × 3":                         {matrix.NewDense[float64](2, 3, nil), Options{}},
		"too few":                          {matrix.NewDense(2, 2, []float64{1}), Options{}},
		"nil":                              {nil, Options{}},
		"row 2, column 1: the value is mi": {square(1, 2, math.NaN(), 4), Options{}},
		"row 1, column 2: the value is in": {square(1, math.Inf(1), 3, 4), Options{}},
		"range of float64":                 {square(1e308, 1e308, 1e308, 1e308), Options{}},
		"K: 3":                             {good, Options{K: 3}},
		"Which":                            {good, Options{Which: "biggest"}},
		"Solver: \"qr\"":                   {good, Options{Solver: matrix.SolverQR}},
		"Tol":                              {good, Options{Tol: -1}},
		"only the power solver":            {good, Options{Start: []float64{1, 1}}},
		"it has 1 entries":                 {good, Options{Solver: matrix.SolverPower, Start: []float64{1}}},
		"not all zero":                     {good, Options{Solver: matrix.SolverPower, Start: []float64{0, 0}}},
		"must be finite":                   {good, Options{Solver: matrix.SolverPower, Start: []float64{1, math.NaN()}}},
		"needs a symmetric":                {skewed, Options{Solver: matrix.SolverKrylov}},
		"Near: NaN":                        {good, Options{Near: math.NaN()}},
		"leave one out":                    {good, Options{Near: 1, Which: Smallest}},
		"only the ends":                    {good, Options{Near: 1, Solver: matrix.SolverPower}},
		"one pair alone":                   {skewed, Options{Solver: matrix.SolverPower, K: 2}},
		"not the smallest":                 {skewed, Options{Solver: matrix.SolverPower, K: 1, Which: Smallest}},
		"complex":                          {square(0, -1, 1, 0), Options{Solver: matrix.SolverPower, MaxSteps: 1000}},
		"of memory":                        {skewed, Options{Memory: 100}},
	} {
		if _, err := Decompose(t.Context(), c.a, c.opts); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, solver := range solvers {
		if _, err := Decompose(ctx, good, Options{Solver: solver}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: got %v", solver, err)
		}
	}
	if r := mustDecompose(t, &matrix.Dense[float64]{}, Options{}); r.K() != 0 || r.Vectors().Rows != 0 {
		t.Errorf("an empty matrix has %d pairs", r.K())
	}
}
