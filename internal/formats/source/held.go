package source

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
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

// Hold returns a reader of a table in memory, which came from the named input,
// and draws its bytes.
func Hold(ctx context.Context, name string, table matrix.Table) (*Held, error) {
	return &Held{name: name, schema: table.Schema(), rows: table.Stream()}, run.Take(ctx, "reading "+name, dataset.Bytes(table.Values)+TextBytes(table.Labels...)+TextBytes(table.Names))
}

// TextBytes returns the memory that lists of strings take.
func TextBytes(lists ...[]string) (size float64) {
	for _, list := range lists {
		for _, text := range list {
			size += float64(16 + len(text))
		}
	}
	return size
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
