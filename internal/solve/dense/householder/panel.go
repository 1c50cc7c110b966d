package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
)

// A QR factorization works on the transpose, where each column is contiguous.

// panel turns the rows from up to to of q.v into reflectors, and applies them
// to the rest of the last one's strip. What a row held up to its diagonal goes
// to a column of r.
func (q Reflectors) panel(from, to int, r *dense) {
	w := q.v
	for i := from; i < to; i += height {
		if i > from {
			q.chainStrip(w.Data[i*w.Stride:], w.Stride, from, i, false)
		}
		for j := i; j < min(i+height, to); j++ {
			v := q.retire(j, r)
			r.Row(j)[j], q.tau[j], _ = reflector(v[j:w.Cols], 0)
			v = v[roundDown(j):]
			for below := j + 1; below < min(i+height, w.Rows); below++ {
				row := line(w, below)[roundDown(j):]
				blas.Axpy(-q.tau[j]*blas.Dot(row, v), v, row)
			}
		}
	}
}

// retire moves what row j holds before its diagonal to r, and returns the row.
func (q Reflectors) retire(j int, r *dense) []float64 {
	v := line(q.v, j)
	for c, x := range v[:j] {
		r.Data[c*r.Stride+j] = x
	}
	clear(v[:j])
	return v
}

// updater returns the function that applies a panel's reflectors to rows of
// q.v below it, from the start of a strip.
func (q Reflectors) updater(ctx context.Context, p Plan, from, to int) func(first, end int) error {
	w := q.v
	rows := func(first, end int) *dense {
		return &dense{Rows: end - first, Cols: w.Cols, Stride: w.Stride, Data: w.Data[first*w.Stride:]}
	}
	if w.Cols-from <= p.Short || w.Rows-to < p.Panel {
		return func(first, end int) error { return q.chain(ctx, p, rows(first, end), from, to, false) }
	}
	b := q.bundle(p.Threads, from, to)
	return func(first, end int) error {
		b.apply(p.Threads, rows(first, end), false, make([]float64, 2*(end-first)*(to-from)))
		return nil
	}
}
