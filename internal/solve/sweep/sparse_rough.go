package sweep

import (
	"context"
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
	if err := o.prepare(ctx, products, true, spare); err != nil || o.sparse.layout == nil || !o.sparse.layout.suitsFloat32(o.Norm) {
		return nil, err
	}
	return roughLayout{o, p}, nil
}

// suitsFloat32 reports whether float32 has the range for a square product with
// a matrix of the given norm. No term grows by more than reach², and the sums
// by 2^48 more, which is short of overflow. What underflows, at 2^-126, grows
// no faster, and so stays below the rounding error of norm².
func (l *layout) suitsFloat32(norm float64) bool {
	reach := max(l.largest, 1)
	for _, factor := range [][]float64{l.rows.factor, l.cols.factor} {
		if factor != nil {
			reach *= max(slices.Max(factor), 1)
		}
	}
	return reach <= 0x1p38 && norm >= 0x1p-25*reach
}

func (r roughLayout) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	unit := r.o.Norm * r.o.Norm
	return unit, byLayout(ctx, r.o, r.p, dst, x, 1/unit)
}

// Bytes is 0, because the layout has been drawn and its panels serve for both types.
func (roughLayout) Bytes() float64 { return 0 }
