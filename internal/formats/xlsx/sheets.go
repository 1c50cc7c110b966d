package xlsx

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Table is rows for one sheet of a workbook, or for several if they are too many.
type Table struct {
	Name   string
	Schema matrix.Schema
	Width  int // of the last label column, in characters; 0 for the usual
	Each   func(use func(matrix.Block) error) error
}

// rowsPerSheet is how many rows go under one header.
func (t Table) rowsPerSheet() int {
	return min(maxRows, maxCells/max(1, len(t.Schema.LabelNames)+t.Schema.Cols)) - 1
}

// SheetNames returns the table's name and, for the sheets that it goes on in, that name with 2 and on.
func (t Table) SheetNames() []string {
	names := []string{t.Name}
	for rows := t.Schema.Rows - t.rowsPerSheet(); rows > 0; rows -= t.rowsPerSheet() {
		names = append(names, fmt.Sprint(t.Name, " ", len(names)+1))
	}
	return names
}

// CheckTables reports what a workbook cannot hold, and otherwise returns the names of its sheets.
func CheckTables(tables []Table) (names []string, err error) {
	const longest = 31
	for _, t := range tables {
		if cols := len(t.Schema.LabelNames) + t.Schema.Cols; cols > maxColumns {
			return nil, fmt.Errorf("the sheet %q would have %s columns, and Excel takes %s; keep fewer components with Options.K", t.Name, run.Grouped(cols), run.Grouped(maxColumns))
		}
		for _, name := range t.SheetNames() {
			if name == "" || len(utf16.Encode([]rune(name))) > longest || strings.ContainsAny(name, `:\/?*[]`) || strings.Trim(name, "'") != name ||
				slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
				return nil, fmt.Errorf(`%q cannot name a sheet; give each its own name, of up to %d characters and without :\/?*[]`, name, longest)
			}
			names = append(names, name)
		}
	}
	return names, nil
}

// WriteTables writes a workbook for people to read, whose headers are bold and stay in view. Labels are
// stored as text, so none is run as a formula, unless their layout says that they are real numbers.
func WriteTables(out io.Writer, tables []Table) error {
	names, err := CheckTables(tables)
	if err != nil {
		return err
	}
	b, err := createBook(out, names...)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = b.writeTable(tables[i], tables[i].rowsPerSheet(), len(tables[i].SheetNames()))
	}
	if err != nil {
		return err
	}
	return b.Close()
}

// writeTable fills some sheets with so many rows each.
func (b *bookWriter) writeTable(t Table, room, sheets int) error {
	w, err := b.nextHeaded(t)
	if err != nil {
		return err
	}
	rows := 0
	err = t.Each(func(block matrix.Block) (err error) {
		if err := block.Validate(); err != nil {
			return err
		}
		if _, cols := block.Values.Dims(); cols != t.Schema.Cols || len(block.Labels) != len(t.Schema.LabelNames) {
			return matrix.ShapeErrorf("a block for the sheet %q has other columns than its schema", t.Name)
		}
		for block.Len() > 0 && err == nil {
			if rows == room*sheets {
				return errTooLarge
			}
			if rows > 0 && rows%room == 0 {
				if err = w.Close(); err == nil {
					w, err = b.nextHeaded(t)
				}
			}
			if n := min(block.Len(), room-rows%room); err == nil {
				err, rows, block = w.Write(block.Slice(0, n)), rows+n, block.Slice(n, block.Len())
			}
		}
		return err
	})
	if err == nil && t.Schema.Rows > 0 && rows != t.Schema.Rows {
		err = matrix.ShapeErrorf("%d rows were announced for the sheet %q, but %d came", t.Schema.Rows, t.Name, rows)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// nextHeaded starts a sheet whose columns are as wide as their names.
func (b *bookWriter) nextHeaded(t Table) (*sheetWriter, error) {
	const numberWidth, labelWidth = 12, 20
	header, labels := table.Header(t.Schema), len(t.Schema.LabelNames)
	if header == nil {
		header = columns.Numbered("V", t.Schema.Cols)
	}
	var layout strings.Builder
	layout.WriteString(`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for j, name := range header {
		width := max(numberWidth, min(40, utf8.RuneCountInString(name)+2))
		if j < labels {
			width = max(width, labelWidth)
		}
		if j == labels-1 {
			width = max(width, t.Width)
		}
		fmt.Fprintf(&layout, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, j+1, width)
	}
	w, err := b.startSheet(layout.String()+"</cols>", t.Schema.Cols)
	if w.bold = true; err == nil {
		err = w.writeRow(header, nil, 64)
	}
	w.bold = false
	for _, name := range t.Schema.LabelNames {
		w.numeric = append(w.numeric, t.Schema.Layout.Labels[name] == matrix.LabelReal)
	}
	return w, err
}
