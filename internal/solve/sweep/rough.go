package sweep

import (
	"context"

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
	// Bytes is the memory that it holds.
	Bytes() float64
}

// Rough returns the rough form of p, which is Gram or Outer. It returns nil if
// that would be no faster, or would hold more than spare bytes besides
// [Operator.Workspace]. The caller draws nothing more until it drops the result.
func (o *Operator) Rough(ctx context.Context, p Product, spare float64) (Rough, error) {
	if !(0x1p-80 <= o.Norm && o.Norm <= 0x1p80) { // the caller would have to scale its vectors
		return nil, nil
	}
	if o.sparse != nil {
		return o.roughSparse(ctx, p, spare)
	}
	return o.roughDense(ctx, p, spare)
}
