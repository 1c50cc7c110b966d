package sweep

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

func (o *Operator) sparseMoments(ctx context.Context) (*moments, error) {
	m, s := newMoments(o.cols), o.sparse
	for again := true; again; {
		err := o.sparsePass(ctx, m)
		if err == nil {
			again, err = o.rescale(ctx, m)
		}
		if err != nil {
			return nil, err
		}
	}
	var heavy []int
	for j := range o.cols {
		if m.offCentre(j) {
			heavy = append(heavy, j)
		}
	}
	if heavy == nil {
		return m, nil
	}
	dense, full, err := o.columnsAlone(ctx, heavy)
	if err != nil {
		return nil, err
	}
	part, err := dense.denseMoments(ctx)
	if err != nil {
		return nil, err
	}
	for h, j := range heavy {
		m.centre[j], m.unit[j] = part.centre[h], part.unit[h]
		for g := range 3 {
			m.sums.Row(g)[j] = part.sums.At(g, h)
		}
	}
	if o.opts.Center {
		s.heavy, s.full, s.centre = heavy, full, part.centre
	}
	return m, nil
}

// columnsAlone returns the operator of some columns, given in rising order, and
// a dense copy of them if the rows are held.
func (o *Operator) columnsAlone(ctx context.Context, columns []int) (*Operator, *matrix.Dense[float64], error) {
	if o.source.index != nil {
		dense := blank(o.rows, len(columns), Options{Threads: o.threads})
		dense.source.index, dense.memory, dense.inFlight = denseColumns{o, columns}, 4*ReadBytes, o.inFlight/4
		return dense, nil, nil
	}
	if err := run.Take(ctx, "centring the nearly full columns", 8*float64(o.rows)*float64(len(columns))); err != nil {
		return nil, nil, err
	}
	full := matrix.NewDense[float64](o.rows, len(columns), nil)
	inRuns(o.threads, o.rows, len(columns), func(from, to int) {
		densify(full.Slice(from, to, 0, full.Cols), o.source.block.Slice(from, to).Values, columns)
	})
	return inMemory(matrix.Block{Values: full, Weights: o.source.block.Weights}, Options{Threads: o.threads}), full, nil
}

// sparsePass sets the count and the sums, about a centre of zero.
func (o *Operator) sparsePass(ctx context.Context, m *moments) error {
	unit := m.unit
	if !slices.ContainsFunc(unit, func(u float64) bool { return u != 1 }) {
		unit = nil
	}
	sum, err := o.sumOverEntries(ctx, 3*o.cols+1, func(_ *private, r sparseRun, sum []float64) error {
		switch c := r.Values.(type) {
		case *matrix.CSR[float64]:
			addSparse(sum, c, unit, r.Weights)
		case *matrix.CSR[float32]:
			addSparse(sum, c, unit, r.Weights)
		}
		count, err := totalWeight(r.Weights, r.Len(), r.first)
		sum[3*o.cols] += count
		return err
	})
	if err == nil {
		Transpose(o.threads, m.sums.Slice(0, 2, 0, o.cols), matrix.NewDense(o.cols, 2, sum[:2*o.cols]))
		copy(m.sums.Row(2), sum[2*o.cols:])
		m.count = sum[3*o.cols]
	}
	return err
}

// addSparse adds to a pair of sums for each column, and after them to the sums
// of |d|. Those matter only where all the squares are tiny, so they leave out
// the other entries, and stay out of the cache.
func addSparse[T matrix.Float](sums []float64, c *matrix.CSR[T], unit, weights []float64) {
	pairs, sizes := unsafe.Slice((*[2]float64)(unsafe.Pointer(&sums[0])), c.Cols), sums[2*c.Cols:]
	if from, to := c.Offsets[0], c.Offsets[c.Rows]; unit == nil && weights == nil {
		addPlain(pairs, sizes, c.Indices[from:to], c.Values[from:to])
		return
	}
	for i := range c.Rows {
		w := 1.0
		if weights != nil {
			w = weights[i]
		}
		indices, values := c.Row(i)
		addRow(pairs, sizes, indices, values, unit, w)
	}
}

func addRow[T matrix.Float](pairs [][2]float64, sizes []float64, indices []int32, values []T, unit []float64, w float64) {
	values = values[:len(indices)]
	for e, j := range indices {
		d := float64(values[e])
		if unit != nil {
			d *= unit[j]
		}
		square := w * d * d
		pairs[j][0] += w * d
		pairs[j][1] += square
		if square < tinySquares {
			sizes[j] += math.Abs(w * d)
		}
	}
}

//go:noinline
func addPlain[T matrix.Float](pairs [][2]float64, sizes []float64, indices []int32, values []T) {
	values = values[:len(indices)]
	for e, j := range indices {
		d, p := float64(values[e]), &pairs[j]
		square := d * d
		p[0], p[1] = p[0]+d, p[1]+square
		if square < tinySquares {
			sizes[j] += math.Abs(d)
		}
	}
}
