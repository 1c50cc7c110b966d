package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/xlsx"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
)

// Rows is a table that is made as it is written, such as the scores of a model.
type Rows interface {
	Schema() matrix.Schema
	// Each calls use with the rows, a block at a time and in order.
	Each(ctx context.Context, use func(matrix.Block) error) error
}

// Sheet is a table of a workbook.
type Sheet struct {
	Name string
	Rows Rows
}

// TableSheet returns the sheet of a table in memory.
func TableSheet(name string, table matrix.Table) Sheet { return Sheet{name, heldRows{table}} }

type heldRows struct{ matrix.Table }

func (t heldRows) Each(_ context.Context, use func(matrix.Block) error) error { return use(t.Block) }

// Workbook is several tables as one Excel file. Labels are stored as text, so none is run as
// a formula and none loses its leading zeros; only those whose type is [matrix.LabelReal]
// are numbers. A NaN is an empty cell.
//
// A table with more rows than a sheet takes goes on in further sheets, as "Rows 2" after "Rows".
// That needs the number of rows in its schema.
type Workbook struct {
	Sheets []Sheet
	// Remarks fill a last sheet of that name, with those of [Workbook.Check].
	Remarks []matrix.Remark
}

func (w Workbook) tables(ctx context.Context) (tables []xlsx.Table, own []matrix.Remark) {
	add := func(s Sheet) xlsx.Table {
		tables = append(tables, xlsx.Table{Name: s.Name, Schema: labelsApart(s.Rows.Schema()), Each: func(use func(matrix.Block) error) error {
			return s.Rows.Each(ctx, func(b matrix.Block) error { return cmp.Or(ctx.Err(), use(b)) })
		}})
		return tables[len(tables)-1]
	}
	for _, s := range w.Sheets {
		t := add(s)
		if names := t.SheetNames(); len(names) > 1 {
			own = append(own, matrix.Decision.Remark("workbook-continued", "%s are too many for one sheet, so the workbook has them in the %d sheets %q to %q",
				run.Counted(t.Schema.Rows, "row"), len(names), names[0], names[len(names)-1]))
		}
	}
	add(TableSheet("Remarks", remarkTable(slices.Concat(w.Remarks, own))))
	tables[len(tables)-1].Width = 120
	return tables, own
}

func remarkTable(remarks []matrix.Remark) matrix.Table {
	const longest = 10_000 // well within a cell
	labels := make([][]string, 3)
	for _, r := range remarks {
		for c, text := range []string{cmp.Or(string(r.Level), "warning"), r.Code, fmt.Sprintf("%.*s", longest, r)} {
			labels[c] = append(labels[c], text)
		}
	}
	return matrix.Table{Block: matrix.Block{Values: matrix.NewDense[float64](len(remarks), 0, nil), Labels: labels}, LabelNames: []string{"level", "code", "remark"}}
}

// Check reports tables that no workbook can hold, and says which go on in further sheets.
func (w Workbook) Check() ([]matrix.Remark, error) {
	tables, own := w.tables(context.Background())
	_, err := xlsx.CheckTables(tables)
	return own, err
}

// Write writes the workbook row by row, in memory that does not grow with the rows.
func (w Workbook) Write(ctx context.Context, out io.Writer) error {
	tables, _ := w.tables(ctx)
	return xlsx.WriteTables(out, tables)
}

// WriteFile writes an .xlsx file that appears whole or not at all.
func (w Workbook) WriteFile(ctx context.Context, name string) error {
	if err := atomicfile.CheckExtension(name, ".xlsx"); err != nil {
		return err
	}
	return atomicfile.Write(name, func(out io.Writer) error { return w.Write(ctx, out) })
}
