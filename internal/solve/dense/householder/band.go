package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// A reduction in two stages (Bischof, Lang and Sun, 2000) first goes only as far
// as a band. The reflectors of a panel then depend on nothing outside it, so
// they reach the rest of the matrix together, by matrix products. This file is
// that stage, and chase.go is the second.

// band is a square matrix with width diagonals above the main one, and room for
// the bulges that a chase makes. It goes on with zeros for two more blocks.
type band struct {
	n, width int
	// Entry (i, j) is data[i*stride+j]. The rows overlap, but not near the diagonal.
	stride int
	data   []float64
}

// newBand has room for so many diagonals below the main one.
func newBand(n, width, below int) *band {
	stride := 2*width + below
	return &band{n, width, stride, make([]float64, (n+2*width)*(stride+1))}
}

// from returns the storage from entry (i, j) on.
func (b *band) from(i, j int) []float64 { return b.data[i*b.stride+j:] }

// setDiagonal copies the upper triangle of r to row and column k.
func (b *band) setDiagonal(k int, r *dense) {
	for i := range r.Rows {
		copy(b.from(k+i, k+i), r.Row(i)[i:])
	}
}

// panels factors the panels of one side of a matrix.
type panels struct {
	Plan
	kept  Reflectors // v is nil if they are not wanted
	space []float64
}

// factor finds the reflectors from k on, which make the rows of w, or its
// columns, a triangle rᵀ. The bundle is valid until the next call.
func (p *panels) factor(ctx context.Context, k int, w *dense, columns bool) (h bundle, r *dense, err error) {
	count, length := Tall{w, columns}.Dims()
	v, r := repad(&p.space, count, length), matrix.NewDense[float64](min(count, length), count, nil)
	p.place(v, w, columns)
	q, err := p.triangularize(ctx, v, r, true)
	if err != nil {
		return h, nil, err
	}
	copy(p.kept.tau[k:], q.tau)
	for i := 0; i < r.Rows && p.kept.v != nil; i++ {
		row := p.kept.v.Row(k + i)
		clear(row[max(k+i-p.margin(), 0) : k+p.kept.shift])
		copy(row[k+p.kept.shift:], v.Row(i))
	}
	return q.bundle(p.Threads, 0, r.Rows), r, nil
}

// factorRows is factor for the rows of a that stick out of the band from row k
// on. What is left of them goes to the band.
func (p *panels) factorRows(ctx context.Context, k int, a *dense, b *band) (bundle, error) {
	h, r, err := p.factor(ctx, k, a.Slice(k, k+b.width, k+b.width, a.Cols), false)
	for j := 0; err == nil && j < r.Rows; j++ {
		for i := j; i < r.Cols; i++ {
			b.from(k+i, k+b.width)[j] = r.Row(j)[i]
		}
	}
	return h, err
}

// margin bounds how far to the left of the diagonal Apply reads the reflectors.
func (p Plan) margin() int { return p.Bundle + block }

// symmetricBand finds a = Q B Qᵀ, and keeps Q in the place of a.
func (p Plan) symmetricBand(ctx context.Context, a *dense) (*band, Reflectors, error) {
	n, width := a.Rows, p.Band
	b, rows := newBand(n, width, block), panels{Plan: p, kept: Reflectors{v: a, tau: make([]float64, n-width), shift: width}}
	pass, stack := p.newTiledPass(n, width), Padded(3*width, n)
	// The true matrix is a - VᵀW - WᵀV, where pending is V, W and V again.
	pending := stack.Slice(0, 0, 0, n)
	for k := 0; ; k += width {
		end, size := min(k+width, n), pending.Rows/3
		if size > 0 {
			blas.Gemm(p.Threads, blas.T, blas.N, -1, pending.Slice(0, 2*size, k, end), pending.Slice(size, 3*size, k, n), 1, a.Slice(k, end, k, n))
		}
		b.setDiagonal(k, a.Slice(k, end, k, end))
		if end == n {
			return b, rows.kept, nil
		}
		h, err := rows.factorRows(ctx, k, a, b)
		if err != nil {
			return nil, rows.kept, err
		}
		if size == 0 && identity(rows.kept.tau[k:][:h.v.Rows]) { // a band so far
			continue
		}
		x, err := pass.run(ctx, a.Slice(end, n, end, n), pending.Slice(0, 3*size, end, n), h.v)
		if err != nil {
			return nil, rows.kept, err
		}
		// With Y = S V A, the bundle's update has W = Y - (Y Vᵀ Sᵀ) V / 2.
		size = h.v.Rows
		pending = stack.Slice(0, 3*size, 0, n)
		w := pending.Slice(size, 2*size, end, n)
		blas.Gemm(p.Threads, blas.N, blas.T, 1, h.s, x, 0, w)
		inner := blas.Product(1, blas.N, blas.T, blas.Product(p.Threads, blas.N, blas.T, w, h.v), h.s)
		blas.Gemm(p.Threads, blas.N, blas.N, -0.5, inner, h.v, 1, w)
		p.place(pending.Slice(0, size, end, n), h.v, false)
		p.place(pending.Slice(2*size, 3*size, end, n), h.v, false)
	}
}

// generalBand finds a = Left B Rightᵀ, and keeps Right in the place of a. Left
// has its v only if asked.
func (p Plan) generalBand(ctx context.Context, a *dense, keepLeft bool) (b *band, left, right Reflectors, err error) {
	m, n, width := a.Rows, a.Cols, p.Band
	b, left, right = newBand(n, width, width), Reflectors{tau: make([]float64, n)}, Reflectors{v: a, tau: make([]float64, n-width), shift: width}
	if keepLeft {
		left.v = Padded(n, m)
	}
	columns, rows := panels{Plan: p, kept: left}, panels{Plan: p, kept: right}
	tall, wide, space := Padded(m, 2*width), Padded(2*width, n), []float64(nil)
	for k := 0; ; k += width {
		end := min(k+width, n)
		g, r, err := columns.factor(ctx, k, a.Slice(k, m, k, end), true)
		if err != nil {
			return nil, left, right, err
		}
		if b.setDiagonal(k, r); end == n {
			return b, left, right, nil
		}
		// The two bundles make one update, A - UᵀY - X V, with Y = S U A and
		// X = (A - UᵀY) Vᵀ Sᵀ. Tall holds Uᵀ and X, and wide holds Y and V.
		y, below := wide.Slice(0, width, end, n), a.Slice(end, m, end, n)
		space = kernel.Grow(space, width*m)
		dots := matrix.NewDense(width, n-end, space[:width*(n-end)])
		blas.Gemm(p.Threads, blas.N, blas.N, 1, g.v, a.Slice(k, m, end, n), 0, dots)
		blas.Gemm(p.Threads, blas.N, blas.N, 1, g.s, dots, 0, y)
		p.place(tall.Slice(k, m, 0, width), g.v, true)
		blas.Gemm(p.Threads, blas.N, blas.N, -1, tall.Slice(k, end, 0, width), y, 1, a.Slice(k, end, end, n))
		h, err := rows.factorRows(ctx, k, a, b)
		if err != nil {
			return nil, left, right, err
		}
		terms := width + h.v.Rows
		dots = matrix.NewDense(m-end, h.v.Rows, space[:(m-end)*h.v.Rows])
		blas.Gemm(p.Threads, blas.N, blas.T, 1, below, h.v, 0, dots)
		blas.Gemm(p.Threads, blas.N, blas.N, -1, tall.Slice(end, m, 0, width), blas.Product(p.Threads, blas.N, blas.T, y, h.v), 1, dots)
		blas.Gemm(p.Threads, blas.N, blas.T, 1, dots, h.s, 0, tall.Slice(end, m, width, terms))
		p.place(wide.Slice(width, terms, end, n), h.v, false)
		blas.Gemm(p.Threads, blas.N, blas.N, -1, tall.Slice(end, m, 0, terms), wide.Slice(0, terms, end, n), 1, below)
	}
}
