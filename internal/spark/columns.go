package spark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// column is one column of a DataFrame.
type column struct {
	Name string `json:"name"`
	// Kind is float, number or text; floats or numbers for an array; vector for
	// one of Spark ML; or other.
	Kind string `json:"kind"`
}

func (c column) scalar() bool { return c.Kind == "float" || c.Kind == "number" }
func (c column) vector() bool { return c.Kind == "floats" || c.Kind == "numbers" || c.Kind == "vector" }

// selection gives the positions of the columns in each role.
type selection struct {
	Variables []int  `json:"variables"` // scalars, or one column of vectors
	Weights   []int  `json:"weights"`   // at most one
	Labels    []int  `json:"labels"`
	Type      string `json:"type"` // what Spark casts the variables to
}

// chooser gives a DataFrame's columns their roles.
type chooser struct {
	selection
	columns []column
	sample  [][]string // the first rows, if all columns are text
	names   []string
	guessed []string // the labels that no option named
}

func newChooser(a answer) *chooser {
	c := &chooser{columns: a.Columns, sample: a.Sample, selection: selection{Weights: []int{}, Labels: []int{}}}
	for _, column := range a.Columns {
		c.names = append(c.names, column.Name)
	}
	return c
}

func (c *chooser) choose(opts options.Read) error {
	roles, err := columns.Roles(opts, c.names, len(c.names))
	if err != nil {
		return err
	}
	field, err := c.field(opts.Field, roles)
	if err != nil {
		return err
	}
	for j, role := range roles {
		column := c.columns[j]
		switch {
		case j == field:
			c.Variables = []int{j}
		case role == columns.Excluded, column.vector() && role != columns.Label && role != columns.Weight:
		case role == columns.Label:
			c.Labels = append(c.Labels, j)
		case role == columns.Weight || role == columns.Variable:
			if !column.scalar() && column.Kind != "text" {
				return fmt.Errorf("column %q does not hold single numbers", column.Name)
			}
			if role == columns.Weight {
				c.Weights = []int{j}
			} else {
				c.Variables = append(c.Variables, j)
			}
		case field >= 0 || !c.numeric(j):
			c.Labels, c.guessed = append(c.Labels, j), append(c.guessed, column.Name)
		case role == columns.Auto:
			c.Variables = append(c.Variables, j)
		}
	}
	if c.Variables == nil {
		return errNoNumbers
	}
	c.Type = "float"
	for _, j := range c.Variables {
		if kind := c.columns[j].Kind; kind == "text" {
			c.Type = "string" // the workers parse it, and can say which cell is wrong
		} else if c.Type == "float" && kind != "float" && kind != "floats" {
			c.Type = "double"
		}
	}
	return nil
}

// field returns the column of vectors that holds the variables, or -1.
func (c *chooser) field(name string, roles []columns.Role) (int, error) {
	var chosen, offered []int
	for j, role := range roles {
		if role == columns.Variable {
			chosen = append(chosen, j)
		} else if role == columns.Auto && c.columns[j].vector() {
			offered = append(offered, j)
		}
	}
	isVector := func(j int) bool { return c.columns[j].vector() }
	if name != "" {
		named, err := columns.Find("Field", []string{name}, c.names, len(c.names))
		if err != nil {
			return 0, err
		}
		if len(named) != 1 || !isVector(named[0]) {
			return 0, fmt.Errorf("Options.Field: %q is not one column of numeric arrays or vectors", name)
		}
		if !slices.Contains(chosen, named[0]) {
			chosen = append(chosen, named[0])
		}
	}
	switch {
	case slices.ContainsFunc(chosen, isVector) && len(chosen) > 1:
		return 0, errors.New("the variables are either one column of vectors or columns of numbers, but both kinds or several vectors are chosen")
	case slices.ContainsFunc(chosen, isVector):
		return chosen[0], nil
	case len(offered) > 1:
		return 0, fmt.Errorf("the columns %s all hold vectors; choose one with Options.Field", columns.List(columns.Pick(c.names, offered)))
	case len(offered) == 1:
		return offered[0], nil
	}
	return -1, nil
}

// numeric reports whether a column is a variable unless the options say otherwise.
func (c *chooser) numeric(j int) bool {
	if name := c.names[j]; strings.HasPrefix(name, "__index_level_") || name == "_c0" && !c.unnamed() {
		return false // the row index, as pandas and R write it
	}
	if c.columns[j].Kind != "text" || len(c.sample) == 0 {
		return c.columns[j].scalar()
	}
	lead := 0 // of numbers over words, so that a slip is an error and not a reason to drop the column
	for _, row := range c.sample {
		text := []byte(strings.TrimSpace(row[j]))
		if _, ok := number.Parse(text); ok {
			lead++
		} else if !table.IsMissing(text) {
			lead--
		}
	}
	return lead >= 0
}

// unnamed reports whether Spark made the names up, for CSV without a header.
func (c *chooser) unnamed() bool {
	for j, name := range c.names {
		if name != fmt.Sprint("_c", j) {
			return false
		}
	}
	return true
}

func (c *chooser) namesAreNumbers() bool {
	return !slices.ContainsFunc(columns.Pick(c.names, c.Variables), func(name string) bool {
		_, ok := number.Parse([]byte(strings.TrimSpace(name)))
		return !ok
	})
}

func (c *chooser) remarks() []matrix.Remark {
	if c.guessed == nil {
		return nil
	}
	return []matrix.Remark{matrix.Decision.Remark("columns-as-labels", "taken as labels, not variables: %s", columns.List(c.guessed))}
}

// layout describes the choice. The length of vectors is not yet known.
func (c *chooser) layout() layout {
	l := layout{Weights: cmp.Or(columns.Pick(c.names, c.Weights)...), Stored: len(c.Variables)}
	if c.Type == "float" {
		l.Schema.Element = matrix.Float32
	}
	if first := c.columns[c.Variables[0]]; first.vector() {
		l.Field = first.Name
	} else if l.Schema.Cols = len(c.Variables); !c.unnamed() {
		l.Schema.Names = columns.Pick(c.names, c.Variables)
	}
	l.Schema.LabelNames = columns.Pick(c.names, c.Labels)
	return l
}
