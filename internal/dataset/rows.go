package dataset

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// StoredRow widens the entries that m stores in row i into space, which it
// grows as needed. The indices are m's own, and nil for a dense row.
func StoredRow(space []float64, m matrix.Matrix, i int) (indices []int32, values []float64) {
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		indices, stored := m.Row(i)
		return indices, append(space[:0], stored...)
	case *matrix.CSR[float32]:
		indices, stored := m.Row(i)
		values = space[:0]
		for _, v := range stored {
			values = append(values, float64(v))
		}
		return indices, values
	}
	_, cols := m.Dims()
	values = slices.Grow(space[:0], cols)[:cols]
	m.CopyRow(values, i)
	return nil, values
}

// ColumnOf returns the column of value t of a row that [StoredRow] gave with these indices.
func ColumnOf(indices []int32, t int) int {
	if indices == nil {
		return t
	}
	return int(indices[t])
}

// Lengths returns the Euclidean length of each row of m.
func Lengths(threads int, m matrix.Matrix) []float64 {
	n, _ := m.Dims()
	lengths, step := make([]float64, n), SegmentRows(Stored(m)/max(n, 1))
	spaces := make([][]float64, par.Threads(threads))
	par.Do(threads, par.Pieces(n, step), func(worker, task int) {
		space := spaces[worker]
		for i := task * step; i < min((task+1)*step, n); i++ {
			_, space = StoredRow(space, m, i)
			lengths[i] = blas.Norm(space)
		}
		spaces[worker] = space
	})
	return lengths
}

// Widen copies any matrix into a new dense float64 one.
func Widen(threads int, m matrix.Matrix) *matrix.Dense[float64] {
	rows, cols := m.Dims()
	d := matrix.NewDense(rows, cols, scratch.Make[float64](rows*cols))
	step := SegmentRows(cols)
	par.Do(threads, par.Pieces(rows, step), func(_, task int) {
		for i := task * step; i < min((task+1)*step, rows); i++ {
			m.CopyRow(d.Row(i), i)
		}
	})
	return d
}

// Select copies the rows of b for which keep is true, without the labels.
func Select(b matrix.Block, keep func(i int) bool) matrix.Block {
	b.Labels = nil
	return selectRows(b, keep)
}

// selectRows is Select with the labels.
func selectRows(b matrix.Block, keep func(i int) bool) matrix.Block {
	schema := SchemaOf(b.Values)
	schema.LabelNames = make([]string, len(b.Labels))
	kept := NewBuffer(schema)
	kept.reserve(b.Len(), Stored(b.Values))
	from := 0
	for i := range b.Len() + 1 {
		if i == b.Len() || !keep(i) {
			if i > from {
				kept.Add(b.Slice(from, i))
			}
			from = i + 1
		}
	}
	return kept.Block()
}

// Move returns an m × n sparse matrix with each entry of x in its new row and
// column. A nil toRow leaves the rows as they are. Missing values are left out,
// as are the columns that go to -1.
func Move(x matrix.Matrix, toRow, toColumn []int, m, n int, keepZeros bool) (matrix.Matrix, error) {
	var is, js, indices []int32
	var values, row []float64
	count, _ := x.Dims()
	for i := range count {
		indices, row = StoredRow(row, x, i)
		if toRow != nil {
			i = toRow[i]
		}
		for j, v := range row {
			if indices != nil {
				j = int(indices[j])
			}
			if toColumn[j] >= 0 && !math.IsNaN(v) && (v != 0 || keepZeros) {
				is, js, values = append(is, int32(i)), append(js, int32(toColumn[j])), append(values, v)
			}
		}
	}
	return matrix.FromTriplets(m, n, is, js, values)
}

// Largest returns the index of the entry of largest size, or -1 if all are NaN.
func Largest(values []float64) int {
	at, size := -1, -1.0
	for j, v := range values {
		if math.Abs(v) > size {
			at, size = j, math.Abs(v)
		}
	}
	return at
}

// NewSparse returns an m × n matrix with room for count entries, to be appended
// row by row.
func NewSparse(m, n, count int) *matrix.CSR[float64] {
	return &matrix.CSR[float64]{Rows: m, Cols: n, Offsets: make([]int, 1, m+1), Indices: make([]int32, 0, count), Values: make([]float64, 0, count)}
}

// Weight returns the weight of row i, which is 1 in a block without weights.
func Weight(b matrix.Block, i int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[i]
}

// FitWeight is [Weight] in a fit that drops the rows with gaps: for those it is 0.
func FitWeight(b matrix.Block, i int) float64 {
	if column, _ := NonFinite(b.Values, i); column >= 0 {
		return 0
	}
	return Weight(b, i)
}
