// Package columnar turns the typed columns of Parquet and Arrow into rows.
package columnar

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// Class is what a column holds.
type Class int

// The classes.
const (
	Other   Class = iota // nested values that have no place in a matrix
	Text                 // also dates, times and categories
	Flag                 // true or false: a label, unless asked for as a variable
	Integer              // a whole number
	Real                 // a float or a decimal
)

// Field is a column. Those of a struct are named parent.child.
type Field struct {
	Name    string
	Class   Class
	List    bool           // each row holds a list of the class
	Element matrix.Element // Float32, Float16 or else Float64
}

// column is a field, or the fields of one of Spark's vectors.
type column struct {
	Field
	field         int // for a vector, that of its values
	size, indices int // the other fields of a vector, or -1
}

// columnsOf joins each struct of size, indices and values into one list.
func columnsOf(fields []Field) (all []column) {
	vectors := map[string]column{}
	for i, f := range fields {
		stem, ok := strings.CutSuffix(f.Name, ".values")
		if !ok || !f.List || f.Class < Integer {
			continue
		}
		c := column{f, i, slices.Index(fields, Field{Name: stem + ".size", Class: Integer}), slices.Index(fields, Field{Name: stem + ".indices", Class: Integer, List: true})}
		if c.Name = stem; c.size >= 0 && c.indices >= 0 {
			vectors[stem] = c
		}
	}
	for i, f := range fields {
		vector, within := vectors[f.Name[:max(0, strings.LastIndexByte(f.Name, '.'))]]
		if !within {
			all = append(all, column{f, i, -1, -1})
		} else if vector.field == i {
			all = append(all, vector)
		}
	}
	return all
}

// plan says what becomes of each column.
type plan struct {
	variables, labels []column
	list, weight      *column
	skipped           []string
	unasked           bool // whether any was skipped that no option leaves out
	id                int  // the label that names the rows
}

// pandasIndex returns the columns in which pandas stored a table's index.
func pandasIndex(metadata string) (names []string) {
	var parsed struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	if json.Unmarshal([]byte(metadata), &parsed) != nil {
		return nil
	}
	for _, entry := range parsed.Index {
		if name := ""; json.Unmarshal(entry, &name) == nil { // a range is an object, and has no column
			names = append(names, name)
		}
	}
	return names
}

func namesOf(all []column) (names []string) {
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

func newPlan(fields []Field, index []string, opts options.Read) (*plan, error) {
	all := columnsOf(fields)
	roles, err := columns.Roles(opts, namesOf(all), len(all))
	if err != nil {
		return nil, err
	}
	p, id := new(plan), columns.ID(opts, namesOf(all), len(all))
	if p.list, err = chooseList(all, roles, opts); err != nil {
		return nil, err
	}
	for j, c := range all {
		role, scalar := roles[j], !c.List && c.Class != Other
		if role == columns.Auto && (p.list != nil || slices.Contains(index, c.Name)) {
			role = columns.Label
		}
		switch {
		case role == columns.Excluded || p.list != nil && p.list.field == c.field:
		case (role == columns.Variable || role == columns.Weight) && (!scalar || c.Class == Text):
			return nil, fmt.Errorf("column %q does not hold one number in each row", c.Name)
		case role == columns.Weight:
			p.weight = &c
		case !scalar:
			p.skipped, p.unasked = append(p.skipped, c.Name), p.unasked || role != columns.Spare
		case role == columns.Variable || role == columns.Auto && c.Class >= Integer:
			p.variables = append(p.variables, c)
		case role != columns.Spare || c.Class < Integer:
			if j == id {
				p.id = len(p.labels)
			}
			p.labels = append(p.labels, c)
		}
	}
	switch {
	case p.list != nil && p.variables != nil:
		return nil, fmt.Errorf("the variables are either the list %q or columns such as %q, not both", p.list.Name, p.variables[0].Name)
	case p.list == nil && p.variables == nil:
		return nil, fmt.Errorf("none of its columns (%s) holds numbers or lists of numbers", columns.List(namesOf(all)))
	}
	return p, nil
}

// chooseList returns the list that holds the variables, or nil if columns do.
func chooseList(all []column, roles []columns.Role, opts options.Read) (*column, error) {
	if opts.Field != "" {
		found, err := columns.Find("Field", []string{opts.Field}, namesOf(all), len(all))
		if err != nil {
			return nil, err
		}
		if c := all[found[0]]; len(found) == 1 && c.List && c.Class >= Integer {
			return &c, nil
		}
		return nil, fmt.Errorf("Options.Field: %q is not a column of lists of numbers", opts.Field)
	}
	var reals, integers []column
	numbers := false
	for j, c := range all {
		switch {
		case roles[j] > columns.Variable || c.Class < Integer:
		case !c.List:
			numbers = true
		case c.Class == Real:
			reals = append(reals, c)
		default:
			integers = append(integers, c)
		}
	}
	if reals == nil && !numbers {
		reals = integers
	}
	switch len(reals) {
	case 0:
		return nil, nil
	case 1:
		return &reals[0], nil
	}
	return nil, fmt.Errorf("it has several lists of numbers (%s); choose one with Options.Field", columns.List(namesOf(reals)))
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
