package ldl

import (
	"context"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/blas"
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
		f.x, f.work = make([]lanes, p.length), make([][]lanes, len(p.tasks))
	}
	f.eachEntry(func(i int, x *lanes, scale float64) {
		for g := range x {
			x[g] = b.Data[g*b.Stride+i] * scale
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
	f.eachEntry(func(i int, x *lanes, scale float64) {
		for g, v := range x {
			dst.Data[g*dst.Stride+i] = v * scale
		}
	})
	return nil
}

// eachEntry visits the rows of the matrix, with their entries of x and of S.
func (f *Factor) eachEntry(visit func(i int, x *lanes, scale float64)) {
	const part = 1 << 13
	place := f.plan.place
	par.Do(f.plan.threads, (len(place)+part-1)/part, func(_, task int) {
		for i := task * part; i < min(task*part+part, len(place)); i++ {
			visit(i, &f.x[place[i]], f.scale[place[i]])
		}
	})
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
		p.subtractRest(blas.T, y[pivots:], y[:pivots])
		for i := 0; i < pivots; i++ {
			at := i * (len(y) + 1)
			if d := p.values[at]; i+1 == pivots || p.values[at+len(y)] == 0 {
				for g := range Width {
					y[i][g] *= d
				}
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
		p.subtractRest(blas.N, y[:pivots], y[pivots:])
		for i := pivots - 2; i >= 0; i-- {
			y[i].subtract(p.values[i*len(y)+i+1:], 1, y[i+1:pivots])
		}
		f.scatter(p, y[:pivots])
	}
}

// subtractRest takes from y the product of x with the part of the panel that is right
// of its pivots, or with the transpose of that.
func (p panel) subtractRest(op blas.Op, y, x []lanes) {
	pivots := len(p.values) / len(p.rows)
	if pivots == len(p.rows) {
		return
	}
	rest := matrix.Dense[float64]{Rows: pivots, Cols: len(p.rows) - pivots, Stride: len(p.rows), Data: p.values[pivots:]}
	from, to := asMatrix(x), asMatrix(y)
	blas.Gemm(1, op, blas.N, -1, &rest, &from, 1, &to)
}

func asMatrix(x []lanes) matrix.Dense[float64] {
	return matrix.Dense[float64]{Rows: len(x), Cols: Width, Stride: Width, Data: unsafe.Slice(&x[0][0], Width*len(x))}
}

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
