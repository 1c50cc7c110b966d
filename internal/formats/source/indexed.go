package source

import (
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Rows is random access to the rows of an input.
type Rows = dataset.Rows

// IndexReader is the reader of a format whose rows can be read in any order,
// where they lie or from a temporary file.
type IndexReader struct {
	run.Log
	*dataset.Indexed
	name string
}

// Indexed returns the reader of rows that came from the named input.
func Indexed(name string, schema matrix.Schema, rows Rows) *IndexReader {
	return &IndexReader{name: name, Indexed: dataset.NewIndexed(schema, rows)}
}

// Locate describes a cell.
func (r *IndexReader) Locate(row, column int) string {
	return Place(r.name, row, column, r.Indexed.Schema().Names)
}

// Close does nothing: the files end with the input's account.
func (r *IndexReader) Close() error { return nil }
