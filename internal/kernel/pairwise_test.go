package kernel

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestExp(t *testing.T) {
	everywhere(t, func(k *Table, n int, _ func(uint64) []float32) {
		for _, size := range []float64{1e-12, 0.3, 5, 600} {
			from := testkit.Normal[float64](1, 2, n)
			for less, reference := range []func(float64) float64{math.Exp, math.Expm1} {
				x, y := testkit.Guarded[float64](t, n), testkit.Guarded[float64](t, n)
				for i := range x {
					x[i], y[i] = size*from.At(0, i), size*from.At(1, i)
				}
				k.Pairwise.Exp(x, y, -size, float64(less))
				for i, got := range x {
					want := reference(min(max(float64(size*from.At(0, i))+(y[i]-size), -700), 0))
					if !(math.Abs(got-want) <= 4*0x1p-52*math.Abs(want)) {
						t.Fatalf("%s, %d values of size %g, less %d: value %d is %v, want %v", k.Name, n, size, less, i, got, want)
					}
				}
			}
		}
	})
}

func TestAddMin(t *testing.T) {
	everywhere(t, func(k *Table, n int, _ func(uint64) []float32) {
		from, sum, x := testkit.Normal[float64](2, 2, n), testkit.Guarded[float64](t, n), testkit.Guarded[float64](t, n)
		copy(sum, from.Row(0))
		copy(x, from.Row(1))
		k.Pairwise.AddMin(sum, x, 0.25)
		for i, got := range sum {
			if want := from.At(0, i) + min(x[i], 0.25); got != want {
				t.Fatalf("%s, %d values: sum %d is %v, want %v", k.Name, n, i, got, want)
			}
		}
	})
}

func TestDotAxpyIsBothProducts(t *testing.T) {
	everywhere(t, func(k *Table, n int, _ func(uint64) []float32) {
		const rows, vectors = 53, 2 * Width
		entries := matrix.NewDense(rows, n, testkit.Guarded[float64](t, rows*n))
		copy(entries.Data, testkit.Normal[float64](1, rows, n).Data)
		a, _ := DenseOf(entries)
		v, s := testkit.Normal[float64](2, vectors, n), testkit.Normal[float64](3, rows, vectors)
		dots, sums, wantDots, wantSums := s.Clone(), v.Clone(), s.Clone(), v.Clone()
		k.Skinny.DotAxpy(dots, v, sums, s, a, true)
		k.Skinny.Dot(wantDots, a, nil, v)
		k.Skinny.Axpy(wantSums, s, a, nil)
		testkit.Near(t, k.Name+" dots", dots.Data, wantDots.Data, 0)
		testkit.Near(t, k.Name+" sums", sums.Data, wantSums.Data, 0)
	})
}
