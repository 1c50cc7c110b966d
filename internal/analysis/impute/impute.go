// Package impute fills in the missing values of a table.
package impute

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Gaps describes what is missing from a table.
type Gaps struct {
	Cells int       // missing cells, in rows that have any value
	Mean  []float64 // of each column's known values
}

// Survey makes one pass. It refuses an infinity, and a column with no values.
func Survey(ctx context.Context, d *dataset.Set) (Gaps, error) {
	schema := d.Schema()
	gaps := Gaps{Mean: make([]float64, schema.Cols)}
	counts, row := make([]float64, schema.Cols), make([]float64, schema.Cols)
	err := d.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, first int) error {
		for i := range b.Len() {
			weight, missing := 1.0, 0
			if b.Weights != nil {
				weight = b.Weights[i]
			}
			b.Values.CopyRow(row, i)
			for j, v := range row {
				switch {
				case math.IsNaN(v):
					missing++
				case math.IsInf(v, 0):
					return &matrix.CellError{Row: first + i, Column: j, Value: v}
				case weight > 0:
					counts[j] += weight
					gaps.Mean[j] += (v - gaps.Mean[j]) * (weight / counts[j])
				}
			}
			if missing < len(row) {
				gaps.Cells += missing
			}
		}
		return nil
	}, nil)
	for j, count := range counts {
		if err == nil && count == 0 && gaps.Cells > 0 {
			err = matrix.ShapeErrorf("column %s has no values to fill its gaps from; leave it out", columns.Name(schema.Names, j))
		}
	}
	return gaps, err
}

// Cell is the place of a value.
type Cell struct{ row, column int }

// FillMeans puts the means into the gaps of x, but leaves a row with no values
// as it is. It returns the cells that it filled.
func FillMeans(x *matrix.Dense[float64], mean []float64) (filled []Cell) {
	for i := range x.Rows {
		row, before := x.Row(i), len(filled)
		for j, v := range row {
			if math.IsNaN(v) {
				filled = append(filled, Cell{i, j})
			}
		}
		if len(filled)-before == len(row) {
			filled = filled[:before]
		}
		for _, gap := range filled[before:] {
			row[gap.column] = mean[gap.column]
		}
	}
	return filled
}
