package page

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/figure"
)

// trackedGroups is how many groups of a column are counted; any later ones are "other".
const trackedGroups = 500

// mostAliases is how many further columns a row can be found by.
const mostAliases = 3

// Column is one that can name the rows of a sample, or colour them.
type Column struct {
	Name string
	// Read is nil for a column of numbers. For one of text it returns the number that
	// is written or NaN, and whether the text is a word such as NA or None: a gap
	// among numbers, but a group among other words.
	Read func(text string) (value float64, mayBeMissing bool)

	Names, Color, Marker bool // what it was chosen for
}

// Entry is a row's cell in a [Column]: its text, or else its number or NaN.
type Entry struct {
	Text  string
	Value float64
	group *group
}

// tally is what the rows have had in a column.
type tally struct {
	Column
	groups            map[string]*group
	missing, doubtful int  // cells that are empty, and that may be missing
	words, fractions  bool // not all are numbers, not all are whole
}

type group struct {
	keeper[*Row]
	id       int // from 0, as they came
	name     string
	value    float64
	doubtful bool
	count    int
}

func (t *tally) full() bool { return len(t.groups) == trackedGroups }

// count notes an entry, and gives one of text its number and its group.
func (t *tally) count(e *Entry) {
	if e.group = nil; t.Read != nil {
		e.Value = math.NaN()
	}
	if e.Text == "" {
		if math.IsNaN(e.Value) {
			t.missing++
		}
		return
	}
	var doubtful bool
	if e.group = t.groups[e.Text]; e.group != nil {
		e.Value, doubtful = e.group.value, e.group.doubtful
	} else if e.Value, doubtful = t.Read(e.Text); !t.full() {
		e.group = &group{keeper: keeper[*Row]{limit: groupRows}, id: len(t.groups), name: figure.Shorten(e.Text, longestLabel), value: e.Value, doubtful: doubtful}
		t.groups[strings.Clone(e.Text)] = e.group
	}
	if e.group != nil {
		e.group.count++
	}
	switch {
	case doubtful:
		t.doubtful++
	case math.IsNaN(e.Value):
		t.words = true
	case e.Value != math.Trunc(e.Value):
		t.fractions = true
	}
}

// continuous reports whether the column's colours are a scale. A few whole numbers
// in a column of text are taken as the codes of groups.
func (t *tally) continuous() bool {
	return t.Read == nil || !t.Marker && !t.words && (t.fractions || len(t.groups) > figure.MaxGroups)
}

// field returns the entries of the rows in the column, which is their c-th.
func (t *tally) field(rows []*Row, c int) *figure.Field {
	f := &figure.Field{Name: figure.Shorten(t.Name, longestLabel), Missing: t.missing, Label: t.Read != nil}
	if t.continuous() {
		for _, r := range rows {
			f.Values = append(f.Values, r.Entries[c].Value)
		}
		f.Missing += t.doubtful
		f.Bend()
		return f
	}
	places := t.places()
	f.Groups = make([]figure.Group, len(places))
	for _, g := range t.groups {
		f.Groups[places[g.id]] = figure.Group{Name: g.name, Count: g.count}
	}
	f.Group = slices.Repeat([]int{-1}, len(rows))
	for i, r := range rows {
		if g := r.Entries[c].group; g != nil {
			f.Group[i] = places[g.id]
		}
	}
	f.GiveStyles()
	return f
}

// places returns the place of each group in a legend, by its id: words in their order,
// then numbers in theirs, and last what may be missing.
func (t *tally) places() []int {
	last := map[bool]int{true: 1}
	texts := slices.SortedFunc(maps.Keys(t.groups), func(a, b string) int {
		return cmp.Or(last[t.groups[a].doubtful]-last[t.groups[b].doubtful], cmp.Compare(t.groups[a].value, t.groups[b].value), cmp.Compare(a, b))
	})
	places := make([]int, len(texts))
	for place, text := range texts {
		places[t.groups[text].id] = place
	}
	return places
}

// chosenNames returns the column that was chosen to name the rows, or -1.
func (s *Sample) chosenNames() int {
	return slices.IndexFunc(s.tallies, func(t *tally) bool { return t.Names })
}

// naming returns the column that names some rows, or -1, and how many different names it
// has. Unless one is chosen, it is that which tells the most of them apart.
func (s *Sample) naming(rows []*Row, chosen int) (column, different int) {
	candidates := make([][]string, len(s.tallies))
	for c, t := range s.tallies {
		// Numbers in any column but the first are measurements, however distinct.
		if c == chosen || chosen < 0 && t.Read != nil && (t.words || c == 0 && !t.fractions) {
			candidates[c] = textsOf(rows, c)
		}
	}
	return columns.Distinctive(candidates)
}

// describe gives the cloud of the rows its names and fields, and the rest of the rows.
func (r *Rows) describe() {
	s, cloud, chosen := r.sample, r.cloud, r.sample.chosenNames()
	listed := s.roster != nil && s.roster.numbers != nil
	if listed && s.roster.naming >= 0 {
		chosen = s.roster.naming
	}
	names, different := s.naming(r.rows, chosen)
	cloud.Labels, cloud.Vague = make([]string, len(r.rows)), names >= 0 && 2*different <= len(r.rows)
	for i, row := range r.rows {
		if cloud.Numbers = append(cloud.Numbers, row.Number); names >= 0 {
			cloud.Labels[i] = row.Entries[names].Text
		}
	}
	fields := map[int]*figure.Field{}
	for c, t := range s.tallies {
		useless := t.missing == s.scored || c == names && !cloud.Vague || t.full() && !t.continuous()
		if useless && !t.Color && !t.Marker {
			continue
		}
		fields[c] = t.field(r.rows, c)
		if cloud.Fields = append(cloud.Fields, fields[c]); t.Color {
			cloud.Color = fields[c]
		}
		if t.Marker {
			cloud.Marker = fields[c]
		}
	}
	aliases := s.aliases(r.rows, names)
	for _, c := range aliases {
		cloud.Aliases = append(cloud.Aliases, figure.Alias{Name: figure.Shorten(s.tallies[c].Name, longestLabel), Labels: textsOf(r.rows, c)})
	}
	if listed && s.roster.naming == names {
		cloud.Rest = r.rest(fields, aliases)
	}
}

// aliases returns the columns that could name some rows as well as the one that does: those
// of words that are too many for groups, and those of whole numbers that hardly repeat.
func (s *Sample) aliases(rows []*Row, names int) []int {
	var words, numbers []int
	for c, t := range s.tallies {
		switch {
		case c == names || t.Read == nil:
		case t.words && t.full():
			words = append(words, c)
		case !t.words && !t.fractions && t.continuous():
			if _, different := columns.Distinctive([][]string{textsOf(rows, c)}); 100*different >= 99*len(rows) {
				numbers = append(numbers, c)
			}
		}
	}
	return slices.Concat(words, numbers)[:min(mostAliases, len(words)+len(numbers))]
}

func textsOf(rows []*Row, column int) []string {
	texts := make([]string, len(rows))
	for i, r := range rows {
		texts[i] = r.Entries[column].Text
	}
	return texts
}
