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
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// colorColumn is the column that colours the rows.
type colorColumn struct {
	Options // whose Color is the column's own name, or empty
	isLabel bool
	index   int // among the labels, or among the variables
}

// Check reports options that do not suit such rows, so that this shows before a fit.
func (o Options) Check(schema matrix.Schema) error {
	_, err := findColor(schema, o)
	return err
}

func findColor(schema matrix.Schema, o Options) (colorColumn, error) {
	if o.Color == "" {
		return colorColumn{}, nil
	}
	if schema.Cols == 0 {
		return colorColumn{}, matrix.OptionErrorf("Color", "it needs the data that has the column")
	}
	const nameBytes = 48 // in a list, and made up if there is none
	if err := run.Check(context.Background(), task, nameBytes*float64(schema.Cols)); err != nil {
		return colorColumn{}, err
	}
	names := make([]string, 0, len(schema.LabelNames)+schema.Cols)
	for i, name := range schema.LabelNames {
		names = append(names, cmp.Or(name, fmt.Sprint("label ", i+1)))
	}
	for j := range schema.Cols {
		names = append(names, columns.Called(schema.Names, j))
	}
	found := columns.NewIndex(names).Find(o.Color)
	if found == nil {
		return colorColumn{}, matrix.OptionErrorf("Color", "no label or variable is named %q; %s", o.Color, columns.Suggest(o.Color, names))
	}
	c := colorColumn{o, found[0] < len(schema.LabelNames), found[0]}
	if c.Color = names[c.index]; !c.isLabel {
		c.index -= len(schema.LabelNames)
	}
	return c, nil
}

// describe sets a row's label, which is its first that is not its colour, and
// its colour.
func (c *colorColumn) describe(row *page.Row, b matrix.Block, i int) {
	for at, column := range b.Labels {
		if !c.isLabel || at != c.index {
			row.Label = column[i]
			break
		}
	}
	switch row.Value = math.NaN(); {
	case c.isLabel:
		row.Group = strings.TrimSpace(b.Labels[c.index][i])
		if row.MayBeMissing = format.IsMissing(row.Group) || slices.Contains(c.NA, row.Group); row.MayBeMissing {
			return
		}
		// Only a label that starts as a number is parsed, because a failure is slow.
		if strings.IndexAny(row.Group, "+-.,0123456789") != 0 {
			return
		}
		if v, err := strconv.ParseFloat(strings.Replace(row.Group, cmp.Or(c.Decimal, "."), ".", 1), 64); err == nil && !math.IsInf(v, 0) {
			row.Value = v
		}
	case c.Color != "":
		row.Value = b.Values.At(i, c.index)
	}
}

// confidence is that of the limits in a report.
const confidence = .99

// plot scores the rows in one pass, and keeps those worth drawing. The monitor
// is nil if they have no T² and Q.
func (d *drawing) plot(ctx context.Context, m model.Model, axes page.Axes, monitor *pca.Monitor) (*page.Rows, error) {
	if d.data == nil {
		return nil, ctx.Err()
	}
	schema, c := d.data.Schema(), m.Contract()
	binding, err := fitted.Bind(c, schema)
	if err == nil {
		err = cmp.Or(run.Take(ctx, task, convention.WorkMemory(len(c.Scores), c.Cols)), run.Check(ctx, task, turnMemory(schema)))
	}
	if err != nil {
		return nil, err
	}
	var limits page.Limits
	if monitor != nil {
		limits.T2, limits.Q = monitor.Limits()
		limits.Confidence = confidence
	}
	sample, placed := page.NewSample(axes, d.color.Color, limits, d.Seed), make([][]page.Row, par.Threads(d.Threads))
	work := func(worker int, b matrix.Block, first int) error {
		x, err := binding.Values(b.Values)
		if err == nil {
			placed[worker], err = place(ctx, m, monitor, x, placed[worker][:0])
		}
		for i := range placed[worker] {
			d.color.describe(&placed[worker][i], b, i)
		}
		return binding.Blame(err, first)
	}
	commit := func(worker int) error {
		for i := range placed[worker] {
			sample.Add(&placed[worker][i])
		}
		return nil
	}
	if err := cmp.Or(d.data.Each(ctx, dataset.Segments{Threads: d.Threads, Rows: turnRows(schema), Labels: true, Work: turnMemory(schema)}, work, commit), d.data.Spent()); err != nil {
		return nil, err
	}
	return sample.Rows(), nil
}

// place appends the rows of x.
func place(ctx context.Context, m model.Model, monitor *pca.Monitor, x matrix.Matrix, placed []page.Row) ([]page.Row, error) {
	scores, err := m.Transform(ctx, x, matrix.TransformOptions{Missing: matrix.MissingDrop, Threads: 1})
	var distances []pca.Distance
	if err == nil && monitor != nil {
		distances, err = monitor.Score(ctx, x)
	}
	if err != nil {
		return nil, err
	}
	for i := range scores.Rows {
		var row page.Row
		if copy(row.Scores[:], scores.Row(i)); distances != nil {
			row.T2, row.Q = distances[i].T2, distances[i].Q
		}
		placed = append(placed, row)
	}
	return placed, nil
}
