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

// Lengths returns the Euclidean length of each row of m.
func Lengths(threads int, m matrix.Matrix) []float64 {
	n, _ := m.Dims()
	lengths, step := make([]float64, n), SegmentRows(Stored(m)/max(n, 1))
	spaces := make([][]float64, par.Threads(threads))
	par.Do(threads, (n+step-1)/step, func(worker, task int) {
		space := spaces[worker]
		for i := task * step; i < min((task+1)*step, n); i++ {
			_, space = StoredRow(space, m, i)
			lengths[i] = blas.Norm(space)
		}
		spaces[worker] = space
	})
	return lengths
}

// Stored returns the number of entries that m stores.
func Stored(m matrix.Matrix) int {
	if sparse, ok := m.(interface{ Stored() int }); ok {
		return sparse.Stored()
	}
	rows, cols := m.Dims()
	return rows * cols
}

// Bytes returns the memory that m takes.
func Bytes(m matrix.Matrix) float64 {
	schema := SchemaOf(m)
	if !schema.Sparse {
		return DenseBytes(schema, schema.Rows)
	}
	return float64(Stored(m))*(4+float64(ElementBytes(schema.Element))) + 8*float64(schema.Rows)
}

// BlockBytes is Bytes with the weights and the labels.
func BlockBytes(b matrix.Block) float64 {
	size := Bytes(b.Values) + 8*float64(len(b.Weights))
	for _, column := range b.Labels {
		size += TextBytes(column)
	}
	return size
}

// TextBytes returns the memory that some strings take.
func TextBytes(texts []string) float64 {
	const header = 16
	size := header * len(texts)
	for _, text := range texts {
		size += len(text)
	}
	return float64(size)
}

// DenseBytes returns the memory that so many dense rows of a schema take.
func DenseBytes(schema matrix.Schema, rows int) float64 {
	return float64(rows) * float64(schema.Cols) * float64(ElementBytes(schema.Element))
}

// SchemaBytes returns about the memory that the values of a schema's rows take.
// It is 0 if their size is not known.
func SchemaBytes(schema matrix.Schema) float64 {
	if !schema.Sparse {
		return DenseBytes(schema, schema.Rows)
	}
	return float64(schema.Stored)*(4+float64(ElementBytes(schema.Element))) + 8*float64(schema.Rows)
}

// ElementBytes returns the size of a value as it is delivered.
func ElementBytes(e matrix.Element) int {
	switch e {
	case matrix.Uint8, matrix.Int8:
		return 1
	case matrix.Float32, matrix.Float16:
		return 4
	default:
		return 8
	}
}

// Widen copies any matrix into a new dense float64 one.
func Widen(threads int, m matrix.Matrix) *matrix.Dense[float64] {
	rows, cols := m.Dims()
	d := matrix.NewDense(rows, cols, scratch.Make[float64](rows*cols))
	step := SegmentRows(cols)
	par.Do(threads, (rows+step-1)/step, func(_, task int) {
		for i := task * step; i < min((task+1)*step, rows); i++ {
			m.CopyRow(d.Row(i), i)
		}
	})
	return d
}

// SegmentRows returns how many rows of a width make a piece of work that stays
// in the second-level cache.
func SegmentRows(cols int) int { return max(1, min(8192, (1<<16)/max(cols, 1))) }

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

// TurnRows returns how many rows of a stream are worth a thread's turn.
func TurnRows(schema matrix.Schema) int {
	if schema.Sparse {
		return max(24, min(4096, 4*SegmentRows(int(rowEntries(schema)))))
	}
	return max(24, 4*SegmentRows(schema.Cols))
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
