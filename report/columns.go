package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Beside the columns that are asked for, a page can be coloured by the first labels,
// and by the variables if they are few.
const (
	spareLabels    = 10
	spareVariables = 14
)

// describer picks the entries that name and colour rows out of their blocks.
type describer struct {
	columns []page.Column
	from    []int // for each, its place among the labels and then the variables
	labels  int
	// program, if it is not nil, changes the variables as the model does.
	program *steps.Program
}

// Check reports options that do not suit such rows, so that this shows before a fit.
func (o Options) Check(schema matrix.Schema) error {
	_, err := o.describer(schema)
	return err
}

func columnName(schema matrix.Schema, at int) string {
	if at < len(schema.LabelNames) {
		return cmp.Or(schema.LabelNames[at], fmt.Sprint("label ", at+1))
	}
	return columns.Called(schema.Names, at-len(schema.LabelNames))
}

// findColumn returns the place of a name, or of a position in the file, among the labels and then the variables, or -1 for "".
func findColumn(schema matrix.Schema, option, name string) (int, error) {
	const nameBytes = 48 // in a list, and made up if there is none
	if name == "" {
		return -1, nil
	}
	if schema.Cols+len(schema.LabelNames) == 0 {
		return 0, matrix.OptionErrorf(option, "it needs the data that has the column")
	}
	if err := run.Check(context.Background(), task, nameBytes*float64(schema.Cols)); err != nil {
		return 0, err
	}
	names := make([]string, len(schema.LabelNames)+schema.Cols)
	for at := range names {
		names[at] = columnName(schema, at)
	}
	found := columns.NewIndex(names).Find(name)
	if found == nil && columns.IsPosition(name) {
		stored, err := columns.StoredOf(schema).Find(option, []string{name})
		if err != nil {
			return 0, err
		}
		return (stored[0] + len(schema.LabelNames)) % len(names), nil
	}
	if found == nil {
		return 0, matrix.OptionErrorf(option, "no label or variable is named %q; %s", name, columns.Suggest(name, names))
	}
	return found[0], nil
}

func (o Options) describer(schema matrix.Schema) (*describer, error) {
	color, err := findColumn(schema, "Color", o.Color)
	if err != nil {
		return nil, err
	}
	marker, err := findColumn(schema, "Marker", o.Marker)
	if err != nil {
		return nil, err
	}
	d, names := &describer{labels: len(schema.LabelNames)}, -1
	if d.labels > 0 && (len(o.ID) > 0 || schema.ID > 0) {
		names = schema.ID
	}
	for at := range d.labels + schema.Cols {
		c := page.Column{Names: at == names, Color: at == color, Marker: at == marker}
		// A sample sheet was joined for its columns, so they count from the start again.
		spare := at < d.labels && (at < spareLabels || at >= d.labels-schema.Joined && at < d.labels-schema.Joined+spareLabels) ||
			at >= d.labels && schema.Cols <= spareVariables
		if !spare && !c.Names && !c.Color && !c.Marker {
			continue
		}
		if c.Name = columnName(schema, at); at < d.labels || c.Marker {
			c.Read = o.readLabel
		}
		d.columns, d.from = append(d.columns, c), append(d.from, at)
	}
	return d, nil
}

func (o Options) readLabel(text string) (value float64, mayBeMissing bool) {
	if format.IsMissing(text) || slices.Contains(o.NA, text) {
		return math.NaN(), true
	}
	// Only a label that starts as a number is parsed, because a failure is slow.
	if strings.IndexAny(text, "+-.,0123456789") == 0 {
		if v, err := strconv.ParseFloat(strings.Replace(text, cmp.Or(o.Decimal, "."), ".", 1), 64); err == nil && !math.IsInf(v, 0) {
			return v, false
		}
	}
	return math.NaN(), false
}

// follow makes the colours of variables show them as a model's steps leave them: a
// gene's counts would make most cells look alike.
func (d *describer) follow(list steps.List) {
	for c := range d.columns {
		if column := &d.columns[c]; column.Read == nil && list.ChangesValues() {
			column.Name, d.program = column.Name+", preprocessed", list.CompileWhole()
		}
	}
}

// describe gives the rows of a block their entries, whose room it reuses.
func (d *describer) describe(b matrix.Block, rows []page.Row) {
	var work *steps.Work
	if d.program != nil {
		work = d.program.NewWork()
	}
	for i := range rows {
		row, value := &rows[i], func(j int) float64 { return b.Values.At(i, j) }
		if work != nil {
			value = work.Values(b.Values, i)
		}
		for c, at := range d.from {
			var e page.Entry
			switch {
			case at < d.labels:
				e.Text = strings.TrimSpace(b.Labels[at][i])
			case d.columns[c].Read != nil:
				e.Text = columns.NumberLabel(b.Values.At(i, at-d.labels), 64)
			default:
				e.Value = value(at - d.labels)
			}
			row.Entries = append(row.Entries, e)
		}
	}
}
