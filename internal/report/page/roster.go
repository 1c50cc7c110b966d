package page

import (
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// MostListed is the most rows or variables of which a page lists those that it does not
// draw, so that a search finds them. Of more, it would have room for only a small part.
const MostListed = 200_000

// rosterText is the room for a roster's names, in bytes for each row.
const rosterText = 64

// roster holds what a search needs of every row of a sample, in the order of the data.
type roster struct {
	most   int
	naming int // the column of the names, or -1; it is chosen by the first rows

	numbers []int32
	values  []float64 // for each row, its scores and then T² and Q
	groups  []int16   // for each row, its group's id or -1 in each column of text
	text    []byte    // the names, run together
	ends    []int32   // of each in text
}

// RosterMemory returns the bytes that [Sample.List] takes for so many rows, or 0 if
// they are all drawn or are too many to list.
func (s *Sample) RosterMemory(rows int) float64 {
	if rows <= randomRows || rows > MostListed {
		return 0
	}
	return float64(rows * (8*s.rosterValues() + 2*len(s.textColumns()) + 8 + rosterText))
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
		list.numbers, list.ends = make([]int32, 0, list.most), make([]int32, 0, list.most)
		list.values, list.groups = make([]float64, 0, list.most*s.rosterValues()), make([]int16, 0, list.most*len(s.textColumns()))
		list.text = make([]byte, 0, list.most*rosterText)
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
	room := rosterText*(len(list.ends)+1) - len(list.text)
	for n := room; len(name) > room; n /= 2 {
		name = figure.Shorten(r.Entries[list.naming].Text, n)
	}
	list.text = append(list.text, name...)
	list.numbers, list.ends = append(list.numbers, int32(r.Number)), append(list.ends, int32(len(list.text)))
	list.values = append(append(list.values, r.Scores[:s.axes.shown()]...), r.T2, r.Q)
	for c, t := range s.tallies {
		if g := r.Entries[c].group; g != nil {
			list.groups = append(list.groups, int16(g.id))
		} else if t.Read != nil {
			list.groups = append(list.groups, -1)
		}
	}
}

func (list *roster) name(row int) string {
	start := int32(0)
	if row > 0 {
		start = list.ends[row-1]
	}
	return string(list.text[start:list.ends[row]])
}

// rest returns the listed rows that are not drawn. The fields are those of the sample's columns.
func (r *Rows) rest(fields map[int]*figure.Field) *figure.Rest {
	s, list := r.sample, r.sample.roster
	var left []int32
	drawn := slices.Sorted(slices.Values(r.cloud.Numbers))
	for row, number := range list.numbers {
		if _, found := slices.BinarySearch(drawn, int(number)); !found {
			left = append(left, int32(row))
		}
	}
	rest := &figure.Rest{Len: len(left), Counter: r.number, Label: func(i int) string { return list.name(int(left[i])) }, Groups: map[*figure.Field]func(int) int{}}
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
	return rest
}
