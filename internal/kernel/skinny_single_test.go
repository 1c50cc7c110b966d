package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestSingle(t *testing.T) {
	for _, table := range Supported() {
		for kind, test := range []func(*testing.T, *Table, *rand.Rand){
			testSingleProducts, testTranspose, testNarrow[float64], testNarrow[float32],
		} {
			t.Run(fmt.Sprint(table.Name, "/", kind), func(t *testing.T) { test(t, table, rand.New(rand.NewPCG(1, 2))) })
		}
	}
}

func sameSingles(t *testing.T, what string, got, want *matrix.Dense[float32]) {
	t.Helper()
	if !slices.Equal(got.Clone().Data, want.Data) {
		t.Errorf("%s %d x %d is %v, want %v", what, want.Rows, want.Cols, got.Clone().Data, want.Data)
	}
}

func testSingleProducts(t *testing.T, table *Table, random *rand.Rand) {
	for _, shape := range [][2]int{{1, 1}, {2, 2}, {3, 1}, {8, 3}, {48, 8}} {
		rows, cols := shape[0], shape[1]*SingleCols
		a, v, gotV := guarded[float32](t, random, rows, cols), guarded[float32](t, random, Width, cols), guarded[float32](t, random, Width, cols)
		f, gotF := guarded[float32](t, random, 1, rows*Width).Data, guarded[float64](t, random, 1, rows*Width)
		wantF, wantV := gotF.Clone(), gotV.Clone()
		for i := range rows {
			for j, d := range a.Row(i) {
				for g := range Width {
					wantF.Data[i*Width+g] += float64(d) * v.At(g, j)
					wantV.Row(g)[j] += d * f[i*Width+g]
				}
			}
		}
		table.Single.Dot(gotF.Data, a, v, &Ahead{a.Data, v.Data})
		table.Single.Axpy(gotV, f, a, nil)
		same(t, "dot", gotF, wantF)
		sameSingles(t, "axpy", gotV, wantV)
	}
}

func testTranspose(t *testing.T, table *Table, random *rand.Rand) {
	for _, s := range [][2]int{{2 * Width, 3 * Width}, {1, 1}, {Width, 3}, {Width + 3, 4}, {2*Width + 1, 23}} {
		src, dst := guarded[float32](t, random, s[0], s[1]), guarded[float32](t, random, s[1], s[0])
		table.Float32.Transpose(dst, src)
		sameSingles(t, "the transpose", dst, src.Transpose())
	}
}

func testNarrow[T matrix.Float](t *testing.T, table *Table, random *rand.Rand) {
	for _, shape := range [][2]int{{1, 1}, {2, 7}, {3, 8}, {5, 43}} {
		rows, cols := shape[0], shape[1]
		m, got, want := guarded[T](t, random, rows, cols), guarded[float32](t, random, rows, cols), matrix.NewDense[float32](rows, cols, nil)
		a, _ := DenseOf(m)
		perColumn, weights := guarded[float64](t, random, 3, cols), guarded[float64](t, random, 1, rows).Data
		centre, offset, unit := perColumn.Row(0), perColumn.Row(1), perColumn.Row(2)
		unit[0] = 0x1p-145 // which would make subnormal numbers
		for i, w := range weights {
			for j := range cols {
				want.Row(i)[j] = float32(math.Round((m.At(i, j) - centre[j] - offset[j]) * unit[j] * w))
			}
		}
		table.Single.Narrow(got, a, centre, offset, unit, weights)
		sameSingles(t, "narrow", got, want)
	}
}
