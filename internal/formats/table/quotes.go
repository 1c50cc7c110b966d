package table

import (
	"bytes"

	"github.com/eckart-go/eckart/internal/formats/chunk"
)

// escape says how a quoted cell holds a quote.
type escape uint8

const (
	unsettled escape = iota // each cell shows which; for one cell, it has no quote
	doubled                 // as in RFC 4180
	backslash               // as Spark writes by default, which also doubles the cell's backslashes
)

// undo returns what the text between a cell's quotes stands for.
func (e escape) undo(text []byte) []byte {
	switch {
	case e == doubled:
		return bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
	case e == unsettled || bytes.IndexByte(text, '\\') < 0:
		return text
	}
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' && at+1 < len(text) && (text[at+1] == '\\' || text[at+1] == '"') {
			at++
		}
		plain = append(plain, text[at])
	}
	return plain
}

// closingQuote returns the index of the quote that closes the one at open, or -1, and what is to be undone in between.
func (d dialect) closingQuote(text []byte, open int) (end int, used escape) {
	if d.escape == backslash {
		return unescapedQuote(text, open+1), backslash
	}
	for end = open + 1; ; end += 2 {
		n := bytes.IndexByte(text[end:], '"')
		if n < 0 {
			return -1, used
		}
		if end += n; text[end-1] == '\\' && used == unsettled && d.escape == unsettled && d.showsBackslash(text, open, end) {
			return unescapedQuote(text, open+1), backslash
		}
		if end+1 == len(text) || text[end+1] != '"' {
			return end, used
		}
		used = doubled
	}
}

// unescapedQuote returns the index of the first quote from at on that no backslash escapes, or -1.
func unescapedQuote(text []byte, at int) int {
	for ; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at
		case '\\':
			at++
		}
	}
	return -1
}

// showsBackslash reports whether the cell that opens at one quote has an escape at the next, which
// follows a backslash. "C:\",1 has not. Only the rest of that line tells, because a chunk may end there.
func (d dialect) showsBackslash(text []byte, open, next int) bool {
	const mostBytes, mostCells = 16 << 10, 8
	rest, _ := chunk.Line(text[next:min(len(text), next+mostBytes)])
	text = text[:next+len(rest)]
	return d.with(backslash).soundness(text, open, mostCells) > d.with(doubled).soundness(text, open, mostCells)
}

func (d dialect) with(e escape) dialect {
	d.escape = e
	return d
}

// How well the quotes of a text keep to the rules, from the worst.
const (
	stray    = iota // one is inside a bare cell, or closes a cell that goes on
	unclosed        // the last cell may go on beyond the text
	sound
)

// soundness judges so many quoted cells, from an index that lies outside any.
func (d dialect) soundness(text []byte, at, cells int) int {
	for range cells {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			break
		} else if !d.startsCell(text, at+n) {
			return stray
		}
		end, _ := d.closingQuote(text, at+n)
		if end < 0 {
			return unclosed
		}
		c := cursor{dialect: d, text: text, at: end + 1}
		if !d.spaced() {
			c.skipPadding()
		}
		if at = c.at; !c.atCellEnd() {
			return stray
		}
	}
	return sound
}

// settleEscape gives the whole table one escape, if the sample has a quote after a backslash
// and only that one explains it. A sample that keeps to RFC 4180 is read by it.
func (s *sample) settleEscape() {
	if !s.quotes || s.escape != unsettled || !bytes.Contains(s.head.Text, []byte(`\"`)) {
		return
	}
	text, least := s.head.Text[:chunk.AtLines(s.head.Text, s.head.Whole)], sound
	if !s.head.Whole {
		least = unclosed
	}
	standard, spark := s.with(doubled).soundness(text, 0, len(text)), s.with(backslash).soundness(text, 0, len(text))
	switch {
	case spark > standard && spark >= least:
		s.escape = backslash
	case standard >= least:
		s.escape = doubled
	}
}
