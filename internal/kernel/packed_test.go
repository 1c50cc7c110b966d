package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestBandProductsMatchTheirDefinition(t *testing.T) {
	for _, table := range Supported() {
		t.Run(table.Name, func(t *testing.T) {
			for _, n := range []int{1, 7, 300} {
				testBand(t, PackedFor[float64](table), n)
				testBand(t, PackedFor[float32](table), n)
			}
		})
	}
}

func testBand[F matrix.Float](t *testing.T, k *Packed[F], n int) {
	random, lanes := rand.New(rand.NewPCG(1, uint64(n))), LineLanes[F]()
	words := testkit.Guarded[uint64](t, n)
	for i := range words {
		words[i] = random.Uint64()
	}
	rows, columns := integers[F](t, random, n*lanes), integers[F](t, random, BandColumns*lanes)
	values, tables := integers[F](t, random, 4*BandColumns), integers[F](t, random, TablesLen[F]())
	wantRows, wantColumns, gotColumns := slices.Clone(rows), slices.Clone(columns), integers[F](t, random, len(columns))
	for i, word := range words {
		for j := range BandColumns {
			for l, entry := 0, values[4*j+int(word>>(2*j)&3)]; l < lanes; l++ {
				wantRows[i*lanes+l] += entry * columns[j*lanes+l]
				wantColumns[j*lanes+l] += entry * rows[i*lanes+l]
			}
		}
	}
	copy(gotColumns, columns)
	if k.Dots(words, rows, values, tables, gotColumns); !slices.Equal(gotColumns, wantColumns) {
		t.Errorf("%d rows: Dots gives %v, not %v", n, gotColumns, wantColumns)
	}
	if k.Axpys(words, rows, values, tables, columns); !slices.Equal(rows, wantRows) {
		t.Errorf("%d rows: Axpys gives %v, not %v", n, rows, wantRows)
	}
}
