package jsonl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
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
	numbers, words int // in the sample
	length         int // of its first list of numbers
	use            use
	slot           int // its place among the variables or the labels
}

// plan says how to parse every line.
type plan struct {
	fields   []field
	index    map[string]int
	vector   int // the field that holds the variables, or -1 if each has its own
	weighted bool
	unasked  bool // whether a field is ignored that no option leaves out
	na       []float64
	schema   matrix.Schema
}

var wholeDocument = regexp.MustCompile(`^\s*(\[\s*([\[{]|$)|\{\s*$)`)

// survey lists the fields in the sample. An error comes with its line, from 1.
func (p *plan) survey(text []byte) (line int, err error) {
	p.index = map[string]int{}
	s := new(scanner)
	visit := func() error {
		i, ok := p.index[string(s.path)]
		if !ok {
			if err := source.CheckText(s.path); err != nil {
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
		if _, ok := number.Parse(value); ok && first != '"' {
			f.numbers++
		} else if first == '"' || first == 't' || first == 'f' {
			f.words++
		}
		return err
	}
	for len(text) > 0 {
		line++
		s.at = 0
		if s.text, text = chunk.Line(text); s.peek() == 0 && s.at == len(s.text) {
			continue
		}
		if line == 1 && wholeDocument.Match(s.text[:min(len(s.text), 80)]) {
			return line, errors.New("this is one JSON document, not JSON Lines; put each row on a line of its own, as jq -c '.[]' does")
		}
		if err := s.line(visit); err != nil {
			return line, err
		}
	}
	return 0, nil
}

func (p *plan) names(keep func(field) bool) (names []string) {
	for _, f := range p.fields {
		if keep(f) {
			names = append(names, f.name)
		}
	}
	return names
}

// findVector sets the field that holds the variables, if one does.
func (p *plan) findVector(opts options.Read, roles []columns.Role) error {
	p.vector = -1
	lists := p.names(func(f field) bool { return f.length > 0 && roles[p.index[f.name]] != columns.Excluded })
	switch at := slices.IndexFunc(lists, func(name string) bool { return name == opts.Field }); {
	case opts.Field != "" && at < 0 && len(lists) == 0:
		return fmt.Errorf("Options.Field: no field holds a list of numbers, and so %q does not", opts.Field)
	case opts.Field != "" && at < 0:
		return fmt.Errorf("Options.Field: there is no list of numbers %q; %s", opts.Field, columns.Suggest(opts.Field, lists))
	case opts.Field != "":
		p.vector = p.index[opts.Field]
	case slices.ContainsFunc(p.fields, func(f field) bool { return f.length == 0 && roles[p.index[f.name]] == columns.Variable }):
	case len(lists) > 1:
		return fmt.Errorf("the fields %s all hold lists of numbers; choose one with Options.Field", columns.List(lists))
	case len(lists) == 1:
		p.vector = p.index[lists[0]]
	}
	return nil
}

// assign gives each field its use.
func (p *plan) assign(opts options.Read) error {
	if len(p.fields) == 0 {
		return errors.New("there is no data: it is empty, or holds only blank lines")
	}
	names := p.names(func(field) bool { return true })
	roles, err := columns.Roles(opts, names, len(names))
	if err != nil {
		return err
	}
	if err := p.findVector(opts, roles); err != nil {
		return err
	}
	for i := range p.fields {
		f := &p.fields[i]
		numeric := f.numbers > 0 && f.numbers >= f.words
		switch role := roles[i]; {
		case i == p.vector:
			f.use, p.schema.Cols = vector, f.length
		case role == columns.Excluded:
		case role == columns.Weight:
			f.use, p.weighted = weight, true
		case p.vector < 0 && (role == columns.Variable || role == columns.Auto && numeric):
			f.use, f.slot = variable, p.schema.Cols
			p.schema.Cols++
			p.schema.Names = append(p.schema.Names, f.name)
		case role == columns.Label || f.words > 0 && !numeric || p.vector >= 0 && numeric:
			f.use, f.slot = label, len(p.schema.LabelNames)
			p.schema.LabelNames = append(p.schema.LabelNames, f.name)
		case role == columns.Auto:
			p.unasked = true
		}
	}
	if id := columns.ID(opts, names, len(names)); id >= 0 {
		p.schema.ID = p.fields[id].slot
	}
	switch {
	case p.schema.Cols == 0:
		return fmt.Errorf("no field holds numbers or a list of them; the fields are %s", columns.List(names))
	case p.schema.Cols > source.MaxColumns:
		return fmt.Errorf("the vectors are longer than the limit of %d columns", source.MaxColumns)
	}
	for _, text := range opts.NA {
		if value, ok := number.Parse([]byte(text)); ok {
			p.na = append(p.na, value)
		}
	}
	return nil
}
