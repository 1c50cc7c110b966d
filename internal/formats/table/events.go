package table

import (
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// idName matches what the columns of a list of events are often called.
var idName = run.Pattern(`(?i)^(user|person|customer|visitor|session|order|doc|document|row|source|item|product|movie|film|song|track|artist|word|term|page|url|col|column|target)[ _-]?(id|name)?$`)

// headsEvents reports whether record i names the two columns of IDs of a list of
// events. No column of values tells, so IDs that are words may leave it open.
func (s *sample) headsEvents(i int, cells []string, chosen []int) (bool, error) {
	if s.opts.Header != options.HeaderAuto {
		return s.opts.Header == options.HeaderYes, nil
	}
	if _, err := columns.Find("Triplets", s.opts.Triplets, nil, s.width); err != nil {
		return true, nil //nolint:nilerr // the columns were found by these names
	}
	below := slices.DeleteFunc(slices.Clone(s.records[i+1:]), func(r record) bool { return !s.fits(r) || r.filled < 2 })
	isData := len(below) == 0
	for _, j := range chosen {
		word := s.isWord([]byte(cells[j]))
		if word && len(below) > 0 && !slices.ContainsFunc(below, func(r record) bool { return s.isWord(s.cellOf(r, j)) }) {
			return true, nil
		}
		isData = isData || !word || slices.ContainsFunc(below, func(r record) bool { return string(s.cellOf(r, j)) == cells[j] })
	}
	if named := idName().MatchString(cells[chosen[0]]) && idName().MatchString(cells[chosen[1]]); named || isData {
		return named, nil
	}
	return false, s.errorAt(s.records[i].line, "%w", &matrix.AmbiguityError{
		Saw:      "the row " + s.excerpt(s.records[i]) + " could be a header or an event",
		Readings: []matrix.Reading{{If: "it names the columns", Use: "Options.Header yes"}, {If: "it is an event", Use: "Options.Header no"}},
	})
}
