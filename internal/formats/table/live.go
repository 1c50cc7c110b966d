package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// live is what a plan needs to go on past a bad row. What it makes of a line does not
// depend on how much of the text has come.
type live struct {
	header []byte   // as it was written, or nil
	wanted []string // the names of the variables, or nil
	short  bool     // the header has no cell for the first column

	numbered bool          // those names are all numbers
	index    columns.Index // of them
}

// goLive makes the plan one of a live stream.
func (p *plan) goLive(l layout, expected []string, told bool) {
	p.live, p.schema.Live, p.comments = &live{wanted: p.schema.Names, short: l.short}, true, true
	if l.header != nil {
		p.live.header = bytes.Clone(l.header.text)
	} else if len(expected) == len(p.variables) {
		p.live.wanted = expected
	}
	p.live.index = columns.NewIndex(p.live.wanted)
	p.live.numbered = len(p.live.wanted) > 0 && !slices.ContainsFunc(p.live.wanted, func(name string) bool { return p.isWord([]byte(name)) })
	for j := range p.columns {
		c := &p.columns[j]
		// One row is too few to show a column's habits. But without a header, only their words tell labels from variables.
		c.watched = c.watched && l.header == nil
		if c.style.point && c.style.comma && p.sep == ";" && !told {
			c.style.dotMeans = doubtful
			for k := j; k >= 0 && k+int(p.columns[k].run) > j; k-- {
				p.columns[k].run = int32(j - k)
			}
		}
	}
}

// cutLive is the [chunk.Cutter] of a live stream.
func (p *plan) cutLive(text []byte, last bool) int {
	end := chunk.AtLines(text, last)
	if last || !p.quotes || bytes.IndexByte(text[:end], '"') < 0 {
		return end
	}
	for at := 0; at < end; {
		n, known := p.extent(text[at:end])
		if !known {
			return at
		}
		at += n
	}
	return end
}

// extent returns the length of the record that starts a text. That is one line, unless
// it leaves a label's quote open and makes a good row with the next lines. Until that is
// known, it gives the one line. So a line that was cut off within quotes swallows no other.
func (p *plan) extent(text []byte) (length int, known bool) {
	const mostLines = 1000
	lineAt := func(at int) []byte {
		_, rest := chunk.Line(text[at:])
		return text[at : len(text)-len(rest)]
	}
	first := lineAt(0)
	if !p.quotes || bytes.Count(first, []byte{'"'})%2 == 0 {
		return len(first), true
	}
	c := cursor{dialect: p.dialect, text: first}
	if r := c.record(); c.err == nil || r.width > len(p.columns) || p.columns[r.width-1].use != label && p.columns[r.width-1].use != ignored {
		return len(first), true
	}
	for end, lines := len(first), 1; lines < mostLines; lines++ {
		if end == len(text) {
			return len(first), false
		}
		line := lineAt(end)
		if end += len(line); bytes.IndexByte(line, '"') >= 0 && p.isRow(text[:end]) {
			return end, true
		}
		if p.isRow(line) {
			break
		}
	}
	return len(first), true
}

// isRow reports whether a text is one good row.
func (p *plan) isRow(text []byte) bool {
	c := &cursor{dialect: p.dialect, text: text}
	return p.row(c, new(batch), make([]float64, p.schema.Cols)) == nil && c.err == nil && c.at == len(text)
}

// parseLive reads a chunk of whole records, of which the bad ones become rows with a problem.
func (p *plan) parseLive(text []byte, b *batch) {
	b.reset()
	cols, labels := p.schema.Cols, len(p.schema.LabelNames)
	c := &cursor{dialect: p.dialect, text: text}
	for c.at < len(text) && b.fault == nil {
		start, rows := *c, len(b.rowLines)
		b.values = slices.Grow(b.values, cols)[:(rows+1)*cols]
		rest, values := text[c.at:], b.values[rows*cols:]
		plain := !p.mayBeBlank(rest) && rest[0] != '#' && rest[0] != byteOrderMark[0] && !p.mayBeHeader(rest)
		if plain && p.row(c, b, values) == nil && c.err == nil && c.lines == start.lines+1 && lineEnd(text[c.at-1]) {
			b.keep(start.lines, c.at)
			continue
		}
		b.weights = b.weights[:min(rows, len(b.weights))]
		b.labels.Truncate(rows * labels)
		length, _ := p.extent(rest)
		*c = start
		c.at, c.lines = c.at+length, c.lines+chunk.CountLineEnds(rest[:length])
		switch {
		case !p.readAlone(rest[:length], b, values):
			if b.values = b.values[:rows*cols]; b.fault != nil {
				b.fault.line = start.lines
			}
		case len(b.problems) > rows:
			b.rowLines = append(b.rowLines, start.lines)
		default:
			b.keep(start.lines, c.at)
		}
	}
	p.complete(text, b, c.lines)
}

const byteOrderMark = "\uFEFF"

// mayBeHeader finds the lines that would pass for rows, because the names are numbers.
func (p *plan) mayBeHeader(text []byte) bool {
	if !p.live.numbered {
		return false
	}
	wanted, c := 0, cursor{dialect: p.dialect, text: text, more: true}
	for j := 0; c.more && j <= p.variables[min(1, len(p.variables)-1)]; j++ {
		wanted += one(p.live.index.Loose(string(c.next().text)) != nil)
	}
	return wanted >= min(2, len(p.variables))-one(p.live.short)
}

// readAlone reads a record that is not a plain row, and reports whether it is a row at all.
func (p *plan) readAlone(text []byte, b *batch, values []float64) bool {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if len(bytes.TrimSpace(text)) == 0 {
		b.blanks++
		return false
	}
	rows, c := len(b.rowLines), &cursor{dialect: p.dialect, text: text}
	r, unclosed := c.record(), c.err != nil
	problem, header := p.headerProblem(r, b)
	switch {
	case b.fault != nil:
		return false
	case header:
	case isComment(text):
		b.remarks++
		return false
	case r.blank():
		problem = "the row has no values"
	default:
		c = &cursor{dialect: p.dialect, text: text}
		f := p.row(c, b, values)
		switch misfit := r.width < p.need || r.reach > len(p.columns); {
		case f == nil && !unclosed:
			return true
		case r.remark() && misfit && !p.startsWithLabel(r):
			b.remarks++
		case unclosed:
			problem = "a quote is not closed"
		case f == ragged || misfit:
			problem = fmt.Sprintf("the row has %s, not %d", run.Counted(r.width, "cell"), len(p.columns))
		case errors.Is(source.CheckText(text), source.ErrZeros): // as in a log that was emptied under its writer
			problem = "the line has zero bytes in place of text"
		case p.columns[f.column].watched && source.CheckText(text) == nil:
			problem = fmt.Sprintf("column %s has a number, where the first row had a label", p.name(f.column))
		case f.text != "":
			problem = fmt.Sprintf("column %s: %s", p.name(f.column), f.problem)
		default:
			problem = ask("column "+p.name(f.column), f.problem, f.readings...).Error()
		}
		b.weights = b.weights[:min(rows, len(b.weights))]
		b.labels.Truncate(rows * len(p.schema.LabelNames))
	}
	if problem != "" {
		p.addBad(r, b, values, problem)
	}
	return problem != ""
}

// headerProblem recognises a header among the rows, as after the rotation of a log. If it
// has other columns than the rows were read with, no later row can be trusted.
func (p *plan) headerProblem(r record, b *batch) (problem string, header bool) {
	if isComment(r.text) {
		r, _ = (&sample{dialect: p.dialect}).uncomment(r)
	}
	places := p.placesOf(p.live.wanted, r)
	for i := range places {
		places[i] += one(p.live.short)
	}
	// A few names that are numbers may come together in a row of data.
	if p.live.numbered && len(places) < 8 && !slices.Equal(places, p.variables) {
		places = nil
	}
	switch {
	case p.followsHalfRow(r, places):
		return "the row is cut off, and a header follows it", true
	case places != nil && (!slices.Equal(places, p.variables) || r.reach+one(p.live.short) > len(p.columns) || r.width+one(p.live.short) < p.need):
		b.fault = &fault{column: -1, cut: true, problem: "the header " + quote(bytes.TrimSpace(r.text)) + " has other columns than the rows above were read with, or another order; start again from this line"}
	case places == nil && !bytes.Equal(r.text, p.live.header):
		return "", false
	}
	return "the line is a header", true
}

// followsHalfRow reports whether a header, which has the variables at these places, is the usual
// one behind the start of a row. So it is when a log is rotated in the middle of a line. Were it
// a header with new columns in front, the rows below would be too long, and so none is misread.
func (p *plan) followsHalfRow(r record, places []int) bool {
	if len(places) != len(p.variables) || places == nil || r.reach+one(p.live.short) <= len(p.columns) {
		return false
	}
	shift := places[0] - p.variables[0]
	if shift <= 0 || !slices.EqualFunc(places, p.variables, func(place, usual int) bool { return place == usual+shift }) {
		return false
	}
	for j, cell := range p.cells(r) {
		if j <= shift && bytes.ContainsAny(cell.text, "0123456789") {
			return true
		}
	}
	return false
}

// addBad appends a row with no values, and with what it has of its labels.
func (p *plan) addBad(r record, b *batch, values []float64, problem string) {
	setMissing(values)
	c := cursor{dialect: p.dialect, text: r.text, more: true}
	for _, column := range p.columns {
		var text []byte
		if c.more {
			text = c.next().text
		}
		if column.use == label {
			b.labels.Add(bytes.ToValidUTF8(bytes.ReplaceAll(p.unguard(text), []byte{0}, nil), []byte("\ufffd")))
		}
	}
	if p.weight >= 0 {
		b.weights = append(b.weights, 1)
	}
	b.problems.Set(len(b.rowLines), problem)
}
