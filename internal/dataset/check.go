package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// SchemaOf describes a matrix in memory.
func SchemaOf(m matrix.Matrix) matrix.Schema { return matrix.TableOf(m).Schema() }

// Values returns the numbers of a matrix that may be a table, or reports one
// that is nil or malformed.
func Values(m matrix.Matrix) (matrix.Matrix, error) {
	t := matrix.TableOf(m)
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t.Values, checkNames(t.Schema())
}

// Validate is m.Validate, with the indices of a sparse matrix shared out.
func Validate(ctx context.Context, threads int, m matrix.Matrix) error {
	const parts = 32
	var offsets []int
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		if m != nil {
			offsets = m.Offsets
		}
	case *matrix.CSR[float32]:
		if m != nil {
			offsets = m.Offsets
		}
	}
	if rows := len(offsets) - 1; rows >= parts {
		whole := matrix.Block{Values: m}
		if whole.Len() == rows && par.Try(ctx, threads, parts, func(_, part int) error {
			return whole.Slice(rows*part/parts, rows*(part+1)/parts).Values.Validate()
		}) == nil {
			return nil
		}
	}
	return m.Validate() // which numbers the rows of a fault from the top
}

// checkSchema reports rows that no fit can read.
func checkSchema(schema matrix.Schema, words bool) error {
	if schema.Cols < 0 || schema.Cols == 0 && (!words || len(schema.LabelNames) == 0) {
		return &matrix.ShapeError{Problem: "the data has no numeric columns"}
	}
	return checkNames(schema)
}

func checkNames(schema matrix.Schema) error {
	if schema.Names != nil && len(schema.Names) != schema.Cols {
		return matrix.ShapeErrorf("there are %d names for %d columns", len(schema.Names), schema.Cols)
	}
	return nil
}

// checkBlock holds a stream, which may be the caller's own, to its schema.
func checkBlock(schema matrix.Schema, b matrix.Block, labels bool) error {
	if err := b.Validate(); err != nil {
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
	case labels && len(b.Labels) != len(schema.LabelNames):
		problem = fmt.Sprintf("there are %d label columns, but %d label names", len(b.Labels), len(schema.LabelNames))
	default:
		return nil
	}
	return &matrix.ShapeError{Problem: problem}
}

func checkWeights(b matrix.Block, first int) error {
	for i, w := range b.Weights {
		if !(w >= 0 && w <= math.MaxFloat64) {
			return &matrix.CellError{Row: first + i, Column: -1, Value: w, Problem: "is negative; weights count how often a row occurs"}
		}
	}
	return nil
}

// Locate fills in the place of a [matrix.CellError] from what a data set or a
// table knows, and returns err.
func Locate(rows interface{ Locate(row, column int) string }, err error) error {
	if cell, ok := errors.AsType[*matrix.CellError](err); ok && cell.Place == "" {
		if cell.Place = rows.Locate(cell.Row, cell.Column); cell.Label != "" {
			cell.Place = fmt.Sprintf("%s, column %q", rows.Locate(cell.Row, -1), cell.Label)
		}
	}
	return err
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
