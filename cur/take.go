package cur

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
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
	taken := &matrix.CSR[float64]{Rows: len(chosen.indices), Cols: schema.Cols, Offsets: []int{0}}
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
	switch picked := dataset.Pick(a, chosen.indices).(type) {
	case *matrix.CSR[float64]:
		return scaleColumns(picked, chosen.factors)
	case *matrix.CSR[float32]:
		return scaleColumns(picked, chosen.factors)
	default:
		taken := dataset.Widen(threads, picked)
		for i := range taken.Rows {
			row := taken.Row(i)
			for j, factor := range chosen.factors {
				row[j] *= factor
			}
		}
		return taken
	}
}

func scaleColumns[T matrix.Float](a *matrix.CSR[T], factors []float64) *matrix.CSR[float64] {
	values := make([]float64, len(a.Values))
	for t, v := range a.Values {
		values[t] = float64(v) * factors[a.Indices[t]]
	}
	return &matrix.CSR[float64]{Rows: a.Rows, Cols: a.Cols, Offsets: a.Offsets, Indices: a.Indices, Values: values}
}
