package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// ask returns the error for what was seen at a place, with the ways to read it.
func ask(place, saw string, readings ...matrix.Reading) error {
	if len(readings) == 0 {
		return fmt.Errorf("%s: %s", place, saw)
	}
	return &matrix.AmbiguityError{Saw: place + ": " + saw, Readings: readings}
}

func choice(condition, use string, args ...any) matrix.Reading {
	return matrix.Reading{If: condition, Use: fmt.Sprintf(use, args...)}
}

// asideReadings are the ways to do without a column's numbers, and without those
// of the other columns that would stop the next try.
func (p *plan) asideReadings(j int) []matrix.Reading {
	all := slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(p.mixed), j))))
	if p.variables != nil && !p.takesWords && !slices.ContainsFunc(p.variables, func(j int) bool { return !slices.Contains(all, j) }) {
		return nil // nothing would be left
	}
	what, value := "the column holds", columns.Option(p.names, j)
	if len(all) > 1 {
		what, value = p.list(all)+" hold", columns.Spell(p.names, all)
	}
	readings := []matrix.Reading{choice(what+" labels", "Options.ID %s", value), choice(what+" nothing of use", "Options.Exclude %s", value)}
	if p.takesWords {
		readings = append(readings, choice(what+" categories", "Options.Categories %s", value))
	}
	return readings
}

// quotable reports whether a word can be shown, and pasted between single quotes.
func quotable(word string) bool {
	return word != "" && len(word) <= 40 && !strings.ContainsFunc(word, func(c rune) bool { return c == '\'' || !unicode.IsGraphic(c) })
}

// needsQuotes reports whether a shell or a flag might take a word for more than text.
func needsQuotes(word string) bool {
	return word[0] == '-' || word[0] == '+' || strings.ContainsFunc(word, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsNumber(c) && !strings.ContainsRune("_./+-", c)
	})
}

// wordReadings are the ways to read a column of numbers and words: those of the
// sample, and any that came later.
func (p *plan) wordReadings(j int, later ...string) []matrix.Reading {
	var marks []string
	for _, other := range p.mixed {
		later = append(later, p.columns[other].words.distinct...)
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(later))) {
		switch {
		case len(marks) == few || !quotable(word):
			return p.asideReadings(j)
		case needsQuotes(word):
			word = "'" + word + "'"
		}
		marks = append(marks, "Options.NA "+word)
	}
	return append([]matrix.Reading{{If: "such words mean no value", Use: strings.Join(marks, " ")}}, p.asideReadings(j)...)
}

// lateReadings are the ways to read a column whose first cell comes after the sample.
func (p *plan) lateReadings(j int, k kind) []matrix.Reading {
	if k != numeral || j >= p.need {
		return p.asideReadings(j)
	}
	all := slices.Sorted(slices.Values(append(slices.Clone(p.variables), j)))
	return append(p.asideReadings(j), choice("it is a variable", "Options.Columns %s", columns.Spell(p.names, all)))
}

func (p *plan) name(j int) string {
	if j < len(p.names) && p.names[j] != "" {
		return quote(p.names[j])
	}
	return strconv.Itoa(j + 1)
}

// list names the first few of some columns.
func (p *plan) list(columns []int) string {
	var names []string
	for _, j := range columns[:min(few, len(columns))] {
		if name := p.name(j); name[0] == '"' {
			names = append(names, name)
		} else {
			names = append(names, "column "+name)
		}
	}
	if len(columns) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(columns)-few)
	}
	return strings.Join(names, ", ")
}

func (s *sample) place(p *plan, line, column int) string {
	place := s.in.Name + ", " + s.lineName(line)
	if column < 0 {
		return place
	}
	return place + ", column " + p.name(column)
}
