package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/report"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// colorColumn is the column that --color names.
type colorColumn struct {
	name    string // empty if there is none
	isLabel bool
	index   int // among the labels, or among the variables
	input   format.Options
}

// find looks the column up, before a fit.
func (c *colorColumn) find(schema matrix.Schema, input format.Options) error {
	if c.name == "" {
		return nil
	}
	var names []string
	for i, name := range schema.LabelNames {
		names = append(names, cmp.Or(name, fmt.Sprint("label ", i+1)))
	}
	for j := range schema.Cols {
		names = append(names, variableName(schema.Names, j))
	}
	at := slices.Index(names, c.name)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return source.Fold(name) == source.Fold(c.name) })
	}
	if at < 0 {
		return &matrix.OptionError{Option: "Color", Problem: fmt.Sprintf("no label or variable is named %q; %s", c.name, source.Suggest(c.name, names))}
	}
	*c = colorColumn{names[at], at < len(schema.LabelNames), at, input}
	if !c.isLabel {
		c.index -= len(schema.LabelNames)
	}
	return nil
}

// describe sets a row's label, which is its first that is not its colour, and
// its colour.
func (c *colorColumn) describe(row *report.Row, b matrix.Block, i int) {
	for at, column := range b.Labels {
		if !c.isLabel || at != c.index {
			row.Label = column[i]
			break
		}
	}
	switch row.Value = math.NaN(); {
	case c.isLabel:
		row.Group = strings.TrimSpace(b.Labels[c.index][i])
		if row.MayBeMissing = table.IsMissing([]byte(row.Group)) || slices.Contains(c.input.NA, row.Group); row.MayBeMissing {
			return
		}
		// Only a label that starts as a number is parsed, because a failure is slow.
		if strings.IndexAny(row.Group, "+-.,0123456789") != 0 {
			return
		}
		if v, err := strconv.ParseFloat(strings.Replace(row.Group, cmp.Or(c.input.Decimal, "."), ".", 1), 64); err == nil && !math.IsInf(v, 0) {
			row.Value = v
		}
	case c.name != "":
		row.Value = b.Values.At(i, c.index)
	}
}

// plotter places the rows of a stream for the figures.
type plotter struct {
	axes    report.Axes
	color   *colorColumn
	encode  func(context.Context, matrix.Matrix) (matrix.Matrix, error)
	monitor *pca.Monitor // nil if the rows have no T² and Q
}

// reportConfidence is that of the limits in a report.
const reportConfidence = .99

// plotRows scores a stream's rows in one pass, and keeps those worth drawing.
func (a *app) plotRows(ctx context.Context, stream matrix.Stream, p plotter) (*report.Rows, error) {
	var limits report.Limits
	if p.monitor != nil {
		limits.T2, limits.Q = p.monitor.Limits()
		limits.Confidence = reportConfidence
	}
	sample := report.NewSample(p.axes, p.color.name, limits, a.seed)
	placed := make([][]report.Row, par.Threads(a.threads))
	work := func(worker int, b matrix.Block, _ int) (err error) {
		placed[worker], err = p.place(ctx, b, placed[worker][:0])
		return err
	}
	commit := func(worker int) error {
		for i := range placed[worker] {
			sample.Add(&placed[worker][i])
		}
		return nil
	}
	if err := (dataset.Segments{Stream: stream, Labels: true}).Each(ctx, a.threads, segmentRows(stream.Schema()), work, commit); err != nil {
		return nil, err
	}
	return sample.Rows(), nil
}

// place appends the rows of a block.
func (p plotter) place(ctx context.Context, b matrix.Block, placed []report.Row) ([]report.Row, error) {
	scores, err := p.encode(ctx, b.Values)
	var distances []pca.Distance
	if err == nil && p.monitor != nil {
		distances, err = p.monitor.Score(ctx, b.Values)
	}
	if err != nil {
		return nil, err
	}
	for i := range b.Len() {
		var row report.Row
		for c := range min(len(p.axes.Names), report.MaxAxes) {
			row.Scores[c] = scores.At(i, c)
		}
		if distances != nil {
			row.T2, row.Q = distances[i].T2, distances[i].Q
		}
		p.color.describe(&row, b, i)
		placed = append(placed, row)
	}
	return placed, nil
}
