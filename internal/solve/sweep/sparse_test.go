package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// arranged is a maker whose operators have a layout, whether or not it pays.
func arranged(build maker) maker {
	return func(d *matrix.Dense[float64], weights []float64, opts Options) (*Operator, error) {
		o, err := build(d, weights, opts)
		if err == nil {
			err = o.arrange(context.Background(), o.sample(), math.Inf(1))
		}
		if err == nil && o.sparse.layout == nil {
			err = errors.New("the matrix was not arranged")
		}
		return o, err
	}
}

// scattered returns a matrix whose entries are at(0), at(1) and so on, added up.
func scattered(t *testing.T, rows, cols, entries int, at func(e int) (i, j int, v float64)) *matrix.CSR[float64] {
	is, js, vs := make([]int32, entries), make([]int32, entries), make([]float64, entries)
	for e := range entries {
		i, j, v := at(e)
		is[e], js[e], vs[e] = int32(i), int32(j), v
	}
	c, err := matrix.FromTriplets(rows, cols, is, js, vs)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// patterns returns matrices of several blocks on each side.
func patterns(t *testing.T) map[string]*matrix.CSR[float64] {
	const rows, cols, entries = 5*blockLines + 3, blockLines + 1, 60000
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func(n int) int { return int(float64(n) * math.Pow(random.Float64(), 8)) }
	counts := scattered(t, rows, cols, entries, func(int) (int, int, float64) { return skewed(rows), skewed(cols), 1 })
	return map[string]*matrix.CSR[float64]{
		"counts": counts,
		"wide":   counts.Transpose(),
		"banded": scattered(t, 2*blockLines, 2*blockLines, entries, func(e int) (int, int, float64) { return e/2 + 2000, e/2 + e%2, random.NormFloat64() }),
		// The last column is full, and so heavy. Some tiles have only narrow values.
		"heavy": scattered(t, rows, cols, rows+entries, func(e int) (int, int, float64) {
			if e < rows {
				return e, cols - 1, 1e6 + float64(e%3)
			}
			return random.IntN(rows), random.IntN(cols), []float64{0.1, 3}[min(e%2000, 1)] + float64(e%2)
		}),
	}
}

func product(t *testing.T, o *Operator, p Product) []float64 {
	t.Helper()
	out, in := p.Sides(o.Dims())
	dst := matrix.NewDense(Width, out, slices.Repeat([]float64{math.NaN()}, Width*out))
	if err := o.Apply(t.Context(), p, dst, unitVectors(in)); err != nil {
		t.Fatal(err)
	}
	return dst.Data
}

// unitVectors are random, but for a constant one, whose sums do not cancel.
func unitVectors(length int) *matrix.Dense[float64] {
	x, random := matrix.NewDense[float64](Width, length, nil), rand.New(rand.NewPCG(3, 4))
	for i := range x.Data {
		if x.Data[i] = 1; i >= length {
			x.Data[i] = float64(2*random.IntN(2) - 1)
		}
	}
	blas.Scale(1/math.Sqrt(float64(length)), x.Data)
	return x
}

func roughProduct(t *testing.T, o *Operator, p Product) []float64 {
	t.Helper()
	r, err := o.Rough(t.Context(), p, 1, 0)
	if r == nil || err != nil {
		t.Fatalf("there is no rough product: %v", err)
	}
	n, _ := p.Sides(o.Dims())
	dst := matrix.NewDense[float32](Width, n, nil)
	unit, err := r.Apply(t.Context(), dst, convert[float32](unitVectors(n)))
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, len(dst.Data))
	for i, v := range dst.Data {
		got[i] = unit * float64(v)
	}
	return got
}

func distance(got, want []float64) float64 {
	d := slices.Clone(got)
	blas.Axpy(-1, want, d)
	return blas.Norm(d)
}

// The products with the matrix where it lies, which other tests hold to an
// explicit matrix, are the oracle here.
func TestLayout(t *testing.T) {
	for name, c := range patterns(t) {
		for _, full := range []bool{false, true} {
			if testing.Short() && !full {
				continue
			}
			t.Run(fmt.Sprint(name, " ", full), func(t *testing.T) {
				b := matrix.Block{Values: c}
				for i := 0; i < c.Rows && full; i++ {
					b.Weights = append(b.Weights, float64((i+1)%5)/2)
				}
				var first [][]float64
				for _, threads := range []int{1, 7} {
					o, err := New(t.Context(), b, Options{Threads: threads, Center: full, Scale: full})
					if err != nil {
						t.Fatal(err)
					}
					var want, got [][]float64
					for p := Forward; p <= Outer && first == nil; p++ {
						want = append(want, product(t, o, p))
					}
					if err := o.arrange(t.Context(), o.sample(), math.Inf(1)); err != nil || o.sparse.layout == nil {
						t.Fatal("the matrix was not arranged: ", err)
					}
					// The two types take turns with the same panels.
					got = [][]float64{product(t, o, Forward), product(t, o, Backward), nil, nil, roughProduct(t, o, Gram), roughProduct(t, o, Outer)}
					got[Gram], got[Outer] = product(t, o, Gram), product(t, o, Outer)
					for p, want := range want {
						if d := distance(got[p], want); !(d <= 1e4*testkit.Eps*math.Pow(o.Norm, float64(1+p/2))) {
							t.Errorf("product %d is off by %g", p, d)
						}
						if p >= int(Gram) && !(distance(got[p+2], want) <= 64*0x1p-24*blas.Norm(want)) {
							t.Errorf("rough product %d is off by %g of its size", p, distance(got[p+2], want)/blas.Norm(want))
						}
					}
					if first == nil {
						first = got
					} else if !slices.EqualFunc(got, first, slices.Equal) {
						t.Error("the products depend on the number of threads")
					}
				}
			})
		}
	}
}

// A plain float32 sum of so many equal terms is wrong in its third digit.
func TestRoughSumsOfEqualValues(t *testing.T) {
	const rows = 300000
	c := scattered(t, rows, 2, rows, func(e int) (int, int, float64) { return e, 0, 0.7 })
	o, err := New(t.Context(), matrix.Block{Values: c}, Options{})
	if err == nil {
		err = o.arrange(t.Context(), o.sample(), math.Inf(1))
	}
	if err != nil {
		t.Fatal(err)
	}
	want := rows * 0.49 / math.Sqrt2
	testkit.Near(t, "sum", roughProduct(t, o, Gram)[:1], []float64{want}, maxSteps*0x1p-24*want)
}

func TestRoughKeepsToItsRange(t *testing.T) {
	for name, c := range map[string]struct {
		unit   func(i, j int) float64
		weight float64
		scale  bool
		rough  bool
	}{
		"large":             {func(int, int) float64 { return 1e8 }, 1, false, true},
		"some tiny columns": {func(_, j int) float64 { return math.Pow(1e-21, float64(j%4)) }, 1, false, true},
		"huge":              {func(int, int) float64 { return 1e20 }, 1, false, false},
		"tiny":              {func(int, int) float64 { return 1e-20 }, 1, false, false},
		"scaled units":      {func(_, j int) float64 { return math.Pow(1e30, float64(j%3-1)) }, 1, true, false},
		"huge weights":      {func(int, int) float64 { return 1 }, 1e36, false, false},
		"huge but unused":   {func(i, _ int) float64 { return []float64{1e40, 1}[min(i, 1)] }, 1, false, false},
	} {
		d, weights := counts(200, 12), slices.Repeat([]float64{c.weight}, 200)
		for e := range d.Data {
			d.Data[e] *= c.unit(e/d.Cols, e%d.Cols)
		}
		weights[0] = 0
		o, err := arranged(held(sparse[float64]))(d, weights, Options{Center: true, Scale: c.scale})
		if err != nil {
			t.Fatal(err)
		}
		if r, err := o.Rough(t.Context(), Gram, 1, 0); err != nil || (r != nil) != c.rough {
			t.Errorf("%s: the rough product is %v, with error %v", name, r, err)
		} else if want := product(t, o, Gram); c.rough && !(distance(roughProduct(t, o, Gram), want) <= 16*0x1p-24*o.Norm*o.Norm) {
			t.Errorf("%s: the rough product is wrong", name)
		}
	}
}

func TestPrepare(t *testing.T) {
	const rows, perRow, limit = 6000, 100, 1 << 30
	random := rand.New(rand.NewPCG(5, 6))
	c := scattered(t, rows, 10*perRow, rows*perRow, func(e int) (int, int, float64) { return e / perRow, e%perRow*10 + random.IntN(10), 1 })
	ctx := run.Begin(t.Context(), limit)
	defer run.End(ctx)
	o, err := New(ctx, matrix.Block{Values: c}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	drawn := func(products int, spare float64) float64 {
		if err := o.Prepare(ctx, products, spare); err != nil {
			t.Fatal(err)
		}
		bytes := float64(limit - run.Free(ctx))
		if o.Shed() != (bytes > 0) || run.Free(ctx) != limit {
			t.Errorf("%g bytes were drawn, and %d kept", bytes, limit-run.Free(ctx))
		}
		return bytes
	}
	// Two bytes for each entry, twice, and the panels.
	need := drawn(50, limit)
	if least := float64(4*c.Stored() + 8*Width*(c.Rows+c.Cols)); need < least || need > 1.3*least {
		t.Errorf("the layout takes %g bytes, for about %g", need, least)
	}
	if short, little, once := drawn(50, need), drawn(50, need/2), drawn(1, limit); short+little+once > 0 {
		t.Errorf("%g and %g bytes were drawn without room to build, and %g for one product", short, little, once)
	}
	for spare := need; spare < 1.2*need; spare *= 1.03 { // some of these run out on the way
		if bytes := drawn(50, spare); bytes != 0 && bytes != need {
			t.Errorf("%g bytes were drawn out of %g", bytes, spare)
		}
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if err := o.Prepare(cancelled, 50, limit); !errors.Is(err, context.Canceled) || o.Shed() {
		t.Errorf("a cancelled context gave %v", err)
	}

	// Real values are rounded for rough products, and exact ones stay exact.
	for e := range c.Values {
		c.Values[e] = random.Float64()
	}
	if o, err = New(ctx, matrix.Block{Values: c}, Options{}); err != nil {
		t.Fatal(err)
	}
	want := product(t, o, Gram)
	if err := o.prepare(ctx, 1000, true, limit); err != nil || o.sparse.layout == nil || !o.sparse.layout.rounded {
		t.Fatal("the values were not rounded: ", err)
	}
	if l := o.sparse.layout; min(len(l.rows.strips), len(l.cols.strips)) < 64 {
		t.Errorf("the products offer %d and %d tasks", len(l.rows.strips), len(l.cols.strips))
	}
	if d := distance(roughProduct(t, o, Gram), want); !slices.Equal(product(t, o, Gram), want) || !(d <= 16*0x1p-24*blas.Norm(want)) {
		t.Errorf("the exact product changed, or the rough one is off by %g", d)
	}
}
