package kernel

import (
	"fmt"
	"testing"
)

// BenchmarkStrips times each pass on a strip that is in the first-level cache.
func BenchmarkStrips(b *testing.B) {
	k := &Active.Factor
	for _, name := range []string{"sweep0", "sweep1", "sweep2", "symmetric0", "symmetric2", "gather"} {
		for _, n := range []int{16, 584} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				x, pass := make([]float64, 1<<13), passes[name]
				s := &RowStrip{A: x, Stride: n, To: n, V: x[4*n:], Y: x[5*n:], Right: [2][]float64{x[6*n:], x[7*n:]}}
				for b.Loop() {
					pass(k, s)
				}
			})
		}
	}
}
