package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// Small integers make every sum exact, so each level, the portable one too,
// must match the plain loops here to the bit.

func guarded[T matrix.Number](t *testing.T, random *rand.Rand, rows, cols int) *matrix.Dense[T] {
	stride := cols + random.IntN(3)
	d := &matrix.Dense[T]{Rows: rows, Cols: cols, Stride: stride, Data: testkit.Guarded[T](t, (rows-1)*stride+cols)}
	for i := range d.Data {
		d.Data[i] = T(int8(random.IntN(256)))
	}
	return d
}

func eachLevel(t *testing.T, tests ...func(*testing.T, *Skinny, *rand.Rand)) {
	for _, table := range Supported() {
		for kind, test := range tests {
			t.Run(fmt.Sprint(table.Name, "/", kind), func(t *testing.T) { test(t, &table.Skinny, rand.New(rand.NewPCG(1, 2))) })
		}
	}
}

func same(t *testing.T, what string, got, want *matrix.Dense[float64]) {
	t.Helper()
	testkit.Near(t, fmt.Sprint(what, " ", want.Rows, "x", want.Cols), got.Clone().Data, want.Data, 0)
}

func TestDense(t *testing.T) {
	eachLevel(t, testDense[float64], testDense[float32], testDense[uint8], testDense[int8])
}

func testDense[T matrix.Number](t *testing.T, k *Skinny, random *rand.Rand) {
	// Each is the rows, the columns, the vectors that are not zero, and 1 for a centre.
	for _, shape := range [][4]int{
		{1, 1, 8, 1}, {2, 7, 8, 1}, {3, 8, 16, 1}, {4, 24, 8, 1}, {5, 43, 24, 1}, {53, 20, 8, 1}, {26, TileCols + 37, 16, 1},
		{1, 4, 1, 0}, {4, 43, 4, 1}, {5, 16, 5, 0}, {26, TileCols + 37, 12, 0}, {7, 20, 24, 0},
	} {
		rows, cols, count, width := shape[0], shape[1], shape[2], RoundUp(shape[2], Width)
		m := guarded[T](t, random, rows, cols)
		a, _ := DenseOf(m)
		centre, unit, weights := guarded[float64](t, random, 1, cols).Data, guarded[float64](t, random, 1, cols).Data, guarded[float64](t, random, 1, rows).Data
		v, f, sums := guarded[float64](t, random, width, cols), guarded[float64](t, random, rows, width), guarded[float64](t, random, 3, cols)
		gotF, gotV := guarded[float64](t, random, rows, width), guarded[float64](t, random, width, cols)
		given := centre
		if shape[3] == 0 {
			given, centre = nil, make([]float64, cols)
		}
		for g := count; g < width; g++ {
			clear(v.Row(g))
		}
		for i := range rows {
			clear(f.Row(i)[count:])
		}
		wantF, wantV, wantSums := gotF.Clone(), gotV.Clone(), sums.Clone()
		for i := range rows {
			for j := range cols {
				d := m.At(i, j) - centre[j]
				for g := range width {
					wantF.Row(i)[g] += d * v.At(g, j)
					wantV.Row(g)[j] += d * f.At(i, g)
				}
				d *= unit[j]
				for g, term := range []float64{weights[i] * d, weights[i] * d * d, math.Abs(weights[i] * d)} {
					wantSums.Row(g)[j] += term
				}
			}
		}
		k.Dot(gotF, a, given, v)
		k.Axpy(gotV, f, a, given)
		k.Moments(sums, a, centre, unit, weights)
		same(t, "dot", gotF, wantF)
		same(t, "axpy", gotV, wantV)
		same(t, "moments", sums, wantSums)
	}
}

func TestSparse(t *testing.T) { eachLevel(t, testSparse[float64], testSparse[float32]) }

// testRows checks that one row at a time gives what the whole matrix does.
func testRows(t *testing.T, k *Skinny, m *matrix.CSR[float64], x, f *matrix.Dense[float64]) {
	a, _ := SparseOf(m)
	lines := make([][Width]float64, m.Cols)
	for j := range lines {
		lines[j] = [Width]float64(x.Row(j))
	}
	start, gotF, wantF, wantX := [Width]float64(f.Row(0)), f.Clone(), f.Clone(), x.Clone()
	k.Gather(wantF, a, x, &start)
	for i := range m.Rows {
		indices, values := m.Row(i)
		copy(gotF.Row(i), start[:])
		k.GatherRow((*[Width]float64)(gotF.Row(i)), indices, values, lines)
	}
	same(t, "a row's gather", gotF, wantF)
	k.Scatter(wantX, &start, a, f)
	for i := range m.Rows {
		indices, values := m.Row(i)
		k.ScatterRow(lines, indices, values, (*[Width]float64)(f.Row(i)))
	}
	gotX := x.Clone()
	for j := range lines {
		copy(gotX.Row(j), lines[j][:])
	}
	same(t, "a row's scatter", gotX, wantX)
}

func testSparse[T matrix.Float](t *testing.T, k *Skinny, random *rand.Rand) {
	for _, shape := range [][2]int{{1, 1}, {3, 2}, {40, 5}, {30, 90}} {
		rows, cols := shape[0], shape[1]
		m := &matrix.CSR[T]{Rows: rows, Cols: cols, Offsets: testkit.Guarded[int](t, rows+1)}
		var indices []int32
		for i := range rows {
			for j := range cols {
				if random.IntN(3) == 0 || i+j == 0 {
					indices = append(indices, int32(j))
				}
			}
			m.Offsets[i+1] = len(indices)
		}
		m.Indices, m.Values = testkit.Guarded[int32](t, len(indices)), guarded[T](t, random, 1, len(indices)).Data
		copy(m.Indices, indices)
		a, _ := SparseOf(m)
		x, f, extra := guarded[float64](t, random, cols, Width), guarded[float64](t, random, rows, Width), guarded[float64](t, random, 1, Width)
		gotF, gotX := guarded[float64](t, random, rows, Width), guarded[float64](t, random, cols, Width)
		wantF, wantX, wantTotal := gotF.Clone(), gotX.Clone(), extra.Clone()
		for i := range rows {
			copy(wantF.Row(i), extra.Data)
			for g := range Width {
				wantTotal.Data[g] += f.At(i, g)
				for j := range cols {
					wantF.Row(i)[g] += m.At(i, j) * x.At(j, g)
					wantX.Row(j)[g] += m.At(i, j) * f.At(i, g)
				}
			}
		}
		k.Gather(gotF, a, x, (*[Width]float64)(extra.Data))
		k.Scatter(gotX, (*[Width]float64)(extra.Data), a, f)
		same(t, "gather", gotF, wantF)
		same(t, "scatter", gotX, wantX)
		same(t, "total", extra, wantTotal)
		if m, ok := matrix.Matrix(m).(*matrix.CSR[float64]); ok {
			testRows(t, k, m, x, f)
		}
	}
}
