package sweep

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/eckart-go/eckart/matrix"
)

// Rough is the Gram or the Outer product of an [Operator] in narrow arithmetic.
// It is good for finding vectors, which exact products must then judge. Its
// results are the same bytes at any thread count.
type Rough interface {
	// Apply is [Operator.Apply] for vectors of length 1 or 0, but the product is
	// unit times dst, so that dst is in range. It must not run beside another
	// product of its operator.
	Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (unit float64, err error)
	// Bytes is the memory that it holds, and has not drawn.
	Bytes() float64
}

// Rough returns the rough form of p, which is Gram or Outer. It returns nil if
// that would not pay over so many products, or would hold more than spare bytes
// besides [Operator.Workspace].
func (o *Operator) Rough(ctx context.Context, p Product, products int, spare float64) (Rough, error) {
	if !o.roughInRange() {
		return nil, nil
	}
	if o.sparse != nil {
		return o.roughSparse(ctx, p, products, spare)
	}
	return o.roughDense(ctx, p, spare)
}

// roughInRange is false if the caller of a rough product would have to scale its vectors.
func (o *Operator) roughInRange() bool { return 0x1p-80 <= o.Norm && o.Norm <= 0x1p80 }

// Sample returns the entries of A in at most so many rows and columns, spread
// evenly over it. They are scaled so that their squares add up to about 1, if
// they are typical. It returns nil unless A is dense and in memory.
func (o *Operator) Sample(rows, cols int) *matrix.Dense[float64] {
	if o.sparse != nil || o.source.index != nil || o.Norm == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 2))
	spread := func(count, n int) []int { // one from each run, so that no period can line up with them
		picks := make([]int, min(count, n))
		for i := range picks {
			from := i * n / len(picks)
			picks[i] = from + random.IntN((i+1)*n/len(picks)-from)
		}
		return picks
	}
	is, js := spread(rows, o.rows), spread(cols, o.cols)
	sample := matrix.NewDense[float64](len(is), len(js), nil)
	for r, i := range is {
		weight := float64(o.rows) * float64(o.cols) / float64(len(sample.Data))
		if weights := o.source.block.Weights; weights != nil {
			weight *= weights[i]
		}
		for c, j := range js {
			sample.Row(r)[c] = (o.source.block.Values.At(i, j) - o.Mean[j]) / o.Scale[j] / o.Norm * math.Sqrt(weight)
		}
	}
	return sample
}
