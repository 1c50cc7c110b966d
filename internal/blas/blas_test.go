package blas

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// everywhere runs a test in both precisions with every set of kernels.
func everywhere(t *testing.T, double, single func(*testing.T)) {
	defer func(active *kernel.Table) { kernel.Active = active }(kernel.Active)
	for _, set := range kernel.Supported() {
		kernel.Active = set
		t.Run(set.Name+"/float64", double)
		t.Run(set.Name+"/float32", single)
	}
}

// integers returns a matrix, rows × cols after op, that ends at a guard page
// and has NaN between its rows. Its products are exact in any order.
func integers[F matrix.Float](t *testing.T, random *rand.Rand, op Op, rows, cols int) *matrix.Dense[F] {
	if op == T {
		rows, cols = cols, rows
	}
	d := &matrix.Dense[F]{Rows: rows, Cols: cols, Stride: cols + random.IntN(3)}
	if rows > 0 && cols > 0 {
		d.Data = testkit.Guarded[F](t, (rows-1)*d.Stride+cols)
	}
	for i := range d.Data {
		d.Data[i] = F(math.NaN())
	}
	for i := range rows {
		for j := range cols {
			d.Row(i)[j] = F(random.IntN(17) - 8)
		}
	}
	return d
}

func apply[F matrix.Float](op Op, d *matrix.Dense[F]) *matrix.Dense[F] {
	if op == T {
		return d.Transpose()
	}
	return d
}

func same[F matrix.Float](x, y F) bool { return x == y || x != x && y != y }

func checkProduct[F matrix.Float](t *testing.T, random *rand.Rand, kind string, ta, tb Op, m, n, k int) {
	alpha, beta := []F{1, -2, 0.5, 3, 0}[random.IntN(5)], []F{0, 1, -3}[random.IntN(3)]
	if m*n*k > 1e4 && alpha == 0 {
		alpha = 1
	}
	a, b, c := integers[F](t, random, ta, m, k), integers[F](t, random, tb, k, n), integers[F](t, random, N, m, n)
	if kind == "syrk" {
		b, tb = a, !ta
	}
	want, left, right := slices.Clone(c.Data), apply(ta, a), apply(!tb, b)
	for i := range m {
		for j := range n {
			if j < i && (kind == "upper" || kind == "syrk") {
				continue
			}
			sum, column := F(0), right.Row(j)
			for p, v := range left.Row(i) {
				sum += v * column[p]
			}
			want[i*c.Stride+j] = alpha*sum + beta*c.Row(i)[j]
			if beta == 0 {
				c.Row(i)[j] = F(math.NaN())
			}
		}
	}
	switch threads := 1 + random.IntN(4); kind {
	case "gemm":
		Gemm(threads, ta, tb, alpha, a, b, beta, c)
	case "upper":
		GemmUpper(threads, ta, tb, alpha, a, b, beta, c)
	case "syrk":
		Syrk(threads, ta, alpha, a, beta, c)
	case "packed":
		GemmPacked(threads, alpha, left, Prepack(tb, b), beta, c)
	}
	for i, v := range c.Data {
		if !same(v, want[i]) {
			t.Fatalf("%s(%v, %v) of %d × %d × %d, alpha %g, beta %g: c(%d, %d) = %g, want %g",
				kind, ta, tb, m, n, k, alpha, beta, i/c.Stride, i%c.Stride, v, want[i])
		}
	}
}

func testProducts[F matrix.Float](t *testing.T) {
	// Small blocks take small matrices through every loop.
	table := kernel.For[F](kernel.Active)
	table.Depth, table.Block = 24, 24*2*table.Cols
	random := rand.New(rand.NewPCG(1, 2))
	shapes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 3, 0}, {1, 1, 1}, {8, 48, 16}, {5, 203, 70}, {203, 5, 70}, {7, 9, 4200}}
	trials := 8
	if !testing.Short() {
		shapes, trials = append(shapes, [3]int{211, 150, 61}, [3]int{2100, 3, 9}), 25
	}
	for range trials {
		shapes = append(shapes, [3]int{1 + random.IntN(70), 1 + random.IntN(110), 1 + random.IntN(50)})
	}
	for _, s := range shapes {
		for _, ta := range []Op{N, T} {
			for _, tb := range []Op{N, T} {
				checkProduct[F](t, random, "gemm", ta, tb, s[0], s[1], s[2])
				checkProduct[F](t, random, "upper", ta, tb, s[1], s[1], s[2])
			}
			checkProduct[F](t, random, "syrk", ta, N, s[1], s[1], s[2])
			checkProduct[F](t, random, "packed", N, ta, s[0], s[1], s[2])
		}
	}
}

func TestProducts(t *testing.T) { everywhere(t, testProducts[float64], testProducts[float32]) }

func testSameAtAnyThreadCount[F matrix.Float](t *testing.T) {
	shapes := [][3]int{{13, 13, 30000}, {61, 61, 4100}, {250, 250, 300}, {9, 3001, 200}, {3001, 9, 200}}
	if testing.Short() {
		shapes = shapes[:1]
	}
	for _, s := range shapes {
		a, b := testkit.Normal[F](1, s[2], s[0]), testkit.Normal[F](2, s[2], s[1])
		var want []F
		for _, threads := range []int{1, 2, 7} {
			c, gram := matrix.NewDense[F](s[0], s[1], nil), matrix.NewDense[F](s[0], s[0], nil)
			Gemm(threads, T, N, 0.3, a, b, 0, c)
			if s[0] == s[1] {
				Syrk(threads, T, 0.3, a, 0, gram)
				c.Data = append(c.Data, gram.Data...)
			}
			if threads == 1 {
				want = c.Data
			} else if !slices.Equal(c.Data, want) {
				t.Errorf("%v: %d threads change the result", s, threads)
			}
		}
	}
}

func TestSameAtAnyThreadCount(t *testing.T) {
	everywhere(t, testSameAtAnyThreadCount[float64], testSameAtAnyThreadCount[float32])
}

func TestPackedRowsDoNotDependOnTheirBatch(t *testing.T) {
	a, b := testkit.Normal[float64](1, 19, 5000), Prepack(T, testkit.Normal[float64](2, 11, 5000))
	all, one := matrix.NewDense[float64](19, 11, nil), matrix.NewDense[float64](1, 11, nil)
	GemmPacked(0, 1, a, b, 0, all)
	for i := range a.Rows {
		GemmPacked(0, 1, a.Slice(i, i+1, 0, a.Cols), b, 0, one)
		testkit.Near(t, fmt.Sprint("row ", i), one.Data, all.Row(i), 0)
	}
}

func testVectors[F matrix.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	vector := func(n int) *matrix.Dense[F] { return integers[F](t, random, N, 1, n) }
	for n := range 135 {
		x, y := vector(n).Data, vector(n).Data
		dot, want := F(0), make([]F, n)
		for i := range x {
			dot, want[i] = dot+x[i]*y[i], -2*(y[i]+3*x[i])
		}
		if got := Dot(x, y); got != dot {
			t.Fatalf("Dot of %d = %g, want %g", n, got, dot)
		}
		Axpy(3, x, y)
		if Scale(-2, y); !slices.Equal(y, want) {
			t.Fatalf("Axpy and Scale of %d = %v, want %v", n, y, want)
		}
		for _, op := range []Op{N, T} {
			a := integers[F](t, random, N, n%11, n)
			x, y := vector(apply(op, a).Cols), vector(apply(op, a).Rows)
			want, beta := y.Clone(), F(n%3)
			Gemm(1, N, !op, 2, x, a, beta, want)
			if beta == 0 {
				Scale(F(math.NaN()), y.Data)
			}
			if Gemv(op, 2, a, x.Data, beta, y.Data); !slices.Equal(y.Data, want.Data) {
				t.Fatalf("Gemv(%v) of %d × %d = %v, want %v", op, a.Rows, a.Cols, y.Data, want.Data)
			}
		}
	}
}

func TestVectors(t *testing.T) { everywhere(t, testVectors[float64], testVectors[float32]) }

func TestVectorsAllocateNothing(t *testing.T) {
	a := testkit.Normal[float32](1, 9, 20)
	if n := testing.AllocsPerRun(100, func() {
		var x [20]float32
		var y [9]float32
		Gemv(N, 1, a, x[:], 0, y[:])
		Gemv(T, 1, a, y[:], 2, x[:])
		Axpy(Dot(y[:], x[:]), y[:], x[:])
	}); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func TestNorm(t *testing.T) {
	for _, unit := range []float64{0, 1, 0x1p-1070, 0x1p-600, 0x1p600, 0x1p1020, math.Inf(1), math.NaN()} {
		if got := Norm([]float64{3 * unit, 0, -4 * unit}); !same(got, 5*unit) {
			t.Errorf("Norm = %g, want %g", got, 5*unit)
		}
	}
}

func benchmarkProducts[F matrix.Float](b *testing.B) {
	for _, s := range []struct {
		ops     string
		m, n, k int
	}{
		{"NN", 2000, 2000, 2000}, {"TN", 2000, 2000, 2000}, {"NT", 2048, 2048, 2048},
		{"NN", 256, 256, 784}, {"TN", 784, 256, 256}, {"NT", 256, 784, 256},
		{"NN", 2000, 2000, 32}, {"TN", 2000, 2000, 64}, {"TN", 64, 2000, 2000}, {"NT", 2000, 64, 2000},
		{"NT", 200, 8, 50000}, {"NN", 8, 50000, 200}, {"TN", 200, 8, 50000}, {"NN", 50000, 8, 200},
		{"NT", 50000, 64, 384}, {"NN", 4, 4, 4}, {"NN", 32, 32, 32}, {"NN", 200, 200, 200},
		{"TN upper", 2000, 2000, 64}, {"NT upper", 2000, 2000, 2000},
	} {
		b.Run(fmt.Sprintf("%s/%dx%dx%d", s.ops, s.m, s.n, s.k), func(b *testing.B) {
			ta, tb := Op(s.ops[0] == 'T'), Op(s.ops[1] == 'T')
			x, y := apply(ta, testkit.Normal[F](1, s.m, s.k)), apply(tb, testkit.Normal[F](2, s.k, s.n))
			c, multiply, flops := matrix.NewDense[F](s.m, s.n, nil), Gemm[F], 2*float64(s.m*s.n)*float64(s.k)
			if len(s.ops) > 2 {
				multiply, flops = GemmUpper[F], flops/2
			}
			multiply(0, ta, tb, 1, x, y, 0, c)
			b.ReportAllocs()
			for b.Loop() {
				multiply(0, ta, tb, 1, x, y, 1, c)
			}
			b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

func BenchmarkFloat64(b *testing.B) { benchmarkProducts[float64](b) }

func BenchmarkFloat32(b *testing.B) { benchmarkProducts[float32](b) }
