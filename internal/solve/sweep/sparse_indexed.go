package sweep

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// NewSparseIndexed is [NewIndexed] for sparse rows, which store about so many
// entries. It holds nothing as long as a column, and makes a pass for every Width
// vectors: reading an entry takes less time than multiplying it by so many.
func NewSparseIndexed(ctx context.Context, rows matrix.Abilities, cols, stored int, opts Options) (*Operator, error) {
	o := blank(rows.Index.Len(), cols, opts)
	o.source, o.memory, o.inFlight = source{index: rows.Index, stored: rows.Stored}, run.Free(ctx), run.Buffers(ctx)
	o.sparse = &sparseData{Sparse: kernel.Sparse{Rows: o.rows, Cols: cols}, unheld: max(stored, 1)}
	if err := run.Check(ctx, "sweeping the rows", o.Workspace(Width)); err != nil {
		return nil, err
	}
	return o.measure(ctx)
}

const (
	readEntries = 1 << 16 // about so many are read at a time, with a line for each row
	// ReadBytes is what a thread needs for them, with room for rows that are longer than most.
	ReadBytes = 32 * readEntries
)

// runEnd returns where the rows end that are taken at once, from one on and before end.
func (o *Operator) runEnd(from, end int) int {
	if o.source.index == nil {
		return min(from+sparseRows, end)
	}
	return dataset.Cut(o.source.stored, from, min(from+max(1, readEntries/(o.sparse.unheld/o.rows+Width)), end), readEntries)
}

// readSparse returns some rows, which last until own is used again.
func (o *Operator) readSparse(own *private, from, to int) (r sparseRun, err error) {
	s := o.sparse
	if r.Block, err = o.readBlock(own, from, to); err != nil {
		return r, err
	}
	r.light, _ = kernel.SparseOf(r.Values)
	if r.first = from; s.full != nil {
		r.heavy, _ = kernel.DenseOf(s.full.Slice(from, to, 0, s.full.Cols))
	} else if s.heavy != nil {
		full := own.full.dense(to-from, len(s.heavy))
		densify(full, r.Values, s.heavy)
		r.heavy, _ = kernel.DenseOf(full)
	}
	return r, nil
}

// densify sets dst to some columns, given in rising order, of sparse rows.
func densify(dst *matrix.Dense[float64], m matrix.Matrix, columns []int) {
	switch c := m.(type) {
	case *matrix.CSR[float64]:
		densifyRows(dst, c, columns)
	case *matrix.CSR[float32]:
		densifyRows(dst, c, columns)
	}
}

func densifyRows[T matrix.Float](dst *matrix.Dense[float64], c *matrix.CSR[T], columns []int) {
	for i := range c.Rows {
		row, e := dst.Row(i), 0
		indices, values := c.Row(i)
		for h, j := range columns {
			if e < len(indices) && int(indices[e]) < j {
				skip, _ := slices.BinarySearch(indices[e:], int32(j))
				e += skip
			}
			if row[h] = 0; e < len(indices) && int(indices[e]) == j {
				row[h] = float64(values[e])
				e++
			}
		}
	}
}

// denseColumns is the index of some columns of an operator's sparse rows.
type denseColumns struct {
	o       *Operator
	columns []int
}

func (d denseColumns) Len() int { return d.o.rows }

func (d denseColumns) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	full, own := matrix.NewDense[float64](to-from, len(d.columns), nil), private{read: *buffer}
	var weights []float64
	var next int
	for at := from; at < to; at = next {
		next = d.o.runEnd(at, to)
		b, err := d.o.readBlock(&own, at, next)
		if err != nil {
			return b, err
		}
		densify(full.Slice(at-from, at-from+b.Len(), 0, full.Cols), b.Values, d.columns)
		if b.Weights != nil {
			if weights == nil {
				weights = slices.Repeat([]float64{1}, full.Rows)
			}
			copy(weights[at-from:], b.Weights)
		}
	}
	*buffer = own.read
	return matrix.Block{Values: full, Weights: weights}, nil
}
