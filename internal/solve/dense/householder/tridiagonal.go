package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Tridiagonalize finds a = Q T Qᵀ, and returns the diagonal and off-diagonal of
// T. It reads the upper triangle of the padded a, whose largest entry is within
// 2^±100 or zero, and keeps Q in its place. The method suits the number of
// vectors to which Q will be applied.
func (p Plan) Tridiagonalize(ctx context.Context, a *matrix.Dense[float64], vectors int) (d, e []float64, q Reflectors, err error) {
	n := a.Rows
	if p.staged(n, p.SymmetricStages, vectors) {
		return p.tridiagonalizeInStages(ctx, a)
	}
	store := make([]float64, 3*n)
	d, e, q = store[:n], store[n:2*n-1], Reflectors{v: a, tau: store[2*n : 3*n-1], shift: 1}
	r := new(reduction)
	r.start(p, a, n*n/2, 2, r.symmetricPart)
	defer r.rest()
	mirrorDiagonalBlocks(a, 0)
	for k := range n - 1 {
		if err := ctx.Err(); err != nil {
			return nil, nil, q, err
		}
		row := r.finishRow(k, roundDown(k))
		d[k] = row[k]
		clear(row[:k+1])
		e[k], q.tau[k], _ = reflector(row[k+1:n], negligible)
		from, tau := roundDown(k+1), q.tau[k]
		if tau == 0 && len(r.left) == 0 { // tridiagonal so far
			continue
		}
		r.v = r.fresh(a.Stride)
		copy(r.v[from:], row[from:])

		if r.plan(k+1, (n-k)*(n-k)/2) {
			r.flush(blas.GemmUpper)
			mirrorDiagonalBlocks(a, k+1)
		}
		// H A H = A - v wᵀ - w vᵀ, where w = τ A v - (τ²/2)(vᵀ A v) v.
		w := r.run()
		subtractPending(w, r.left, r.right, r.v, k+1)
		clear(w[from : k+1])
		blas.Scale(tau, w[from:])
		blas.Axpy(-tau/2*blas.Dot(w[from:], r.v[from:]), r.v[from:], w[from:])
		r.push(r.v, w)
		r.push(w, r.v)
	}
	d[n-1] = r.finishRow(n-1, n-1)[n-1]
	return d, e, q, nil
}

func (p Plan) tridiagonalizeInStages(ctx context.Context, a *dense) (d, e []float64, q Reflectors, err error) {
	b, q, err := p.symmetricBand(ctx, a)
	if err != nil {
		return nil, nil, q, err
	}
	q.chase = p.newBulges(b, a)
	d, e, err = p.chase(ctx, b, true, nil, q.chase)
	return d, e, q, err
}

// symmetricPart gathers one part's share of A v.
func (r *reduction) symmetricPart(part int) {
	var w walk
	for w.start(r, part); w.next(); {
		w.From, w.C[kernel.Weights] = w.block, [height]float64(r.v[w.row:])
		kernels.SweepSymmetric(&w.RowStrip, r.updates)
		y := w.Y[w.row:][:height]
		for i := range y {
			y[i] += w.C[kernel.Dots][i]
		}
	}
}

// mirrorDiagonalBlocks fills in the lower halves of the blocks on the diagonal,
// from row and column first on, because the kernel reads those blocks whole.
func mirrorDiagonalBlocks(a *dense, first int) {
	for i := first; i < a.Rows; i++ {
		for j := max(roundDown(i), first); j < i; j++ {
			a.Data[i*a.Stride+j] = a.Data[j*a.Stride+i]
		}
	}
}
