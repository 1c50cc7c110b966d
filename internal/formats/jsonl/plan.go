package jsonl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// use is what becomes of a field.
type use uint8

const (
	ignored use = iota
	vector
	variable
	weight
	label
)

// field is a value that the lines have, and the plan for it.
type field struct {
	name           string
	numbers, words int             // in the sample
	length         int             // of its first list of numbers
	cells          []string        // its first words
	first          []float64       // its first numbers, if its role depends on them
	numerals       *table.Numerals // if its words are numbers
	types          table.LabelSurvey
	excluded       bool
	use            use
	slot           int // its place among the variables or the labels
}

// plan says how to parse every line.
type plan struct {
	fields   []field
	index    map[string]int
	vector   int // the field that holds the variables, or -1 if each has its own
	weighted bool
	left     []string // the fields that have no use
	unasked  bool     // whether a field is ignored that no option leaves out
	takesAll bool     // every field of numbers is meant to be a variable
	roles    columns.Plan
	na       []float64
	schema   matrix.Schema
}

// longestNumber is the longest label that is tried as one.
const longestNumber = 40

var wholeDocument = run.Pattern(`^\s*(\[\s*([\[{]|$)|\{\s*$)`)

// survey lists the fields in the sample. It passes each new name to admit. An
// error comes with its line, from 1.
func (p *plan) survey(text []byte, admit func(name []byte) error) (line int, err error) {
	p.index = map[string]int{}
	s := new(scanner)
	visit := func() error {
		i, ok := p.index[string(s.path)]
		if !ok {
			if err := cmp.Or(source.CheckText(s.path), admit(s.path)); err != nil {
				return err
			}
			i, p.index[string(s.path)] = len(p.fields), len(p.fields)
			p.fields = append(p.fields, field{name: string(s.path)})
		}
		f, first, from := &p.fields[i], s.peek(), s.at
		if first == '[' && f.length == 0 {
			// Whole numbers in quotes are more likely tags than values.
			if n, err := s.vector(nil); err == nil && (!slices.Contains(s.text[from:s.at], '"') || slices.Contains(s.text[from:s.at], '.')) {
				f.length = n
			}
			s.at = from
		}
		value, err := s.skip()
		if first != 'n' {
			f.types.Add(string(value[:min(len(value), longestNumber)]), first == '"' || len(value) > longestNumber)
		}
		if v, ok := number.Parse(value); ok && first != '"' {
			if f.numbers++; f.numbers <= columns.CounterRows && columns.NeedsValues(f.name) {
				f.first = append(f.first, v)
			}
		} else if first == '"' || first == 't' || first == 'f' {
			if f.words++; f.words <= table.NumeralRows {
				f.cells = append(f.cells, string(value))
			}
		}
		return err
	}
	for len(text) > 0 {
		line++
		s.at = 0
		if s.text, text = chunk.Line(text); s.peek() == 0 && s.at == len(s.text) {
			continue
		}
		if line == 1 && wholeDocument().Match(s.text[:min(len(s.text), 80)]) {
			return line, errors.New("this is one JSON document, not JSON Lines; put each row on a line of its own, as jq -c '.[]' does")
		}
		if err := s.line(visit); err != nil {
			return line, err
		}
	}
	return 0, nil
}

// kind says what a field holds.
func (f field) kind() columns.Kind {
	switch {
	case f.length > 0:
		return columns.Vector
	case f.numbers > 0 && f.numbers >= f.words:
		return columns.Number
	case f.words > 0:
		return columns.Countable
	}
	return columns.Empty
}

// assign gives each field its use.
func (p *plan) assign(opts options.Read) error {
	if len(p.fields) == 0 {
		return errors.New("there is no data: it is empty, or holds only blank lines")
	}
	typed := make([]columns.Column, len(p.fields))
	for i, f := range p.fields {
		typed[i] = columns.Column{Name: f.name, Kind: f.kind(), Cells: f.cells, First: f.first}
		if typed[i].Kind == columns.Countable {
			numerals, err := table.NumeralsOf(opts, f.cells)
			if err != nil {
				return err
			}
			p.fields[i].numerals = numerals
			numerals.Describe(&typed[i])
			typed[i].Spelled = columns.SpelledLength(f.cells[0])
		}
	}
	roles, err := columns.Assign(opts, typed)
	if err != nil {
		return err
	}
	p.roles, p.takesAll = roles, roles.Vector < 0 && len(opts.Columns) == 0 && opts.Expect.Cols == 0
	excluded, _ := columns.Find("Exclude", opts.Exclude, roles.Names, len(typed)) // Assign has checked them
	for _, i := range excluded {
		p.fields[i].excluded = true
	}
	p.vector, p.weighted, p.left, p.unasked = roles.Vector, roles.Weight >= 0, columns.Pick(roles.Names, roles.Skipped), roles.Unasked
	p.schema = matrix.Schema{
		Cols: len(roles.Variables), Names: columns.Pick(roles.Names, roles.Variables),
		LabelNames: columns.Pick(roles.Names, roles.Labels), ID: roles.ID, Places: roles.Places(), Answers: roles.Answers,
	}
	for use, fields := range map[use][]int{variable: roles.Variables, label: roles.Labels, weight: {roles.Weight}, vector: {roles.Vector}} {
		for slot, i := range fields {
			if i >= 0 {
				p.fields[i].use, p.fields[i].slot = use, slot
			}
		}
	}
	layout := &p.schema.Layout
	for _, i := range roles.Labels {
		table.SetType(layout, p.fields[i].name, p.fields[i].types.Type())
	}
	if p.vector >= 0 {
		p.schema.Cols = p.fields[p.vector].length
		if layout.List = p.fields[p.vector].name; layout.List != "" {
			layout.Form = matrix.FormList
		}
	}
	if p.schema.Cols > source.MaxColumns {
		return fmt.Errorf("the vectors are longer than the limit of %d columns", source.MaxColumns)
	}
	for _, text := range opts.NA {
		if value, ok := number.Parse([]byte(text)); ok {
			p.na = append(p.na, value)
		}
	}
	return nil
}
