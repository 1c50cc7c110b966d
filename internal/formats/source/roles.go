package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Role is what the options make of a column.
type Role uint8

// The roles.
const (
	Auto     Role = iota // a variable if it holds numbers, a label if text
	Variable             // named by --columns or by the model; it must hold numbers
	Spare                // not among the chosen variables: a label if it holds text, else left out
	Label                // named by --id
	Weight               // named by --weights
	Excluded             // named by --exclude
)

// Selects reports whether any option chooses columns.
func (o Options) Selects() bool {
	return len(o.ID)+len(o.Columns)+len(o.Exclude) > 0 || o.Weights != ""
}

// Roles returns the role of each of a file's columns; names is nil if they have
// none. Variables keep the order of the file. --id, --weights and --exclude
// take a column out of a range in --columns. The caller adds the file's name
// to an error.
func (o Options) Roles(names []string, cols int) ([]Role, error) {
	roles := make([]Role, cols)
	chosen, err := FindColumns("--columns", o.Columns, names, cols)
	if err != nil {
		return nil, err
	}
	if len(o.Columns) == 0 {
		chosen = wanted(o.Wanted, names)
	}
	if len(chosen) > 0 {
		for j := range roles {
			roles[j] = Spare
		}
	}
	for _, j := range chosen {
		roles[j] = Variable
	}
	flags := map[Role]string{Label: "--id", Weight: "--weights", Excluded: "--exclude"}
	for role, specs := range [][]string{Label: o.ID, Weight: {o.Weights}, Excluded: o.Exclude} {
		role := Role(role)
		if role == Weight && o.Weights == "" {
			continue
		}
		columns, err := FindColumns(flags[role], specs, names, cols)
		if err != nil {
			return nil, err
		}
		if role == Weight && len(columns) != 1 {
			return nil, fmt.Errorf("--weights takes one column, but %q is %d", o.Weights, len(columns))
		}
		for _, j := range columns {
			if other := roles[j]; other >= Label && other != role {
				return nil, fmt.Errorf("column %s is named by both %s and %s", ColumnName(names, j), flags[other], flags[role])
			}
			roles[j] = role
		}
	}
	for _, j := range wanted(o.WantedLabels, names) {
		if roles[j] == Spare {
			roles[j] = Label
		}
	}
	if cols > 0 && !slices.Contains(roles, Auto) && !slices.Contains(roles, Variable) {
		return nil, errors.New("--id, --weights and --exclude leave no column to analyse")
	}
	return roles, nil
}

// ColumnName returns a column's quoted name, or else its position from 1.
func ColumnName(names []string, j int) string {
	if j < len(names) && names[j] != "" {
		return strconv.Quote(names[j])
	}
	return strconv.Itoa(j + 1)
}

// wanted returns the columns that a model names, or nil if it names none of them.
func wanted(model, names []string) []int {
	set := make(map[string]bool, len(model))
	for _, name := range model {
		set[Fold(name)] = true
	}
	var columns []int
	for j, name := range names {
		if len(set) > 0 && set[Fold(name)] {
			columns = append(columns, j)
		}
	}
	return columns
}

// Fold returns a name without its case and surrounding spaces.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// FindColumns returns the columns, from 0, that the values of a flag stand for.
// Each is a name, a position from 1, a range of either ("2-5", "a:d", "3-"), or
// a list of those with commas. A name wins over every other reading.
func FindColumns(flag string, specs, names []string, cols int) ([]int, error) {
	var columns []int
	for _, spec := range specs {
		parts := []string{spec}
		if len(named(spec, names)) == 0 {
			parts = strings.Split(spec, ",")
		}
		for _, part := range parts {
			from, to, err := findRange(part, names, cols)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			for j := from; j <= to; j++ {
				columns = append(columns, j)
			}
		}
	}
	return columns, nil
}

// findRange returns the first and last column of a range or a single column.
func findRange(spec string, names []string, cols int) (from, to int, err error) {
	from, err = findOne(spec, names, cols)
	if err == nil {
		return from, from, nil
	}
	for at, c := range spec {
		if c != '-' && c != ':' || at == 0 {
			continue
		}
		from, fromErr := findOne(spec[:at], names, cols)
		if fromErr != nil {
			continue
		}
		if at == len(spec)-1 {
			return from, cols - 1, nil
		}
		to, toErr := findOne(spec[at+1:], names, cols)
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

func findOne(spec string, names []string, cols int) (int, error) {
	switch matches := named(spec, names); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return 0, fmt.Errorf("columns %d and %d are both named %q; give a position", matches[0]+1, matches[1]+1, spec)
	case isPosition(spec):
		position, _ := strconv.Atoi(strings.TrimSpace(spec))
		if position < 1 || position > cols {
			return 0, fmt.Errorf("there is no column %d; positions run from 1 to %d", position, cols)
		}
		return position - 1, nil
	case len(names) == 0:
		return 0, fmt.Errorf("there is no column %q; the columns have no names, so give a position from 1 to %d", spec, cols)
	}
	return 0, fmt.Errorf("there is no column %q; %s", spec, Suggest(spec, names))
}

// named returns the columns with exactly that name or, failing that, with that
// name in another case or with other surrounding spaces.
func named(spec string, names []string) []int {
	var exact, loose []int
	trimmed := strings.TrimSpace(spec)
	for j, name := range names {
		if name == spec {
			exact = append(exact, j)
		} else if strings.EqualFold(strings.TrimSpace(name), trimmed) {
			loose = append(loose, j)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}
