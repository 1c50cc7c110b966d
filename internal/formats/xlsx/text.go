package xlsx

import (
	"context"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
)

// ReadCells returns as text the first of the sheets that are most like a table.
func ReadCells(ctx context.Context, in source.Input) (table.Cells, error) {
	names, best, err := findTables(ctx, in, "", false)
	for _, p := range best {
		defer p.text.Close()
	}
	switch {
	case err != nil:
		return table.Cells{}, err
	case best == nil:
		return table.Cells{}, in.Errorf("there is no data in %s", columns.List(names))
	}
	text, err := best[0].input()
	if err != nil {
		return table.Cells{}, err
	}
	return table.ReadSheetCells(ctx, text)
}
