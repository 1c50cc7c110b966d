package table

import (
	"context"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// Cells is a table as text, with its header if it has one. All rows are equally wide.
type Cells struct {
	Name  string // of the input
	Rows  [][]string
	Lines []int // where each row starts
}

// ReadCells reads a table that may have no numbers, and draws its memory. Under a
// header that is one cell short, as R writes it, the first column gets no name.
func ReadCells(ctx context.Context, in source.Input, encoding string) (Cells, error) {
	return readCells(ctx, in, encoding, dialect{})
}

// ReadSheetCells is [ReadCells] for the text that [OpenSheet] takes.
func ReadSheetCells(ctx context.Context, in source.Input) (Cells, error) {
	return readCells(ctx, in, "", sheetRows)
}

func readCells(ctx context.Context, in source.Input, encoding string, d dialect) (Cells, error) {
	s, err := readSample(ctx, in, options.Read{Encoding: encoding}, d)
	for err == nil && !s.head.Whole {
		err = s.head.Grow(ctx)
	}
	if err != nil {
		return Cells{}, err
	}
	if s.sep == "" {
		s.dialect = s.steadiestDialect()
	}
	s.settleEscape()
	const rowBytes = 200 // its record, its slice and its entry in an index
	lines := chunk.CountLineEnds(s.head.Text) + 1
	if err := run.Take(ctx, "reading "+in.Name, float64(2*len(s.head.Text)+rowBytes*lines)); err != nil {
		return Cells{}, err
	}
	records := make([]record, 0, lines)
	for c := (cursor{dialect: s.dialect, text: s.head.Text}); c.at < len(c.text); {
		r := c.record()
		r.line += s.head.Line
		if c.err != nil {
			return Cells{}, s.errorAt(r.line, "%w", r.quoteError())
		}
		if err := source.CheckText(r.text); err != nil {
			return Cells{}, s.errorAt(r.line, "%w", err)
		}
		if title := len(records) == 0 && r.reach == 1; r.filled > 0 && !isComment(r.text) && (!title || s.namesOne(r, c)) {
			records = append(records, r)
		}
	}
	if len(records) == 0 {
		return Cells{}, in.Errorf("it has no rows of two cells or more")
	}
	return s.cellsOf(ctx, records)
}

// namesOne reports whether a record of one cell is R's header of two columns.
func (s *sample) namesOne(r record, rest cursor) bool {
	next := rest.record()
	return r.width == 1 && next.width == 2 && r.text[0] == '"' && len(next.text) > 0 && next.text[0] == '"' && !s.sheet
}

func (s *sample) cellsOf(ctx context.Context, records []record) (Cells, error) {
	first, body := records[0], records[1:]
	width, short := first.width, len(body) > 0 && !slices.ContainsFunc(body, func(r record) bool { return r.width != first.width+1 }) &&
		slices.ContainsFunc(body, func(r record) bool { return r.reach > first.width })
	width += one(short)
	if err := run.Take(ctx, "reading "+s.in.Name, 16*float64(width)*float64(len(records))); err != nil {
		return Cells{}, err
	}
	all := Cells{Name: s.in.Name}
	for i, r := range records {
		// Between spaces an empty cell cannot be seen, so a short row may have any column shifted.
		if r.reach > width || s.spaced() && i > 0 && r.width < width {
			return Cells{}, s.errorAt(r.line, "the row %s has %s, but the first has %d; put quotes around a cell that holds the separator, or save the table as CSV",
				s.excerpt(r), run.Counted(r.reach, "cell"), width)
		}
		row := make([]string, width)
		for j, cell := range s.cells(r) {
			if j += one(short && i == 0); j < width {
				row[j] = strings.TrimSpace(string(s.unguard(cell.text)))
			}
		}
		all.Rows, all.Lines = append(all.Rows, row), append(all.Lines, r.line)
	}
	return all, nil
}

// steadiestDialect chooses the separator that gives the most rows one width. Spaces
// are common in labels, so they separate only if no mark does so in most rows.
func (s *sample) steadiestDialect() dialect {
	best, most := separatedBy(" "), 0
	for _, sep := range separators {
		rows, widths := 0, map[int]int{}
		c := cursor{dialect: separatedBy(sep), text: s.head.Text}
		for c.at < len(c.text) && rows < 1000 {
			if r := c.record(); r.filled > 0 && !isComment(r.text) {
				rows++
				widths[r.width]++
			}
		}
		marked := rows - widths[1]
		delete(widths, 1)
		for _, n := range widths {
			if 2*marked > rows && marked+n > most {
				best, most = c.dialect, marked+n
			}
		}
	}
	return best
}
