package matrix

import (
	"context"
	"fmt"
	"io"
)

// Table is a matrix in memory with its names, labels and weights. It is a
// [Matrix] too: a fit to it keeps the names, and a model matches its columns
// by them.
type Table struct {
	Block
	Names      []string // a name for each column, or nil
	LabelNames []string // a name for each label column
	// From, if not nil, is the data set that all the rows were read from, in
	// order. It gives their coding, places and remarks, and may be closed.
	From Dataset
}

// TableOf returns m if it is a table, and otherwise a table of m without names.
func TableOf(m Matrix) Table {
	switch t := m.(type) {
	case Table:
		return t
	case *Table:
		if t == nil {
			return Table{}
		}
		return *t
	}
	return Table{Block: Block{Values: m}}
}

// Dims returns the number of rows and of variables.
func (t Table) Dims() (rows, cols int) {
	if t.Values == nil {
		return 0, 0
	}
	return t.Values.Dims()
}

// At returns the value in row i and column j.
func (t Table) At(i, j int) float64 { return t.Values.At(i, j) }

// CopyRow writes the values of row i into dst.
func (t Table) CopyRow(dst []float64, i int) { t.Values.CopyRow(dst, i) }

func (t Table) form() (Element, bool)        { return t.Values.form() }
func (t Table) rowRange(from, to int) Matrix { return t.Values.rowRange(from, to) }

// Schema describes the rows.
func (t Table) Schema() (schema Schema) {
	if t.From != nil {
		schema = t.From.Schema()
	}
	schema.Names, schema.LabelNames, schema.ID = t.Names, t.LabelNames, max(0, min(schema.ID, len(t.Labels)-1))
	schema.Rows, schema.Cols = t.Dims()
	if len(schema.Variants) != schema.Cols || t.Names == nil {
		schema.Variants = nil // the table has been given other columns
	}
	if t.Names != nil { // a list has no place for them
		schema.Layout.Form = FormColumns
	}
	if t.Values != nil {
		half := schema.Element == Float16
		if schema.Element, schema.Sparse = t.Values.form(); half && schema.Element == Float32 {
			schema.Element = Float16
		}
	}
	return schema
}

// RowNames returns the label column that names the rows, or nil if there is none.
func (t Table) RowNames() []string {
	if len(t.Labels) == 0 {
		return nil
	}
	return t.Labels[t.Schema().ID]
}

// Locate describes a cell, as [Dataset] has it.
func (t Table) Locate(row, column int) string {
	if t.From != nil {
		return t.From.Locate(row, column)
	}
	if column < 0 || column >= len(t.Names) {
		return place(row, column)
	}
	return fmt.Sprintf("row %d, column %q", row+1, t.Names[column])
}

// Remarks say how the rows were read.
func (t Table) Remarks() []Remark {
	if t.From == nil {
		return nil
	}
	return t.From.Remarks()
}

// Stream returns a data set of the table's rows, which shares its storage.
func (t Table) Stream() Dataset { return &tableStream{Table: t} }

type tableStream struct {
	Table
	done bool
}

func (s *tableStream) Next(context.Context) (Block, error) {
	if s.done || s.Len() == 0 {
		return Block{}, io.EOF
	}
	s.done = true
	return s.Block, nil
}

func (s *tableStream) Abilities() Abilities {
	return Abilities{
		Rewind: func() error { s.done = false; return nil }, Index: s, InMemory: true,
		Load: func(context.Context, int64) (Block, error) { return s.Block, nil },
	}
}

func (s *tableStream) ReadRows(from, to int, _ *[]byte) (Block, error) { return s.Slice(from, to), nil }
