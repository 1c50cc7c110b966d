package moments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// blocks is a Source that starts a new segment with each of its blocks.
type blocks []matrix.Block

func (all blocks) Each(ctx context.Context, threads, size int, work func(int, matrix.Block, int) error, commit func(int) error) error {
	var segments []matrix.Block
	for _, b := range all {
		for from := 0; from < b.Len(); from += size {
			segments = append(segments, b.Slice(from, min(from+size, b.Len())))
		}
	}
	turns := make([]chan struct{}, len(segments)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	errs := make([]error, len(segments))
	par.Do(threads, len(segments), func(worker, i int) {
		errs[i] = work(worker, segments[i], i*size)
		if <-turns[i]; errs[i] == nil {
			errs[i] = commit(worker)
		}
		close(turns[i+1])
	})
	return errors.Join(append(errs, ctx.Err())...)
}

func fill[T matrix.Number](t *testing.T, rows, cols int, value func(i, j int) float64) matrix.Block {
	d := &matrix.Dense[T]{Rows: rows, Cols: cols, Stride: cols + rows%2}
	d.Data = testkit.Guarded[T](t, (rows-1)*d.Stride+cols)
	for i := range rows {
		for j := range cols {
			d.Row(i)[j] = T(value(i, j))
		}
	}
	return matrix.Block{Values: d}
}

// oracle is the textbook's two passes, with compensated sums.
func oracle(all blocks, cols int) *Moments {
	var weights []float64
	columns := make([][]float64, cols)
	for _, b := range all {
		for i := range b.Len() {
			if weights = append(weights, 1); b.Weights != nil {
				weights[len(weights)-1] = b.Weights[i]
			}
			for j := range columns {
				columns[j] = append(columns[j], b.Values.At(i, j))
			}
		}
	}
	ones := slices.Repeat([]float64{1}, len(weights))
	dot := func(x, y []float64) float64 {
		var sum, low, rest float64
		for i, w := range weights {
			sum, rest = twoSum(sum, float64(w*x[i]*y[i]))
			low += rest
		}
		return sum + low
	}
	m := New(cols)
	m.Rows, m.Count = len(weights), dot(ones, ones)
	for j, column := range columns {
		for range 3 {
			mean := dot(column, ones) / m.Count
			m.Mean[j] += mean
			for i := range column {
				column[i] -= mean
			}
		}
		for i := range j + 1 {
			m.Scatter.Row(i)[j] = dot(columns[i], column)
			m.Scatter.Row(j)[i] = m.Scatter.At(i, j)
		}
	}
	return m
}

// check compares got with want, and returns the largest error in the scatter as a
// share of its estimate, which may be at most so large beside the columns' lengths.
func check(t *testing.T, got, want *Moments, most float64) (share float64) {
	t.Helper()
	noise := got.Noise
	if noise == nil {
		noise = make([]Noise, len(got.Mean))
	}
	if got.Rows != want.Rows || math.Abs(got.Count-want.Count) > 1e-13*want.Count || !(got.Rounding <= 1e-13) {
		t.Fatalf("%d rows, count %g, rounding %g; want %d, %g, at most %g", got.Rows, got.Count, got.Rounding, want.Rows, want.Count, 1e-13)
	}
	for i, mean := range want.Mean {
		root := math.Sqrt(want.Scatter.At(i, i))
		// A sum of n deviations from one of the rows errs by a few ε√n of one.
		deviation := root / math.Sqrt(want.Count)
		if !(math.Abs(got.Mean[i]-mean) <= 2*eps64*math.Abs(mean)+4*eps64*math.Sqrt(float64(want.Rows))*deviation) {
			t.Fatalf("mean %d = %.17g, want %.17g", i, got.Mean[i], mean)
		}
		for j, v := range want.Scatter.Row(i) {
			a, b, other := noise[i], noise[j], math.Sqrt(want.Scatter.At(j, j))
			deviation := math.Hypot(math.Sqrt(a.Sum)*math.Sqrt(b.Sum), math.Sqrt(a.Entry)*other+math.Sqrt(b.Entry)*root)
			miss, bound := math.Abs(got.Scatter.At(i, j)-v), got.Rounding*root*other+5*deviation+math.Sqrt(a.Bias)*math.Sqrt(b.Bias)
			if !(miss <= bound && bound <= most*root*other) || got.Scatter.At(i, j) != got.Scatter.At(j, i) {
				t.Fatalf("scatter(%d, %d) = %.17g, want %.17g within %.3g", i, j, got.Scatter.At(i, j), v, bound)
			}
			if miss > 0 {
				share = max(share, miss/bound)
			}
		}
	}
	return share
}

func accumulate(t *testing.T, all blocks, opts Options) (got, want *Moments) {
	t.Helper()
	_, cols := all[0].Values.Dims()
	got, err := Accumulate(t.Context(), all, cols, opts)
	if err != nil {
		t.Fatal(err)
	}
	return got, oracle(all, cols)
}

func TestEveryPathAgreesWithTheOracle(t *testing.T) {
	defer func(active *kernel.Table) { kernel.Active = active }(kernel.Active)
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{1, 1}, {3, 5}, {2303, 7}, {601, 33}, {1290, 98}, {37, 259}, {48, 250}} {
		rows, cols := shape[0], shape[1]
		value := func(scale, shift float64) func(i, j int) float64 {
			return func(_, j int) float64 {
				if j == 2 {
					return shift + 0.1 // a constant column must give exact zeros
				}
				return shift + scale*random.Float64()
			}
		}
		weigh := func(b matrix.Block) matrix.Block {
			b.Weights = make([]float64, rows)
			for i := rows / 2; i < rows; i++ {
				b.Weights[i] = float64((i+1)%3) * (0.1 + random.Float64())
			}
			return b
		}
		double, single := fill[float64](t, rows, cols, value(1, 1.7e9)), fill[float32](t, rows, cols, value(1, 1e5))
		unsigned, signed := fill[uint8](t, rows, cols, value(256, 0)), fill[int8](t, rows, cols, value(255, -128))
		for _, c := range []struct {
			name     string
			all      blocks
			allowed  Precision
			rounding float64
		}{
			{"float64", blocks{double}, Double, 1e-13},
			{"float64 in float32", blocks{double}, Short, 1e-5},
			{"float32", blocks{single}, Double, 1e-13},
			{"float32 in float32", blocks{single}, Single, 1e-5},
			{"float32 in integers", blocks{single}, Short, 1e-3},
			{"uint8", blocks{unsigned}, Short, 1e-15},
			{"int8", blocks{signed}, Double, 1e-15},
			{"weighted float64", blocks{weigh(double)}, Double, 1e-13},
			{"weighted float32", blocks{weigh(single)}, Short, 1e-5},
			{"mixed", blocks{signed, weigh(signed), unsigned}, Short, 1e-13},
		} {
			want := oracle(c.all, cols)
			for _, set := range kernel.Supported() {
				kernel.Active = set
				for _, shared := range []bool{false, true} {
					t.Run(fmt.Sprint(shape, c.name, "/", set.Name, "/shared=", shared), func(t *testing.T) {
						var results []*Moments
						for _, threads := range []int{1, 7} {
							p := newPlan(cols, Options{Threads: threads, Narrowing: Always(c.allowed)})
							p.shared, p.segmentRows, p.integerRows = shared, 1100, 2200
							m, err := p.run(t.Context(), c.all)
							if err != nil {
								t.Fatal(err)
							}
							results = append(results, m)
						}
						check(t, results[0], want, c.rounding)
						if !reflect.DeepEqual(results[0], results[1]) {
							t.Error("the result depends on the thread count")
						}
					})
				}
			}
		}
	}
}

func TestNoiseIsRealistic(t *testing.T) {
	const cols = 96
	random := rand.New(rand.NewPCG(3, 4))
	var factor float64
	shared := func(j int) float64 {
		if j == 0 {
			factor = random.NormFloat64()
		}
		return factor
	}
	for _, family := range []struct {
		name  string
		value func(i, j int) float64
	}{
		{"independent", func(_, _ int) float64 { return random.NormFloat64() }},
		{"collinear", func(_, j int) float64 { return shared(j)*float64(j+1) + 1e-3*random.NormFloat64() }},
		{"graded", func(_, j int) float64 { return (shared(j) + random.NormFloat64()) * math.Pow(2, float64(j-20)/2) }},
		{"heavy tails", func(_, j int) float64 { return math.Exp(3*shared(j) + random.NormFloat64()) }},
		{"rare ones", func(_, _ int) float64 { return float64(random.IntN(200) / 199) }},
		{"periodic", func(i, j int) float64 { return float64(i>>(j%3)%2) * 0.1 * float64(j+1) }},
		{"equal columns", func(i, _ int) float64 { return float64(i%3) * math.Pi }},
		{"two huge rows", func(i, j int) float64 { return shared(j) + map[int]float64{10: 4e4, 11: -4e4}[i] }},
		{"trend", func(i, j int) float64 { return float64(i*j) + random.NormFloat64() }},
	} {
		for _, rows := range []int{300, 4500} {
			if rows > 300 && testing.Short() {
				continue
			}
			all := blocks{fill[float32](t, rows, cols, family.value)}
			want := oracle(all, cols)
			for precision := Double; precision <= Narrowest(matrix.Float32, cols, false); precision++ {
				t.Run(fmt.Sprint(family.name, "/", rows, "/", precision), func(t *testing.T) {
					got, err := Accumulate(t.Context(), all, cols, Options{Element: matrix.Float32, Narrowing: Always(precision)})
					if err != nil {
						t.Fatal(err)
					}
					share := check(t, got, want, [...]float64{1e-13, 1e-5, 1e-3}[precision])
					if t.Logf("the worst entry used %.2g of its estimate", share); precision != Double && share < 0.02 {
						t.Errorf("the estimate is %.0f times the error", 1/share)
					}
					for j, square := range got.Squares() {
						testkit.Near(t, "a sum of squares", []float64{square}, []float64{want.Scatter.At(j, j)}, 2048*eps64*square)
					}
				})
			}
		}
	}
}

func TestHugeRowsAreMultipliedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	const cols, rows = 40, 3 * 4096
	all := blocks{fill[float32](t, rows, cols, func(i, _ int) float64 { return random.NormFloat64() + 1e6*float64(i/(rows-1)) })}
	got, want := accumulate(t, all, Options{Element: matrix.Float32, Narrowing: Narrowing{Below: [...]float64{0, 4 * cols, 0}}})
	if check(t, got, want, 1e-9); got.Noise == nil {
		t.Error("the other rows were multiplied in float64 too")
	}
}

func TestExtremeScales(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	scaled := func(scale float64) func(i, j int) float64 {
		return func(_, j int) float64 { return (2*random.Float64() - 1) * math.Pow(scale, float64(j%2)) }
	}
	narrow := Options{Narrowing: Always(Short)}
	for _, scale := range []float64{1e20, 3e38, 1e-25, 1e-42} {
		got, want := accumulate(t, blocks{fill[float32](t, 300, 96, scaled(scale))}, narrow)
		check(t, got, want, 1e-3)
	}
	for _, scale := range []float64{1e100, 1e-100} {
		got, want := accumulate(t, blocks{fill[float64](t, 300, 40, scaled(scale))}, narrow)
		if check(t, got, want, 1e-5); got.Noise == nil {
			t.Errorf("values of size %g were not scaled into float32", scale)
		}
	}
	for _, weight := range []float64{1e-90, 1e90} {
		b := fill[float32](t, 300, 40, scaled(1))
		b.Weights = slices.Repeat([]float64{weight}, 300)
		got, want := accumulate(t, blocks{b}, narrow)
		check(t, got, want, 1e-5)
	}
	for _, scale := range []float64{1e160, 1.7e308, 1e-160, 1e-200} {
		if got, _ := accumulate(t, blocks{fill[float64](t, 300, 40, scaled(scale))}, narrow); !math.IsInf(got.Rounding, 1) {
			t.Errorf("at scale %g the rounding is said to be %g", scale, got.Rounding)
		}
	}
}

func TestLargestBytesDoNotOverflow(t *testing.T) {
	defer func(active *kernel.Table) { kernel.Active = active }(kernel.Active)
	// The plain sums of products pass 2³², and all but 1 part in 10¹⁰ cancels.
	const rows = 200_000
	all := blocks{fill[uint8](t, rows, 2, func(i, j int) float64 { return float64(255 - j*(1-min(i, 1))) })}
	for _, set := range kernel.Supported() {
		kernel.Active = set
		got, _ := accumulate(t, all, Options{Element: matrix.Uint8})
		testkit.Near(t, set.Name, got.Scatter.Data, []float64{0, 0, 0, (rows - 1.0) / rows}, 0)
	}
}

func TestMergeLosesNothingUnderALargeMean(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	merged := New(3)
	var all blocks
	for _, rows := range []int{7, 1, 30, 2} {
		all = append(all, fill[float64](t, rows, 3, func(_, _ int) float64 { return 1.7e9 + random.NormFloat64() }))
		part, _ := accumulate(t, all[len(all)-1:], Options{})
		merged.Merge(part.Clone())
		merged.Merge(New(3))
	}
	check(t, merged, oracle(all, 3), 1e-13)
}

func TestNonFiniteValues(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		b := fill[float32](t, 50, 40, func(i, j int) float64 {
			if i == 49 && j == 39 {
				return bad
			}
			return float64(i * j % 7)
		})
		b.Weights = slices.Repeat([]float64{1}, 50)
		b.Weights[49] = 0
		var cell *matrix.CellError
		if _, err := Accumulate(t.Context(), blocks{b}, 40, Options{}); !errors.As(err, &cell) || cell.Row != 49 || cell.Column != 39 {
			t.Errorf("got the error %v", err)
		}
		for _, kept := range []int{49, 0} {
			got, err := Accumulate(t.Context(), blocks{b.Slice(0, 9), b}, 40, Options{
				NonFinite: func(b matrix.Block, _ int) (matrix.Block, error) { return b.Slice(0, kept), nil },
			})
			if err != nil {
				t.Fatal(err)
			}
			check(t, got, oracle(blocks{b.Slice(0, 9), b.Slice(0, kept)}, 40), 1e-13)
		}
	}
}

func benchmark[T matrix.Number](b *testing.B, element matrix.Element, rows, cols int) {
	b.Run(fmt.Sprintf("%T/%dx%d", T(0), rows, cols), func(b *testing.B) {
		d, random := matrix.NewDense[T](rows, cols, nil), rand.NewPCG(1, 2)
		for i := range d.Data {
			d.Data[i] = T(random.Uint64() % 128)
		}
		for b.Loop() {
			if _, err := Accumulate(b.Context(), blocks{{Values: d}}, cols, Options{Element: element, Narrowing: Always(Short)}); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(rows)*float64(cols*cols)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	})
}

func BenchmarkAccumulate(b *testing.B) {
	for _, s := range [][2]int{{2_000_000, 10}, {200_000, 100}, {100_000, 384}, {35_000, 784}, {10_000, 1536}, {10_000, 1600}, {2048, 4000}} {
		benchmark[float64](b, matrix.Float64, s[0], s[1])
		benchmark[float32](b, matrix.Float32, s[0], s[1])
		benchmark[uint8](b, matrix.Uint8, 2*s[0], s[1])
	}
}
