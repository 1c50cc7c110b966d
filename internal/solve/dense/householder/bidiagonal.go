package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Bidiagonal is A = Left B Rightᵀ, with B upper bidiagonal.
type Bidiagonal struct {
	D, E        []float64 // the diagonal of B, and the one above it
	Left, Right Reflectors
}

// bidiagonalizer makes one pass per step where the textbook method makes two
// (Howell, Demmel, Fulton, Hammarling and Marmol, 2008). A row's product with
// the right reflector gives its entry cᵢ of the next column. The next left
// reflector is a multiple of that column but for its head, so Σ cᵢ aᵢ can be
// gathered while row aᵢ is still in the cache, and scaled afterwards.
type bidiagonalizer struct {
	reduction
	tau float64
	// A pass leaves τ A v in x and the next column in column. It finds in them
	// the corrections for the updates that are still pending.
	x, column []float64
}

// Bidiagonalize reduces the padded a, which is not wide, and whose largest entry
// is within 2^±100 or zero. It keeps Right in the place of a, and Left only if
// asked. The method suits the number of vectors to which the two will be applied.
func (p Plan) Bidiagonalize(ctx context.Context, a *matrix.Dense[float64], keepLeft bool, vectors int) (Bidiagonal, error) {
	m, n := a.Dims()
	if p.staged(n, p.GeneralStages, vectors/2) { // twice the work, so twice the gain
		return p.bidiagonalizeInStages(ctx, a, keepLeft)
	}
	r, store := new(bidiagonalizer), make([]float64, 4*n)
	b := Bidiagonal{store[:n], store[n : 2*n-1], Reflectors{tau: store[2*n : 3*n]}, Reflectors{v: a, tau: store[3*n : 4*n-1], shift: 1}}
	if keepLeft {
		b.Left.v = Padded(n, m)
	}
	r.start(p, a, m*n, 4, r.rowsPart)
	defer r.rest()
	r.v = r.fresh(a.Stride)
	for k := range n {
		if err := ctx.Err(); err != nil {
			return b, err
		}
		from := roundDown(k)
		y := r.pass(k) // the first has v = 0, and only reads column 0
		r.push(r.x, r.v)

		u, head := r.column, r.column[k]
		u[k] = 0
		subtractPending(y, r.right, r.left, u, k)
		u[k] = head
		var scale float64
		b.D[k], b.Left.tau[k], scale = reflector(u[k:m], negligible)
		if keepLeft {
			copy(line(b.Left.v, k)[k:], u[k:])
		}
		if k == n-1 {
			break
		}

		// H A = A - u yᵀ, where y = τ Aᵀu.
		row := r.finishRow(k, from)
		clear(row[:k+1])
		clear(y[from : k+1])
		blas.Scale(scale*b.Left.tau[k], y[from:])
		blas.Axpy(b.Left.tau[k], row[from:], y[from:])
		blas.Axpy(-1, y[from:], row[from:])
		u[k] = 0
		r.push(u, y)

		b.E[k], r.tau, _ = reflector(row[k+1:n], negligible)
		b.Right.tau[k] = r.tau
		r.v = r.fresh(a.Stride)
		copy(r.v[from:], row[from:])
	}
	return b, nil
}

func (p Plan) bidiagonalizeInStages(ctx context.Context, a *dense, keepLeft bool) (Bidiagonal, error) {
	b, left, right, err := p.generalBand(ctx, a, keepLeft)
	if err != nil {
		return Bidiagonal{}, err
	}
	if right.chase = p.newBulges(b, a); keepLeft {
		left.chase = p.newBulges(b, left.v)
	}
	d, e, err := p.chase(ctx, b, false, left.chase, right.chase)
	return Bidiagonal{d, e, left, right}, err
}

// pass finds x and column k, and returns Σ cᵢ aᵢ over the stored rows below k.
func (r *bidiagonalizer) pass(k int) []float64 {
	if r.plan(k, (r.a.Rows-k)*(r.a.Cols-k)) {
		r.flush(blas.Gemm)
	}
	from := roundDown(k)
	r.x, r.column = r.fresh(r.ring.Stride), r.fresh(r.ring.Stride)
	clear(r.x[from:])
	clear(r.column[from:])
	subtractPending(r.x, r.left, r.right, r.v, k)
	for u, x := range r.left {
		blas.Axpy(-r.right[u][k], x[from:], r.column[from:])
	}
	return r.run()
}

func (r *bidiagonalizer) rowsPart(part int) {
	var w walk
	k := r.first
	for w.start(&r.reduction, part); w.next(); {
		if w.row+height <= k || w.row >= r.a.Rows {
			continue
		}
		kernels.Sweep(&w.RowStrip, r.updates)
		x, column := r.x[w.row:][:height], r.column[w.row:][:height]
		for i := range height {
			w.C[kernel.Weights][i] = 0
			if w.row+i < k {
				continue
			}
			x[i] = r.tau * (x[i] + w.C[kernel.Dots][i])
			column[i] += w.A[i*w.Stride+k] - x[i]
			if w.row+i > k {
				w.C[kernel.Weights][i] = column[i]
			}
		}
		kernels.Gather(&w.RowStrip)
	}
}
