package table

import (
	"bytes"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
)

// answerNames returns names for the columns of a table of answers that has no
// header, because categories are matched by name. For any other it returns nil.
func (s *sample) answerNames() []string {
	if !columns.TakesWords(s.opts) {
		return nil
	}
	names := columns.Numbered("V", s.width)
	if slices.ContainsFunc(s.opts.Expect.Names, func(name string) bool { return !slices.Contains(names, name) }) {
		return nil
	}
	return names
}

// findAnswersHeader settles the header of a table that may have words anywhere, if
// its first two rows tell. Answers recur in their columns, and names do not.
func (f *finder) findAnswersHeader(told bool) (at int, settled bool, err error) {
	at = slices.IndexFunc(f.records, func(r record) bool { return f.fits(r) && r.filled >= f.need-1 && !r.remark() })
	if !columns.TakesWords(f.opts) || at < 0 || at+2 >= len(f.records) || slices.ContainsFunc(f.records[:at], f.isShort) {
		return 0, false, nil
	}
	switch r := f.records[at]; {
	case !f.recurs(at):
		return at, f.profiles[at].numbers == 0 && f.recurs(at+1), nil
	case told:
		return at, true, nil
	case f.count > 0: // the numbers tell
		return 0, false, nil
	default:
		return 0, true, ask(f.in.Name+", "+f.lineName(r.line), "the words of "+f.excerpt(r)+" come again in their columns, as answers do",
			choice("the table has no header", "Options.Header no"), choice("they name the columns", "Options.Header yes"))
	}
}

// recurs reports whether most words of a record come again below it, each in its column.
func (f *finder) recurs(at int) bool {
	const mostRows = 200
	unmet := map[int][]byte{}
	for j, cell := range f.cells(f.records[at]) {
		if k, _ := f.classify(cell.text); k == word {
			unmet[j] = bytes.Clone(cell.text)
		}
	}
	words := len(unmet)
	for _, r := range f.records[at+1 : min(len(f.records), at+mostRows)] {
		for j, cell := range f.cells(r) {
			if bytes.Equal(unmet[j], cell.text) {
				delete(unmet, j)
			}
		}
	}
	return 2*len(unmet) < words
}
