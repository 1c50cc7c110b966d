package table

import (
	"bytes"
	"errors"

	"github.com/eckart-go/eckart/internal/formats/chunk"
)

// dialect says how text divides into records and cells.
type dialect struct {
	sep    string // a space stands for any run of spaces and tabs
	quotes bool   // whether a cell that starts with a quote is quoted, as in RFC 4180
	escape escape // how such a cell holds a quote
	sheet  bool   // the records are the rows of a spreadsheet, and are numbered as such
	words  bool   // each line is a word, which may hold spaces, and its vector
}

func separatedBy(sep string) dialect { return dialect{sep: sep, quotes: len(sep) == 1} }

func (d dialect) spaced() bool { return d.sep == " " }

// padding reports whether c may stand around a cell without being part of it.
func (d dialect) padding(c byte) bool { return c == ' ' || c == '\t' && d.sep[0] != '\t' }

func lineEnd(c byte) bool { return c == '\n' || c == '\r' }

// cell is a field without its quotes and padding.
type cell struct {
	text   []byte
	quoted bool
}

var errQuote = errors.New("a quote opens a cell and is not closed at a cell's end; close it, or double a quote that is part of the text")

// cursor walks through text cell by cell.
type cursor struct {
	dialect
	text  []byte
	at    int
	lines int   // the line ends passed
	more  bool  // whether the record has another cell
	err   error // errQuote, once a quote has swallowed what may be other records
}

func (c *cursor) skipPadding() {
	for c.at < len(c.text) && c.padding(c.text[c.at]) {
		c.at++
	}
}

// next returns the cell at the cursor and moves past what ends it.
func (c *cursor) next() cell {
	c.skipPadding()
	from := c.at
	if c.quotes && from < len(c.text) && c.text[from] == '"' {
		if text, ok := c.quoted(); ok {
			c.endCell()
			return cell{text, true}
		}
	}
	for !c.atCellEnd() {
		c.at++
	}
	to := c.at
	for to > from && c.padding(c.text[to-1]) {
		to--
	}
	c.endCell()
	return cell{text: c.text[from:to]}
}

func (c *cursor) atCellEnd() bool {
	if c.at == len(c.text) {
		return true
	}
	b := c.text[c.at]
	if b == c.sep[0] {
		return len(c.sep) == 1 || bytes.HasPrefix(c.text[c.at:], []byte(c.sep))
	}
	return b <= '\r' && (lineEnd(b) || b == '\t' && c.spaced())
}

// quoted reads a quoted cell. If more text follows the closing quote, as in
// `"Big" Jim`, it reports false and the quotes are part of the cell.
func (c *cursor) quoted() (text []byte, ok bool) {
	end, escaped := c.closingQuote(c.text, c.at)
	if end < 0 {
		c.at, c.err = len(c.text), errQuote
		return nil, false
	}
	text = c.text[c.at+1 : end]
	c.at = end + 1
	if !c.spaced() {
		c.skipPadding()
	}
	breaks := chunk.CountLineEnds(text)
	if !c.sheet {
		c.lines += breaks
	}
	if !c.atCellEnd() {
		if breaks > 0 {
			c.err = errQuote
		}
		return nil, false
	}
	return escaped.undo(text), true
}

// endCell moves past the separator or line end at the cursor.
func (c *cursor) endCell() {
	if c.spaced() {
		c.skipPadding()
	}
	c.more = c.at < len(c.text) && !lineEnd(c.text[c.at])
	switch {
	case c.more && !c.spaced():
		c.at += len(c.sep)
	case !c.more && c.at < len(c.text):
		if c.text[c.at] == '\r' && c.at+1 < len(c.text) && c.text[c.at+1] == '\n' {
			c.at++
		}
		c.at++
		c.lines++
	}
}

// record is a row of the file, of any kind.
type record struct {
	text   []byte
	line   int // where it starts
	width  int // its cells
	reach  int // its cells up to the last that is not empty
	filled int // its cells that are not empty
}

// record reads the record at the cursor. Its line counts from 0.
func (c *cursor) record() record {
	from := c.at
	r := record{line: c.lines}
	for c.more = true; c.more; {
		r.width++
		if len(c.next().text) > 0 {
			r.reach = r.width
			r.filled++
		}
	}
	r.text = c.text[from:c.at]
	return r
}

// blank reports whether the record holds nothing but separators. A row whose
// values are all missing is told from that by a lone "" at its start.
func (r record) blank() bool {
	return r.filled == 0 && (!bytes.HasPrefix(r.text, []byte(`""`)) || bytes.IndexByte(r.text[2:], '"') >= 0)
}

// remark reports whether the record starts as a comment or a Markdown fence does.
func (r record) remark() bool {
	return bytes.HasPrefix(bytes.TrimLeft(r.text, " \t"), []byte{'#'}) || bytes.HasPrefix(r.text, []byte("```"))
}

// isComment reports whether a line starts with a # that is no part of a name,
// as it is in "#OTU ID" and "# of rooms".
func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("# ")) && !bytes.HasPrefix(line, []byte("# of "))
}

// cells yields the cells of a record with their columns.
func (d dialect) cells(r record) func(yield func(int, cell) bool) {
	return func(yield func(int, cell) bool) {
		c := cursor{dialect: d, text: r.text, more: true}
		for j := 0; c.more; j++ {
			if !yield(j, c.next()) {
				return
			}
		}
	}
}

// cut is the dialect's [chunk.Cutter]. It looks only at quotes and line ends,
// and agrees with the cursor on which line ends are inside a cell.
func (d dialect) cut(text []byte, last bool) int {
	if last || !d.quotes {
		return chunk.AtLines(text, last)
	}
	end := chunk.AtLines(text, false)
	rowStart := 0 // of the last row that is known to start outside quotes
	for at := 0; ; {
		n := bytes.IndexByte(text[at:end], '"')
		if n < 0 {
			return max(rowStart, end)
		}
		quote := at + n
		rowStart = max(rowStart, lastLineStart(text, at, quote))
		if at = quote + 1; !d.startsCell(text, quote) {
			continue
		}
		closing, _ := d.closingQuote(text[:end], quote)
		if closing < 0 {
			return rowStart
		}
		at = closing + 1
	}
}

// lastLineStart returns the index after the last line end in text[from:to], or 0.
func lastLineStart(text []byte, from, to int) int {
	for at := to; at > from; at-- {
		if lineEnd(text[at-1]) {
			return at
		}
	}
	return 0
}

func (d dialect) startsCell(text []byte, at int) bool {
	for at > 0 && !d.spaced() && d.padding(text[at-1]) {
		at--
	}
	return at == 0 || text[at-1] == d.sep[0] || lineEnd(text[at-1]) || d.padding(text[at-1])
}

// cutter returns a cutter that holds back the last rows, and so drops them at
// the end of the input.
func (d dialect) cutter(footer int) chunk.Cutter {
	if footer == 0 {
		return d.cut
	}
	return func(text []byte, last bool) int {
		c := cursor{dialect: d, text: text[:d.cut(text, last)]}
		var starts []int
		for c.at < len(c.text) {
			if from := c.at; !c.record().blank() {
				starts = append(starts, from)
			}
		}
		switch {
		case c.err != nil || len(starts) == 0:
			return len(c.text) // the parser reports a bad quote
		case len(starts) < footer:
			return 0
		}
		return starts[len(starts)-footer]
	}
}

// cellOf returns the text of one cell, or nil if it is empty.
func (d dialect) cellOf(r record, column int) []byte {
	for j, cell := range d.cells(r) {
		if j == column && len(cell.text) > 0 {
			return cell.text
		}
		if j == column {
			break
		}
	}
	return nil
}
