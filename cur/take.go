package cur

import (
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// takeRows returns the chosen rows of a, each times its factor.
func takeRows(a matrix.Matrix, chosen choice) matrix.Matrix {
	schema := dataset.SchemaOf(a)
	if !schema.Sparse {
		taken := matrix.NewDense[float64](len(chosen.indices), schema.Cols, nil)
		for at, i := range chosen.indices {
			a.CopyRow(taken.Row(at), i)
			blas.Scale(chosen.factors[at], taken.Row(at))
		}
		return taken
	}
	count := 0
	for _, i := range chosen.indices {
		count += dataset.Stored(matrix.Block{Values: a}.Slice(i, i+1).Values)
	}
	taken := dataset.NewSparse(len(chosen.indices), schema.Cols, count)
	for at, i := range chosen.indices {
		indices, values := dataset.StoredRow(nil, a, i)
		blas.Scale(chosen.factors[at], values)
		taken.Indices, taken.Values = append(taken.Indices, indices...), append(taken.Values, values...)
		taken.Offsets = append(taken.Offsets, len(taken.Values))
	}
	return taken
}

// takeColumns returns the chosen columns of a, each times its factor.
func takeColumns(threads int, a matrix.Matrix, chosen choice) matrix.Matrix {
	switch a := a.(type) {
	case *matrix.CSR[float64]:
		return takeSparseColumns(a, chosen)
	case *matrix.CSR[float32]:
		return takeSparseColumns(a, chosen)
	}
	m, _ := a.Dims()
	taken := matrix.NewDense[float64](m, len(chosen.indices), nil)
	step := dataset.SegmentRows(taken.Cols)
	par.Do(threads, par.Pieces(m, step), func(_, task int) {
		for i := task * step; i < min((task+1)*step, m); i++ {
			row := taken.Row(i)
			for at, j := range chosen.indices {
				row[at] = a.At(i, j) * chosen.factors[at]
			}
		}
	})
	return taken
}

// takeSparseColumns counts the entries first, so that it allocates the result alone.
func takeSparseColumns[T matrix.Float](a *matrix.CSR[T], chosen choice) *matrix.CSR[float64] {
	place, count := columns.Invert(chosen.indices, a.Cols), 0
	for _, j := range a.Indices[a.Offsets[0]:a.Offsets[a.Rows]] {
		if place[j] >= 0 {
			count++
		}
	}
	taken := dataset.NewSparse(a.Rows, len(chosen.indices), count)
	byPlace := make([]float64, taken.Cols)
	for i := range a.Rows {
		indices, values := a.Row(i)
		for t, j := range indices {
			if at := place[j]; at >= 0 {
				taken.Indices, byPlace[at] = append(taken.Indices, int32(at)), float64(values[t])*chosen.factors[at]
			}
		}
		row := taken.Indices[taken.Offsets[i]:]
		slices.Sort(row)
		for _, at := range row {
			taken.Values = append(taken.Values, byPlace[at])
		}
		taken.Offsets = append(taken.Offsets, len(taken.Values))
	}
	return taken
}
