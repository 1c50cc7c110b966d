// Package columnar turns the typed columns of Parquet and Arrow into rows.
package columnar

import (
	"slices"
	"strings"
	"time"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// Class is what a column holds.
type Class int

// The classes.
const (
	Other   Class = iota // nested values that have no place in a matrix
	Null                 // nothing but nulls
	Text                 // also dates, times and categories
	Flag                 // true or false: a label, unless asked for as a variable
	Coded                // a duration, period, category or index that is stored as a number; as a Flag
	Integer              // a whole number
	Real                 // a float or a decimal
)

// Field is a column. Those of a struct are named parent.child.
type Field struct {
	Name    string
	Class   Class
	List    bool           // each row holds a list of the class
	Element matrix.Element // Float32, Float16 or else Float64
	Decimal bool           // a Real that may have more digits than a float64
	Fixed   bool           // the type of a List gives its length

	Label matrix.LabelType // what a value stands for, if it is a plain number or flag

	Unit, Period string         // what a Coded field counts: a unit of time, or pandas' periods of a frequency
	Zone         *time.Location // of a time that has one
}

// column is a field, or the fields of one of Spark's vectors.
type column struct {
	Field
	field         int // for a vector, that of its values
	size, indices int // the other fields of a vector, or -1

	numerals *table.Numerals // if it is text that holds numbers
	spelled  int             // the length of a vector that its first text spells
	cells    []string        // its first texts, if no column before it has any
	first    []float64       // values, if its role depends on them
}

// columnsOf joins each struct of size, indices and values into one list.
func columnsOf(fields []Field) (all []column) {
	vectors := map[string]column{}
	for i, f := range fields {
		stem, ok := strings.CutSuffix(f.Name, ".values")
		if !ok || !f.List || f.Class < Integer {
			continue
		}
		integers := func(name string, list bool) int {
			return slices.IndexFunc(fields, func(f Field) bool { return f.Name == stem+name && f.Class == Integer && f.List == list })
		}
		c := column{Field: f, field: i, size: integers(".size", false), indices: integers(".indices", true)}
		if c.Name = stem; c.size >= 0 && c.indices >= 0 {
			vectors[stem] = c
		}
	}
	for i, f := range fields {
		vector, within := vectors[f.Name[:max(0, strings.LastIndexByte(f.Name, '.'))]]
		if !within {
			all = append(all, column{Field: f, field: i, size: -1, indices: -1})
		} else if vector.field == i {
			all = append(all, vector)
		}
	}
	return all
}

// plan says what becomes of each column.
type plan struct {
	columns.Plan
	variables, labels []column
	list, weight      *column
}

// kind says what a column holds.
func (c column) kind() columns.Kind {
	switch {
	case c.List && c.Class == Real:
		return columns.Vector
	case c.List && c.Class == Integer:
		return columns.WholeVector
	case c.List || c.Class == Other:
		return columns.Nested
	case c.Class == Text:
		return columns.Text
	case c.Class == Null:
		return columns.Empty
	case c.Class == Flag || c.Class == Coded:
		return columns.Countable
	}
	return columns.Number
}

func newPlan(all []column, opts options.Read) (*plan, error) {
	typed := make([]columns.Column, len(all))
	for j, c := range all {
		typed[j] = columns.Column{Name: c.Name, Kind: c.kind(), Opaque: c.List || c.Class == Other, Cells: c.cells, First: c.first, Spelled: c.spelled}
		c.numerals.Describe(&typed[j])
	}
	roles, err := columns.Assign(opts, typed)
	if err != nil {
		return nil, err
	}
	p := &plan{
		variables: columns.Pick(all, roles.Variables), labels: columns.Pick(all, roles.Labels),
		Plan: roles,
	}
	if roles.Vector >= 0 {
		p.list = &all[roles.Vector]
	}
	if roles.Weight >= 0 {
		p.weight = &all[roles.Weight]
	}
	return p, nil
}

// layout returns the shape of the rows in the file.
func (p *plan) layout() (layout matrix.Layout) {
	if p.list != nil {
		layout.Form, layout.List, layout.Fixed = matrix.FormList, p.list.Name, p.list.Fixed
	}
	for _, c := range p.labels {
		if c.Unit == "" && c.Period == "" {
			table.SetType(&layout, c.Name, c.Label)
		}
	}
	return layout
}

// IntegerLabel returns the type of label that holds such integers.
func IntegerLabel(bits int, unsigned bool) matrix.LabelType {
	switch {
	case bits == 64 && unsigned:
		return matrix.LabelUnsigned
	case bits == 64 || bits == 32 && unsigned:
		return matrix.LabelInteger
	}
	return matrix.LabelInt32
}

// element returns the widest type among the variables.
func (p *plan) element() matrix.Element {
	if p.list != nil {
		return p.list.Element
	}
	element := matrix.Float16
	for _, c := range p.variables {
		element = min(element, c.Element) // Float64, Float32 and Float16 rise in this order
	}
	return element
}
