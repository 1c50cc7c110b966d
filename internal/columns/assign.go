package columns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Kind is what a column holds, as its format declares or its first rows show.
type Kind uint8

// The kinds. The last two have a whole row of the matrix in each cell.
const (
	Nested      Kind = iota // has no place in a matrix
	Empty                   // nothing so far; left out unless an option names it
	Text                    // also dates and categories
	Countable               // a label, but it can be read as numbers if an option says so
	Number                  // a variable, unless a vector is
	WholeVector             // lists of integers, which may be tags; the variables only if nothing else is
	Vector                  // lists of numbers
)

// Column is a column of a format that has names and types.
type Column struct {
	Name   string
	Kind   Kind
	Opaque bool // it cannot be carried as a label

	Numerals bool      // it is text, and its first cells are all numbers
	Spelled  int       // it is text, and this is the [SpelledLength] of its first cell
	Cells    []string  // up to NamingRows of its first cells, if it is text; only those of the first such column are needed
	First    []float64 // up to CounterRows of its first values, if [NeedsValues] and they are known
}

// Plan says what becomes of each column, by its position.
type Plan struct {
	Names             []string // of all the columns
	Variables, Labels []int
	Vector, Weight    int   // -1 if there is none; a vector holds all the variables
	ID                int   // which of the labels names the rows
	Identifiers       []int // the labels that hold numbers, and that no option named
	Numerals          []int // the labels that are numbers stored as text, and do not seem to be identifiers
	Skipped           []int // what can be neither
	Unasked           bool  // whether any was skipped that no option leaves out
	Answers           *matrix.Answers
}

// Places returns the plan as a schema has it.
func (p Plan) Places() *matrix.Places {
	return &matrix.Places{Names: p.Names, Variables: p.Variables, Labels: p.Labels}
}

// Assign gives typed columns their roles. The caller adds the file's name to an error.
func Assign(o options.Read, all []Column) (p Plan, err error) {
	for _, c := range all {
		p.Names = append(p.Names, c.Name)
	}
	roles, err := Roles(o, p.Names, len(all))
	if err != nil {
		return p, err
	}
	err = Categorize(o, p.Names, roles, func(j int) bool {
		return all[j].Kind == Text || all[j].Kind == Countable && (!all[j].Numerals || roles[j] == Auto || o.Expect.Cols > 0)
	})
	if err != nil {
		return p, err
	}
	aside := SetAside(o, all, roles)
	if p.Vector, err = chooseVector(o.Field, o.Expect.Field, all, p.Names, roles); err != nil {
		return p, err
	}
	if j := p.Vector; j >= 0 && o.Field == "" && len(o.Columns) == 0 && OtherField(o.Expect.Field, p.Names[j]) {
		return p, &matrix.AmbiguityError{
			Saw:      fmt.Sprintf("the model was fitted to the lists in %q, and these are in %q; its results hold only for vectors of the same kind", o.Expect.Field, p.Names[j]),
			Readings: []matrix.Reading{{If: "they are of that kind", Use: "Options.Field " + run.Word(p.Names[j])}},
		}
	}
	if p.Weight = -1; p.Vector < 0 {
		p.Identifiers = aside
	}
	for j, c := range all {
		role, single := roles[j], c.Kind > Nested && c.Kind <= Number
		switch {
		case role == Excluded || j == p.Vector:
		case (role == Variable || role == Weight) && c.Kind == Text:
			return p, fmt.Errorf("column %q does not hold single numbers, but text or dates; store it as numbers, or choose other columns", c.Name)
		case (role == Variable || role == Weight) && !single:
			return p, fmt.Errorf("column %q does not hold single numbers", c.Name)
		case role == Weight:
			p.Weight = j
		case role == Variable || role == Auto && c.Kind == Number && p.Vector < 0:
			p.Variables = append(p.Variables, j)
		case c.Opaque || role != Label && (!single || c.Kind == Empty):
			p.Skipped, p.Unasked = append(p.Skipped, j), p.Unasked || role != Spare
		case role == Label || c.Kind != Number || p.Vector >= 0:
			p.Labels = append(p.Labels, j)
		}
	}
	scores := firstScore(all, p.Variables)
	for _, j := range p.Labels {
		if roles[j] == Auto && p.Vector < 0 {
			if err := CheckSpelled(o, p.Names, j, all[j].Spelled, len(p.Variables)); err != nil {
				return p, err
			}
		}
		if c := all[j]; c.Numerals && roles[j] == Auto && p.Vector < 0 && j >= scores && !identifies(c.Name, true) {
			p.Numerals = append(p.Numerals, j)
		}
	}
	p.Answers = Answers(o, p.Names, len(all), p.Labels, aside)
	switch p.ID = max(0, slices.Index(p.Labels, ID(o, p.Names, len(all)))); {
	case countsEvents(o):
	case p.Vector >= 0 && p.Variables != nil:
		return p, fmt.Errorf("the variables are either the list %q or columns such as %q, not both", p.Names[p.Vector], p.Names[p.Variables[0]])
	case TakesWords(o) && p.Labels != nil:
	case p.Variables == nil && p.Numerals != nil:
		return p, fmt.Errorf("%w, except as text; Options.Columns %s reads those", ErrNoNumbers, Spell(p.Names, p.Numerals))
	case p.Vector < 0 && p.Variables == nil:
		return p, fmt.Errorf("%w or lists of them; the columns are %s%s", ErrNoNumbers, List(p.Names), WordsHint(o, p.Answers))
	}
	return p, nil
}

// ErrNoNumbers is wrapped by the error of [Assign] if nothing is left to analyse.
var ErrNoNumbers = errors.New("no column holds numbers")

// OtherField reports whether two columns of lists both have names, and those differ.
func OtherField(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }

// AskFields is the stop at parts of a data set, such as "files", whose lists have different names.
func AskFields(parts string, fields []string) *matrix.AmbiguityError {
	return &matrix.AmbiguityError{
		Saw:      "the " + parts + " have their lists under different names, " + List(fields) + ", and only vectors of one kind make a data set",
		Readings: []matrix.Reading{{If: "they are of one kind", Use: "Options.Field " + run.Word(strings.Join(fields, ","))}},
	}
}

// chooseVector returns the column that holds all the variables, or -1. Unless
// field names one, it prefers the one that a model was fitted to.
func chooseVector(field, fitted string, all []Column, names []string, roles []Role) (int, error) {
	where := func(wanted func(Kind, Role) bool) []int {
		return slices.DeleteFunc(Count(len(all)), func(j int) bool { return !wanted(all[j].Kind, roles[j]) })
	}
	if field != "" {
		found := findSome([]string{field}, names, len(all)) // files that are read together may each have one
		if _, err := Find("Field", []string{field}, names, len(all)); found == nil && err != nil {
			return 0, err
		}
		if len(found) != 1 || all[found[0]].Kind < WholeVector {
			return 0, matrix.OptionErrorf("Field", "%q is not one column of lists of numbers", field)
		}
		return found[0], nil
	}
	lists := where(func(k Kind, r Role) bool { return k >= WholeVector && r <= Variable })
	if own := NewIndex(Pick(names, lists)).Find(fitted); fitted != "" && len(own) == 1 {
		return lists[own[0]], nil
	}
	offered := where(func(k Kind, r Role) bool { return k == Vector && r <= Variable })
	if len(offered) == 0 && len(where(func(k Kind, r Role) bool { return k == Number && r <= Variable })) == 0 {
		offered = where(func(k Kind, r Role) bool { return k == WholeVector && r <= Variable })
	}
	switch len(offered) {
	case 0:
		return -1, nil
	case 1:
		return offered[0], nil
	}
	return 0, fmt.Errorf("the columns %s all hold lists of numbers; choose one with Options.Field", List(Pick(names, offered)))
}
