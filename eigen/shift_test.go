package eigen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

type putter = func(i, j int, x float64)

func mirror(put putter, i, j int, x float64) {
	put(i, j, x)
	put(j, i, x)
}

// join adds an edge to a Laplacian.
func join(put putter, i, j int, weight float64) {
	mirror(put, i, j, -weight)
	put(i, i, weight)
	put(j, j, weight)
}

// grid returns the second differences on a grid with a fixed edge, plus a multiple of
// the identity, and their values. One row makes the chain.
func grid(t *testing.T, rows, cols int, plus float64) (matrix.Matrix, []float64) {
	wave := func(i, n int) float64 { return 4 * math.Pow(math.Sin(math.Pi/2*float64(i+1)/float64(n+1)), 2) }
	var values []float64
	return sparse(t, rows*cols, func(put putter) {
		for i := range rows * cols {
			put(i, i, 2+plus)
			if values = append(values, wave(i%cols, cols)+plus); rows > 1 {
				put(i, i, 2)
				values[i] += wave(i/cols, rows)
			}
			if i%cols > 0 {
				mirror(put, i, i-1, -1)
			}
			if i >= cols {
				mirror(put, i, i-cols, -1)
			}
		}
	}), values
}

// best returns the values that some options ask for, in descending order.
func best(values []float64, opts Options) []float64 {
	opts.Which, values = opts.which(), slices.Clone(values)
	slices.SortFunc(values, func(x, y float64) int { return cmp.Compare(opts.merit(y, 0), opts.merit(x, 0)) })
	values = values[:opts.K]
	slices.Sort(values)
	slices.Reverse(values)
	return values
}

func checkInverted(t *testing.T, what string, a matrix.Matrix, values []float64, opts Options) *Result {
	t.Helper()
	r := mustDecompose(t, a, opts)
	what = fmt.Sprint(what, ", ", opts.K, " ", opts.Which, " ", opts.Near)
	if r.Solver() != matrix.SolverShiftInvert {
		t.Errorf("%s: the solver was %s", what, r.Solver())
	}
	checkPairs(t, what, a, r, best(values, opts), max(slices.Max(values), -slices.Min(values)))
	return r
}

func TestAFactorIsChosenAtEitherEndOfAChain(t *testing.T) {
	for _, plus := range []float64{0, -3.5, 100} {
		a, values := grid(t, 1, 3001, plus)
		for _, opts := range []Options{{Which: Smallest}, {Which: Largest}, {Which: Magnitude}, {Near: plus + 1.3}, {Near: 1e6}} {
			opts.K, opts.Tol = 5, 1e-10
			checkInverted(t, fmt.Sprint("plus ", plus), a, values, opts)
		}
	}
}

func TestGridsWithRepeatedValues(t *testing.T) {
	a, values := grid(t, 56, 56, 0)
	for k, tied := range map[int]bool{1: false, 2: true, 6: false, 21: true} {
		if r := checkInverted(t, "a square", a, values, Options{K: k, Which: Smallest}); warned(r, "tied") != tied {
			t.Errorf("k = %d: remarks %v", k, r.Remarks())
		}
	}
	// The value 4 occurs 56 times, and leaves a diagonal of zeros.
	for _, opts := range []Options{{K: 3, Near: 4}, {K: 20, Near: 4}, {K: 4, Near: values[60]}} {
		checkInverted(t, "a target that is a value", a, values, opts)
	}
}

func TestShiftAndInvertAtAnyThreadCount(t *testing.T) {
	a, values := grid(t, 90, 101, 0)
	one := checkInverted(t, "a grid", a, values, Options{K: 6, Which: Smallest, Threads: 1})
	many := mustDecompose(t, a, Options{K: 6, Which: Smallest, Threads: 5})
	if !slices.Equal(one.Vectors().Data, many.Vectors().Data) || !slices.Equal(one.ErrorEstimates(), many.ErrorEstimates()) {
		t.Error("the result depends on the threads")
	}
}

func TestGraphs(t *testing.T) {
	const parts, length, n = 31, 100, 3100
	var ofPaths []float64
	paths := sparse(t, n, func(put putter) {
		for i := range n {
			if ofPaths = append(ofPaths, 4*math.Pow(math.Sin(math.Pi/2*float64(i%length)/length), 2)); i%length > 0 {
				join(put, i, i-1, 1)
			}
		}
	})
	for _, k := range []int{4, parts, parts + 2} {
		if r := checkInverted(t, "separate paths", paths, ofPaths, Options{K: k, Which: Smallest}); warned(r, "tied") != (k != parts) {
			t.Errorf("k = %d: remarks %v", k, r.Remarks())
		}
	}
	// Beyond its 0, a wheel has a tight cluster, to which the shift must move.
	ofWheel := []float64{0, n}
	wheel := sparse(t, n, func(put putter) {
		for i := 1; i < n; i++ {
			join(put, 0, i, 1)
			if join(put, i, i%(n-1)+1, 1); i > 1 {
				ofWheel = append(ofWheel, 1+4*math.Pow(math.Sin(math.Pi*float64(i-1)/(n-1)), 2))
			}
		}
	})
	checkInverted(t, "a wheel", wheel, ofWheel, Options{K: 5, Which: Smallest})
	star := sparse(t, n, func(put putter) {
		for i := 1; i < n; i++ {
			join(put, 0, i, 1)
		}
	})
	for _, opts := range []Options{{K: 4, Which: Smallest}, {K: 4, Near: 1}} {
		checkInverted(t, "a star", star, append(slices.Repeat([]float64{1}, n-2), 0, n), opts)
	}
}

// A fixed point is often imposed by a huge diagonal entry.
func TestAPenaltyCostsTheSmallValuesNoDigits(t *testing.T) {
	const n = 3200
	_, values := grid(t, 1, n-2, 0)
	a := sparse(t, n, func(put putter) {
		for i := 1; i < n; i++ {
			join(put, i, i-1, 1)
		}
		put(0, 0, 1e20)
		put(n-1, n-1, 1e20)
	})
	checkInverted(t, "a penalty", a, values, Options{K: 4, Which: Smallest})
}

func TestScaledCopiesOfAPowerNetwork(t *testing.T) {
	const copies = 20
	table, err := format.Read(t.Context(), format.Options{}, testkit.Data(t, "sparse/suitesparse/494_bus.mtx"))
	if err != nil {
		t.Fatal(err)
	}
	one := mustDecompose(t, table.Values, Options{NoVectors: true})
	n, values := one.K(), []float64{}
	a := sparse(t, copies*n, func(put putter) {
		for i := range copies * n {
			scale := 1 + float64(i/n)/copies
			values = append(values, scale*one.values[i%n])
			for j, x := range nonzeros(table.Values, i%n) {
				put(i, i/n*n+j, scale*x)
			}
		}
	})
	opts := Options{K: 6, Which: Smallest}
	r := mustDecompose(t, a, opts)
	testkit.Near(t, "the values", r.Eigenvalues(), best(values, opts), 2*one.errors[0])
	if r.Definiteness() != PositiveDefinite {
		t.Errorf("it is %q", r.Definiteness())
	}
}

// awkward returns a seeded matrix of one of several kinds.
func awkward(t *testing.T, random *rand.Rand, kind, n int) matrix.Matrix {
	unit := []float64{1, 1, 1e-200, 1e200}[random.IntN(4)]
	scales := make([]float64, n)
	for i := range scales {
		scales[i] = math.Pow(10, 8*random.Float64()-4)
	}
	return sparse(t, n, func(put putter) {
		for range n * (1 + random.IntN(6)) / 2 {
			switch i, j, x := random.IntN(n), random.IntN(n), unit*random.NormFloat64(); kind {
			case 0: // hardly any diagonal
				mirror(put, i, j, x)
			case 1: // a graph, with many equal values
				mirror(put, i, j/3, unit)
			case 2:
				join(put, i, j/2, unit)
			case 3: // a saddle point
				put(j/2, j/2, math.Abs(x))
				mirror(put, i, j/2, x)
			case 4: // badly scaled
				mirror(put, i, j, x*scales[i]*scales[j])
			case 5:
				join(put, i, j, unit*scales[i]*scales[j])
			case 6: // nearly empty
				if i < 3 {
					mirror(put, i, j, x)
				}
			}
		}
	})
}

func TestShiftAndInvertAgainstTheDenseSolver(t *testing.T) {
	seeds := uint64(28)
	if testkit.All() && !testing.Short() {
		seeds = 400
	}
	for seed := range seeds {
		compareWithDense(t, seed)
	}
	// A count that rounding upsets, copies that converge too soon, and values far below the shift.
	for _, seed := range []uint64{96, 1175, 1819, 1992} {
		compareWithDense(t, seed)
	}
}

func compareWithDense(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	n := 1 + random.IntN(200)
	a := awkward(t, random, int(seed%7), n)
	all := mustDecompose(t, a, Options{NoVectors: true})
	norm := max(all.values[0], -all.values[n-1])
	for _, opts := range []Options{
		{Which: Smallest}, {Which: Largest}, {Which: Magnitude}, {Which: Nearest},
		{Which: Nearest, Near: all.values[random.IntN(n)]}, {Which: Nearest, Near: norm * random.NormFloat64() / 3},
	} {
		opts.K, opts.Solver, opts.Seed = 1+random.IntN(min(n, 24)), matrix.SolverShiftInvert, seed
		what := fmt.Sprint("seed ", seed, ", n ", n, ", ", opts.K, " ", opts.Which, " ", opts.Near)
		r := mustDecompose(t, a, opts)
		if r.Solver() != opts.Solver {
			t.Errorf("%s: it handed over", what)
			continue
		}
		// Tied values may lie on either side, so their merits are compared.
		byMerit := func(x, y float64) int { return cmp.Compare(opts.merit(x, 0), opts.merit(y, 0)) }
		got, want := slices.SortedFunc(slices.Values(r.values), byMerit), slices.SortedFunc(slices.Values(best(all.values, opts)), byMerit)
		for i, x := range got {
			slack := r.errors[slices.Index(r.values, x)] + all.errors[0]
			if math.Abs(opts.merit(x, 0)-opts.merit(want[i], 0)) > slack {
				t.Errorf("%s: got %v, want %v within %g", what, x, want[i], slack)
			}
		}
		checkPairs(t, what, a, r, r.values, max(norm, 1e-40)*max(1, 40/float64(n)))
	}
}

func TestNearestOfDenseAndGeneralMatrices(t *testing.T) {
	values := []float64{9, 5, 2, 1, 0.5, -0.25, -3, -6}
	a := withValues(1, values...)
	for _, solver := range []matrix.Solver{matrix.SolverAuto, matrix.SolverKrylov, matrix.SolverShiftInvert} {
		for _, opts := range []Options{{K: 3, Near: 1.6}, {K: 2, Which: Nearest}, {K: 7, Near: 4}, {K: 1, Near: -1e9}} {
			opts.Solver = solver
			r := mustDecompose(t, a, opts)
			if checkPairs(t, fmt.Sprint(solver, opts.Near), a, r, best(values, opts), 9); len(r.Remarks()) > 0 {
				t.Errorf("%+v: %v", opts, r.Remarks())
			}
		}
	}
	if r := mustDecompose(t, a, Options{K: 1, Near: 7}); !warned(r, "tied") {
		t.Errorf("halfway: %v", r.Remarks())
	}
	// The values are 1 ± 5i and 3.
	testkit.Near(t, "in the plane", mustDecompose(t, square(1, -5, 0, 5, 1, 0, 0, 0, 3), Options{K: 1, Near: 1}).Eigenvalues(), []float64{3}, 1e-14)
}

func TestANamedSolverHandsOver(t *testing.T) {
	a, values := grid(t, 1, 3001, 0)
	r := checkInverted(t, "a chain", a, values, Options{K: 1, Which: Smallest, Solver: matrix.SolverKrylov})
	if !warned(r, "the krylov solver could not reach the tolerance, so the shift-invert solver took over") {
		t.Errorf("a chain: %v", r.Remarks())
	}
	r = mustDecompose(t, square(0, -1, 1, 0), Options{Solver: matrix.SolverPower})
	if r.K() != 2 || !warned(r, "the power solver could not reach the tolerance, so the dense solver took over") {
		t.Errorf("a turn: %d values, %v", r.K(), r.Remarks())
	}
}

// The factor of an expander is nearly dense.
func TestWithoutRoomForAFactor(t *testing.T) {
	const n, tail = 4000, 4000
	expander := func(size int) matrix.Matrix {
		random := rand.New(rand.NewPCG(1, 0))
		return sparse(t, size, func(put putter) {
			for i := range 6 * n {
				join(put, i%n, random.IntN(n), 1)
			}
			for i := n; i < size; i++ {
				join(put, i, i-1, 1)
			}
		})
	}
	opts := Options{K: 2, Which: Smallest, Memory: 16 << 20}
	if r := mustDecompose(t, expander(n), opts); r.Solver() != matrix.SolverKrylov || math.Abs(r.values[1]) > r.errors[1] {
		t.Errorf("%s found %v", r.Solver(), r.values)
	}
	if !testkit.All() || testing.Short() { // the rest takes seconds
		return
	}
	steps := 0
	opts.Progress = func(string, int, int) { steps++ }
	_, err := Decompose(t.Context(), expander(n+tail), opts)
	if !missed(err) || !strings.Contains(err.Error(), "does not fit in Options.Memory") || steps > 2000 {
		t.Errorf("with a long tail: got %v after %d reports", err, steps)
	}
}

func TestShiftAndInvertStopsWhenCancelled(t *testing.T) {
	a, _ := grid(t, 60, 60, 0)
	for _, phase := range []string{"ordering", "converging"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Decompose(ctx, a, Options{K: 2, Which: Smallest, Progress: func(now string, _, _ int) {
			if now == phase {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("while %s: got %v", phase, err)
		}
	}
}
