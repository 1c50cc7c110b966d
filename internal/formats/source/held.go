package source

import (
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// Held is the reader of a format that has to be read whole.
type Held struct {
	Remarks
	matrix.Stream
	name  string
	table matrix.Table
}

// Hold returns a reader of a table in memory, which came from the named input.
func Hold(name string, table matrix.Table) *Held {
	return &Held{Stream: table.Stream(), name: name, table: table}
}

// Table returns what is held.
func (h *Held) Table() matrix.Table { return h.table }

// Index reads any rows of the table.
func (h *Held) Index() matrix.Index { return IndexOf(h.Stream) }

// Rewind starts again.
func (h *Held) Rewind() error { return Rewind(h.Stream) }

// Load returns the table, which takes no more memory.
func (h *Held) Load(context.Context, int64) (matrix.Block, error) { return h.table.Block, nil }

// Locate describes a cell.
func (h *Held) Locate(row, column int) string { return Place(h.name, row, column, h.table.Names) }

// Close does nothing.
func (h *Held) Close() error { return nil }
