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
type ending struct{ last, before figure }

// figure is how a number is written.
type figure struct {
	start           [4]byte
	whole, decimals int  // the bytes before and after the decimal mark
	zero            bool // it ends in a zero that its shortest form would lack
}

func (s style) figureOf(cell []byte) (f figure) {
	cell = bytes.TrimLeft(cell, " +-")
	copy(f.start[:], cell)
	whole, digits, marked := cutLast(cell, ".,"[one(!s.point):1+one(s.comma)])
	if !marked {
		f.whole = len(cell)
		return f
	}
	if mantissa, _, found := cutLast(digits, "eE"); found && !bytes.HasSuffix(digits, []byte("00")) {
		cell = mantissa
	}
	f.whole, f.decimals, f.zero = len(whole), len(digits), bytes.HasSuffix(cell, []byte{'0'})
	return f
}

// The endings of a few rows show the writer's habit. It takes the most to show that the
// writer makes no round numbers.
const fewestEndings, habitEndings, mostEndings = 5, 16, 64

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
	n := len(p.columns)
	return ending{p.columns[n-1].style.figureOf(last), p.columns[max(0, n-2)].style.figureOf(before)}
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

// judgeLast says whether the last of some rows may have lost the end of its last number. That is
// short if it has fewer decimals than all above it: two fewer, or one if those are padded with zeros.
// A row that was typed below them has fewer in the cell before too, and a diagonal repeats itself.
//
// A writer that drops zeros ends one file in fifty with a short number, such as 0, 12 or 0.5. So the
// number is surely cut only if those above are padded, if it lacks a digit before the mark too, if
// it is neither round nor nearly as long as they, or if a long run of rows has none nearly as short.
// A column may well end in 0, and a cumulative share in 1.
func judgeLast(endings []ending) (short, cut bool) {
	all, own := endings[:len(endings)-1], endings[len(endings)-1]
	above := all[max(0, len(all)-habitEndings):]
	if len(above) < fewestEndings || own.last == above[len(above)-1].before && own.last != own.before {
		return false, false
	}
	whole, decimals, before := above[0].last.whole, above[0].last.decimals, above[0].before.decimals
	for _, e := range above {
		whole, decimals, before = min(whole, e.last.whole), min(decimals, e.last.decimals), min(before, e.before.decimals)
	}
	padded := slices.ContainsFunc(above, func(e ending) bool { return e.last.zero && e.last.decimals == decimals })
	short = own.last.decimals < decimals-one(!padded) && own.before.decimals >= before
	const many = 5
	ragged := min(own.last.decimals, decimals-own.last.decimals) >= many
	alone := len(all) == mostEndings && own.last.start != [4]byte{'1'} &&
		!slices.ContainsFunc(all, func(e ending) bool { return e.last.decimals <= own.last.decimals+1 })
	return short, short && own.last.start != [4]byte{'0'} && (padded || own.last.whole < whole || ragged || alone)
}

const cutNumber = "the text ends with no line end, in a number that has fewer decimals than those above it, so it looks cut short"

// judgeEnd follows the endings of the rows. A last number that was cut is an error. In a live stream,
// whose writer may well have died, even a short one makes a bad row.
func (r *reader) judgeEnd(b *batch) error {
	r.endings = append(r.endings, b.endings...)
	r.endings = slices.Delete(r.endings, 0, max(0, len(r.endings)-len(b.ends)))
	var short, cut bool
	if b.endsInNumber {
		short, cut = judgeLast(r.endings)
	}
	row := len(b.rowLines) - 1
	switch {
	case cut && r.plan.live == nil:
		return fmt.Errorf("%s: %s; fetch or write it again or, if the number is whole, end its line", r.at(r.section.Line, r.line+b.rowLines[row], -1), cutNumber)
	case short && r.plan.live == nil:
		r.Add(matrix.Decision.Remark("last-number-short", "%s: the text ends with no line end, in a number that has fewer decimals than those above it; it was taken for a round number, and not for one that was cut", r.at(r.section.Line, r.line+b.rowLines[row], -1)))
	case short:
		b.problems.Set(row, cutNumber)
		setMissing(b.values[row*r.plan.schema.Cols:])
	case b.unended && r.plan.live != nil:
		r.Add(matrix.Decision.Remark("last-line-unended", "%s: the last line has no line end; if it was cut off, so may its last value be", r.in.Name))
	}
	return nil
}
