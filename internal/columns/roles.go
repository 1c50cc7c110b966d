package columns

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// Role is what the options make of a column.
type Role uint8

// The roles.
const (
	Auto     Role = iota // a variable if it holds numbers, a label if text
	Variable             // named by Options.Columns or by the model; it must hold numbers
	Spare                // not among the chosen variables: a label if it holds text, else left out
	Label                // named by Options.ID
	Weight               // named by Options.Weights
	Excluded             // named by Options.Exclude
)

// Roles returns the role of each of a file's columns; names is nil if they have
// none. Variables keep the order of the file. Options.ID, Options.Weights and Options.Exclude
// take a column out of a range in Options.Columns. The caller adds the file's name
// to an error.
func Roles(o options.Read, names []string, cols int) ([]Role, error) {
	roles := make([]Role, cols)
	chosen, err := Find("Columns", o.Columns, names, cols)
	if err != nil {
		return nil, err
	}
	if len(o.Columns) == 0 {
		chosen = among(names, o.Expect.Names)
	}
	if len(chosen) > 0 {
		for j := range roles {
			roles[j] = Spare
		}
	}
	for _, j := range chosen {
		roles[j] = Variable
	}
	named := map[Role]string{Label: "ID", Weight: "Weights", Excluded: "Exclude"}
	for role, specs := range [][]string{Label: o.ID, Weight: {o.Weights}, Excluded: o.Exclude} {
		role := Role(role)
		if role == Weight && o.Weights == "" {
			continue
		}
		columns, err := Find(named[role], specs, names, cols)
		if err != nil {
			return nil, err
		}
		if role == Weight && len(columns) != 1 {
			return nil, fmt.Errorf("Options.Weights takes one column, but %q is %d", o.Weights, len(columns))
		}
		for _, j := range columns {
			if other := roles[j]; other >= Label && other != role {
				return nil, fmt.Errorf("column %s is named by both Options.%s and Options.%s", Name(names, j), named[other], named[role])
			}
			roles[j] = role
		}
	}
	for _, j := range among(names, o.Expect.LabelNames) {
		if roles[j] == Spare || roles[j] == Auto && names[j] != "" {
			roles[j] = Label
		}
	}
	if cols > 0 && !slices.Contains(roles, Auto) && !slices.Contains(roles, Variable) {
		return nil, errors.New("Options.ID, Options.Weights and Options.Exclude leave no column to analyse")
	}
	return roles, nil
}

// ID returns the column that names the rows, which is the first of Options.ID or
// else the one that named the model's, or -1. The options must have passed [Roles].
func ID(o options.Read, names []string, cols int) int {
	found, _ := Find("ID", o.ID[:min(1, len(o.ID))], names, cols)
	if c := o.Expect; c.ID >= 0 && c.ID < len(c.LabelNames) {
		found = append(found, among(names, c.LabelNames[c.ID:c.ID+1])...)
	}
	return append(found, -1)[0]
}

// Name returns a column's quoted name, or else its position from 1.
func Name(names []string, j int) string {
	if j < len(names) && names[j] != "" {
		return strconv.Quote(names[j])
	}
	return strconv.Itoa(j + 1)
}

// among returns the columns that have any of some names.
func among(names, wanted []string) (columns []int) {
	index := NewIndex(names)
	for _, name := range wanted {
		columns = append(columns, index.Find(name)...)
	}
	return columns
}

// Find returns the columns, from 0, that the values of an option stand for.
// Each is a name, a position from 1, a range of either ("2-5", "a:d", "3-"), or
// a list of those with commas. A name wins over every other reading.
func Find(option string, specs, names []string, cols int) ([]int, error) {
	var columns []int
	f := finder{NewIndex(names), names, cols}
	for _, spec := range specs {
		parts := []string{spec}
		if len(f.Find(spec)) == 0 {
			parts = strings.Split(spec, ",")
		}
		for _, part := range parts {
			from, to, err := f.findRange(part)
			if err != nil {
				return nil, &matrix.OptionError{Option: option, Problem: err.Error()}
			}
			for j := from; j <= to; j++ {
				columns = append(columns, j)
			}
		}
	}
	return columns, nil
}

type finder struct {
	Index
	names []string
	cols  int
}

// findRange returns the first and last column of a range or a single column.
func (f finder) findRange(spec string) (from, to int, err error) {
	from, err = f.findOne(spec)
	if err == nil {
		return from, from, nil
	}
	for at, c := range spec {
		if c != '-' && c != ':' || at == 0 {
			continue
		}
		from, fromErr := f.findOne(spec[:at])
		if fromErr != nil {
			continue
		}
		if at == len(spec)-1 {
			return from, f.cols - 1, nil
		}
		to, toErr := f.findOne(spec[at+1:])
		switch {
		case toErr == nil && from <= to:
			return from, to, nil
		case toErr == nil:
			err = fmt.Errorf("the range %q runs backwards", spec)
		case c == ':' || isPosition(spec[:at]):
			err = toErr
		}
	}
	return 0, 0, err
}

func isPosition(spec string) bool {
	_, err := strconv.ParseUint(strings.TrimSpace(spec), 10, 63)
	return err == nil
}

func (f finder) findOne(spec string) (int, error) {
	switch matches := f.Find(spec); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return 0, fmt.Errorf("columns %d and %d are both named %q; give a position", matches[0]+1, matches[1]+1, spec)
	case isPosition(spec):
		position, _ := strconv.Atoi(strings.TrimSpace(spec))
		if position < 1 || position > f.cols {
			return 0, fmt.Errorf("there is no column %d; positions run from 1 to %d", position, f.cols)
		}
		return position - 1, nil
	case len(f.names) == 0:
		return 0, fmt.Errorf("there is no column %q; the columns have no names, so give a position from 1 to %d", spec, f.cols)
	}
	return 0, fmt.Errorf("there is no column %q; %s", spec, Suggest(spec, f.names))
}
