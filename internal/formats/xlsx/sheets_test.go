package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/matrix"
)

func TestRowsGoOnInFurtherSheets(t *testing.T) {
	for _, c := range []struct{ rows, cols, sheets int }{{maxRows - 1, 2, 1}, {maxRows, 2, 2}, {3_000_000, 2, 3}, {100_000, 1000, 3}} {
		if names := (Table{Name: "Rows", Schema: matrix.Schema{Rows: c.rows, Cols: c.cols}}).SheetNames(); len(names) != c.sheets {
			t.Errorf("%v: %q", c, names)
		}
	}
	block := matrix.Block{Values: matrix.NewDense(5, 1, []float64{1, 2, 3, 4, 5})}
	rows := Table{Schema: matrix.Schema{Rows: 5, Cols: 1, Names: []string{"x"}}, Each: func(use func(matrix.Block) error) error {
		return errors.Join(use(block.Slice(0, 2)), use(block.Slice(2, 5)))
	}}
	var out bytes.Buffer
	b, err := createBook(&out, "a", "b", "c")
	if err = errors.Join(err, b.writeTable(rows, 2, 3), b.Close()); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	for sheet, want := range map[string]string{"a": "[[x] [1] [2]]", "b": "[[x] [3] [4]]", "c": "[[x] [5]]"} {
		if got, err := book.GetRows(sheet); err != nil || fmt.Sprint(got) != want {
			t.Errorf("sheet %s has %v, want %s: %v", sheet, got, want, err)
		}
	}
	if b, _ = createBook(io.Discard, "a", "b"); !errors.Is(b.writeTable(rows, 2, 2), errTooLarge) {
		t.Error("rows that were not announced were lost")
	}
}

func TestTablesThatNoWorkbookHolds(t *testing.T) {
	for want, tables := range map[string][]Table{
		"16,385 columns": {{Name: "a", Schema: matrix.Schema{Cols: maxColumns, LabelNames: []string{""}}}},
		`"a/b" cannot`:   {{Name: "a/b"}},
		`"A" cannot`:     {{Name: "a"}, {Name: "A"}},
	} {
		if err := WriteTables(io.Discard, tables); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
