package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// The last line of a text may have no line end because its writer gave it none, as printf
// and editors do, or because the text was cut. A cut within the last number leaves a good
// row, so only the way in which the rows above were written can tell the two apart.

// ending is how the last two cells of a row are written.
type ending struct {
	last, before int  // the bytes after the decimal mark of each
	zero         bool // the last ends in a zero
}

// The endings of so many rows show the writer's habit.
const fewestEndings, mostEndings = 5, 16

// endingOf returns the ending of a text that ends with a row.
func (p *plan) endingOf(text []byte) (e ending) {
	const longest = 80
	text = bytes.TrimRight(text[max(0, len(text)-longest):], " \t\r\n")
	_, text, _ = cutLast(text, "\r\n")
	marks := p.sep[len(p.sep)-1:]
	if p.spaced() {
		marks = " \t"
	}
	text, last, _ := cutLast(text, marks)
	_, before, _ := cutLast(bytes.TrimRight(text, p.sep+" \t"), marks)
	decimals := func(cell []byte) int {
		_, digits, marked := cutLast(cell, ".,")
		return len(digits) * one(marked)
	}
	return ending{decimals(last), decimals(before), bytes.HasSuffix(last, []byte{'0'})}
}

// cutLast parts a text at the last of some marks. Without one, all of it is after.
func cutLast(text []byte, marks string) (before, after []byte, found bool) {
	at := bytes.LastIndexAny(text, marks)
	return text[:max(0, at)], text[at+1:], at >= 0
}

// noteEndings gives a batch the endings of its last good rows, and says whether the text stops in one.
func (p *plan) noteEndings(text []byte, b *batch) {
	for row := max(0, b.ended-len(b.ends)); row < b.ended; row++ {
		end := b.ends[row%len(b.ends)]
		b.endings, b.unended = append(b.endings, p.endingOf(text[:end])), !lineEnd(text[end-1])
	}
	last := p.columns[len(p.columns)-1].use
	b.endsInNumber = b.unended && (last == variable || last == weight) && strings.IndexByte("0123456789.eE+-", text[len(text)-1]) >= 0
}

// isCut reports whether the last of some rows has lost the end of its last number. That has fewer
// decimals than all above it: two fewer, or one if those are padded with zeros, which is no chance
// either. A row that was typed below them has fewer in the cell before too.
func isCut(endings []ending) bool {
	above, own := endings[:len(endings)-1], endings[len(endings)-1]
	if len(above) < fewestEndings {
		return false
	}
	least := above[0]
	for _, e := range above {
		least.last, least.before = min(least.last, e.last), min(least.before, e.before)
	}
	padded := slices.ContainsFunc(above, func(e ending) bool { return e.zero && e.last == least.last })
	return own.last < least.last-one(!padded) && own.before >= least.before
}

const cutNumber = "the text ends with no line end, in a number that has fewer decimals than those above it, so it looks cut short"

// judgeEnd follows the endings of the rows. A last row that was cut is a bad one in a live stream, and otherwise an error.
func (r *reader) judgeEnd(b *batch) error {
	r.endings = append(r.endings, b.endings...)
	r.endings = slices.Delete(r.endings, 0, max(0, len(r.endings)-len(b.ends)))
	row, cut := len(b.rowLines)-1, b.endsInNumber && isCut(r.endings)
	switch {
	case cut && r.plan.live == nil:
		return fmt.Errorf("%s: %s; fetch or write it again or, if the number is whole, end its line", r.at(r.section.Line, r.line+b.rowLines[row], -1), cutNumber)
	case cut:
		b.problems.Set(row, cutNumber)
		setMissing(b.values[row*r.plan.schema.Cols:])
	case b.unended && r.plan.live != nil:
		r.Add(matrix.Decision.Remark("last-line-unended", "%s: the last line has no line end; if it was cut off, so may its last value be", r.in.Name))
	}
	return nil
}
