package columns

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format/options"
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
	for _, j := range findSome(o.Keep, names, cols) {
		roles[j] = Auto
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
	if countsEvents(o) {
		for j := range roles {
			if roles[j] != Label {
				roles[j] = Excluded
			}
		}
	} else if cols > 0 && len(o.Categories) == 0 && !slices.Contains(roles, Auto) && !slices.Contains(roles, Variable) {
		return nil, errors.New("Options.ID, Options.Weights and Options.Exclude leave no column to analyse")
	}
	return roles, nil
}

// countsEvents reports whether only the two IDs of triplets are read, with no variable.
func countsEvents(o options.Read) bool { return len(o.Triplets) > 0 && len(o.Columns) == 0 }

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

// findSome is [Find] for values of which some parts may stand for no column.
func findSome(specs, names []string, cols int) (columns []int) {
	for _, spec := range specs {
		found, err := Find("", []string{spec}, names, cols)
		if parts := strings.Split(spec, ","); err != nil && len(parts) > 1 {
			found = findSome(parts, names, cols)
		}
		columns = append(columns, found...)
	}
	return columns
}

// among returns the columns that have any of some names.
func among(names, wanted []string) (columns []int) {
	index := NewIndex(names)
	for _, name := range wanted {
		columns = append(columns, index.Find(name)...)
	}
	return columns
}
