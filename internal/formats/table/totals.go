package table

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// summedColumns is how many variables are added up to recognise a row of totals.
const summedColumns = 8

func (b *batch) lookForTotals(cols int, labelled bool) {
	b.sums = append(b.sums[:0], make([]float64, min(cols, summedColumns))...)
	for i := range len(b.rowLines) - 1 {
		addPresent(b.sums, b.values[i*cols:])
	}
	if len(b.labelColumns) == 0 || !labelled {
		return
	}
	from, sums := 0, make([]float64, len(b.sums))
	for i, text := range b.labelColumns[0] {
		if !columns.IsSummaryWord(text) {
			continue
		}
		clear(sums)
		for above := from; above < i; above++ {
			addPresent(sums, b.values[above*cols:])
		}
		if row := b.values[i*cols:]; b.subtotal == nil && i-from > 1 && cols > 1 && (sumsUp(row, sums, 1) || sumsUp(row, sums, i-from)) {
			b.subtotal = &fault{line: b.rowLines[i], text: text}
		}
		b.summaries, from = append(b.summaries, i), i+1
	}
}

// sumsUp reports whether the values that a row has are the sums over a divisor.
// Two must be other than zero, if there are two.
func sumsUp(row, sums []float64, divisor int) bool {
	present := 0
	for j, sum := range sums {
		if math.Abs(row[j]*float64(divisor)-sum) > columns.Rounding*math.Abs(sum) {
			return false
		}
		present += one(math.Abs(row[j]) > 0 && !math.IsInf(sum, 0))
	}
	return present >= min(2, len(sums))
}

func addPresent(sums, values []float64) {
	for j, value := range values[:len(sums)] {
		if !math.IsNaN(value) {
			sums[j] += value
		}
	}
}

// totals follows the rows of a table to see whether some sum up others.
type totals struct {
	sums, last      []float64 // over all rows but the last, and the last
	lastLine        int
	lastLabel       string
	labelled        bool   // the table has labels, and the row before the last has one
	summaries       int    // rows whose label is a word such as Total
	first, subtotal *fault // the first of those, and the first that sums up the rows just above it
	firstRow        []float64
}

func (t *totals) add(b *batch, cols, line int) {
	rows := len(b.rowLines)
	if t.sums == nil {
		t.sums, t.last = make([]float64, len(b.sums)), make([]float64, len(b.sums))
	}
	addPresent(t.sums, t.last)
	addPresent(t.sums, b.sums)
	copy(t.last, b.values[(rows-1)*cols:])
	t.lastLine = line + b.rowLines[rows-1]
	if len(b.labelColumns) > 0 {
		labels := b.labelColumns[0]
		t.labelled = rows == 1 && t.lastLabel != "" || rows > 1 && labels[rows-2] != ""
		t.lastLabel = labels[rows-1]
	}
	if t.summaries == 0 && len(b.summaries) > 0 {
		i := b.summaries[0]
		t.first, t.firstRow = &fault{line: line + b.rowLines[i], text: b.labelColumns[0][i]}, slices.Clone(b.values[i*cols:][:len(t.sums)])
	}
	if t.subtotal == nil && b.subtotal != nil {
		t.subtotal = &fault{line: line + b.subtotal.line, text: b.subtotal.text}
	}
	t.summaries += len(b.summaries)
}

func seeksTotals(opts options.Read) bool { return !opts.KeepTotals && opts.Expect.Cols == 0 }

var keepTotals = choice("every row is data", "Options.KeepTotals")

func (r *reader) checkTotals() error {
	if r.plan.words || r.plan.lists != nil || r.plan.schema.Cols == 0 || !seeksTotals(r.opts) || r.declared != nil && r.declared.Typed {
		return nil
	}
	top := -1
	if r.headerLine > 0 && !r.section.Later {
		top = r.startLine
	}
	return r.totals.check(r.opts, r.lines.Rows(), top, func(line int) string { return r.at(r.section.Line, line, -1) })
}

// check stops at a row that seems to sum up others. The line below the header is top.
func (t *totals) check(opts options.Read, rows, top int, place func(line int) string) error {
	if rows < 3 {
		return nil
	}
	matching := false
	for j, value := range t.last {
		matching = matching || value != 0 && math.Abs(value-t.sums[j]) <= columns.Rounding*math.Abs(t.sums[j])
	}
	addsUp, named := rows > 3 && sumsUp(t.last, t.sums, 1), columns.IsSummaryWord(t.lastLabel)
	addPresent(t.sums, t.last)
	var saw string
	line := t.lastLine
	readings := []matrix.Reading{choice("it is no observation", "Options.SkipFooter %d", opts.SkipFooter+1)}
	inner := t.subtotal
	if inner == nil && t.first != nil && rows > 3 {
		others := slices.Clone(t.sums)
		for j, value := range t.firstRow {
			if !math.IsNaN(value) {
				others[j] -= value
			}
		}
		if sumsUp(t.firstRow, others, 1) {
			inner = t.first
		}
	}
	switch {
	case inner != nil && inner.line != line:
		line, saw = inner.line, "the row "+quote(inner.text)+" sums up other rows, and should be removed"
		if t.summaries == 2 && named && line == t.lastLine-1 {
			readings[0] = choice("it and the next are no observations", "Options.SkipFooter %d", opts.SkipFooter+2)
		} else if readings = nil; line == top {
			readings = append(readings, choice("it is no observation", "Options.SkipAfterHeader %d", opts.SkipAfterHeader+1))
		}
	case named && matching, addsUp && t.labelled && t.lastLabel == "":
		saw = "the last row holds the totals of the rows above"
	case addsUp && rows > 4:
		saw = "the last row equals the sum of the rows above"
	case named && t.summaries == 1:
		saw = "the last row is called " + quote(t.lastLabel)
	default:
		return nil
	}
	return ask(place(line), saw, append(readings, keepTotals)...)
}
