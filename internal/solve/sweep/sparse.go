package sweep

import (
	"context"
	"sort"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// sparseData is a CSR matrix. A rank-one correction centres most columns well.
// It would cancel in a heavy one, whose mean outweighs its spread; but such a
// column is nearly full, so it is held densely and centred entry by entry.
type sparseData struct {
	kernel.Sparse
	unheld int                    // if the rows are behind an index, about their entries; Sparse then has only the shape
	heavy  []int                  // the heavy columns
	full   *matrix.Dense[float64] // their entries, if the rows are held
	centre []float64              // their centres
	layout *layout                // if the matrix has been arranged
}

const (
	sparseRows = 256  // are taken at a time
	apartCols  = 8192 // the columns whose lines fill a second-level cache in a Gram product
)

// Stored returns the number of entries.
func (s *sparseData) Stored() int {
	if s.unheld > 0 {
		return s.unheld
	}
	return s.Sparse.Stored()
}

// bounds cuts the rows into at most so many runs of about equal work.
func (s *sparseData) bounds(most int) []int {
	work := func(row int) int { return s.Offsets[row] - s.Offsets[0] + 2*row }
	if s.unheld > 0 {
		work = func(row int) int { return (s.unheld/s.Rows + 2) * row }
	}
	parts := cut(min(most, 4*work(s.Rows)/minWork))
	bounds := make([]int, parts+1)
	for part := range bounds {
		bounds[part] = sort.Search(s.Rows, func(row int) bool { return work(row)*parts >= work(s.Rows)*part })
	}
	return bounds
}

// apart reports whether the halves of a Gram product should each have a pass
// of their own. Together they would crowd each other out of the cache, which
// costs more than reading the entries twice, and a line for each long row.
func (s *sparseData) apart() bool {
	return s.unheld == 0 && s.Cols > apartCols && s.Stored() > 16*s.Rows
}

// sparseSide is Width vectors over the columns: interleaved, so that an entry
// of the matrix meets all of them in one cache line, and apart for the heavy
// columns. The extra values are the shifts going in, and the totals coming out.
type sparseSide struct {
	extra        *[Width]float64
	light, heavy *matrix.Dense[float64]
}

func (s *sparseData) sideSize() int { return Width * (1 + s.Cols + padded(len(s.heavy))) }

func (s *sparseData) sideIn(data []float64) sparseSide {
	end := Width + Width*s.Cols
	return sparseSide{(*[Width]float64)(data), matrix.NewDense(s.Cols, Width, data[Width:end]), vectorsIn(data[end:], Width, len(s.heavy))}
}

func (o *Operator) pack(x *matrix.Dense[float64]) sparseSide {
	side := o.sparse.sideIn(o.packed.take(o.sparse.sideSize()))
	v, shifts := o.enter(x)
	copy(side.extra[:], shifts)
	Transpose(o.threads, side.light, v)
	for h, j := range o.sparse.heavy {
		for g := range Width {
			side.heavy.Row(g)[h] = v.At(g, j)
		}
		clear(side.light.Row(j))
	}
	return side
}

func (o *Operator) unpack(dst *matrix.Dense[float64], side sparseSide) {
	Transpose(o.threads, dst, side.light)
	for h, j := range o.sparse.heavy {
		for g := range Width {
			dst.Row(g)[j] = side.heavy.At(g, h)
		}
	}
	o.leave(dst, side.extra[:])
}

// sparseRun is some rows of the matrix, from first on.
type sparseRun struct {
	matrix.Block
	first int
	light kernel.Sparse
	heavy kernel.Dense
}

// gather sets t to the product with some rows.
func (s *sparseData) gather(t *matrix.Dense[float64], r sparseRun, side sparseSide) {
	kernel.Active.Skinny.Gather(t, r.light, side.light, side.extra)
	if s.heavy != nil {
		kernel.Active.Skinny.Dot(t, r.heavy, s.centre, side.heavy)
	}
}

// scatter adds the product of t with some rows.
func (s *sparseData) scatter(side sparseSide, t *matrix.Dense[float64], r sparseRun) {
	kernel.Active.Skinny.Scatter(side.light, side.extra, r.light, t)
	if s.heavy != nil {
		kernel.Active.Skinny.Axpy(side.heavy, t, r.heavy, s.centre)
	}
}

// sumOverEntries is sumOverRows for the sparse matrix.
func (o *Operator) sumOverEntries(ctx context.Context, size int, visit func(own *private, r sparseRun, sum []float64) error) ([]float64, error) {
	most := maxParts
	if size > 0 {
		// Clearing and merging the parts' sums should be a small share of the work.
		most = max(o.sparse.Stored()/(2*size), 2)
	}
	bounds, held := o.sparse.bounds(most), 0
	if o.source.index != nil {
		held = ReadBytes
	}
	return o.sum(ctx, len(bounds)-1, size, held, func(own *private, part int, sum []float64) error {
		var to int
		for from := bounds[part]; from < bounds[part+1] && ctx.Err() == nil; from = to {
			to = o.runEnd(from, bounds[part+1])
			r, err := o.readSparse(own, from, to)
			if err == nil {
				err = visit(own, r, sum)
			}
			if err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// bySparseRows multiplies Width vectors.
func (o *Operator) bySparseRows(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) error {
	s := o.sparse
	var in sparseSide
	if p != Backward {
		in = o.pack(x)
	}
	room := func(own *private, r sparseRun) *matrix.Dense[float64] { return own.block.dense(r.Len(), Width) }
	firstHalf := func(own *private, r sparseRun) {
		t := room(own, r)
		if p != Backward {
			s.gather(t, r, in)
		}
		turn(p, t, r.Weights, r.first, dst, x)
	}
	apart := p == Gram && s.apart()
	if apart {
		all := o.slab.dense(o.rows, Width)
		room = func(_ *private, r sparseRun) *matrix.Dense[float64] {
			return all.Slice(r.first, r.first+r.Len(), 0, Width)
		}
	}
	if apart || p == Forward {
		_, err := o.sumOverEntries(ctx, 0, func(own *private, r sparseRun, _ []float64) error {
			firstHalf(own, r)
			return nil
		})
		if err != nil || p == Forward {
			return err
		}
	}
	sum, err := o.sumOverEntries(ctx, s.sideSize(), func(own *private, r sparseRun, sum []float64) error {
		if !apart {
			firstHalf(own, r)
		}
		s.scatter(s.sideIn(sum), room(own, r), r)
		return nil
	})
	if err == nil {
		o.unpack(dst, s.sideIn(sum))
	}
	return err
}
