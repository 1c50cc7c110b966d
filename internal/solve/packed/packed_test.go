package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// random returns calls of any bits, some of their columns in any order, and the matrix that those stand for.
func random(rows, cols int) (Source, Columns, *matrix.Dense[float64], []Tally) {
	r, s := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), Source{Rows: rows, Cols: cols + 3}
	all, stride := make([]byte, s.Cols*s.stride()), s.stride()
	for i := range all {
		all[i] = byte(r.Uint32())
	}
	s.Read = func(columns []int, dst []byte) error {
		for t, j := range columns {
			copy(dst[t*stride:], all[j*stride:][:stride])
		}
		return nil
	}
	c, a, tallies := Columns{From: r.Perm(s.Cols)[:cols]}, matrix.NewDense[float64](rows, cols, nil), make([]Tally, cols)
	for j, from := range c.From {
		c.Mean, c.Factor = append(c.Mean, 2*r.Float64()), append(c.Factor, r.NormFloat64())
		for i := range rows {
			code := all[from*stride+i/4] >> (i % 4 * 2) & 3
			a.Row(i)[j] = ([]float64{2, c.Mean[j], 1, 0}[code] - c.Mean[j]) * c.Factor[j]
			tallies[j][code]++
		}
	}
	return s, c, a, tallies
}

func TestProductsMatchTheUnpackedMatrix(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {33, 31}, {70, 2100}, {partRows + 5, 3}} {
		source, columns, a, tallies := random(shape[0], shape[1])
		counted, err := source.Count(t.Context(), 2)
		for j, from := range columns.From {
			if err != nil || counted[from] != tallies[j] {
				t.Fatalf("%v: column %d has the tally %v, not %v (%v)", shape, from, counted[from], tallies[j], err)
			}
		}
		for p := range sweep.Outer + 1 {
			out, in := p.Sides(a.Rows, a.Cols)
			x := testkit.Normal[float64](1, 16, in)
			clear(x.Data[10*in:])
			want := x
			for _, op := range [][]blas.Op{{blas.T}, {blas.N}, {blas.T, blas.N}, {blas.N, blas.T}}[p] {
				want = blas.Product(1, blas.N, op, want, a)
			}
			size, first := blas.Norm(want.Data)/math.Sqrt(float64(len(want.Data))), []float64(nil)
			for _, way := range []struct {
				threads int
				memory  int64
				held    bool
			}{{1, 0, true}, {3, 0, false}, {2, 1e5, false}} {
				ctx, o, got := run.Begin(t.Context(), way.memory), New(source, columns, way.threads), testkit.Normal[float64](2, 16, out)
				if way.held {
					if held, err := o.Hold(ctx, 0); !held || err != nil {
						t.Fatal(held, err)
					}
				}
				if err := o.Apply(ctx, p, got, x); err != nil {
					t.Fatal(err)
				}
				if first == nil {
					first = got.Data
					checkRough(t, o, p, x, want, size)
				}
				if !slices.Equal(got.Data, first) || !near(got.Data, want.Data, 1e-12*size) {
					t.Errorf("%v, product %d, %+v: the result is wrong, or depends on the way", shape, p, way)
				}
				for i, gaps := range o.Gaps() {
					if zeros := len(slices.DeleteFunc(slices.Clone(a.Row(i)), func(v float64) bool { return v != 0 })); int(gaps) != zeros {
						t.Fatalf("%v: row %d has %d gaps, not %d", shape, i, zeros, gaps)
					}
				}
				run.End(ctx)
			}
		}
	}
}

func checkRough(t *testing.T, o *Operator, p sweep.Product, x, want *matrix.Dense[float64], size float64) {
	narrow, got := matrix.NewDense[float32](x.Rows, x.Cols, nil), matrix.NewDense[float32](want.Rows, want.Cols, nil)
	for i, v := range x.Data {
		narrow.Data[i] = float32(v)
	}
	if _, err := (rough{o, p}).Apply(t.Context(), got, narrow); err != nil || !near(got.Data, want.Data, 512*0x1p-24*size) {
		t.Errorf("%d rows, product %d: the rough result is wrong (%v)", o.source.Rows, p, err)
	}
}

func near[F matrix.Float](got []F, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(x F, y float64) bool { return math.Abs(float64(x)-y) <= tolerance })
}
