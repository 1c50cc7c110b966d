package sweep

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestRoughHalvesAreTheExactOnesRounded(t *testing.T) {
	tall, bytes := testkit.Normal[float64](1, 1301, 397), matrix.NewDense[int8](97, 53, nil)
	for e := range bytes.Data {
		bytes.Data[e] = int8(20 * tall.Data[e])
	}
	cases := map[string]matrix.Matrix{"tall": tall, "wide": tall.Slice(0, 500, 0, 49).Transpose(), "bytes": bytes}
	if !testkit.Race {
		ones := &matrix.CSR[float32]{Rows: 1 << 12, Cols: 1 << 10, Offsets: []int{0}}
		for i := range ones.Rows {
			for j := i % 7; j < ones.Cols; j += 3 + i%5 {
				ones.Indices, ones.Values = append(ones.Indices, int32(j)), append(ones.Values, 1)
			}
			ones.Offsets = append(ones.Offsets, len(ones.Values))
		}
		cases["sparse"] = ones
	}
	for name, a := range cases {
		o, err := New(t.Context(), matrix.Block{Values: a}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		rough, err := o.RoughHalves(t.Context(), 1000, math.Inf(1))
		if rough == nil || err != nil {
			t.Fatalf("%s: no rough products: %v", name, err)
		}
		for _, p := range []Product{Forward, Backward} {
			const count = 5 * Width // more than one block
			out, in := p.Sides(o.Dims())
			x, want := NewVectors(count, in), NewVectors(count, out)
			narrowX, _ := Split(NewVectors(count, in))
			_, got := Split(NewVectors(count, out))
			for g := range count {
				for j, v := range testkit.Normal[float32](uint64(g), 1, in).Data {
					x.Row(g)[j], narrowX.Row(g)[j] = float64(v), v
				}
			}
			unit, err := rough(t.Context(), p, got, narrowX)
			if _, exactErr := o.Halves()(t.Context(), p, want, x); err != nil || exactErr != nil {
				t.Fatal(err, exactErr)
			}
			for g := range count {
				size := blas.Norm(want.Row(g))
				for j, v := range got.Row(g) {
					want.Row(g)[j] -= unit * float64(v)
				}
				if off := blas.Norm(want.Row(g)); !(off <= 16*0x1p-24*size) {
					t.Fatalf("%s, product %d: vector %d is off by %g of %g", name, p, g, off, size)
				}
			}
		}
	}
}
