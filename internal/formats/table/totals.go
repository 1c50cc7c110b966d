package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// summedColumns is how many variables are added up to recognise a row of totals.
const summedColumns = 8

var summaryWords = []string{
	"total", "totals", "grand total", "subtotal", "sum", "mean", "average",
	"summe", "gesamt", "insgesamt", "totale", "totaal", "totalt", "somme", "suma", "итого", "合計", "合计",
}

func isSummaryWord(text string) bool {
	if len(text) < 3 || len(text) > 12 || text[len(text)-1]-'0' < 10 {
		return false
	}
	text = strings.TrimRight(text, ": ")
	return slices.ContainsFunc(summaryWords, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

func (b *batch) lookForTotals(p *plan) {
	cols := p.schema.Cols
	b.sums = append(b.sums[:0], make([]float64, min(cols, summedColumns))...)
	for i := range len(b.rowLines) - 1 {
		addPresent(b.sums, b.values[i*cols:])
	}
	if len(b.labelColumns) == 0 || p.words {
		return
	}
	for i, text := range b.labelColumns[0] {
		if isSummaryWord(text) {
			b.summaries = append(b.summaries, i)
		}
	}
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
	sums, last []float64 // over all rows but the last, and the last
	lastLine   int
	lastLabel  string
	labelled   bool // the table has labels, and the row before the last has one
	summaries  int  // rows whose label is a word such as Total
	firstLine  int  // of those
	firstLabel string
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
		t.firstLine, t.firstLabel = line+b.rowLines[b.summaries[0]], b.labelColumns[0][b.summaries[0]]
	}
	t.summaries += len(b.summaries)
}

// checkTotals refuses a last row that both its label and its numbers show to be
// totals, and warns if only one of them does.
func (r *reader) checkTotals() error {
	const rounding = 1e-3 // totals are often taken before the cells are rounded
	t := &r.totals
	var present, matching int
	for j, value := range t.last {
		if !math.IsNaN(value) && value != 0 {
			present++
			matching += one(math.Abs(value-t.sums[j]) <= rounding*math.Abs(t.sums[j]))
		}
	}
	rows := r.lines.Rows()
	named := isSummaryWord(t.lastLabel)
	all := rows > 3 && matching == present && present >= min(2, len(t.last))
	place := r.place(r.plan, t.lastLine, -1)
	switch {
	case r.plan.words:
	case named && matching > 0 && rows > 2, all && t.labelled && t.lastLabel == "":
		return fmt.Errorf("%s: the last row holds the totals of the rows above; leave it out with Options.SkipFooter %d", place, r.opts.SkipFooter+1)
	case all && rows > 4:
		r.Add(matrix.Warning.Remark("totals-row", "%s: the last row equals the sum of the rows above; if it holds totals, leave it out with Options.SkipFooter %d", place, r.opts.SkipFooter+1))
	case t.summaries > 0:
		r.Add(matrix.Warning.Remark("totals-row", "%s: the row %s may sum up other rows, but is read as data; remove it or, at the end of the table, use Options.SkipFooter", r.place(r.plan, t.firstLine, -1), quote(t.firstLabel)))
	}
	return nil
}
