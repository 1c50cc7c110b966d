package sweep

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func BenchmarkProduct(b *testing.B) {
	const documents, words, entries = 200000, 50000, 50 * 200000
	random := rand.New(rand.NewPCG(1, 2))
	is, js := make([]int32, entries), make([]int32, entries)
	for e := range is {
		is[e], js[e] = int32(e/50), int32(random.IntN(1+random.IntN(words)))
	}
	text, err := matrix.FromTriplets(documents, words, is, js, testkit.Normal[float64](1, 1, entries).Data)
	if err != nil {
		b.Fatal(err)
	}
	square := testkit.Normal[float64](2, 6000, 6000)
	for _, c := range []struct {
		name    string
		m       matrix.Matrix
		product Product
	}{
		{"square", square, Gram},
		{"float32", convert[float32](square), Gram},
		{"int8", convert[int8](square), Gram},
		{"wide", matrix.NewDense(1000, 36000, square.Data), Outer},
		{"sparse", text, Gram},
	} {
		o, err := New(b.Context(), matrix.Block{Values: c.m}, Options{Center: true})
		if err != nil {
			b.Fatal(err)
		}
		n, _ := c.product.Sides(o.Dims())
		for _, width := range []int{Width, 2 * Width} {
			x, dst := testkit.Normal[float64](3, width, n), NewVectors(width, n)
			b.Run(fmt.Sprint(c.name, "/", width), func(b *testing.B) {
				for b.Loop() {
					if err := o.Apply(b.Context(), c.product, dst, x); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(4*float64(width*o.Stored()*b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
			})
		}
	}
}
