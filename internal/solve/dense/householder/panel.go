package householder

import (
	"context"
	"math"
	"runtime"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense/team"
)

// A QR factorization works on the transpose, where each column is contiguous.

// panel turns the rows from up to to of q.v into reflectors, and applies them
// to the rest of the last one's strip. What a row held up to its diagonal goes
// to a column of r.
func (q Reflectors) panel(p Plan, from, to int, r *dense) {
	w := q.v
	if length := w.Cols - from; length > max(p.Short, p.Slab+p.Panel) {
		q.longPanel(p, from, to, r)
		return
	}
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

// longPanel is panel for a team. The columns are cut into parts by their number
// alone, and a reflector takes two rounds over them: one for its length, and one
// for its products with the rows below. Each round first gives the rows that it
// reads the reflection before. The panel must end with a strip, or with q.v.
func (q Reflectors) longPanel(p Plan, from, to int, r *dense) {
	w, parts, rows := q.v, p.partsFor((q.v.Cols-from)/height), roundUp(to-from)
	members := min(parts, par.Threads(p.Threads), runtime.GOMAXPROCS(0))
	var crew team.Team
	defer crew.Rest()
	round := func(work func(part, first, end int)) {
		edge := func(part int) int { return from + roundDown((w.Stride-from)*part/parts) }
		crew.Run(members, func(member int) {
			for part := member * parts / members; part < (member+1)*parts/members; part++ {
				work(part, edge(part), edge(part+1))
			}
		})
	}
	norms, dots := make([]float64, parts), Padded(parts, rows)
	pending := make([]float64, rows) // the multiple of the last reflector that each row is yet to lose
	for j := from; j < to; j++ {
		v, last := line(w, j), line(w, max(j-1, from))
		tail := func(first, end int) []float64 { return v[min(max(first, j+1), end):end] }
		round(func(part, first, end int) {
			blas.Axpy(-pending[j-from], last[first:end], v[first:end])
			norms[part] = blas.Norm(tail(first, end))
		})
		pending[j-from] = 0
		q.retire(j, r)
		scale := 1.0
		if norm := blas.Norm(norms); norm > 0 && max(norm, math.Abs(v[j])) >= nearUnderflow {
			r.Row(j)[j], q.tau[j], scale = reflection(v[j], norm)
			v[j] = 1
		} else {
			r.Row(j)[j], q.tau[j], _ = reflector(v[j:w.Cols], 0)
		}
		round(func(part, first, end int) {
			blas.Scale(scale, tail(first, end))
			s := kernel.RowStrip{Stride: w.Stride, From: first, To: end, V: v, Right: [2][]float64{last}}
			for i := (j + 1) / height * height; i < to && first < end; i += height {
				s.A, s.C[0] = w.Data[i*w.Stride:], [height]float64(pending[i-from:])
				kernels.Sweep(&s, 1)
				copy(dots.Row(part)[i-from:], s.C[kernel.Dots][:])
			}
		})
		below := pending[j+1-from:]
		clear(below)
		for part := range parts {
			blas.Axpy(q.tau[j], dots.Row(part)[j+1-from:], below)
		}
	}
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
