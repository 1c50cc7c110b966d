package format

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func BenchmarkRead(b *testing.B) {
	const side, entries = 50_000, 1_000_000
	random := rand.New(rand.NewPCG(1, 0))
	i, j := make([]int32, entries), make([]int32, entries)
	for t := range i {
		i[t], j[t] = random.Int32N(side), random.Int32N(side)
	}
	sparse, err := matrix.FromTriplets(side, side, i, j, testkit.Normal[float64](1, 1, entries).Data)
	must(b, err)
	dense := testkit.Normal[float64](1, 50_000, 100)
	for _, c := range []struct {
		name string
		m    matrix.Matrix
		opts Options
	}{
		{"dense.npy", dense, Options{}}, {"turned.npy", dense, Options{Transpose: true}},
		{"dense.parquet", dense, Options{}}, {"dense.arrow", dense, Options{}},
		{"sparse.npz", sparse, Options{}}, {"sparse.mtx", sparse, Options{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := save(b, c.name, tableOf(c.m))
			info, err := os.Stat(path)
			must(b, err)
			b.SetBytes(info.Size())
			for b.Loop() {
				r, err := Open(b.Context(), c.opts, path)
				must(b, err)
				must(b, each(b.Context(), r, func(matrix.Block) error { return nil }))
				must(b, r.Close())
			}
		})
	}
}
