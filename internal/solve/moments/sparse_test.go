package moments

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

// scattered returns rows that store what value gives, unless that is 0.
func scattered[T matrix.Float](rows, cols int, value func(i, j int) float64) matrix.Block {
	c := &matrix.CSR[T]{Rows: rows, Cols: cols, Offsets: []int{0}}
	for i := range rows {
		for j := range cols {
			if v := value(i, j); v != 0 {
				c.Indices, c.Values = append(c.Indices, int32(j)), append(c.Values, T(v))
			}
		}
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	return matrix.Block{Values: c}
}

// genes gives the logarithms of counts, in columns of every density around a mean one.
func genes(density float64) func(i, j int) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	return func(_, j int) float64 {
		if random.Float64() > density/2/math.Sqrt(float64(j*37%101+1)/101) {
			return 0
		}
		return math.Log1p(float64(1 + random.IntN(3)))
	}
}

func TestSparseAgreesWithTheOracle(t *testing.T) {
	const rows, cols = 700, 83
	random := rand.New(rand.NewPCG(3, 4))
	counts := genes(0.1)
	awkward := func(i, j int) float64 {
		switch {
		case j == 1:
			return 0.1
		case j == 2:
			return 1.7e9 + random.Float64()
		case j == 3 && i >= 300: // in some batches empty, in one light and in the others full
			return 1e6 + random.Float64()
		case j == 4, i%50 == 0:
			return 0
		}
		return counts(i, j)
	}
	weigh := func(b matrix.Block, weight func(i int) float64) matrix.Block {
		for i := range rows {
			b.Weights = append(b.Weights, weight(i))
		}
		return b
	}
	for name, b := range map[string]matrix.Block{
		"one row": scattered[float64](1, cols, counts),
		"light":   scattered[float64](rows, cols, genes(0.01)),
		"awkward": scattered[float64](rows, cols, awkward),
		"float32": scattered[float32](rows, cols, awkward),
		"full":    scattered[float64](rows, cols, genes(2)),
		"weights": weigh(scattered[float64](rows, cols, awkward), func(i int) float64 { return float64(i/200*(i%3)) * random.Float64() }),
		"one row outweighs the rest": weigh(scattered[float64](rows, cols, counts), func(i int) float64 {
			return map[bool]float64{false: 1e-9, true: 1}[i == 0]
		}),
	} {
		want := oracle(blocks{b}, cols)
		for _, entries := range []int{1 << 15, 200} { // with the second, batches are halved
			t.Run(fmt.Sprint(name, "/", entries), func(t *testing.T) {
				var results []*Moments
				for _, threads := range []int{1, 5} {
					p := newSparsePlan(cols, Options{Threads: threads, RowEntries: 10})
					p.rows, p.entries = 160, entries
					m, err := p.run(t.Context(), blocks{b})
					if err != nil {
						t.Fatal(err)
					}
					results = append(results, m)
				}
				if check(t, results[0], want, 1e-13); !reflect.DeepEqual(results[0], results[1]) {
					t.Error("the result depends on the threads")
				}
			})
		}
	}
}

func TestSparseBeyondTheRange(t *testing.T) {
	for _, v := range []float64{1e-200, 1e200, math.NaN(), math.Inf(1)} {
		b := scattered[float64](50, 3, func(i, j int) float64 { return map[bool]float64{true: v}[i == 20 && j == 1] })
		m, err := Accumulate(t.Context(), blocks{b}, 3, Options{RowEntries: 1})
		if cell, ok := errors.AsType[*matrix.CellError](err); v*0 != 0 {
			if !ok || cell.Row != 20 || cell.Column != 1 {
				t.Errorf("%g: %v", v, err)
			}
		} else if err != nil || !math.IsInf(m.Rounding, 1) {
			t.Errorf("%g: %+v and %v", v, m, err)
		}
	}
}

func BenchmarkSparse(b *testing.B) {
	const rows, cols = 16_000, 2000
	for _, density := range []float64{0.005, 0.06, 0.2} {
		block := scattered[float64](rows, cols, genes(density))
		each := float64(block.Values.(*matrix.CSR[float64]).Stored()) / rows
		b.Run(fmt.Sprintf("%.0f a row", each), func(b *testing.B) {
			for b.Loop() {
				if _, err := Accumulate(b.Context(), blocks{block}, cols, Options{RowEntries: each}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
