package ldl

import (
	"context"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Width is how many systems are solved at once.
const Width = 8

// lanes is one entry of each of the vectors.
type lanes [Width]float64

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
	const part = 1 << 13
	n := len(f.scale)
	par.Do(f.plan.threads, (n+part-1)/part, func(_, task int) {
		from, to := task*part, min(task*part+part, n)
		visit(from, f.plan.place[from:to], f.scale[from:to])
	})
}

func eightRows(m *matrix.Dense[float64], from, count int) (r0, r1, r2, r3, r4, r5, r6, r7 []float64) {
	row := func(g int) []float64 { return m.Data[g*m.Stride+from:][:count] }
	return row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)
}

// gather copies the entries of a panel's rows together, and returns them with the
// number of its pivots.
func (f *Factor) gather(t int32, p panel) (y []lanes, pivots int) {
	if len(f.work[t]) < len(p.rows) {
		f.work[t] = make([]lanes, max(len(p.rows), f.plan.tasks[t].front))
	}
	y = f.work[t][:len(p.rows)]
	for at, row := range p.rows {
		y[at] = f.x[row]
	}
	return y, len(p.values) / len(p.rows)
}

func (f *Factor) scatter(p panel, y []lanes) {
	for at := range y {
		f.x[p.rows[at]] = y[at]
	}
}

// forward applies D⁻¹L⁻¹ for the pivots of a task.
func (f *Factor) forward(t int32) {
	for _, p := range f.panels[t] {
		y, pivots := f.gather(t, p)
		for i := 1; i < pivots; i++ {
			y[i].subtract(p.values[i:], len(y), y[:i])
		}
		subtractProduct(y[pivots:], p.values[pivots:], 1, len(y), y[:pivots], len(p.values))
		for i := 0; i < pivots; i++ {
			at := i * (len(y) + 1)
			if d := p.values[at]; i+1 == pivots || p.values[at+len(y)] == 0 {
				x := &y[i]
				x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = d*x[0], d*x[1], d*x[2], d*x[3], d*x[4], d*x[5], d*x[6], d*x[7]
			} else {
				between, last := p.values[at+len(y)], p.values[at+len(y)+1]
				for g, u := range y[i] {
					v := y[i+1][g]
					y[i][g], y[i+1][g] = d*u+between*v, between*u+last*v
				}
				i++
			}
		}
		f.scatter(p, y)
	}
}

// backward applies L⁻ᵀ for the pivots of a task.
func (f *Factor) backward(t int32) {
	for at, row := range f.plan.tasks[t].shared {
		f.x[f.plan.tasks[t].places+at] = f.x[row]
	}
	for _, p := range slices.Backward(f.panels[t]) {
		y, pivots := f.gather(t, p)
		subtractProduct(y[:pivots], p.values[pivots:], len(y), 1, y[pivots:], -len(p.values))
		for i := pivots - 2; i >= 0; i-- {
			y[i].subtract(p.values[i*len(y)+i+1:], 1, y[i+1:pivots])
		}
		f.scatter(p, y[:pivots])
	}
}

// subtractProduct takes a x from y, where a(i, j) is a[i·down + j·across]. Most panels
// are so small that planning a product would take longer than the kernel does. It
// prefetches as many values as it reads, from ahead on, where the next panel lies.
func subtractProduct(y []lanes, a []float64, down, across int, x []lanes, ahead int) {
	if len(x) == 0 {
		return
	}
	k := &kernel.Active.Float64
	shape := kernel.Shape{N: Width, K: len(x), ARow: down, AStep: across, BStep: Width, BPanel: k.Cols, CRow: Width}
	shape.AheadStep, shape.AheadBytes = k.Rows, 8*k.Rows*k.Rows
	for i := 0; i < len(y); i += k.Rows {
		shape.M, shape.Ahead = min(k.Rows, len(y)-i), ahead+i*(len(x)-down)
		k.Multiply(shape, -1, a[i*down:], flat(x), 1, flat(y[i:]))
	}
}

func flat(x []lanes) []float64 { return unsafe.Slice(&x[0][0], Width*len(x)) }

// subtract takes from y each x[i] times weights[i·stride]. The sums stay in registers.
func (y *lanes) subtract(weights []float64, stride int, x []lanes) {
	y0, y1, y2, y3, y4, y5, y6, y7 := y[0], y[1], y[2], y[3], y[4], y[5], y[6], y[7]
	for i := range x {
		w, v := weights[i*stride], &x[i]
		y0, y1, y2, y3 = y0-w*v[0], y1-w*v[1], y2-w*v[2], y3-w*v[3]
		y4, y5, y6, y7 = y4-w*v[4], y5-w*v[5], y6-w*v[6], y7-w*v[7]
	}
	y[0], y[1], y[2], y[3], y[4], y[5], y[6], y[7] = y0, y1, y2, y3, y4, y5, y6, y7
}
