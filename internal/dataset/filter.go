package dataset

import (
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// Filter returns the rows of a source for whose index keep is true, with their labels.
// Their number is given, or 0 if it is not known. The two share their position.
func Filter(source matrix.Dataset, rows int, keep func(row int) bool) matrix.Dataset {
	return &filtered{pieces: pieces{Dataset: source}, rows: rows, keep: keep}
}

type filtered struct {
	pieces
	rows int
	keep func(row int) bool
}

func (f *filtered) Schema() matrix.Schema {
	schema := f.Dataset.Schema()
	schema.Rows = f.rows
	return schema
}

func (f *filtered) Next(ctx context.Context) (matrix.Block, error) {
	for {
		b, first, err := f.piece(ctx)
		if err != nil {
			return b, err
		}
		if b = selectRows(b, func(i int) bool { return f.keep(first + i) }); b.Len() > 0 {
			return b, nil
		}
	}
}

func (f *filtered) Locate(row, column int) string {
	source := -1
	for row >= 0 {
		if source++; f.keep(source) {
			row--
		}
	}
	return f.Dataset.Locate(source, column)
}

func (f *filtered) Abilities() matrix.Abilities {
	inner := f.Dataset.Abilities()
	can := matrix.Abilities{Rewind: RewindWith(inner, f.restart)}
	if inner.Whole != nil {
		can.Whole = Filter(inner.Whole, f.rows, f.keep)
	}
	return can
}
