package sweep

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// roughLayout is a product with an arranged matrix, in float32.
type roughLayout struct {
	o *Operator
	p Product
}

// roughSparse is [Operator.Rough] for a sparse matrix.
func (o *Operator) roughSparse(ctx context.Context, p Product, products int, spare float64) (Rough, error) {
	if err := o.prepare(ctx, products, true, spare); err != nil || o.sparse.layout == nil || !o.suitsFloat32(o.sparse.layout.largest) {
		return nil, err
	}
	return roughLayout{o, p}, nil
}

// suitsFloat32 reports whether float32 has the range for a square product, given
// the size of the largest entry. No term grows by more than reach², and the sums
// by 2^48 more, which is short of overflow. What underflows, at 2^-126, grows
// no faster, and so stays below the rounding error of Norm².
func (o *Operator) suitsFloat32(largest float64) bool {
	most := func(factors []float64) float64 {
		if factors == nil {
			return 1
		}
		return max(slices.Max(factors), 1)
	}
	reach := max(largest, 1) * most(o.factor) * math.Sqrt(most(o.source.block.Weights))
	return reach <= 0x1p38 && o.Norm >= 0x1p-25*reach
}

func (r roughLayout) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	unit := r.o.Norm * r.o.Norm
	return unit, byLayout(ctx, r.o, r.p, dst, x, 1/unit)
}

// Bytes is 0, because the layout has been drawn and its panels serve for both types.
func (roughLayout) Bytes() float64 { return 0 }
