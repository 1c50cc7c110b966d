package ldl

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Width is how many systems are solved at once.
const Width = kernel.Width

// lanes is one entry of each of the vectors.
type lanes = [Width]float64

// Solve sets the Width rows of dst to (A - shift I)⁻¹ times those of b. The two may
// be the same.
func (f *Factor) Solve(ctx context.Context, dst, b *matrix.Dense[float64]) error {
	p := f.plan
	if f.x == nil {
		values := scratch.Make[float64](Width * p.length)
		f.x, f.work = unsafe.Slice((*lanes)(values), p.length), make([][]lanes, len(p.tasks))
	}
	f.inParts(func(from int, place []int32, scale []float64) {
		b0, b1, b2, b3, b4, b5, b6, b7 := eightRows(b, from, len(place))
		for i, at := range place {
			x, s := &f.x[at], scale[i]
			x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = s*b0[i], s*b1[i], s*b2[i], s*b3[i], s*b4[i], s*b5[i], s*b6[i], s*b7[i]
		}
	})
	clear(f.x[len(p.place):])
	for _, level := range p.levels {
		if err := par.Try(ctx, p.threads, len(level), func(_, i int) error { f.forward(level[i]); return nil }); err != nil {
			return err
		}
		for _, t := range level {
			for at, row := range p.tasks[t].shared {
				for g, v := range &f.x[p.tasks[t].places+at] {
					f.x[row][g] += v
				}
			}
		}
	}
	for _, level := range slices.Backward(p.levels) {
		if err := par.Try(ctx, p.threads, len(level), func(_, i int) error { f.backward(level[i]); return nil }); err != nil {
			return err
		}
	}
	f.inParts(func(from int, place []int32, scale []float64) {
		y0, y1, y2, y3, y4, y5, y6, y7 := eightRows(dst, from, len(place))
		for i, at := range place {
			x, s := &f.x[at], scale[i]
			y0[i], y1[i], y2[i], y3[i], y4[i], y5[i], y6[i], y7[i] = s*x[0], s*x[1], s*x[2], s*x[3], s*x[4], s*x[5], s*x[6], s*x[7]
		}
	})
	return nil
}

// inParts visits ranges of the rows of the matrix, with their places in x and their entries of S.
func (f *Factor) inParts(visit func(from int, place []int32, scale []float64)) {
	const part, batch = 1 << 13, 1 << 8
	n := len(f.scale)
	par.Do(f.plan.threads, par.Pieces(n, part), func(_, task int) {
		for from := task * part; from < min(task*part+part, n); from += batch {
			to := min(from+batch, n)
			fetch(f.x, f.plan.place[from:to])
			visit(from, f.plan.place[from:to], f.scale[from:to])
		}
	})
}

// fetch draws some entries into the cache. So short a loop waits for many at once.
//
//go:noinline
func fetch(x []lanes, places []int32) (bits uint64) {
	for _, at := range places {
		bits |= math.Float64bits(x[at][0])
	}
	return bits
}

func eightRows(m *matrix.Dense[float64], from, count int) (r0, r1, r2, r3, r4, r5, r6, r7 []float64) {
	row := func(g int) []float64 { return m.Data[g*m.Stride+from:][:count] }
	return row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)
}

// split returns the number of a panel's pivots, and of its rows that are worked on
// one pivot at a time. The others, of a long panel, are worth a matrix product.
func (p panel) split() (pivots, near int) {
	const long = 96
	if pivots = len(p.values) / len(p.rows); len(p.rows) > long {
		return pivots, pivots
	}
	return pivots, len(p.rows)
}

// gather copies the entries of a panel's rows together.
func (f *Factor) gather(t int32, p panel) []lanes {
	if len(f.work[t]) < len(p.rows) {
		f.work[t] = make([]lanes, max(len(p.rows), f.plan.tasks[t].front))
	}
	y := f.work[t][:len(p.rows)]
	for at, row := range p.rows {
		y[at] = f.x[row]
	}
	return y
}

func (f *Factor) scatter(rows []int32, y []lanes) {
	for at, row := range rows {
		f.x[row] = y[at]
	}
}

// forward applies D⁻¹L⁻¹ for the pivots of a task.
func (f *Factor) forward(t int32) {
	for _, p := range f.panels[t] {
		pivots, near := p.split()
		n := len(p.rows)
		for i, row := range p.rows[:pivots] {
			kernel.Active.Skinny.ScatterRow(f.x, p.rows[i+1:near], p.values[i*n+i+1:], &f.x[row])
		}
		if near < n {
			y := f.gather(t, p)
			addProduct(y[pivots:], p.values[pivots:], 1, n, y[:pivots], len(p.values))
			f.scatter(p.rows[pivots:], y[pivots:])
		}
		for i := 0; i < pivots; i++ {
			x, at := &f.x[p.rows[i]], i*(n+1)
			if d := -p.values[at]; i+1 == pivots || p.values[at+n] == 0 {
				x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = d*x[0], d*x[1], d*x[2], d*x[3], d*x[4], d*x[5], d*x[6], d*x[7]
			} else {
				i++
				next, between, last := &f.x[p.rows[i]], -p.values[at+n], -p.values[at+n+1]
				for g, u := range x {
					x[g], next[g] = d*u+between*next[g], between*u+last*next[g]
				}
			}
		}
	}
}

// backward applies L⁻ᵀ for the pivots of a task.
func (f *Factor) backward(t int32) {
	for at, row := range f.plan.tasks[t].shared {
		f.x[f.plan.tasks[t].places+at] = f.x[row]
	}
	for _, p := range slices.Backward(f.panels[t]) {
		pivots, near := p.split()
		n := len(p.rows)
		if near < n {
			y := f.gather(t, p)
			addProduct(y[:pivots], p.values[pivots:], n, 1, y[pivots:], -len(p.values))
			f.scatter(p.rows[:pivots], y)
		}
		for i, row := range slices.Backward(p.rows[:pivots]) {
			kernel.Active.Skinny.GatherRow(&f.x[row], p.rows[i+1:near], p.values[i*n+i+1:], f.x)
		}
	}
}

// addProduct adds a x to y, where a(i, j) is a[i·down + j·across]. A panel is
// so small that planning a product would take longer than the kernel does. It
// prefetches as many values as it reads, from ahead on, where the next panel lies.
func addProduct(y []lanes, a []float64, down, across int, x []lanes, ahead int) {
	k := &kernel.Active.Float64
	shape := kernel.Shape{N: Width, K: len(x), ARow: down, AStep: across, BStep: Width, BPanel: k.Cols, CRow: Width}
	shape.AheadStep, shape.AheadBytes = k.Rows, 8*k.Rows*k.Rows
	for i := 0; i < len(y); i += k.Rows {
		shape.M, shape.Ahead = min(k.Rows, len(y)-i), ahead+i*(len(x)-down)
		k.Multiply(shape, 1, a[i*down:], flat(x), 1, flat(y[i:]))
	}
}

func flat(x []lanes) []float64 { return unsafe.Slice(&x[0][0], Width*len(x)) }
