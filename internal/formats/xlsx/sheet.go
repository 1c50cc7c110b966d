package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// grid holds the cells of a sheet that are not empty. Rows and columns count from 1.
type grid struct {
	*book
	text        []byte // of all the cells
	cells       []cell
	merges      []merge
	row, column int // of the last cell that was read
	width       int

	formula      string // the first cell that has one
	uncalculated string // the first whose formula has no value
	calculated   bool   // whether any formula has a value other than 0
}

type cell struct {
	row, column int32
	from, to    uint32 // in the text
}

// merge is the first column of a merged range.
type merge struct{ column, top, bottom int }

func attribute(start xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (b *book) readSheet(ctx context.Context, s sheet) (*grid, error) {
	g := &grid{book: b}
	ctx = run.Begin(ctx, min(run.Free(ctx), source.MaxUnpacked))
	defer run.End(ctx)
	err := b.each(ctx, s.part, func(d *xml.Decoder, start xml.StartElement) (err error) {
		switch start.Name.Local {
		case "row":
			if g.row, g.column = g.row+1, 0; attribute(start, "r") != "" {
				g.row, err = strconv.Atoi(attribute(start, "r"))
			}
			return cmp.Or(err, g.check(ctx))
		case "c":
			return cmp.Or(g.readCell(d, start), g.check(ctx))
		case "mergeCell":
			first, last, _ := strings.Cut(attribute(start, "ref"), ":")
			column, top, _ := excelize.CellNameToCoordinates(first)
			if _, bottom, _ := excelize.CellNameToCoordinates(last); top > 0 && bottom > top {
				g.merges = append(g.merges, merge{column, top, bottom})
			}
		}
		return nil
	})
	// A writer that cannot calculate may store 0 for every formula.
	if b.recalculate && !g.calculated {
		g.uncalculated = cmp.Or(g.uncalculated, g.formula)
	}
	return g, err
}

// check refuses a sheet that is too large, as cells and as text together.
func (g *grid) check(ctx context.Context) error {
	if g.row < 0 || g.row > excelize.TotalRows || g.column > excelize.MaxColumns {
		return fmt.Errorf("row %d, column %d is outside a sheet", g.row, g.column)
	}
	size := 2*len(g.text) + 16*len(g.cells)
	if n := len(g.cells); n > 0 {
		size += int(g.cells[n-1].row) * g.width
	}
	return run.Check(ctx, "the text of the sheet", float64(size))
}

func (g *grid) readCell(d *xml.Decoder, start xml.StartElement) (err error) {
	if g.column++; attribute(start, "r") != "" {
		if g.column, g.row, err = excelize.CellNameToCoordinates(attribute(start, "r")); err != nil {
			return err
		}
	}
	var c struct {
		Formula *struct{} `xml:"f"`
		Value   *string   `xml:"v"`
		Inline  richText  `xml:"is"`
	}
	if err := d.DecodeElement(&c, &start); err != nil {
		return err
	}
	kind, text := attribute(start, "t"), c.Inline.String()
	if c.Value != nil {
		text = cmp.Or(text, *c.Value)
	}
	if c.Formula != nil {
		place := func() string { name, _ := excelize.CoordinatesToCellName(g.column, g.row); return name }
		if g.formula == "" {
			g.formula = place()
		}
		if g.uncalculated == "" && text == "" && (c.Value == nil || kind != "str") {
			g.uncalculated = place()
		}
		g.calculated = g.calculated || text != "0"
	}
	if text, err = g.spell(text, kind, attribute(start, "s")); text != "" {
		g.cells = append(g.cells, cell{int32(g.row), int32(g.column), uint32(len(g.text)), uint32(len(g.text) + len(text))})
		g.text, g.width = append(g.text, text...), max(g.width, g.column)
	}
	return err
}

// spell returns what a cell's stored text stands for.
func (g *grid) spell(text, kind, style string) (string, error) {
	switch {
	case text == "":
	case kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= len(g.strings) {
			return "", fmt.Errorf("row %d refers to a string that the workbook lacks", g.row)
		}
		return g.strings[i], nil
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(text == "1" || text == "true")), nil
	case kind == "" || kind == "n":
		if i, _ := strconv.Atoi(style); i >= 0 && i < len(g.styles) {
			return g.styles[i].spell(text, g.from1904), nil
		}
	}
	return text, nil
}

// csv returns a record for each row from the first, with the same number of cells
// in each. The value of a merged cell is repeated in the rows that it spans.
func (g *grid) csv(ctx context.Context) ([]byte, error) {
	slices.SortStableFunc(g.cells, func(a, b cell) int { return cmp.Compare(a.row, b.row) })
	slices.SortFunc(g.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	var text bytes.Buffer
	out, all := csv.NewWriter(&text), string(g.text)
	record, until := make([]string, g.width), make([]int, g.width)
	cells, merges := g.cells, g.merges
	for row := 1; len(cells) > 0; row++ {
		for j := range record {
			if row > until[j] {
				record[j] = ""
			}
		}
		for ; len(cells) > 0 && int(cells[0].row) <= row; cells = cells[1:] {
			if c := cells[0]; row > until[c.column-1] { // a merge hides what lies under it
				record[c.column-1] = all[c.from:c.to]
			}
		}
		for ; len(merges) > 0 && merges[0].top == row; merges = merges[1:] {
			if m := merges[0]; m.column <= g.width {
				until[m.column-1] = m.bottom
			}
		}
		if err := cmp.Or(out.Write(record), run.Check(ctx, "the text of the sheet", float64(text.Len()))); err != nil {
			return nil, err
		}
	}
	out.Flush()
	return text.Bytes(), nil
}
