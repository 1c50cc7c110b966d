package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// onDisk is an index that hands out copies, as a file does.
type onDisk struct {
	matrix.Block
	err error
}

func (d onDisk) ReadRows(from, to int, _ *[]byte) (matrix.Block, error) {
	b := d.Slice(from, to)
	b.Values = matrix.FromGonum(testkit.Gonum(b.Values))
	if to == d.Len() {
		return b, d.err
	}
	return b, nil
}

func convert[T matrix.Number](d *matrix.Dense[float64]) *matrix.Dense[T] {
	c := matrix.NewDense[T](d.Rows, d.Cols, nil)
	for i, v := range d.Data {
		c.Data[i] = T(v)
	}
	return c
}

func sparse[T matrix.Float](d *matrix.Dense[float64]) *matrix.CSR[T] {
	c := &matrix.CSR[T]{Rows: d.Rows, Cols: d.Cols, Offsets: []int{0}}
	for i := range d.Rows {
		for j, v := range d.Row(i) {
			if v != 0 {
				c.Indices, c.Values = append(c.Indices, int32(j)), append(c.Values, T(v))
			}
		}
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	return c
}

// counts has small integers, mostly zero, with a constant and a nearly
// constant column.
func counts(rows, cols int) *matrix.Dense[float64] {
	random := rand.New(rand.NewPCG(3, 4))
	d := matrix.NewDense[float64](rows, cols, nil)
	for i := range rows {
		for j := range cols {
			d.Row(i)[j] = float64(max(random.IntN(100)-70, 0))
		}
		d.Row(i)[1], d.Row(i)[cols-1] = 7, float64(120+i%3)
	}
	return d
}

type maker func(d *matrix.Dense[float64], weights []float64, opts Options) (*Operator, error)

func held[M matrix.Matrix](as func(*matrix.Dense[float64]) M) maker {
	return func(d *matrix.Dense[float64], weights []float64, opts Options) (*Operator, error) {
		return New(context.Background(), matrix.Block{Values: as(d), Weights: weights}, opts)
	}
}

func indexed(d *matrix.Dense[float64], weights []float64, opts Options) (*Operator, error) {
	return NewIndexed(run.Begin(context.Background(), 400*int64(d.Cols)), onDisk{Block: matrix.Block{Values: d, Weights: weights}}, d.Cols, opts)
}

func sparseIndexed(d *matrix.Dense[float64], weights []float64, opts Options) (*Operator, error) {
	rows := matrix.Table{Block: matrix.Block{Values: sparse[float64](d), Weights: weights}}.Stream().Abilities()
	return NewSparseIndexed(context.Background(), rows, d.Cols, d.Rows*readEntries/40, opts) // a few rows at a time
}

// exact holds the storages that keep every float64.
var exact = map[string]maker{
	"dense": held(convert[float64]), "sparse": held(sparse[float64]), "arranged": arranged(held(sparse[float64])),
	"indexed": indexed, "sparse and indexed": sparseIndexed,
}

// explicit forms A, with the means in high precision.
func explicit(d *matrix.Dense[float64], weights []float64, opts Options) (a *mat.Dense, means, scales []float64) {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, d.Rows)
	}
	long := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(200) }
	a, means, scales = mat.NewDense(d.Rows, d.Cols, nil), make([]float64, d.Cols), slices.Repeat([]float64{1}, d.Cols)
	for j := range d.Cols {
		sum, count := long(0), long(0)
		for i, w := range weights {
			sum.Add(sum, long(0).Mul(long(w), long(d.At(i, j))))
			count.Add(count, long(w))
		}
		mean := sum.Quo(sum, count)
		high, _ := mean.Float64()
		low, _ := mean.Sub(mean, long(high)).Float64()
		squares := long(0)
		for i, w := range weights {
			deviation := long(math.Sqrt(w) * (d.At(i, j) - high - low))
			squares.Add(squares, deviation.Mul(deviation, deviation))
		}
		spread, _ := squares.Sqrt(squares).Float64()
		if n, _ := count.Float64(); opts.Scale && spread > 0 {
			scales[j] = spread / math.Sqrt(n-opts.DDOF)
		}
		if !opts.Center {
			high, low = 0, 0
		}
		means[j] = high
		for i, w := range weights {
			a.Set(i, j, math.Sqrt(w)*(d.At(i, j)-high-low)/scales[j])
		}
	}
	return a, means, scales
}

func outer(o *Operator) func(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return func(ctx context.Context, dst, x *matrix.Dense[float64]) error {
		in, out := NewVectors(x.Cols, x.Rows), NewVectors(x.Cols, x.Rows)
		Transpose(1, in.Slice(0, x.Cols, 0, x.Rows), x)
		err := o.Apply(ctx, Outer, out, in)
		Transpose(1, dst, out.Slice(0, x.Cols, 0, x.Rows))
		return err
	}
}

// check compares the statistics and the four products with the explicit matrix.
func check(t *testing.T, o *Operator, a *mat.Dense, means, scales []float64) {
	t.Helper()
	tolerance := float64(64+a.RawMatrix().Rows/4) * testkit.Eps // the oracle sums in one run
	for j := range means {
		length := mat.Norm(a.ColView(j), 2)
		testkit.Near(t, "mean", o.Mean[j:j+1], means[j:j+1], tolerance*math.Abs(means[j]))
		testkit.Near(t, "scale", o.Scale[j:j+1], scales[j:j+1], tolerance*scales[j])
		testkit.Near(t, "length", o.Norms[j:j+1], []float64{length}, tolerance*length)
	}
	norm := mat.Norm(a, 2)
	testkit.Near(t, "norm", []float64{o.Norm}, []float64{norm}, tolerance*norm)
	for p, factors := range [][]mat.Matrix{{a}, {a.T()}, {a.T(), a}, {a, a.T()}} {
		out, in := Product(p).Sides(o.Dims())
		x, got := testkit.Normal[float64](5, in, 11), matrix.NewDense(out, 11, slices.Repeat([]float64{math.NaN()}, out*11))
		for i := range x.Data {
			x.Data[i] /= norm
		}
		want := matrix.ToGonum(x)
		for _, factor := range slices.Backward(factors) {
			var product mat.Dense
			product.Mul(factor, want)
			want = &product
		}
		if err := []func(context.Context, *matrix.Dense[float64], *matrix.Dense[float64]) error{o.Mul, o.MulT, o.MulGram, outer(o)}[p](t.Context(), got, x); err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, fmt.Sprint("product ", p), got.Data, want.RawMatrix().Data, tolerance*math.Pow(norm, float64(len(factors)-1)))
	}
}

func TestProducts(t *testing.T) {
	makers := map[string]maker{"float32": held(convert[float32]), "uint8": held(convert[uint8]), "int8": held(convert[int8]), "sparse32": held(sparse[float32]), "arranged32": arranged(held(sparse[float32]))}
	for name, m := range exact {
		makers[name] = m
	}
	for _, shape := range [][2]int{{2, 3}, {301, 45}, {29, 603}} {
		d := counts(shape[0], shape[1])
		for flags := range 8 {
			if testing.Short() && flags != 7 {
				continue
			}
			opts := Options{Center: flags&1 != 0, Scale: flags&2 != 0, DDOF: 1}
			var weights []float64
			for i := 0; i < d.Rows && flags&4 != 0; i++ {
				weights = append(weights, 2.5*float64((i+2)%4))
			}
			a, means, scales := explicit(d, weights, opts)
			for name, build := range makers {
				t.Run(fmt.Sprint(name, shape, flags), func(t *testing.T) {
					o, err := build(d, weights, opts)
					if err != nil {
						t.Fatal(err)
					}
					check(t, o, a, means, scales)
					if !slices.Contains(o.Constant, 1) || (d.Rows > 2 && slices.Contains(o.Constant, d.Cols-1)) {
						t.Errorf("the constant columns are %v", o.Constant)
					}
				})
			}
		}
	}
}

func TestAwkwardColumns(t *testing.T) {
	changes := map[string]func(i, j int, v float64) float64{
		"large mean":  func(_, _ int, v float64) float64 { return v/3 + 1.7e12 },
		"huge":        func(_, _ int, v float64) float64 { return v * 1e298 },
		"tiny":        func(_, _ int, v float64) float64 { return v * 1e-298 },
		"mixed units": func(_, j int, v float64) float64 { return v * math.Pow(1e100, float64(j%5-2)) },
		"odd start":   func(i, _ int, v float64) float64 { return v + 1e9*float64(min(i/16, 1)) },
	}
	for kind, change := range changes {
		for _, shape := range [][2]int{{400, 10}, {20, 41}} {
			d := counts(shape[0], shape[1])
			for i, v := range d.Data {
				d.Data[i] = change(i/d.Cols, i%d.Cols, v)
			}
			for _, opts := range []Options{{Center: true}, {Center: true, Scale: true}} {
				for i := 0; i < d.Rows && opts.Scale; i++ {
					d.Row(i)[1] = 0.1
				}
				a, means, scales := explicit(d, nil, opts)
				for name, build := range exact {
					t.Run(fmt.Sprint(kind, "/", name, shape, opts.Scale), func(t *testing.T) {
						o, err := build(d, nil, opts)
						if err != nil {
							t.Fatal(err)
						}
						check(t, o, a, means, scales)
					})
				}
			}
		}
	}
}

func TestRoundingIsConstant(t *testing.T) {
	for name, build := range exact {
		o, err := build(matrix.NewDense(3, 2, []float64{1, 0.3, 2, 0.30000000000000004, 3, 0.3}), nil, Options{Center: true, Scale: true, DDOF: 1})
		if err != nil || !slices.Equal(o.Constant, []int{1}) || !slices.Equal(o.Scale, []float64{1, 1}) {
			t.Fatalf("%s: got %+v, %v", name, o, err)
		}
		testkit.Near(t, name, []float64{o.Count, o.Norm}, []float64{3, math.Sqrt2}, 8*testkit.Eps)
	}
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	shapes := [][2]int{{2100, 130}, {60, 4500}}
	if testing.Short() {
		shapes = [][2]int{{520, 130}, {30, 2300}}
	}
	for _, shape := range shapes {
		d := testkit.Normal[float64](6, shape[0], shape[1])
		for name, build := range exact {
			var first []float64
			for _, threads := range []int{1, 3, 40} {
				o, err := build(d, nil, Options{Center: true, Scale: true, Threads: threads})
				if err != nil {
					t.Fatal(err)
				}
				got := slices.Concat(o.Mean, o.Scale)
				for _, p := range []Product{Gram, Outer} {
					n, _ := p.Sides(o.Dims())
					dst := NewVectors(Width, n)
					if err := o.Apply(t.Context(), p, dst, testkit.Normal[float64](7, Width, n)); err != nil {
						t.Fatal(err)
					}
					got = append(got, dst.Data...)
				}
				if first == nil {
					first = got
				}
				testkit.Near(t, fmt.Sprint(name, shape, threads), got, first, 0)
			}
		}
	}
}

// A matrix large enough to be cut into parts, strips and several blocks.
func TestLargeProducts(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	for _, shape := range [][2]int{{9000, 21}, {27, 5000}} {
		d, opts := counts(shape[0], shape[1]), Options{Center: true, Scale: true}
		a, means, scales := explicit(d, nil, opts)
		for _, build := range exact {
			o, err := build(d, nil, opts)
			if err != nil {
				t.Fatal(err)
			}
			check(t, o, a, means, scales)
		}
	}
}

func TestBadInput(t *testing.T) {
	for name, build := range exact {
		for _, shape := range [][2]int{{300, 9}, {30, 90}} {
			for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
				for _, row := range []int{0, 25} {
					d := counts(shape[0], shape[1])
					d.Row(row)[4], d.Row(28)[2] = bad, bad
					var cell *matrix.CellError
					if _, err := build(d, nil, Options{}); !errors.As(err, &cell) || cell.Row != row || cell.Column != 4 {
						t.Errorf("%s: %v in row %d gave %v", name, bad, row, err)
					}
				}
			}
			weights := make([]float64, shape[0])
			var empty *matrix.ShapeError
			if _, err := build(counts(shape[0], shape[1]), weights, Options{}); !errors.As(err, &empty) {
				t.Errorf("%s: zero weights gave %v", name, err)
			}
			weights[0], weights[20] = 1, -1
			var cell *matrix.CellError
			if _, err := build(counts(shape[0], shape[1]), weights, Options{}); !errors.As(err, &cell) || cell.Row != 20 || cell.Column != -1 {
				t.Errorf("%s: a negative weight gave %v", name, err)
			}
		}
	}
	d := counts(100, 9)
	stray, tangled := sparse[float64](d), sparse[float64](d)
	stray.Indices[150], tangled.Offsets[50] = 9, 1<<40
	for i, b := range []matrix.Block{{}, {Values: stray}, {Values: tangled}, {Values: (*matrix.CSR[float32])(nil)}, {Values: d.Slice(0, 0, 0, 9)}, {Values: d, Weights: []float64{1}}} {
		var shape *matrix.ShapeError
		if _, err := New(t.Context(), b, Options{}); !errors.As(err, &shape) {
			t.Errorf("block %d gave %v", i, err)
		}
	}
	broken := errors.New("the disk failed")
	if _, err := NewIndexed(t.Context(), onDisk{matrix.Block{Values: d}, broken}, 9, Options{}); !errors.Is(err, broken) {
		t.Errorf("a failed read gave %v", err)
	}
	var memory *matrix.MemoryError
	if _, err := NewIndexed(run.Begin(t.Context(), 1<<20), onDisk{}, 1<<20, Options{}); !errors.As(err, &memory) {
		t.Errorf("too little memory gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(cancelled, matrix.Block{Values: d}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestMultiply(t *testing.T) {
	d := counts(37, 50)
	for _, a := range []matrix.Matrix{d, convert[uint8](d), sparse[float64](d), sparse[float32](d), matrix.Block{Values: sparse[float64](d)}.Slice(5, 6).Values} {
		rows, cols := a.Dims()
		for _, width := range []int{1, 8, 19} {
			x, y := testkit.Normal[float64](8, cols, width), testkit.Normal[float64](9, rows, width)
			var ax, aty mat.Dense
			ax.Mul(testkit.Gonum(a), matrix.ToGonum(x))
			aty.Mul(testkit.Gonum(a).T(), matrix.ToGonum(y))
			gotAx, gotAty := y.Clone(), x.Clone()
			Multiply(2, gotAx, a, x)
			if err := inMemory(matrix.Block{Values: a}, Options{Threads: 2}).MulT(t.Context(), gotAty, y); err != nil {
				t.Fatal(err)
			}
			tolerance := 16 * testkit.Eps * mat.Norm(testkit.Gonum(a), 2)
			testkit.Near(t, "a x", gotAx.Data, ax.RawMatrix().Data, tolerance)
			testkit.Near(t, "aᵀy", gotAty.Data, aty.RawMatrix().Data, tolerance)
		}
	}
}
