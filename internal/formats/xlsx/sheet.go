package xlsx

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// grid is a sheet as it is read. Its width and its merged cells are known only at
// its end, so the cells wait in a store.
type grid struct {
	*book
	cells  scratch.Store // those that are not empty: the row, column and length, and the text
	record []byte
	merges []merge
	at     place // of the last cell that was read
	last   place // the last row and column that have anything
	cell   cell

	numberRows, numberRow int    // how many rows have a number, and the last of them
	formula               string // the first cell that has one
	uncalculated          string // the first whose formula has no value
	calculated            bool   // whether any formula has a value other than 0
}

// cell is one as it is stored.
type cell struct {
	kind, style, value, inline string
	hasValue, hasFormula       bool
}

// merge is the first column of a merged range.
type merge struct{ column, top, bottom int }

// maxRowText is 1 KiB for every column of the widest sheet.
const maxRowText = maxColumns << 10

var errLargeSheet = fmt.Errorf("as text it passes the limit of %d GiB; clear the cells outside the table, or save it as CSV", source.MaxUnpacked>>30)

func (g *grid) read(ctx context.Context, s sheet) error {
	err := g.walk(ctx, s.part, func(e element) error { return g.start(ctx, e) }, g.end)
	// A writer that cannot calculate may store 0 for every formula.
	if g.recalculate && !g.calculated {
		g.uncalculated = cmp.Or(g.uncalculated, g.formula)
	}
	return cmp.Or(err, g.cells.Finish())
}

func (g *grid) start(ctx context.Context, e element) (err error) {
	switch name := e.attribute("r"); {
	case e.name == "row" && e.parent == "sheetData":
		if g.at = (place{row: g.at.row + 1}); name != "" {
			g.at.row, _ = strconv.Atoi(name) // its cells refuse a bad one
		}
	case e.name == "c" && e.parent == "row":
		g.cell = cell{kind: e.attribute("t"), style: e.attribute("s")}
		if g.at.column++; name != "" {
			g.at, err = placeOf(name)
		} else if !g.at.valid() {
			err = fmt.Errorf("row %d, column %d is outside a sheet", g.at.row, g.at.column)
		}
	case e.name == "mergeCell":
		from, to, _ := strings.Cut(e.attribute("ref"), ":")
		first, firstErr := placeOf(from)
		if last, lastErr := placeOf(to); firstErr == nil && lastErr == nil && last.row > first.row {
			g.merges = append(g.merges, merge{first.column, first.row, last.row})
			err = keep(ctx, e)
		}
	}
	return err
}

func (g *grid) end(e element, text []byte) error {
	switch c := &g.cell; {
	case e.name == "v":
		c.value, c.hasValue = string(text), true
	case e.name == "f":
		c.hasFormula = true
	case e.isText():
		if c.inline += unescape(string(text)); len(c.inline) > maxToken {
			return errLongText
		}
	case e.name == "c" && e.parent == "row":
		return g.add(*c)
	}
	return nil
}

func (g *grid) add(c cell) error {
	if !g.at.valid() {
		return errors.New("a cell holds a row")
	}
	text := cmp.Or(c.inline, c.value)
	if c.hasFormula {
		if g.formula == "" {
			g.formula = g.at.String()
		}
		if g.uncalculated == "" && text == "" && (!c.hasValue || c.kind != "str") {
			g.uncalculated = g.at.String()
		}
		g.calculated = g.calculated || text != "0"
	}
	text, err := g.spell(text, c.kind, c.style)
	switch {
	case text == "":
		return err
	case g.at.row < g.last.row:
		return fmt.Errorf("the cell %v is stored after row %d; open the workbook in LibreOffice and save it", g.at, g.last.row)
	case g.cells.Size() > 2*source.MaxUnpacked:
		return errLargeSheet
	}
	if g.numberRows < 2 && g.at.row > g.numberRow {
		if _, n := number.Scan([]byte(text), '.'); n == len(text) {
			g.numberRows, g.numberRow = g.numberRows+1, g.at.row
		}
	}
	g.last, g.record = place{max(g.last.column, g.at.column), g.at.row}, g.record[:0]
	for _, n := range []int{g.at.row, g.at.column, len(text)} {
		g.record = binary.LittleEndian.AppendUint32(g.record, uint32(n))
	}
	g.record = append(g.record, text...)
	_, err = g.cells.Write(g.record)
	return err
}

// next returns a cell that add stored, or no text after the last.
func next(cells *bufio.Reader) (place, string, error) {
	var head [12]byte
	if _, err := io.ReadFull(cells, head[:]); errors.Is(err, io.EOF) {
		return place{}, "", nil
	} else if err != nil {
		return place{}, "", err
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(head[4*i:])) }
	text := make([]byte, field(2))
	_, err := io.ReadFull(cells, text)
	return place{field(1), field(0)}, string(text), err
}

// spell returns what a cell's stored text stands for.
func (g *grid) spell(text, kind, style string) (string, error) {
	switch {
	case text == "":
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= len(g.ends)-1 {
			return "", fmt.Errorf("row %d refers to a string that the workbook lacks", g.at.row)
		}
		return g.strings[g.ends[i]:g.ends[i+1]], nil
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(isTrue(text))), nil
	case kind == "" || kind == "n":
		if i, _ := strconv.Atoi(style); i >= 0 && i < len(g.styles) {
			return g.styles[i].spell(text, g.from1904), nil
		}
	}
	return text, nil
}

// writeCSV writes a record for each row from the first, with the same number of
// cells in each that has any. The value of a merged cell is repeated in the rows that it spans.
func (g *grid) writeCSV(ctx context.Context, text *scratch.Store) error {
	slices.SortFunc(g.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	out, cells, merges := csv.NewWriter(text), g.cells.Reader(), g.merges
	record, until := make([]string, g.last.column), make([]int, g.last.column)
	at, value, err := next(cells)
	for row, filled := 1, 0; value != "" && err == nil; row++ {
		for j := 0; j < len(record) && filled > 0; j++ {
			if row > until[j] {
				filled -= len(record[j])
				record[j] = ""
			}
		}
		for ; value != "" && err == nil && at.row == row; at, value, err = next(cells) {
			if j := at.column - 1; row > until[j] { // a merge hides what lies under it
				if filled += len(value) - len(record[j]); filled > maxRowText {
					return fmt.Errorf("row %d has more than %d MiB of text; save the sheet as CSV", row, maxRowText>>20)
				}
				record[j] = value
			}
		}
		for ; len(merges) > 0 && merges[0].top == row; merges = merges[1:] {
			if m := merges[0]; m.column <= len(until) {
				until[m.column-1] = m.bottom
			}
		}
		if filled == 0 {
			err = cmp.Or(err, out.Write(nil))
		} else if err = cmp.Or(err, out.Write(record), ctx.Err()); text.Size() > source.MaxUnpacked {
			return errLargeSheet
		}
	}
	out.Flush()
	return cmp.Or(err, out.Error(), text.Finish())
}
