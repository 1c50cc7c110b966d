package krylov

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// large claims enough entries for rough products, and counts the vectors that
// it multiplies. It adds so much relative noise to the rough products.
type large struct {
	*sweep.Operator
	noise        float64
	blind        bool // it gives no sample
	rough, exact int
}

func (l *large) Stored() int {
	rows, cols := l.Dims()
	return max(rows*cols, cachedEntries)
}

func (l *large) Apply(ctx context.Context, p sweep.Product, dst, x *block) error {
	if l.exact += x.Rows; p == sweep.Forward || p == sweep.Backward {
		l.exact -= x.Rows / 2
	}
	return l.Operator.Apply(ctx, p, dst, x)
}

func (l *large) Rough(ctx context.Context, p sweep.Product, products int, spare float64) (sweep.Rough, error) {
	rough, err := l.Operator.Rough(ctx, p, products, spare)
	if rough == nil {
		return nil, err
	}
	return counted{rough, l, rand.New(rand.NewPCG(1, 2))}, err
}

func (l *large) Sample(rows, cols int) *block {
	if l.blind {
		return nil
	}
	return l.Operator.Sample(rows, cols)
}

type counted struct {
	sweep.Rough
	of     *large
	random *rand.Rand
}

func (c counted) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	c.of.rough += x.Rows
	unit, err := c.Rough.Apply(ctx, dst, x)
	for g := range dst.Rows {
		for j := range dst.Cols {
			dst.Row(g)[j] *= float32(1 + c.of.noise*c.random.NormFloat64())
		}
	}
	return unit, err
}

// traps change entry x, at row i and column j, of a matrix whose values fall as
// a power of their rank. The rough vectors of those that are easy must pass.
var traps = map[string]struct {
	easy   bool
	change func(x float64, i, j int) float64
}{
	"none":         {true, func(x float64, _, _ int) float64 { return x }},
	"equal values": {true, func(x float64, _, _ int) float64 { return math.Pi * math.Round(x*500) }},
	"two values":   {true, func(x float64, _, _ int) float64 { return 0.1 + math.Copysign(0.1, x-0.002) }},
	"heavy tails":  {true, func(x float64, _, _ int) float64 { return x * math.Exp(200*math.Abs(x)) }},
	"large":        {true, func(x float64, _, _ int) float64 { return x * 1e22 }},
	"subnormal":    {true, func(x float64, i, j int) float64 { return x * math.Pow(1e-21, float64(i*j%3)) }},
	"above range":  {false, func(x float64, _, _ int) float64 { return x * 1e60 }},
	"below range":  {false, func(x float64, _, _ int) float64 { return x * 1e-60 }},
	"scales":       {false, func(x float64, _, j int) float64 { return x * math.Pow(10, float64(j%40)-20) }},
	"graded":       {false, func(x float64, _, j int) float64 { return x * math.Pow(0.4, float64(j)) }},
	"huge last row": {false, func(x float64, i, _ int) float64 {
		return x * math.Pow(1e7, float64(i/299))
	}},
}

func TestRoughOnTraps(t *testing.T) {
	const rows, cols, k = 300, 140, 12
	base := withSpectrum(orthonormal(t, 1, rows, cols), orthonormal(t, 2, cols, cols), spectrum("power", cols))
	for name, trap := range traps {
		m := base.Clone()
		for at, x := range m.Data {
			m.Data[at] = trap.change(x, at/cols, at%cols)
		}
		want := testkit.SingularValues(t, m)
		for _, m := range []*block{m, m.Transpose()} {
			t.Run(fmt.Sprint(name, "/", m.Rows), func(t *testing.T) {
				a := &large{Operator: operatorOf(t, m, sweep.Options{}), blind: true}
				checkSVD(t, a, mustSVD(t, a, Options{K: k, Left: true}), want, 1e-6, 32*eps*want[0])
				if trap.easy && a.exact != padded(k+1) {
					t.Errorf("%d rough vectors were followed by %d exact ones", a.rough, a.exact)
				}
			})
		}
	}
}

// Each row comes twice, with either sign, so the mean is known exactly.
func TestRoughOnRepeatedRowsWithLargeMeans(t *testing.T) {
	half := testkit.Normal[float64](1, 140, 200)
	plain, shifted := matrix.NewDense[float64](4*half.Rows, half.Cols, nil), matrix.NewDense[float64](4*half.Rows, half.Cols, nil)
	for at := range plain.Data {
		i, j := at/half.Cols, at%half.Cols
		plain.Data[at] = math.Round(half.At(i/4, j)*1e4/float64(j+1)) / 1024 * float64(1-i%2*2)
		shifted.Data[at] = plain.Data[at] + 1e12
	}
	a, want := &large{Operator: operatorOf(t, shifted, sweep.Options{Center: true})}, testkit.SingularValues(t, plain)
	checkSVD(t, a, mustSVD(t, a, Options{K: 15, Left: true}), want, 1e-6, 32*eps*want[0])
	if a.exact != 16 {
		t.Errorf("%d rough vectors were followed by %d exact ones", a.rough, a.exact)
	}
}

func TestRoughOnTheCatalogue(t *testing.T) {
	const n = 200
	u, v := orthonormal(t, 1, 2*n, n), orthonormal(t, 2, n, n)
	for name := range spectra {
		want := spectrum(name, n)
		tall := withSpectrum(u, v, want)
		for i, m := range some([]*block{tall, tall.Transpose()}) {
			t.Run(fmt.Sprint(name, "/", i), func(t *testing.T) {
				a, k := &large{Operator: operatorOf(t, m, sweep.Options{}), blind: i == 1}, 22-9*i
				checkSVD(t, a, mustSVD(t, a, Options{K: k, Left: true}), want, 1e-6, 8*eps*want[0])
				// A sample shows steep values at once, and without one two steps do.
				if steep := want[k] < steepest*want[0]; steep && a.rough > 2*i*sweep.Width || !steep && a.exact != padded(k+1) {
					t.Errorf("%d rough vectors were followed by %d exact ones", a.rough, a.exact)
				}
			})
		}
	}
}

func TestRoughOnlyWhereItServes(t *testing.T) {
	const n, k = 400, 20
	want := spectrum("power", n)
	m := withSpectrum(orthonormal(t, 1, 3*n, n), orthonormal(t, 2, n, n), want)
	solve := func(memory int64, noise float64, opts Options) *large {
		a := &large{Operator: operatorOf(t, m, sweep.Options{}), noise: noise}
		opts.Left, opts.Norm = true, a.Norm
		checkSVD(t, a, mustSVDWithin(t, memory, a, opts), want, opts.Tol, 8*eps)
		return a
	}
	if a := solve(0, 0, Options{K: k, Tol: 1e-9}); a.rough > 0 {
		t.Error("a tight tolerance took rough products")
	}
	if a := solve(0, 0, Options{Share: 0.5, Tol: 1e-6}); a.exact != 16 {
		t.Errorf("a share took %d exact vectors", a.exact)
	}
	cold := solve(4*3*n*n, 0, Options{K: k, Tol: 1e-6})
	if cold.rough > 0 {
		t.Error("the copy was made without room for it")
	}
	// The check must refuse these vectors, which still give the rest a start.
	if a := solve(0, 1e-5, Options{K: k, Tol: 1e-6}); a.exact <= padded(k+1) || a.exact-padded(k+1) >= cold.exact {
		t.Errorf("noisy products were followed by %d exact vectors; %d do without them", a.exact, cold.exact)
	}
	solve(0, math.NaN(), Options{K: k, Tol: 1e-6})
}

// The guesses hold no more copies of a value than the rough block was wide,
// however wide the block that they start.
func TestGuessesHideNoCopies(t *testing.T) {
	const n = 200
	want := slices.Concat(slices.Repeat([]float64{2}, 12), spectrum("geometric", n-12))
	m := withSpectrum(orthonormal(t, 1, n, n), orthonormal(t, 2, n, n), want)
	for _, noise := range []float64{0, 3e-6, 1e-4} {
		for _, k := range []int{9, 14} {
			a := &large{Operator: operatorOf(t, m, sweep.Options{}), noise: noise, blind: true}
			checkSVD(t, a, mustSVD(t, a, Options{K: k}), want, 1e-6, 8*eps*want[0])
		}
	}
}

func TestRoughIsTheSameAtAnyThreadCount(t *testing.T) {
	m := testkit.Normal[float32](1, 130, 2500)
	for _, m := range []matrix.Matrix{m, m.Transpose()} {
		var got [2][]float64
		for i, threads := range []int{1, 5} {
			a := &large{Operator: operatorOf(t, m, sweep.Options{Center: true, Threads: threads})}
			r := mustSVD(t, a, Options{K: 9, Left: true, Threads: threads})
			got[i] = slices.Concat(r.Values, r.Errors, r.Left.Data, r.Right.Data)
		}
		testkit.Near(t, "the result", got[1], got[0], 0)
	}
}

func TestEstimatesAreNearTheErrors(t *testing.T) {
	const n, k = 300, 30
	want := spectrum("power", n)
	exact := operatorOf(t, withSpectrum(orthonormal(t, 1, n, n), orthonormal(t, 2, n, n), want), sweep.Options{})
	for _, a := range []matrix.Operator{exact, &large{Operator: exact}} {
		for _, tol := range []float64{1e-4, 1e-6} {
			r := mustSVD(t, a, Options{K: k, Tol: tol})
			checkSVD(t, a, r, want, tol, 8*eps)
			for i, value := range r.Values {
				if miss := max(math.Abs(value-want[i]), 4*eps/value); r.Errors[i] > 100*miss {
					t.Errorf("%T at %g: value %d is off by %.2g, estimated %.2g", a, tol, i, miss, r.Errors[i])
				}
			}
		}
	}
}

// A sample gives up a share that needs many values, and no other: not even one that
// a single column reaches, which the sample is likely to miss.
func TestASampleGivesUpAShare(t *testing.T) {
	const mostK = 8
	x := testkit.Normal[float64](1, 100, 1000)
	solve := func() (products int, err error) {
		a := operatorOf(t, x, sweep.Options{})
		_, err = SVD(t.Context(), a, Options{Share: 0.8, Norm: a.Norm, MostK: mostK, Progress: func(n, _, _ int) { products = n }})
		return products, err
	}
	products, err := solve()
	if _, ok := errors.AsType[*TooManyError](err); !ok || products > 0 {
		t.Errorf("noise gave %v after %d products", err, products)
	}
	for i := range x.Rows {
		x.Row(i)[17] *= 100
	}
	if _, err := solve(); err != nil {
		t.Errorf("one large column gave %v", err)
	}
}

func TestShareGivesUp(t *testing.T) {
	a := operatorOf(t, diagonal(2000, 2000, spectrum("power", 2000)), sweep.Options{})
	k := len(mustSVD(t, a, Options{Share: 0.6, Norm: a.Norm}).Values)
	mustSVD(t, a, Options{Share: 0.6, Norm: a.Norm, MostK: k})
	products := 0
	_, err := SVD(t.Context(), a, Options{Share: 0.9, Norm: a.Norm, MostK: k, Progress: func(n, _, _ int) { products = n }})
	if many, ok := errors.AsType[*TooManyError](err); !ok || many.K <= k || many.K > 883 || products > 12 {
		t.Errorf("a share of 883 values gave %v after %d products", err, products)
	}
}
