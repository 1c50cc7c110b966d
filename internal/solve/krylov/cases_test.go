package krylov

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// diagonal returns a sparse matrix with values on its diagonal. A random start
// makes it as hard as any other with those values, which are known exactly.
func diagonal(rows, cols int, values []float64) *matrix.CSR[float64] {
	c := &matrix.CSR[float64]{Rows: rows, Cols: cols, Values: values, Offsets: make([]int, rows+1)}
	for i := range rows {
		if c.Offsets[i+1] = min(i+1, len(values)); i < len(values) {
			c.Indices = append(c.Indices, int32(i))
		}
	}
	return c
}

// some returns the cases, or under -short the first.
func some[T any](cases []T) []T {
	if testing.Short() {
		return cases[:1]
	}
	return cases
}

func TestKnownAnswers(t *testing.T) {
	b := [][]float64{{2, 2}, {-2, -2}, {1, -1}, {-1, 1}}
	var shifted [][]float64
	for i := range 20 {
		shifted = append(shifted, []float64{b[i%4][0] + 1.7e9, b[i%4][1] + 1.7e9})
	}
	long := [][]float64{make([]float64, 70000), make([]float64, 70000), make([]float64, 70000), make([]float64, 70000)}
	long[0][0], long[1][0], long[2][69999], long[3][69999] = 2, -2, 1, -1
	blank := make([]float64, 4)
	for name, c := range map[string]struct {
		rows    [][]float64
		opts    sweep.Options
		squares []float64
	}{
		"small":           {[][]float64{{1, 2}, {2, 1}, {3, 4}, {4, 3}}, sweep.Options{}, []float64{58, 2}},
		"centred":         {[][]float64{{1, 2}, {2, 1}, {3, 4}, {4, 3}}, sweep.Options{Center: true}, []float64{8, 2}},
		"large mean":      {shifted, sweep.Options{Center: true}, []float64{80, 20}},
		"false rank":      {[][]float64{{2, 4, 6}, {1, 1, 1}, {3, 5, 7}}, sweep.Options{}, []float64{71 + math.Sqrt(4969), 72 / (71 + math.Sqrt(4969)), 0}},
		"constant column": {[][]float64{{1, 0.1}, {2, 0.1}, {3, 0.1}}, sweep.Options{Center: true, Scale: true, DDOF: 1}, []float64{2, 0}},
		"one entry":       {[][]float64{blank, {0, 0, 6, 0}, blank, blank, blank}, sweep.Options{}, []float64{36, 0, 0}},
		"zeros":           {[][]float64{blank, blank, blank, blank, blank}, sweep.Options{}, []float64{0, 0, 0}},
		"full column":     {[][]float64{{10, 1}, {10, -1}, {10, 1}, {10, -1}}, sweep.Options{Center: true}, []float64{4, 0}},
		"many columns":    {long, sweep.Options{Center: true}, []float64{8, 2, 0, 0}},
		"one by one":      {[][]float64{{-3}}, sweep.Options{}, []float64{9}},
	} {
		d, _ := matrix.FromRows(c.rows)
		var is, js []int32
		var entries []float64
		for at, v := range d.Data {
			if v != 0 {
				is, js, entries = append(is, int32(at/d.Cols)), append(js, int32(at%d.Cols)), append(entries, v)
			}
		}
		sparse, _ := matrix.FromTriplets(d.Rows, d.Cols, is, js, entries)
		var want []float64
		for _, square := range c.squares {
			want = append(want, math.Sqrt(square))
		}
		for i, m := range []matrix.Matrix{d, sparse} {
			t.Run(fmt.Sprint(name, "/", i), func(t *testing.T) {
				a := operatorOf(t, m, c.opts)
				checkSVD(t, a, mustSVD(t, a, Options{K: len(want), Left: true}), want, 1e-6, eps*want[0])
			})
		}
	}
}

func TestSparseStaysSparse(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	testkit.AllocatesAtMost(t, "the fit and its check", 200<<20, func() {
		a := operatorOf(t, diagonal(300000, 50000, []float64{5, 4, 3, 2, 1}), sweep.Options{})
		checkSVD(t, a, mustSVD(t, a, Options{K: 2, Left: true}), []float64{5, 4, 3}, 1e-6, 0)
	})
}

// Every shape and k around the sizes at which the space runs out.
func TestSmallShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(150) {
		rows, cols := 1+random.IntN(45), 1+random.IntN(45)
		n := min(rows, cols)
		want := spectrum([]string{"power", "steep", "rank 6", "twenties", "cliffs"}[seed%5], n)
		var a matrix.Operator = operatorOf(t, withSpectrum(orthonormal(t, seed, rows, n), orthonormal(t, seed+999, cols, n), want), sweep.Options{})
		if seed%3 == 0 {
			a = plain{a}
		}
		checkSVD(t, a, mustSVD(t, a, Options{K: min(n, 1+random.IntN(2*n)), Left: true, Seed: seed, FewPasses: seed%4 == 0}), want, 1e-6, 8*eps*want[0])
	}
}

func TestRepeatedValuesForEverySeed(t *testing.T) {
	for _, copies := range some([]int{9, 7, 8, 17, 40}) {
		want := slices.Concat([]float64{9, 8}, slices.Repeat([]float64{2}, copies), spectrum("power", 300))
		a := operatorOf(t, diagonal(len(want), len(want), want), sweep.Options{})
		for seed := range uint64(6) {
			k := []int{copies + 4, copies + 2, copies + 1}[seed%3]
			r := mustSVD(t, a, Options{K: k, Seed: seed})
			checkSVD(t, a, r, want, 1e-6, 0)
			if want[k] == 2 {
				testkit.Near(t, "the tie at the cut", []float64{r.Next}, want[k:k+1], 2e-6)
			}
		}
	}
}

func TestShare(t *testing.T) {
	for _, c := range some([]struct {
		name  string
		share float64
	}{{"power", 0.1}, {"power", 0.5}, {"power", 0.85}, {"rank 6", 1}, {"twenties", 0.7}, {"geometric", 0.999999}, {"steep", 1 - 1e-12}}) {
		want := spectrum(c.name, 500)
		a := operatorOf(t, diagonal(500, 900, want), sweep.Options{})
		k, rest := len(want), 0.0
		for ; rest+want[k-1]*want[k-1] <= (1-c.share)*a.Norm*a.Norm; k-- {
			rest += want[k-1] * want[k-1]
		}
		r := mustSVD(t, a, Options{Share: c.share, Norm: a.Norm, Left: true})
		if len(r.Values) != k {
			t.Errorf("%v took %d values, want %d", c, len(r.Values), k)
		}
		checkSVD(t, a, r, want, 1e-6, 0)
	}
	if r := mustSVD(t, operatorOf(t, diagonal(50, 50, nil), sweep.Options{}), Options{Share: 0.9}); !slices.Equal(r.Values, []float64{0}) {
		t.Errorf("a share of nothing took %v", r.Values)
	}
}

func TestExtremeScales(t *testing.T) {
	for _, scale := range []float64{1e-290, 1e-160, 1e-40, 1e40, 1e160, 1e300} {
		want := spectrum("cliffs", 60)
		for i := range want {
			want[i] *= scale
		}
		for _, a := range []matrix.Operator{operatorOf(t, diagonal(60, 200, want), sweep.Options{}), plain{operatorOf(t, diagonal(90, 60, want), sweep.Options{})}} {
			checkSVD(t, a, mustSVD(t, a, Options{K: 12, Left: true}), want, 1e-6, 0)
		}
		a := operatorOf(t, diagonal(60, 60, want), sweep.Options{})
		if r := mustSVD(t, a, Options{Share: 0.7, Norm: a.Norm}); len(r.Values) != 4 {
			t.Errorf("at scale %g, a share took %v", scale, r.Values)
		}
		checkEigen(t, a, Largest, Options{K: 3}, want)
	}
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	m := testkit.Normal[float32](1, 40, 6000)
	for _, m := range []matrix.Matrix{m, m.Transpose(), diagonal(5000, 5000, spectrum("power", 5000))} {
		var first []float64
		for _, threads := range []int{1, 5} {
			r := mustSVD(t, operatorOf(t, m, sweep.Options{Center: true, Threads: threads}), Options{K: 9, Left: true, Threads: threads})
			got := slices.Concat(r.Values, r.Errors, r.Left.Data, r.Right.Data)
			if first == nil {
				first = got
			}
			testkit.Near(t, "the result", got, first, 0)
		}
	}
}

func mustSVDWithin(t *testing.T, memory int64, a matrix.Operator, opts Options) *Result {
	t.Helper()
	r, err := SVD(run.Begin(t.Context(), memory), a, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// distant has more rows than memory, like a matrix on a cluster.
type distant struct{ matrix.GramOperator }

func (d distant) Dims() (rows, cols int) {
	_, cols = d.GramOperator.Dims()
	return math.MaxInt32, cols
}

func TestNothingAsLongAsAColumn(t *testing.T) {
	want := spectrum("steep", 120)
	a := distant{operatorOf(t, withSpectrum(orthonormal(t, 1, 150, 120), orthonormal(t, 2, 120, 120), want), sweep.Options{})}
	checkSVD(t, a, mustSVDWithin(t, 8<<20, a, Options{K: 40, FewPasses: true}), want, 1e-6, 8*eps)
	var memory *matrix.MemoryError
	if _, err := SVD(run.Begin(t.Context(), 8<<20), a, Options{K: 40, Left: true}); !errors.As(err, &memory) {
		t.Errorf("left vectors gave %v", err)
	}
}

func TestMemoryAndPasses(t *testing.T) {
	want := spectrum("power", 2000)
	a := operatorOf(t, diagonal(2000, 2000, want), sweep.Options{})
	var memory *matrix.MemoryError
	if _, err := SVD(run.Begin(t.Context(), 1<<20), a, Options{K: 20}); !errors.As(err, &memory) {
		t.Fatalf("too little memory gave %v", err)
	}
	tight := mustSVDWithin(t, memory.Need, a, Options{K: 20})
	checkSVD(t, a, tight, want, 1e-6, 0)
	usual, loose, few := mustSVD(t, a, Options{K: 20}), mustSVD(t, a, Options{K: 20, Tol: 1e-2}), mustSVD(t, a, Options{K: 20, FewPasses: true})
	if loose.Products >= usual.Products || few.Products >= usual.Products || few.Products > 9 {
		t.Errorf("%d products as usual, %d with a loose tolerance, %d in few passes", usual.Products, loose.Products, few.Products)
	}
}

// spoilt changes the products of an operator.
type spoilt struct {
	matrix.Operator
	spoil func(dst *block) error
}

func (s spoilt) Mul(ctx context.Context, dst, x *block) error {
	return errors.Join(s.Operator.Mul(ctx, dst, x), s.spoil(dst))
}

func TestFailures(t *testing.T) {
	a := operatorOf(t, diagonal(400, 400, spectrum("power", 400)), sweep.Options{})
	solvers := []func(matrix.Operator, Options) (*Result, error){
		func(a matrix.Operator, opts Options) (*Result, error) { return SVD(t.Context(), a, opts) },
		func(a matrix.Operator, opts Options) (*Result, error) { return Eigen(t.Context(), a, Largest, opts) },
	}
	var shape *matrix.ShapeError
	var option *matrix.OptionError
	var accuracy *matrix.AccuracyError
	for _, solve := range solvers {
		for _, from := range []int{0, 3} {
			calls := 0
			late := spoilt{a, func(dst *block) error {
				if calls++; calls > from {
					dst.Data[77] = math.NaN()
				}
				return nil
			}}
			if _, err := solve(late, Options{K: 5}); !errors.As(err, &shape) {
				t.Errorf("a NaN gave %v", err)
			}
		}
		broken := errors.New("the cluster is gone")
		if _, err := solve(spoilt{a, func(*block) error { return broken }}, Options{K: 5}); !errors.Is(err, broken) {
			t.Errorf("a failed product gave %v", err)
		}
		single := spoilt{a, func(dst *block) error {
			for i, v := range dst.Data {
				dst.Data[i] = float64(float32(v))
			}
			return nil
		}}
		if _, err := solve(single, Options{K: 5, Tol: 1e-12}); !errors.As(err, &accuracy) {
			t.Errorf("products in single precision gave %v", err)
		}
		if r, err := solve(single, Options{K: 5, Tol: 1e-4}); err != nil {
			t.Error(err)
		} else {
			for i, want := range spectrum("power", 5) {
				testkit.Near(t, "a value in single precision", r.Values[i:i+1], []float64{want}, r.Errors[i])
			}
		}
		for _, opts := range []Options{{}, {K: -1}, {K: 401}, {K: 1, Tol: -1}, {K: 1, Tol: math.NaN()}} {
			if _, err := solve(a, opts); !errors.As(err, &option) {
				t.Errorf("%+v gave %v", opts, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := SVD(ctx, plain{a}, Options{K: 5, Progress: func(int, int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
	crowded := make([]float64, 3000)
	for i := range crowded {
		crowded[i] = math.Cos(float64(i) / 2000)
	}
	var memory *matrix.MemoryError
	a = operatorOf(t, diagonal(3000, 3000, crowded), sweep.Options{})
	if _, err := SVD(run.Begin(t.Context(), 1), a, Options{K: 1}); !errors.As(err, &memory) {
		t.Fatal(err)
	}
	if _, err := SVD(run.Begin(t.Context(), memory.Need), a, Options{K: 1, Tol: 1e-12, FewPasses: true}); !errors.As(err, &accuracy) {
		t.Errorf("crowded values in few passes gave %v", err)
	}
}

func TestTailComesWithTheValues(t *testing.T) {
	const n, k = 3000, 20
	for _, name := range []string{"power", "flat"} { // the second takes many restarts
		want := spectrum(name, n)
		var sums [3]float64
		for _, value := range want[k:] {
			for p := range sums {
				sums[p] += math.Pow(value/want[0], float64(2*p+2))
			}
		}
		r := mustSVD(t, operatorOf(t, diagonal(n, n, want), sweep.Options{}), Options{K: k})
		for p := 1; p < 3; p++ {
			testkit.Near(t, name, []float64{r.Tail[p] / r.Tail[0] / (sums[p] / sums[0])}, []float64{1}, 0.25)
		}
	}
}
