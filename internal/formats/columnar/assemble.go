package columnar

import (
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// assemble makes rows of a batch, which holds columns or lists.
func assemble[T matrix.Float](r *reader, b *batch) (matrix.Matrix, error) {
	cols := r.schema.Cols
	if r.schema.Sparse {
		return assembleSparse[T](r, b)
	}
	d := matrix.NewDense(b.rows, cols, scratch.As[T](scratch.Carve(&r.buffer, b.rows*cols*scratch.SizeOf[T]())[0]))
	if r.list == nil {
		const tile = 64
		par.Do(r.threads, par.Pieces(b.rows, tile), func(_, task int) {
			for i := task * tile; i < min(task*tile+tile, b.rows); i++ {
				row := d.Row(i)
				for j := range row {
					row[j] = T(b.numbers[j*b.rows+i])
				}
			}
		})
		return d, nil
	}
	for i := range b.rows {
		indices, values, err := r.entries(b, i)
		if err != nil {
			return nil, err
		}
		row := d.Row(i)
		switch {
		case indices != nil:
			clear(row)
			for t, j := range indices {
				row[int(j)] = T(values[t])
			}
		case len(values) == 0:
			for j := range row {
				row[j] = T(math.NaN())
			}
		default:
			for j, v := range values {
				row[j] = T(v)
			}
		}
	}
	return d, nil
}

func assembleSparse[T matrix.Float](r *reader, b *batch) (matrix.Matrix, error) {
	c := &matrix.CSR[T]{Rows: b.rows, Cols: r.schema.Cols, Offsets: make([]int, b.rows+1)}
	for i := range b.rows {
		indices, values, err := r.entries(b, i)
		if err != nil {
			return nil, err
		}
		if indices == nil && len(values) == 0 {
			values = []float64{math.NaN()} // one missing value makes the row incomplete
		}
		for t, v := range values {
			if indices != nil {
				t = int(indices[t])
			}
			c.Indices, c.Values = append(c.Indices, int32(t)), append(c.Values, T(v))
		}
		c.Offsets[i+1] = len(c.Values)
	}
	return c, nil
}

// entries returns the list of a row, checked. The indices are nil unless it is
// sparse, and a null has neither indices nor values.
func (r *reader) entries(b *batch, i int) (indices, values []float64, err error) {
	values, cols := b.values.row(i), float64(r.schema.Cols)
	length := float64(len(values))
	if b.sizes != nil && b.sizes[i] > 0 {
		if length, indices = b.sizes[i], b.indices.row(i); indices == nil {
			indices = []float64{}
		}
	}
	if length != cols && length != 0 {
		return nil, nil, fmt.Errorf("%s: the list in %q has %.0f values, but the first has %.0f; all need the same length, or choose other columns with Options.Columns", r.Locate(r.next+i, -1), r.list.Name, length, cols)
	}
	valid, last := indices == nil || len(indices) == len(values), -1.0
	for _, j := range indices {
		valid, last = valid && j > last && j < cols, j
	}
	if !valid {
		return nil, nil, fmt.Errorf("%s: the vector in %q needs an index for each value, rising and below %.0f", r.Locate(r.next+i, -1), r.list.Name, cols)
	}
	return indices, values, nil
}
