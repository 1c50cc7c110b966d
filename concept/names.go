package concept

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

func (m *Model) setAxes() {
	rows, cols := m.Dims()
	m.rows = columns.NewAxis("row", rows, m.facts.RowNames, m.facts.RowTitles)
	m.columns = columns.NewAxis("column", cols, m.linear.Input.Names, m.facts.ColumnTitles)
}

// RowNamed is [Model.Row] by name or title, as [Model.FindColumn] reads them.
func (m *Model) RowNamed(name string) (*Profile, error) {
	i, err := m.rows.Find(name)
	if err != nil {
		return nil, &matrix.ShapeError{Problem: err.Error()}
	}
	return m.Row(i)
}

// FindColumn returns the index of the column with a name or title. Case and
// surrounding spaces count only if they must, and the error offers the nearest
// names. Columns without names go by their indices, from 0.
func (m *Model) FindColumn(name string) (int, error) {
	j, err := m.columns.Find(name)
	if err != nil {
		return 0, &matrix.ShapeError{Problem: err.Error()}
	}
	return j, nil
}

// QueryNamed is [Model.Query] by names or titles, as [Model.FindColumn] reads them.
func (m *Model) QueryNamed(ratings map[string]float64) (*Profile, error) {
	byIndex := make(map[int]float64, len(ratings))
	for _, name := range slices.Sorted(maps.Keys(ratings)) {
		j, err := m.FindColumn(name)
		if err != nil {
			return nil, err
		}
		if _, twice := byIndex[j]; twice {
			return nil, matrix.ShapeErrorf("the query gives %q twice", m.columns.Label(j))
		}
		byIndex[j] = ratings[name]
	}
	return m.Query(byIndex)
}

// named fills in the names and titles of a list.
func named(x *columns.Axis, items []Item) []Item {
	for i := range items {
		items[i].Name, items[i].Title = x.Entry(items[i].Index)
	}
	if items == nil {
		items = []Item{}
	}
	return items
}

// align puts the entries of a test table where the model has their rows and
// columns, and the new ones after those.
func (m *Model) align(ctx context.Context, test matrix.Table) (_ matrix.Matrix, remarks []matrix.Remark, err error) {
	schema, blanks := test.Schema(), false
	for i := range test.Len() {
		column, value := dataset.NonFinite(test.Values, i)
		if blanks = blanks || column >= 0; math.IsInf(value, 0) {
			return nil, nil, dataset.Locate(test, &matrix.CellError{Row: i, Column: column, Value: value})
		}
	}
	// The maps of the names, and the entries as triplets that grow and as the result.
	moved := size{rows: float64(m.rows.Size + schema.Rows), entries: float64(dataset.Stored(test.Values))}
	lookup := 250 * float64(len(m.rows.Names)+len(m.columns.Names))
	if err := cmp.Or(run.Take(ctx, "the test", moved.whole()), run.Check(ctx, "the test", lookup+36*moved.entries)); err != nil {
		return nil, nil, err
	}
	toRow, sharedRows, rowErr := m.rows.Align(test.RowNames(), schema.Rows, schema.Sparse)
	toColumn, sharedColumns, columnErr := m.columns.Align(test.Names, schema.Cols, schema.Sparse)
	if err := cmp.Or(rowErr, columnErr); err != nil {
		return nil, nil, &matrix.ShapeError{Problem: err.Error()}
	}
	if sharedRows == 0 || sharedColumns == 0 {
		return nil, nil, &matrix.ShapeError{Problem: "a test needs other ratings by the input's own rows, of its own columns, but the names differ; hold some of the input out instead"}
	}
	newRows, newColumns := schema.Rows-sharedRows, schema.Cols-sharedColumns
	if newRows+newColumns > 0 {
		remarks = append(remarks, matrix.Decision.Remark("cold-starts", "in the test, %s and %s are not in the input; they are tested as cold starts",
			run.Counted(newRows, "row"), run.Counted(newColumns, "column")))
	}
	aligned, err := dataset.Move(test.Values, appendNew(toRow, m.rows.Size), appendNew(toColumn, m.columns.Size),
		m.rows.Size+newRows, m.columns.Size+newColumns, schema.Sparse || blanks || m.facts.Zeros == ZerosRated)
	return aligned, remarks, err
}

// appendNew gives each index of -1 a place of its own, from next on.
func appendNew(to []int, next int) []int {
	for at, i := range to {
		if i < 0 {
			to[at] = next
			next++
		}
	}
	return to
}
