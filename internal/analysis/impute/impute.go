// Package impute fills in the missing values of a table.
package impute

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Gaps describes what is missing from a table.
type Gaps struct {
	Cells int       // missing cells, in rows that have any value
	Rows  int       // that have any value
	Mean  []float64 // of each column's known values
}

// Survey makes one pass. It refuses an infinity, and a column with no values.
func Survey(ctx context.Context, d *dataset.Set) (Gaps, error) {
	schema := d.Schema()
	gaps := Gaps{Mean: make([]float64, schema.Cols)}
	counts, row := make([]float64, schema.Cols), make([]float64, schema.Cols)
	err := d.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, first int) error {
		for i := range b.Len() {
			weight, missing := dataset.Weight(b, i), 0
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
				gaps.Cells, gaps.Rows = gaps.Cells+missing, gaps.Rows+1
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

// Change implements [dataset.Change]: it puts the means into the gaps, but leaves
// a row with no values as it is.
func (g Gaps) Change(b matrix.Block, _ int) (matrix.Block, error) {
	x := dataset.Widen(1, b.Values)
	for i := range x.Rows {
		row := x.Row(i)
		if !slices.ContainsFunc(row, known) {
			continue
		}
		for j, v := range row {
			if !known(v) {
				row[j] = g.Mean[j]
			}
		}
	}
	b.Values = x
	return b, nil
}

func known(v float64) bool { return !math.IsNaN(v) }

// Patch holds values for some cells of a table, which itself need not be in memory.
type Patch struct{ *matrix.CSR[float64] }

// patchBytes returns the memory of a patch.
func patchBytes(rows, cells int) float64 { return 8*float64(rows) + 12*float64(cells) }

// newPatch returns the means for the gaps of a table, of which there are at most
// so many once hide, which sees the rows in order, has made its own.
func newPatch(ctx context.Context, d *dataset.Set, mean []float64, cells int, hide func(row []float64)) (Patch, error) {
	schema := d.Schema()
	if err := run.Take(ctx, "filling the gaps", patchBytes(schema.Rows, cells)); err != nil {
		return Patch{}, err
	}
	p, row := Patch{dataset.NewSparse(schema.Rows, schema.Cols, cells)}, make([]float64, schema.Cols)
	return p, d.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, _ int) error {
		for i := range b.Len() {
			b.Values.CopyRow(row, i)
			hide(row)
			if slices.ContainsFunc(row, known) {
				for j, v := range row {
					if !known(v) {
						p.Indices, p.Values = append(p.Indices, int32(j)), append(p.Values, mean[j])
					}
				}
			}
			p.Offsets = append(p.Offsets, len(p.Values))
		}
		return nil
	}, nil)
}

// Change implements [dataset.Change].
func (p Patch) Change(b matrix.Block, first int) (matrix.Block, error) {
	if first+b.Len() > p.Rows {
		return b, &matrix.ShapeError{Problem: "the data changed while it was being read"}
	}
	x := dataset.Widen(1, b.Values)
	for i := range x.Rows {
		p.apply(x.Row(i), first+i)
	}
	b.Values = x
	return b, nil
}

// apply writes the values for row i into it.
func (p Patch) apply(row []float64, i int) {
	indices, values := p.Row(i)
	for at, j := range indices {
		row[j] = values[at]
	}
}
