package scaling

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

type sparse = matrix.CSR[float64]

// shiftless reports whether only the differences of rows count, so that centring changes nothing but the rounding.
func (m *Model) shiftless() bool {
	return m.Name == pairwise.RBF || m.Name == pairwise.Linear || m.Name == pairwise.Euclidean
}

// staysSparse reports whether the rows, with so many entries that are not 0, are to be held as sparse ones.
// Those cannot be centred, so that must not be needed, for the function or for the rounding.
func (r *Rows) staysSparse(entries int) bool {
	const offset = 10 // times a column's standard deviation; such a mean costs two digits of a product
	n := r.index.Len()
	if !pairwise.WorthSparse(n, r.Cols, entries) || r.Scale && !r.shiftless() {
		return false
	}
	var means, spreads float64
	for j, length := range r.lengths {
		mean, spread := r.mean[j]/r.scale[j], length/r.scale[j]
		means, spreads = means+float64(n)*mean*mean, spreads+spread*spread
	}
	return !r.shiftless() || means <= offset*offset*spreads
}

// holdSparse sets the points to the prepared rows, which have so many entries.
func (r *Rows) holdSparse(ctx context.Context, entries int) error {
	n := r.index.Len()
	if err := run.Take(ctx, "the rows in float64", sparseBytes(n, entries)); err != nil {
		return err
	}
	points := dataset.NewSparse(n, r.Cols, entries)
	r.Points = points
	return eachRow(ctx, r.index, r.Cols, func(i int, indices []int32, values []float64) error {
		appendRow(points, indices, values)
		indices, values = points.Row(i)
		return r.prepare(values, indices, i)
	})
}

func sparseBytes(rows, entries int) float64 { return 12*float64(entries) + 24*float64(rows) }

// appendRow adds the values that are not 0 as the next row. Without indices, they are a whole row.
func appendRow(x *sparse, indices []int32, values []float64) {
	for e, v := range values {
		if v != 0 {
			x.Indices, x.Values = append(x.Indices, int32(dataset.ColumnOf(indices, e))), append(x.Values, v)
		}
	}
	x.Offsets = append(x.Offsets, len(x.Values))
}

// like returns dense rows in the form that some others have.
func like(others matrix.Matrix, rows *block) matrix.Matrix {
	if _, is := others.(*sparse); !is {
		return rows
	}
	x := dataset.NewSparse(rows.Rows, rows.Cols, 0)
	for i := range rows.Rows {
		appendRow(x, nil, rows.Row(i))
	}
	return x
}

// pick returns a copy of some rows, in their form.
func pick(x matrix.Matrix, rows []int) matrix.Matrix {
	if all, is := x.(*sparse); is {
		return pairwise.PickSparse(all, rows)
	}
	_, cols := x.Dims()
	some := matrix.NewDense[float64](len(rows), cols, nil)
	for at, i := range rows {
		x.CopyRow(some.Row(at), i)
	}
	return some
}

// sparseArrays stores reference rows under the names that SciPy gives to the parts of a CSR matrix.
func sparseArrays(x *sparse) []container.Array {
	offsets := make([]int64, len(x.Offsets))
	for i, offset := range x.Offsets {
		offsets[i] = int64(offset)
	}
	return []container.Array{container.NewArray("reference_indptr", offsets), container.NewArray("reference_indices", x.Indices), container.NewArray("reference_data", x.Values)}
}

func loadSparse(f *container.File, rows, cols, entries int) *sparse {
	x := &sparse{Rows: rows, Cols: cols, Indices: container.Get[int32](f, "reference_indices", entries), Values: container.Get[float64](f, "reference_data", entries)}
	for _, offset := range container.Get[int64](f, "reference_indptr", rows+1) {
		x.Offsets = append(x.Offsets, int(offset))
	}
	if f.Err() == nil && x.Validate() != nil {
		f.Damaged("its reference rows are no sparse matrix")
	}
	return x
}
