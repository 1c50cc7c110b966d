package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// batch is a parsed chunk. Its lines count from 0.
type batch struct {
	values, weights []float64
	labels          chunk.Labels
	labelColumns    [][]string
	rowLines        []int
	lines           int
	blanks, remarks int
	sums            []float64 // of the first variables over all rows but the last
	summaries       []int     // rows whose label is a word such as Total
	subtotal        *fault    // the first of them that sums up the rows just above it
	commented       *fault    // the first comment that would parse as a row
	tallied         string    // a row of unassigned reads
	surprise        *fault    // the first text in a column that was left out
	fault           *fault    // what stopped the parse
	problems        chunk.Problems

	ended        int                  // the good rows
	ends         [mostEndings + 1]int // where the last of them end in the text, in a ring
	endings      []ending             // of those
	unended      bool                 // the text ends in a good row with no line end
	endsInNumber bool                 // and in a number that is read
}

// reset empties the batch, and keeps its storage.
func (b *batch) reset() {
	*b = batch{values: b.values[:0], weights: b.weights[:0], labels: b.labels, rowLines: b.rowLines[:0], sums: b.sums, summaries: b.summaries[:0], endings: b.endings[:0]}
	b.labels.Truncate(0)
}

// keep takes the values of a good row, which starts at a line and ends at an index of the text.
func (b *batch) keep(line, end int) {
	b.rowLines, b.ends[b.ended%len(b.ends)] = append(b.rowLines, line), end
	b.ended++
}

func setMissing(values []float64) {
	for j := range values {
		values[j] = math.NaN()
	}
}

// fault is a problem with a cell, or with a row if column is -1.
type fault struct {
	line, column int
	problem      string
	text         string // the cell, if it is a word among numbers
	readings     []matrix.Reading
	short        bool // the row has too few cells
	cut          bool // it is a row of numbers in which the input ends
	quote        bool // a quote in it is not closed
	nearEnd      bool // no more than a few notes follow in the chunk
}

// parse reads a chunk of whole records.
func (p *plan) parse(text []byte, b *batch) {
	b.reset()
	cols, labels := p.schema.Cols, len(p.schema.LabelNames)
	c := &cursor{dialect: p.dialect, text: text}
	for c.at < len(text) {
		start := *c
		if p.mayBeBlank(text[c.at:]) {
			if c.record().blank() && c.err == nil {
				b.blanks++
				continue
			}
			*c = start
		}
		if name := p.tally(text[c.at:]); name != "" {
			b.tallied = name
			c.record()
			continue
		}
		rows := len(b.rowLines)
		b.values = slices.Grow(b.values, cols)[:(rows+1)*cols]
		f := p.row(c, b, b.values[rows*cols:])
		if f == nil && c.err == nil && p.comments && isComment(text[start.at:]) {
			b.commented = cmp.Or(b.commented, &fault{line: start.lines, problem: quote(bytes.TrimSpace(text[start.at:c.at]))})
		} else if f == nil && c.err == nil {
			b.keep(start.lines, c.at)
			continue
		}
		b.values, b.weights = b.values[:rows*cols], b.weights[:min(rows, len(b.weights))]
		b.labels.Truncate(rows * labels)
		*c = start
		if b.fault = p.explain(c, f); b.fault != nil {
			b.fault.line, b.fault.nearEnd = start.lines, p.onlyNotes(text[c.at:])
			return
		}
		b.remarks++
	}
	if bytes.HasSuffix(text, unwritten[:]) { // in a last cell that is a label, or is not read
		b.fault = &fault{line: c.lines, column: -1, problem: source.ErrZeros.Error()}
		return
	}
	p.complete(text, b, c.lines)
}

// complete ends the batch of a text of so many lines.
func (p *plan) complete(text []byte, b *batch, lines int) {
	p.noteEndings(text, b)
	b.lines = lines
	b.labelColumns = b.labels.Columns(len(p.schema.LabelNames))
	dataset.Blank(b.values, p.naValues)
	dataset.Blank(b.weights, p.naValues)
	b.lookForTotals(p.schema.Cols, !p.words && p.lists == nil && p.schema.Cols > 0)
}

// unwritten is more zero bytes than pad a label.
var unwritten [256]byte

// mayBeBlank reports whether a line has nothing but separators, padding and quotes.
func (d dialect) mayBeBlank(text []byte) bool {
	for _, c := range text {
		if c != ' ' && c != '\t' && c != '"' && c != d.sep[0] && c != d.sep[len(d.sep)-1] {
			return lineEnd(c) || len(d.sep) > 2
		}
	}
	return true
}

var ragged = &fault{column: -1}

// row parses one record into values and the batch's labels and weights.
func (p *plan) row(c *cursor, b *batch, values []float64) *fault {
	line := c.lines
	j := 0
	for c.more = true; c.more && j < len(p.columns); j++ {
		column := &p.columns[j]
		if column.run > 0 && c.at < len(c.text) && c.text[c.at] != '"' {
			if count, end := number.Fields(values[:column.run], c.text[c.at:], c.sep[0], column.mark); count > 0 {
				c.at += end
				c.endCell()
				values = values[count:]
				j += count - 1
				continue
			}
		}
		var text []byte
		if p.words && j == 0 {
			text = c.word()
		} else {
			text = c.next().text
		}
		switch column.use {
		case variable, weight:
			value, verdict := p.value(text, column.style)
			if verdict != fine {
				return p.badNumber(j, text, verdict)
			}
			if column.use == weight {
				b.weights = append(b.weights, value)
			} else {
				values[0], values = value, values[1:]
			}
		case label:
			text = bytes.TrimRight(text, "\x00") // the padding of fixed-width exports
			if err := source.CheckText(text); err != nil {
				if !column.lenient {
					return &fault{column: j, problem: err.Error()}
				}
				text = bytes.ToValidUTF8(text, []byte("\ufffd"))
			}
			b.labels.Add(p.unguard(text))
			if column.watched {
				if k, _ := p.classify(text); k == numeral {
					return &fault{column: j, problem: "the column has the number " + quote(text) + " after many words, which Options.NA can make gaps", readings: p.asideReadings(j)}
				}
			}
		case list:
			if f := p.readList(values, j, text); f != nil {
				return f
			}
		case vacant:
			switch k, _ := p.classify(text); {
			case k == numeral || k == word && j >= p.need:
				return &fault{column: j, problem: "the column is empty at the start and was left out, but here it has " + quote(text), readings: p.lateReadings(j, k)}
			case k == word && b.surprise == nil:
				b.surprise = &fault{line: line, column: j, problem: "the column is empty at the start and was left out, but has the text " + quote(text) + "; Options.ID " + columns.Option(p.names, j) + " keeps it"}
			}
		}
	}
	if j < p.need || j < len(p.columns) && slices.ContainsFunc(p.columns[j:], func(c column) bool { return c.use > vacant }) {
		return ragged
	}
	for c.more {
		if len(c.next().text) > 0 {
			return ragged
		}
	}
	return nil
}
