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
	field   string // the column of vectors, if the variables are in one
	aside   []matrix.Remark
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
	all := make([]columns.Column, len(c.columns))
	for j, name := range c.names {
		all[j] = columns.Column{Name: name, Kind: c.kind(j)}
	}
	plan, err := columns.Assign(opts, all)
	if errors.Is(err, columns.ErrNoNumbers) {
		return errNoNumbers
	} else if err != nil {
		return err
	}
	c.Variables, c.Labels, c.Type = plan.Variables, append(c.Labels, plan.Labels...), "float"
	if plan.Weight >= 0 {
		c.Weights = []int{plan.Weight}
	}
	if plan.Vector >= 0 {
		c.Variables, c.field = []int{plan.Vector}, c.names[plan.Vector]
	}
	if plan.Identifiers != nil {
		c.aside = []matrix.Remark{columns.AsideRemark("the table", c.names, plan.Identifiers, plan.Variables)}
	}
	asked, _ := columns.Find("ID", opts.ID, c.names, len(all)) // Assign has checked them
	c.guessed = columns.Pick(c.names, slices.DeleteFunc(plan.Labels, func(j int) bool { return slices.Contains(asked, j) || slices.Contains(plan.Identifiers, j) }))
	for _, j := range c.Variables {
		if kind := c.columns[j].Kind; kind == "text" {
			c.Type = "string" // the workers parse it, and can say which cell is wrong
		} else if c.Type == "float" && kind != "float" && kind != "floats" {
			c.Type = "double"
		}
	}
	return nil
}

// kind says what a column holds.
func (c *chooser) kind(j int) columns.Kind {
	switch name, kind := c.names[j], c.columns[j].Kind; {
	case kind == "floats" || kind == "numbers" || kind == "vector":
		return columns.Vector
	case kind == "other":
		return columns.Text
	case columns.IsIndex(name) || name == "_c0" && !c.unnamed(): // the row index, as pandas and R write it
		return columns.Countable
	case kind != "text":
		return columns.Number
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
	if lead < 0 || len(c.sample) == 0 {
		return columns.Countable
	}
	return columns.Number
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
	if len(c.guessed) == 0 {
		return c.aside
	}
	return append(c.aside, matrix.Decision.Remark("columns-as-labels", "taken as labels, not variables: %s", columns.List(c.guessed)))
}

// layout describes the choice. The length of vectors is not yet known.
func (c *chooser) layout() layout {
	l := layout{Weights: cmp.Or(columns.Pick(c.names, c.Weights)...), Stored: len(c.Variables)}
	if c.Type == "float" {
		l.Schema.Element = matrix.Float32
	}
	if l.Field, l.Schema.LabelNames = c.field, columns.Pick(c.names, c.Labels); c.field != "" {
		return l
	}
	if l.Schema.Cols = len(c.Variables); !c.unnamed() {
		l.Schema.Names = columns.Pick(c.names, c.Variables)
	}
	return l
}
