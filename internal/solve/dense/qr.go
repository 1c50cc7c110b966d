package dense

import (
	"context"

	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// UpdateR replaces the n × n upper triangular r by the R factor of r stacked on
// block. It may destroy block.
func UpdateR(threads int, r, block *matrix.Dense[float64]) { newPlan(threads).updateR(r, block) }

func (p plan) updateR(r, block *matrix.Dense[float64]) {
	if r.Rows > 0 {
		_ = p.reduce.UpdateR(context.Background(), r, householder.Tall{Stored: block}) // fails only if cancelled
	}
}

// QR returns q (m × min(m, n), orthonormal columns) and the upper triangular r
// with a = q r. It may destroy a.
func QR(threads int, a *matrix.Dense[float64]) (q, r *matrix.Dense[float64]) {
	return newPlan(threads).qr(a)
}

func (p plan) qr(a *matrix.Dense[float64]) (q, r *matrix.Dense[float64]) {
	size := min(a.Rows, a.Cols)
	if size == 0 {
		return matrix.NewDense[float64](a.Rows, 0, nil), matrix.NewDense[float64](0, a.Cols, nil)
	}
	ctx := context.Background() // the two steps fail only if cancelled
	basis, r, _ := p.reduce.QR(ctx, householder.Tall{Stored: a}, false)
	qt, _ := basis.Apply(ctx, p.reduce, Identity(size, size), size)
	return p.reduce.Transpose(qt), householder.Unpad(r)
}
