package sweep

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// byRows gives each thread blocks of rows, which take part in both halves of a
// Gram product while they are in its cache.
func (o *Operator) byRows(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) error {
	var v *matrix.Dense[float64]
	var shifts []float64
	width, size := x.Rows, 0
	if p != Backward {
		v, shifts = o.enter(x)
	}
	if p != Forward {
		size = width + width*padded(o.cols)
	}
	sum, err := o.sumOverRows(ctx, o.rows, size, func(own *private, block piece, sum []float64) error {
		t := own.block.dense(block.Rows, width)
		if p != Backward {
			fill(t, shifts)
			kernel.Active.Skinny.Dot(t, block.Dense, o.centre, v)
		}
		turn(p, t, block.weights, block.first, dst, x)
		if p != Forward {
			o.addRows(sum[:width], t)
			kernel.Active.Skinny.Axpy(vectorsIn(sum[width:], width, o.cols), t, block.Dense, o.centre)
		}
		return nil
	})
	if err != nil || p == Forward {
		return err
	}
	for g, z := 0, vectorsIn(sum[width:], width, o.cols); g < width; g++ {
		copy(dst.Row(g), z.Row(g))
	}
	o.leave(dst, sum[:width])
	return nil
}

// byColumns gives each thread strips of columns, so that none needs a long
// vector of its own.
func (o *Operator) byColumns(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) error {
	var v *matrix.Dense[float64]
	var shifts []float64
	if p != Backward {
		v, shifts = o.enter(x)
	}
	if p != Forward {
		par.Do(o.threads, dst.Rows, func(_, g int) { clear(dst.Row(g)) })
	}
	totals := make([]float64, x.Rows)
	err := o.eachSlab(ctx, o.rows, func(s slab) error {
		t := o.slab.dense(s.rows(), x.Rows)
		if p != Backward {
			products, err := o.dotByColumns(ctx, s, o.centre, v)
			if err != nil {
				return err
			}
			fill(t, shifts)
			blas.Axpy(1, products.Data, t.Data)
		}
		for _, block := range s {
			turn(p, s.share(t, block), block.weights, block.first, dst, x)
		}
		if p == Forward {
			return nil
		}
		o.addRows(totals, t)
		return o.axpyByColumns(ctx, dst, t, s, o.centre)
	})
	if err == nil && p != Forward {
		o.leave(dst, totals)
	}
	return err
}

// strips cuts the columns of a slab into parts, and those into panels.
type strips struct {
	cols, parts, width int
}

// panelCols is the width of a panel: that much of a block of vectors stays in
// the second-level cache while all the rows go by.
const panelCols = 7 * kernel.TileCols

func (s slab) strips() strips { return stripsOf(s.rows(), s[0].Cols) }

func stripsOf(rows, cols int) strips {
	const unit = kernel.TileCols
	parts := cut(rows * cols / minWork)
	width := par.Pieces(cols, parts*unit) * unit
	return strips{cols, par.Pieces(cols, width), width}
}

func (s strips) panels(part, step int, visit func(from, to int)) {
	for from, end := part*s.width, min(part*s.width+s.width, s.cols); from < end; from += step {
		visit(from, min(from+step, end))
	}
}

// span is s[from:to], or nil if s is.
func span(s []float64, from, to int) []float64 {
	if s == nil {
		return nil
	}
	return s[from:to]
}

// dotByColumns returns (s - 1 centreᵀ) vᵀ, which is valid until the next sum.
func (w *workspace) dotByColumns(ctx context.Context, s slab, centre []float64, v *matrix.Dense[float64]) (*matrix.Dense[float64], error) {
	strips := s.strips()
	sum, err := w.sum(ctx, strips.parts, s.rows()*v.Rows, 0, func(_ *private, part int, sum []float64) error {
		t := matrix.NewDense(s.rows(), v.Rows, sum)
		strips.panels(part, panelCols, func(from, to int) {
			for _, p := range s {
				kernel.Active.Skinny.Dot(s.share(t, p), p.Slice(0, p.Rows, from, to), span(centre, from, to), v.Slice(0, v.Rows, from, to))
			}
		})
		return nil
	})
	return matrix.NewDense(s.rows(), v.Rows, sum), err
}

// axpyByColumns adds tᵀ(s - 1 centreᵀ) to z.
func (w *workspace) axpyByColumns(ctx context.Context, z, t *matrix.Dense[float64], s slab, centre []float64) error {
	strips := s.strips()
	return par.Try(ctx, w.threads, strips.parts, func(_, part int) error {
		strips.panels(part, panelCols, func(from, to int) {
			for _, p := range s {
				kernel.Active.Skinny.Axpy(z.Slice(0, z.Rows, from, to), s.share(t, p), p.Slice(0, p.Rows, from, to), span(centre, from, to))
			}
		})
		return nil
	})
}

// cachedRows is the height of a panel that stays in the cache at its full width.
const cachedRows = 4096

func (o *Operator) fusesOuter() bool {
	return o.sparse == nil && o.source.index == nil && o.rows <= 4*cachedRows
}

// outerByColumns is the Outer product in one pass: a panel of columns yields
// its part of Aᵀx and is multiplied by it while it is in the cache.
func (o *Operator) outerByColumns(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	all, _ := o.read(nil, 0, o.rows) // memory cannot fail
	width, strips := x.Rows, slab{all}.strips()
	fusedCols := 4 * kernel.TileCols / all.EntryBytes() // shorter runs of bytes are slow to fetch
	if o.rows > cachedRows {
		fusedCols /= 2
	}
	t, totals := o.slab.dense(o.rows, width), make([]float64, width)
	turn(Backward, t, all.weights, 0, nil, x)
	o.addRows(totals, t)
	sum, err := o.sum(ctx, strips.parts, width+o.rows*width, 0, func(own *private, part int, sum []float64) error {
		strips.panels(part, fusedCols, func(from, to int) {
			panel, centre, z := all.Slice(0, o.rows, from, to), span(o.centre, from, to), own.block.vectors(width, to-from)
			clear(z.Data)
			kernel.Active.Skinny.Axpy(z, t, panel, centre)
			for g := range width {
				o.leaveOne(z.Row(g), totals[g], from)
				sum[g] += o.enterOne(z.Row(g), z.Row(g), from)
			}
			kernel.Active.Skinny.Dot(matrix.NewDense(o.rows, width, sum[width:]), panel, centre, z)
		})
		return nil
	})
	if err != nil {
		return err
	}
	fill(t, sum[:width])
	blas.Axpy(1, sum[width:], t.Data)
	turn(Forward, t, all.weights, 0, dst, nil)
	return nil
}
