package dataset

import (
	"errors"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// SchemaOf describes a matrix in memory.
func SchemaOf(m matrix.Matrix) matrix.Schema { return StreamOf(m).Schema() }

// StreamOf returns a stream of the rows of m.
func StreamOf(m matrix.Matrix) matrix.Stream {
	return matrix.Table{Block: matrix.Block{Values: m}}.Stream()
}

// Validate reports a nil or malformed matrix.
func Validate(m matrix.Matrix) error {
	if m == nil {
		return &matrix.ShapeError{Problem: "the matrix is nil"}
	}
	return m.Validate()
}

// CheckSchema reports a stream that no fit can read.
func CheckSchema(stream matrix.Stream) error {
	if stream == nil {
		return &matrix.ShapeError{Problem: "the stream is nil"}
	}
	if table, ok := stream.(interface{ Validate() error }); ok {
		if err := table.Validate(); err != nil {
			return err
		}
	}
	schema := stream.Schema()
	switch {
	case schema.Cols <= 0:
		return &matrix.ShapeError{Problem: "the data has no numeric columns"}
	case schema.Names != nil && len(schema.Names) != schema.Cols:
		return &matrix.ShapeError{Problem: fmt.Sprintf("there are %d names for %d columns", len(schema.Names), schema.Cols)}
	}
	return nil
}

// checkBlock holds a stream, which may be the caller's own, to its schema.
func checkBlock(schema matrix.Schema, b matrix.Block, labels bool) error {
	if err := Validate(b.Values); err != nil {
		return err
	}
	got := SchemaOf(b.Values)
	if schema.Element == matrix.Float16 {
		schema.Element = matrix.Float32
	}
	var problem string
	switch {
	case got.Cols != schema.Cols:
		problem = fmt.Sprintf("a block has %d columns, but the schema has %d", got.Cols, schema.Cols)
	case got.Element != schema.Element || got.Sparse != schema.Sparse:
		problem = fmt.Sprintf("a block is a %T, which the schema's Element and Sparse do not describe", b.Values)
	case b.Weights != nil && len(b.Weights) != got.Rows:
		problem = fmt.Sprintf("there are %d weights for %d rows", len(b.Weights), got.Rows)
	case labels && len(b.Labels) != len(schema.LabelNames):
		problem = fmt.Sprintf("there are %d label columns, but %d label names", len(b.Labels), len(schema.LabelNames))
	}
	for _, column := range b.Labels {
		if len(column) != got.Rows {
			problem = fmt.Sprintf("there are %d labels for %d rows", len(column), got.Rows)
		}
	}
	if problem != "" {
		return &matrix.ShapeError{Problem: problem}
	}
	return nil
}

func checkWeights(b matrix.Block, first int) error {
	for i, w := range b.Weights {
		if !(w >= 0 && w <= math.MaxFloat64) {
			return &matrix.CellError{Row: first + i, Column: -1, Value: w, Problem: "is negative; weights count how often a row occurs"}
		}
	}
	return nil
}

// Locate fills in the place of a [matrix.CellError] from what the stream
// knows, and returns err.
func Locate(stream matrix.Stream, err error) error {
	if cell, ok := errors.AsType[*matrix.CellError](err); ok && cell.Place == "" {
		cell.Place = Place(stream, cell.Row, cell.Column)
	}
	return err
}

// Place describes a cell of a stream, or with column -1 a row.
func Place(stream matrix.Stream, row, column int) string {
	if locator, ok := stream.(matrix.Locator); ok {
		return locator.Locate(row, column)
	}
	if column < 0 {
		return fmt.Sprintf("row %d", row+1)
	}
	return fmt.Sprintf("row %d, column %s", row+1, ColumnName(stream.Schema().Names, column))
}

// ColumnName returns a column's quoted name, or its position from 1.
func ColumnName(names []string, column int) string {
	if names != nil {
		return fmt.Sprintf("%q", names[column])
	}
	return fmt.Sprint(column + 1)
}

// NonFinite returns the first NaN or infinity in row i, as the column and the
// value, preferring an infinity, which is never excused. The column is -1 if
// the row has neither.
func NonFinite(m matrix.Matrix, i int) (column int, value float64) {
	var indices []int32
	column = -1
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		return nonFinite(m.Row(i))
	case *matrix.Dense[float32]:
		return nonFinite(m.Row(i))
	case *matrix.CSR[float64]:
		var values []float64
		indices, values = m.Row(i)
		column, value = nonFinite(values)
	case *matrix.CSR[float32]:
		var values []float32
		indices, values = m.Row(i)
		column, value = nonFinite(values)
	}
	if column >= 0 {
		column = int(indices[column])
	}
	return column, value
}

func nonFinite[T matrix.Float](row []T) (at int, value float64) {
	at = -1
	for j, v := range row {
		switch {
		case v*0 == 0:
		case math.IsInf(float64(v), 0):
			return j, float64(v)
		case at < 0:
			at, value = j, float64(v)
		}
	}
	return at, value
}

// CheckFinite returns a [*matrix.CellError] for the first row of m that has a
// NaN or an infinity. Row 0 of m is row first of the data.
func CheckFinite(m matrix.Matrix, first int) error {
	n, _ := m.Dims()
	for i := range n {
		if column, value := NonFinite(m, i); column >= 0 {
			return &matrix.CellError{Row: first + i, Column: column, Value: value}
		}
	}
	return nil
}
