package sweep

import (
	"errors"
	"fmt"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestRoughDenseIsNearTheExactProduct(t *testing.T) {
	shapes := [][2]int{{2, 1}, {48, 96}, {49, 450}, {1700, 30}, {400, 790}}
	if testing.Short() {
		shapes = shapes[:3]
	}
	for seed, shape := range shapes {
		m := testkit.Normal[float64](uint64(seed), shape[0], shape[1])
		for i := range m.Data {
			m.Data[i] = 60 + 10*m.Data[i]
		}
		weights := make([]float64, m.Rows)
		for i := range weights {
			weights[i] = float64((i + 1) % 3)
		}
		for i, b := range []matrix.Block{{Values: m}, {Values: m, Weights: weights}, {Values: convert[float32](m)}, {Values: convert[float32](m), Weights: weights}} {
			o, err := New(t.Context(), b, Options{Center: i > 0, Scale: i%2 == 1})
			if err != nil {
				t.Fatal(err)
			}
			for _, p := range []Product{Gram, Outer} {
				rough, err := o.Rough(t.Context(), p, 20, 1e9)
				if rough == nil || err != nil {
					t.Fatal(rough, err)
				}
				n, _ := p.Sides(o.Dims())
				checkRough(t, fmt.Sprint(shape, i, p), o, p, rough, testkit.Normal[float32](9, Width*(1+i*i/2), n))
				if tight, _ := o.Rough(t.Context(), p, 20, rough.Bytes()-1); tight != nil {
					t.Errorf("%v: the copy takes more than it may", shape)
				}
			}
		}
	}
}

// checkRough holds a rough product to the exact one.
func checkRough(t *testing.T, what string, o *Operator, p Product, rough Rough, x *matrix.Dense[float32]) {
	t.Helper()
	wide, got, want := matrix.NewDense[float64](x.Rows, x.Cols, nil), x.Clone(), matrix.NewDense[float64](x.Rows, x.Cols, nil)
	for i, v := range x.Data {
		wide.Data[i] = float64(v)
	}
	unit, err := rough.Apply(t.Context(), got, x)
	if err := errors.Join(err, o.Apply(t.Context(), p, want, wide)); err != nil {
		t.Fatal(err)
	}
	for i, v := range got.Data {
		wide.Data[i] = unit * float64(v)
	}
	testkit.Near(t, what, wide.Data, want.Data, 0x1p-21*o.Norm*o.Norm)
}
