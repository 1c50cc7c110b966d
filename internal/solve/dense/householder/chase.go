package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
)

// The second stage takes a band to two diagonals. Sweep s clears row s with a
// reflector, which makes a bulge one block further down. Each step of the sweep
// clears only the first row of a bulge, and so makes the next; later sweeps take
// the rest (Lang, 1993).
//
// A step touches only its own block of rows, so a sweep need stay only a step
// behind the one before. A task takes a few sweeps down together while their
// rows are in the cache (Haidar, Ltaief and Dongarra, 2011).

// convoy is the number of sweeps in a task.
const convoy = 8

// steps returns how many steps sweep s of a band has.
func steps(n, width, s int) int { return par.Pieces(n-2-s, width) }

// chaser is a sweep under way. Its next step works on the rows [D B], where D
// is the square block on the diagonal and B is the one beside it.
type chaser struct {
	*band
	kernel.RowStrip
	sweep int
	// I - tau u uᵀ has been applied to the columns of D, but only above D. Zeros follow u.
	tau float64
	u   []float64
	// The step's update of D is x uᵀ + v yᵀ. That of B also begins with v yᵀ.
	x, v, y, next []float64
}

// chase reduces b, and returns its two diagonals. It keeps the reflectors in
// right and left, unless nil. A symmetric band has only right ones.
func (p Plan) chase(ctx context.Context, b *band, symmetric bool, left, right *bulges) (d, e []float64, err error) {
	n, w := b.n, b.width
	for i := 1; i < n && symmetric; i++ {
		b.mirrorRow(i, min(i, block-1))
	}
	err = relay(ctx, p.Threads, par.Pieces(n-2, convoy), steps(n, w, 0)+convoy, func(_, task int, r runner) {
		all := make([]chaser, convoy)
		store, first := Padded(5*convoy, 2*w), task*convoy
		for i := range all {
			row := func(j int) []float64 { return store.Row(5*i + j) }
			all[i] = chaser{band: b, sweep: first + i, u: row(0), next: row(1), y: row(2), x: row(3)[:w], v: row(4)[:w]}
		}
		for range convoy {
			r.wait()
		}
		for wave := range steps(n, w, first) + convoy - 1 {
			r.wait()
			for i := range all {
				if step := wave - i; step >= 0 && step < steps(n, w, first+i) {
					all[i].step(step, symmetric, left, right)
				}
			}
			r.pass()
		}
	})
	d, e = make([]float64, n), make([]float64, n)
	for i := range n {
		d[i], e[i] = b.from(i, i)[0], b.from(i, i)[1]
	}
	return d, e[:n-1], err
}

// mirrorRow fills in so many entries before the diagonal.
func (b *band) mirrorRow(i, count int) {
	row, column := b.from(i, i-count)[:count], b.from(i-count, i)
	for j := range row {
		row[j] = column[j*b.stride]
	}
}

// clearRow makes u the reflector that leaves only the head of row, and does so.
func clearRow(row, u []float64) (tau float64) {
	copy(u, row)
	clear(row)
	row[0], tau, _ = reflector(u[:len(row)], negligible)
	return tau
}

func (c *chaser) step(step int, symmetric bool, left, right *bulges) {
	w := c.width
	first := c.sweep + 1 + step*w
	if step == 0 {
		c.tau = clearRow(c.from(c.sweep, first)[:w], c.u)
	}
	right.keep(c.sweep, step, c.tau, c.u)
	clear(c.y)
	c.Stride, c.V, c.Y = c.stride, c.u, c.y
	if symmetric {
		c.reflectSymmetric(first)
	} else {
		left.keep(c.sweep, step, c.reflectGeneral(first), c.v)
	}
	if first+w < c.n {
		c.reflectBeside(first)
	}
}

// strip points the kernels at some columns of the strip at row i of the block.
func (c *chaser) strip(first, i, from, to int) *kernel.RowStrip {
	c.A, c.From, c.To = c.from(first+i, first), from, to
	return &c.RowStrip
}

// reflectSymmetric applies u to both sides of D, and finds the v and y of B.
func (c *chaser) reflectSymmetric(first int) {
	w, u := c.width, c.u[:c.width]
	// The kernel reads small blocks on the diagonal whole. They have moved on by
	// one row since the last sweep.
	for i := block - 1; i < w; i += block {
		c.mirrorRow(first+i, block-1)
	}
	for i := 0; i < w; i += height {
		c.C[kernel.Weights] = [height]float64(u[i:])
		kernels.SweepSymmetric(c.strip(first, i, roundDown(i), 2*w), 0)
		copy(c.x[i:], c.C[kernel.Dots][:])
	}
	blas.Axpy(1, c.x, c.y)
	blas.Scale(c.tau, c.y)
	blas.Axpy(-c.tau/2*blas.Dot(u, c.y), u, c.y)
	copy(c.v, u)
	c.Right = [2][]float64{u, c.y}
	for i := 0; i < w; i += height {
		c.C[0], c.C[1] = [height]float64(c.y[i:]), [height]float64(u[i:])
		kernels.Sweep(c.strip(first, i, roundDown(i), w), 2)
	}
}

// reflectGeneral applies u to the columns of D, and then to its rows the
// reflector v that clears its first column. It finds y, and returns v's tau.
func (c *chaser) reflectGeneral(first int) float64 {
	w, u, column := c.width, c.u[:c.width], c.from(first, first)
	for i := 0; i < w; i += height {
		kernels.Sweep(c.strip(first, i, 0, w), 0)
		copy(c.x[i:], c.C[kernel.Dots][:])
	}
	for i := range w {
		c.x[i] *= c.tau
		c.v[i] = column[i*c.Stride] - c.x[i]
	}
	head, tau, _ := reflector(c.v, negligible)
	for i := 0; i < w; i += height {
		c.C[kernel.Weights] = [height]float64(c.v[i:])
		kernels.Gather(c.strip(first, i, 0, 2*w))
	}
	blas.Axpy(-blas.Dot(c.v, c.x), u, c.y)
	blas.Scale(tau, c.y)
	c.Right = [2][]float64{u, c.y}
	for i := 0; i < w; i += height {
		c.C[0], c.C[1] = [height]float64(c.x[i:]), [height]float64(c.v[i:])
		kernels.Sweep(c.strip(first, i, 0, w), 2)
	}
	for i := range w {
		column[i*c.Stride] = 0
	}
	column[0] = head
	return tau
}

// reflectBeside subtracts v yᵀ from B, and applies to its columns the reflector
// that clears its first row, which becomes u.
func (c *chaser) reflectBeside(first int) {
	w := c.width
	top, y, u := c.from(first, first+w)[:w], c.y[w:], c.next[:w]
	blas.Axpy(-1, y, top)
	c.tau = clearRow(top, u)
	head, shared := top[0], blas.Dot(y, u)
	c.V, c.Right, c.From, c.To = u, [2][]float64{u, y}, 0, w
	for i := 0; i < w; i += height {
		c.A = c.from(first+i, first+w)
		kernels.Sweep(&c.RowStrip, 0)
		copy(c.x[i:], c.C[kernel.Dots][:])
	}
	blas.Axpy(-shared, c.v, c.x)
	blas.Scale(c.tau, c.x)
	for i := 0; i < w; i += height {
		c.A, c.C[0], c.C[1] = c.from(first+i, first+w), [height]float64(c.x[i:]), [height]float64(c.v[i:])
		kernels.Sweep(&c.RowStrip, 2)
	}
	clear(top)
	top[0] = head
	c.u, c.next = c.next, c.u
}
