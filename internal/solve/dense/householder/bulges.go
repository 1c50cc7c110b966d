package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// bulges is the product of the reflectors of a chase.
type bulges struct {
	n, width int
	sweeps   [][]float64 // the reflectors end to end, each with its tau in the place of its leading 1
}

// newBulges lays the sweeps of a chase in the triangle that the reflectors of the
// first stage leave free in v, but for the few that are too long for it.
func (p Plan) newBulges(b *band, v *dense) *bulges {
	q := &bulges{b.n, b.width, make([][]float64, b.n-2)}
	row := b.n - 1
	for s := range q.sweeps {
		length := steps(b.n, b.width, s) * b.width
		if b.n-s+b.width > row-p.margin() {
			q.sweeps[s] = make([]float64, length)
			continue
		}
		q.sweeps[s] = v.Row(row)[:length]
		row--
	}
	return q
}

// keep stores a reflector, unless q is nil.
func (q *bulges) keep(sweep, step int, tau float64, v []float64) {
	if q != nil {
		kept := q.sweeps[sweep][step*q.width:][:q.width]
		copy(kept, v)
		kept[0] = tau
	}
}

// apply multiplies each row of the padded z, as a vector, by the product.
//
// The reflectors of one step of consecutive sweeps lie one entry apart, and may
// be applied together if the steps are taken in order (Haidar, Luszczek and
// Dongarra, 2014). So a window moves down the vectors, once for many sweeps.
func (q *bulges) apply(ctx context.Context, p Plan, z *dense) error {
	const group = kernel.QuartetSize
	across := kernels.QuartetWidth
	blocks := make([][]float64, par.Pieces(z.Rows, across))
	p.turn(z, blocks, true)
	groups, size := p.Panel/group, 2*group*(q.width+group)
	factors := make([]float64, steps(q.n, q.width, 0)*groups*size)
	for first := (len(q.sweeps) - 1) / p.Panel * p.Panel; first >= 0 && ctx.Err() == nil; first -= p.Panel {
		// each visits the groups of a step, last first.
		each := func(step int, visit func(sweep, row, rows int, factors []float64)) {
			for g := range groups {
				sweep := first + (groups-1-g)*group
				if row := sweep + 1 + step*q.width; row < q.n-1 {
					visit(sweep, row, min(q.width+group-1, q.n-row), factors[(step*groups+g)*size:][:size])
				}
			}
		}
		count := steps(q.n, q.width, first)
		threads := p.threadsFor(count * groups * size * block)
		par.Do(threads, par.Pieces(count, block), func(_, i int) {
			for step := i * block; step < min(i*block+block, count); step++ {
				each(step, func(sweep, _, rows int, factors []float64) { q.factor(sweep, step, rows, factors) })
			}
		})
		tasks := min(len(blocks), kernel.RoundUp((len(blocks)+3)/4, par.Threads(threads)))
		par.Do(threads, tasks, func(_, i int) {
			own := blocks[i*len(blocks)/tasks : (i+1)*len(blocks)/tasks]
			for step := range count {
				for _, b := range own {
					each(step, func(_, row, rows int, factors []float64) { kernels.Quartet(rows, factors, b[row*across:]) })
				}
			}
		})
	}
	p.turn(z, blocks, false)
	return ctx.Err()
}

// factor writes a step of a group of sweeps as I - UᵀV: first V and then U, in
// rows of that length.
func (q *bulges) factor(sweep, step, length int, factors []float64) {
	const group = kernel.QuartetSize
	clear(factors)
	row := func(i int) []float64 { return factors[i*length:][:length] }
	for j := 0; j < group && step < steps(q.n, q.width, sweep+j); j++ {
		v, u := row(j), row(group+j)
		copy(v[j:], q.sweeps[sweep+j][step*q.width:][:q.width])
		tau := v[j]
		v[j] = 1
		blas.Axpy(tau, v, u)
		for i := range j {
			blas.Axpy(-tau*blas.Dot(row(i), v), row(group+i), u)
		}
	}
}

// turn transposes the rows of z to blocks as wide as the kernel takes, or back.
// A whole block lies in the place of its rows.
func (p Plan) turn(z *dense, blocks [][]float64, forth bool) {
	across, spaces := kernels.QuartetWidth, make([][]float64, par.Threads(p.Threads))
	par.Do(p.threadsFor(z.Rows*z.Cols), len(blocks), func(worker, i int) {
		count := min(across, z.Rows-i*across)
		rows := matrix.NewDense(count, z.Stride, z.Data[i*across*z.Stride:][:count*z.Stride])
		if forth && count == across {
			blocks[i] = rows.Data
		} else if forth {
			blocks[i] = make([]float64, across*z.Stride)
		}
		dst, src := rows, &dense{Rows: z.Stride, Cols: count, Stride: across, Data: blocks[i]}
		if forth {
			dst, src = src, dst
		}
		spaces[worker] = append(spaces[worker][:0], src.Data...)
		src.Data = spaces[worker]
		placeRows(dst, src, true, 0, src.Rows)
	})
}
