package source

import (
	"context"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Held is the reader of a format that has to be read whole.
type Held struct {
	run.Log
	name   string
	schema matrix.Schema
	rows   matrix.Dataset
}

// Lend returns a reader of a table in memory, which came from the named input and
// has been drawn.
func Lend(name string, table matrix.Table) *Held {
	return &Held{name: name, schema: table.Schema(), rows: table.Stream()}
}

// Schema describes the rows.
func (h *Held) Schema() matrix.Schema { return h.schema }

// Next returns all the rows, once.
func (h *Held) Next(ctx context.Context) (matrix.Block, error) { return h.rows.Next(ctx) }

// Abilities are those of any table.
func (h *Held) Abilities() matrix.Abilities { return h.rows.Abilities() }

// Locate describes a cell.
func (h *Held) Locate(row, column int) string { return Place(h.name, row, column, h.schema.Names) }

// Close lets go of the rows.
func (h *Held) Close() error {
	h.rows = nil
	return nil
}
