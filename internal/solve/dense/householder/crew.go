package householder

import (
	"math"
	"runtime"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense/team"
	"github.com/eckart-go/eckart/matrix"
)

// crew factors rows that are long enough to be shared. Their columns are cut
// into parts by their number alone, and each part stays with one member of a
// team, so that only sums travel between the caches.
type crew struct {
	Reflectors
	team           team.Team
	parts, members int
	threads        int // of each member's matrix products
	from, to       int // the panel; it ends with a strip, or with the matrix
	sums           []float64
}

func (p Plan) newCrew(q Reflectors) *crew {
	parts, threads := p.partsFor(q.v.Cols/(2*height)), min(par.Threads(p.Threads), runtime.GOMAXPROCS(0))
	members := min(parts, threads)
	return &crew{Reflectors: q, parts: parts, members: members, threads: threads / members}
}

// round does work on each part of the columns from the panel's first on.
func (c *crew) round(work func(part, first, end int)) {
	edge := func(part int) int { return c.from + roundDown((c.v.Stride-c.from)*part/c.parts) }
	c.team.Run(c.members, func(member int) {
		for part := member * c.parts / c.members; part < (member+1)*c.parts/c.members; part++ {
			work(part, edge(part), edge(part+1))
		}
	})
}

// panel is Reflectors.panel. A reflector takes two rounds: one for its length,
// and one for its products with the rows below. Each round first gives the rows
// that it reads the reflection before.
func (c *crew) panel(from, to int, r *dense) {
	c.from, c.to = from, to
	q, w, rows := c.Reflectors, c.v, roundUp(to-from)
	norms, dots := make([]float64, c.parts), Padded(c.parts, rows)
	pending := make([]float64, rows) // the multiple of the last reflector that each row is yet to lose
	for j := from; j < to; j++ {
		v, last := line(w, j), line(w, max(j-1, from))
		tail := func(first, end int) []float64 { return v[min(max(first, j+1), end):end] }
		c.round(func(part, first, end int) {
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
		c.round(func(part, first, end int) {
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
		for part := range c.parts {
			blas.Axpy(q.tau[j], dots.Row(part)[j+1-from:], below)
		}
	}
}

// update applies the panel to the rows below it, as bundle.apply would.
func (c *crew) update() {
	size, rows := c.to-c.from, c.v.Rows-c.from
	columns := func(first, end int) (all, panel, below *dense) {
		all = &dense{Rows: rows, Cols: end - first, Stride: c.v.Stride, Data: c.v.Data[c.from*c.v.Stride+first:]}
		return all, all.Slice(0, size, 0, all.Cols), all.Slice(size, rows, 0, all.Cols)
	}
	c.sums = kernel.Grow(c.sums, c.parts*rows*size)
	sum := func(part int) *dense { return matrix.NewDense(rows, size, c.sums[part*rows*size:][:rows*size]) }
	c.round(func(part, first, end int) {
		all, panel, _ := columns(first, end)
		blas.Gemm(c.threads, blas.N, blas.T, 1, all, panel, 0, sum(part))
	})
	dots := sum(0)
	c.team.Run(c.members, func(member int) {
		first, end := member*rows/c.members*size, (member+1)*rows/c.members*size
		for part := 1; part < c.parts; part++ {
			blas.Axpy(1, sum(part).Data[first:end], dots.Data[first:end])
		}
	})
	s := triangle(dots.Slice(0, size, 0, size), c.tau[c.from:c.to])
	weights := sum(1).Slice(size, rows, 0, size)
	blas.Gemm(c.threads, blas.N, blas.T, 1, dots.Slice(size, rows, 0, size), s, 0, weights)
	c.round(func(_, first, end int) {
		_, panel, below := columns(first, end)
		blas.Gemm(c.threads, blas.N, blas.N, -1, weights, panel, 1, below)
	})
}
