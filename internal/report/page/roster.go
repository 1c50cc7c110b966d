package page

import (
	"math"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// MostListed is the most rows or variables of which a page lists those that it does not
// draw, so that a search finds them. Of more, it would have room for only a small part.
const MostListed = 200_000

// rosterText is the room for a roster's names, in bytes for each row.
const rosterText = 64

// A roster has the entries of so many labels that are not groups, with this room for each row.
const mostDetails, detailText = 4, 32

// lines is a text for each row.
type lines struct {
	text []byte  // run together
	ends []int32 // of each in text
}

func newLines(rows, each int) *lines {
	return &lines{make([]byte, 0, rows*each), make([]int32, 0, rows)}
}

func (l *lines) add(text string) {
	l.text = append(l.text, text...)
	l.ends = append(l.ends, int32(len(l.text)))
}

func (l *lines) at(row int32) string {
	start := int32(0)
	if row > 0 {
		start = l.ends[row-1]
	}
	return string(l.text[start:l.ends[row]])
}

// roster holds what a search needs of every row of a sample, in the order of the data.
type roster struct {
	most   int
	naming int // the column of the names, or -1; it is chosen by the first rows

	numbers []int32
	values  []float64 // for each row, its scores and then T² and Q
	groups  []int16   // for each row, its group's id or -1 in each column of text
	names   *lines
	details map[int]*lines // by their columns; one that outgrows its room is given up
}

// RosterMemory returns the bytes that [Sample.List] takes for so many rows, or 0 if
// they are all drawn or are too many to list.
func (s *Sample) RosterMemory(rows int) float64 {
	if rows <= randomRows || rows > MostListed {
		return 0
	}
	texts := len(s.textColumns())
	return float64(rows * (8*s.rosterValues() + 2*texts + 8 + rosterText + min(mostDetails, max(0, texts-1))*(detailText+4)))
}

// List makes the sample list the rows that it does not draw, unless there come more than so many.
func (s *Sample) List(rows int) { s.roster = &roster{most: rows} }

func (s *Sample) rosterValues() int { return s.axes.shown() + 2 }

func (s *Sample) textColumns() (columns []int) {
	for c, t := range s.tallies {
		if t.Read != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

// enrol adds the next row to the roster, which starts when the rows become too many to draw.
func (s *Sample) enrol(r *Row) {
	switch list := s.roster; {
	case list == nil || s.scored <= randomRows:
		return
	case s.scored > list.most:
		s.roster = nil
		return
	case s.scored == randomRows+1:
		earlier := s.criteria[0].items()
		slices.SortFunc(earlier, func(a, b *Row) int { return a.Number - b.Number })
		list.naming, _ = s.naming(earlier, s.chosenNames())
		list.numbers, list.names = make([]int32, 0, list.most), newLines(list.most, rosterText)
		list.values, list.groups = make([]float64, 0, list.most*s.rosterValues()), make([]int16, 0, list.most*len(s.textColumns()))
		list.details = map[int]*lines{}
		numbers := slices.DeleteFunc(s.textColumns(), func(c int) bool { return c == list.naming || !s.tallies[c].continuous() })
		for _, c := range slices.Concat(s.aliases(earlier, list.naming), numbers) {
			if list.details[c] == nil && len(list.details) < min(mostDetails, len(s.textColumns())-1) {
				list.details[c] = newLines(list.most, detailText)
			}
		}
		for _, row := range earlier {
			list.add(s, row)
		}
	}
	s.roster.add(s, r)
}

func (list *roster) add(s *Sample, r *Row) {
	var name string
	if list.naming >= 0 {
		name = figure.Shorten(r.Entries[list.naming].Text, longestLabel)
	}
	// A long name may borrow the room of earlier rows, but not that of later ones.
	room := rosterText*(len(list.numbers)+1) - len(list.names.text)
	for n := room; len(name) > room; n /= 2 {
		name = figure.Shorten(r.Entries[list.naming].Text, n)
	}
	list.names.add(name)
	for c, detail := range list.details {
		if text := figure.Shorten(r.Entries[c].Text, longestLabel); len(text) <= cap(detail.text)-len(detail.text) {
			detail.add(text)
		} else {
			delete(list.details, c)
		}
	}
	list.numbers = append(list.numbers, int32(r.Number))
	list.values = append(append(list.values, r.Scores[:s.axes.shown()]...), r.T2, r.Q)
	for c, t := range s.tallies {
		if g := r.Entries[c].group; g != nil {
			list.groups = append(list.groups, int16(g.id))
		} else if t.Read != nil {
			list.groups = append(list.groups, -1)
		}
	}
}

// rest returns the listed rows that are not drawn. The fields are those of the sample's
// columns, and the aliases are the columns of the cloud's.
func (r *Rows) rest(fields map[int]*figure.Field, aliases []int) *figure.Rest {
	s, list := r.sample, r.sample.roster
	var left []int32
	drawn := slices.Sorted(slices.Values(r.cloud.Numbers))
	for row, number := range list.numbers {
		if _, found := slices.BinarySearch(drawn, int(number)); !found {
			left = append(left, int32(row))
		}
	}
	rest := &figure.Rest{Len: len(left), Counter: r.number, Label: func(i int) string { return list.names.at(left[i]) }, Groups: map[*figure.Field]func(int) int{}}
	shown, stride := s.axes.shown(), s.rosterValues()
	rest.Value = func(i, column int) float64 {
		values := list.values[int(left[i])*stride:]
		switch {
		case column < shown:
			return values[column]
		case column == r.number:
			return float64(list.numbers[left[i]])
		case column == r.t2:
			return values[shown]
		}
		return values[shown+1]
	}
	texts := s.textColumns()
	for at, c := range texts {
		if f := fields[c]; f != nil && f.Group != nil {
			places := append([]int{-1}, s.tallies[c].places()...)
			rest.Groups[f] = func(i int) int { return places[1+list.groups[int(left[i])*len(texts)+at]] }
		}
	}
	rest.Aliases, rest.Numbers = map[int]func(int) string{}, map[*figure.Field]func(int) string{}
	for c, detail := range list.details {
		if at := slices.Index(aliases, c); at >= 0 {
			rest.Aliases[at] = func(i int) string { return detail.at(left[i]) }
		}
		if f := fields[c]; f != nil && f.Group == nil {
			rest.Numbers[f] = func(i int) string {
				if value, _ := s.tallies[c].Read(detail.at(left[i])); !math.IsNaN(value) {
					return strconv.FormatFloat(value, 'g', -1, 64)
				}
				return ""
			}
		}
	}
	return rest
}
