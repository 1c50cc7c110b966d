// Package supplement sets rows and columns of a table aside from a fit, and then
// relates those columns to its scores.
package supplement

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Options are as pca.AnalysisOptions describes them.
type Options struct {
	Supplementary, SupplementaryCategories, SupplementaryRows []string
	Decimal                                                   string
}

// Answers reads a supplementary column as a fit of categories reads its own.
type Answers interface {
	// Categorical reports whether a column with so many different cells holds categories, whatever they look like.
	Categorical(column string, different int) bool
	// Spell returns the category of each cell, given how often each occurs. No answer is "".
	Spell(column string, cells map[string]*int) map[string]string
}

// The values of the label that tells the two kinds of rows apart.
const (
	Active        = "active"
	Supplementary = "supplementary"
)

// Table is a data set with some rows and columns set aside. Those columns are labels.
type Table struct {
	run.Log
	Rows, Extra int    // all the rows, and the supplementary ones
	Incomplete  int    // the supplementary rows that have gaps
	Role        string // the name of the label that marks those, if there are any

	source  matrix.Dataset
	columns []*column
	marks   []uint64 // a bit for each row
	before  []int    // how many rows are marked before each word of those
}

// New makes a pass to find the supplementary rows, and what the supplementary columns
// hold. It draws the memory of the result. The rows must be able to start again.
// If answers is not nil, the fit takes labels too, so no number need be left for it.
func New(ctx context.Context, data *dataset.Set, o Options, answers Answers) (*Table, error) {
	f, t := newFinder(data.Schema()), &Table{source: data.Dataset}
	for i, specs := range [][]string{o.Supplementary, o.SupplementaryCategories} {
		found, err := f.find([]string{"Supplementary", "SupplementaryCategories"}[i], specs)
		if err != nil {
			return nil, err
		}
		for _, label := range found {
			if !t.Has(label) {
				t.columns = append(t.columns, &column{label: label, name: f.called(label), decimal: o.Decimal, na: f.schema.NA, answers: answers})
			}
			t.columns[slices.IndexFunc(t.columns, func(c *column) bool { return c.label == label })].categories = i == 1
		}
	}
	conditions, err := f.conditions(o.SupplementaryRows)
	if err == nil {
		t.source, err = f.setAside(data.Dataset, answers != nil)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range conditions {
		if c.numeric && !t.Has(c.label) {
			t.Add(matrix.Decision.Remark("supplementary-key", "%q tells the supplementary rows from the others, so it is a label and not a variable", c.name))
		}
	}
	if err := t.survey(ctx, conditions); err != nil {
		return nil, err
	}
	if t.Extra > 0 {
		for t.Role = "role"; columns.NewIndex(slices.Concat(f.schema.LabelNames, f.schema.Names)).Find(t.Role) != nil; {
			t.Role += "_in_fit"
		}
	}
	return t, nil
}

func (t *Table) survey(ctx context.Context, conditions []*condition) error {
	data, err := dataset.OpenWords(ctx, t.source, true)
	if err != nil {
		return err
	}
	err = data.Blocks(ctx, func(b matrix.Block) error {
		for i := range b.Len() {
			if t.Rows%64 == 0 && conditions != nil {
				t.marks, t.before = append(t.marks, 0), append(t.before, t.Extra)
			}
			if t.Rows++; matchAny(conditions, b, i) {
				t.marks[len(t.marks)-1] |= 1 << ((t.Rows - 1) % 64)
				if t.Extra++; hasGap(b, i) {
					t.Incomplete++
				}
				continue
			}
			for _, c := range t.columns {
				c.see(b.Labels[c.label][i], t.Rows-1)
			}
		}
		return nil
	})
	if err != nil || t.Rows == 0 { // the fit will find no rows
		return err
	}
	var said []string
	for _, c := range conditions {
		if err := c.check(); err != nil {
			return err
		}
		said = append(said, fmt.Sprintf("%q is %.60q", c.name, c.value))
	}
	if t.Extra > 0 {
		if t.Rows-t.Extra < 2 {
			return matrix.OptionErrorf("SupplementaryRows", "it takes %s of the %s, which leaves too few for a fit", run.Grouped(t.Extra), run.Counted(t.Rows, "row"))
		}
		t.Add(matrix.Decision.Remark("supplementary-rows", "left %s of %s out of the fit as supplementary, where %s", run.Counted(t.Extra, "row"), run.Grouped(t.Rows), strings.Join(said, " or ")))
	}
	bytes := 16 * dataset.Growth * float64(len(t.marks))
	for _, c := range t.columns {
		if err := c.settle(&t.Log, t.source); err != nil {
			return err
		}
		bytes += levelBytes * float64(len(c.places))
	}
	return run.Take(ctx, "setting rows and columns aside", bytes)
}

func hasGap(b matrix.Block, i int) bool {
	column, _ := dataset.NonFinite(b.Values, i)
	return column >= 0
}

// Has reports whether a label, given by its place, is a supplementary column. A nil table has none.
func (t *Table) Has(label int) bool {
	return t != nil && slices.ContainsFunc(t.columns, func(c *column) bool { return c.label == label })
}

// Marked reports whether a row is supplementary.
func (t *Table) Marked(row int) bool {
	return row/64 < len(t.marks) && t.marks[row/64]>>(row%64)&1 == 1
}

// activeBefore returns how many rows of the fit come before a row.
func (t *Table) activeBefore(row int) int {
	if row/64 >= len(t.marks) {
		return row - t.Extra
	}
	return row - t.before[row/64] - bits.OnesCount64(t.marks[row/64]&(1<<(row%64)-1))
}

// Active returns the rows to fit.
func (t *Table) Active() matrix.Dataset {
	if t.Extra == 0 {
		return t.source
	}
	return dataset.Filter(t.source, t.Rows-t.Extra, func(row int) bool { return !t.Marked(row) })
}

// All returns all the rows, with their role as the last label.
func (t *Table) All() matrix.Dataset {
	return dataset.Relabel(t.source, dataset.Relabelling{Names: []string{t.Role}, Labels: func(b matrix.Block, first int) [][]string {
		roles := slices.Repeat([]string{Active}, b.Len())
		for i := range roles {
			if t.Marked(first + i) {
				roles[i] = Supplementary
			}
		}
		return [][]string{roles}
	}})
}

// Filling returns the change that fills the gaps of all the rows, which must be dense. One
// change, if it is not nil, is for the active rows as they lie without the others.
func (t *Table) Filling(active dataset.Change, supplementary func(row []float64)) dataset.Change {
	return dataset.ChangeFunc(func(b matrix.Block, first int) (_ matrix.Block, err error) {
		x, own := dataset.Widen(1, b.Values), dataset.Select(b, func(i int) bool { return !t.Marked(first + i) })
		if active != nil && own.Len() > 0 {
			if own, err = active.Change(own, t.activeBefore(first)); err != nil {
				return b, err
			}
		}
		at := 0
		for i := range x.Rows {
			if !t.Marked(first + i) {
				own.Values.CopyRow(x.Row(i), at)
				at++
			} else if hasGap(b, i) {
				supplementary(x.Row(i))
			}
		}
		b.Values = x
		return b, nil
	})
}
