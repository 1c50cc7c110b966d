package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// confidence is that of the limits in a report.
const confidence = .99

// placer sets the scores of a block's rows, of which the first is row first of the
// data. It is called for several blocks at once. What it returns, unless that is
// nil, is called in the order of the blocks.
type placer func(b matrix.Block, first int, rows []page.Row) (then func(), err error)

// newSample starts a sample of at most so many rows. If there is memory to spare, it also
// lists those that it does not draw.
func (d *drawing) newSample(ctx context.Context, axes page.Axes, limits page.Limits, rows int) *page.Sample {
	sample := page.NewSample(axes, d.describer.columns, limits, d.Seed)
	need := sample.RosterMemory(rows)
	// As much again is left for the pass.
	if need > 0 && 2*need+run.Foreseen(ctx) <= float64(run.Free(ctx)) && run.Take(ctx, task, need) == nil {
		sample.List(rows)
	}
	return sample
}

// pass places the rows, and keeps those worth drawing. Without data it returns nil.
func (d *drawing) pass(ctx context.Context, axes page.Axes, limits page.Limits, place placer) (*page.Rows, error) {
	if d.data == nil {
		return nil, ctx.Err()
	}
	schema := d.data.Schema()
	if err := run.Check(ctx, task, turnMemory(schema)); err != nil {
		return nil, err
	}
	type turn struct {
		rows []page.Row
		then func()
	}
	sample, turns := d.newSample(ctx, axes, limits, d.rows), make([]turn, par.Threads(d.Threads))
	work := func(worker int, b matrix.Block, first int) (err error) {
		t := &turns[worker]
		t.rows = slices.Grow(t.rows[:0], b.Len())[:b.Len()]
		for i := range t.rows {
			t.rows[i] = page.Row{Entries: t.rows[i].Entries[:0]}
		}
		d.describer.describe(b, t.rows)
		t.then, err = place(b, first, t.rows)
		return err
	}
	commit := func(worker int) error {
		t := turns[worker]
		for i := range t.rows {
			sample.Add(&t.rows[i])
		}
		if t.then != nil {
			t.then()
		}
		return nil
	}
	if err := cmp.Or(d.data.Each(ctx, dataset.Segments{Threads: d.Threads, Rows: turnRows(schema), Labels: true, Work: turnMemory(schema)}, work, commit), d.data.Spent()); err != nil {
		return nil, err
	}
	return sample.Rows(), nil
}

// plot is a pass in which a model scores the rows. The monitor is nil if they have
// no T² and Q.
func (d *drawing) plot(ctx context.Context, m model.Model, axes page.Axes, monitor *pca.Monitor) (*page.Rows, error) {
	var limits page.Limits
	if monitor != nil {
		limits.T2, limits.Q = monitor.Limits()
		limits.Confidence = confidence
	}
	place, err := d.scorer(ctx, m, func(x matrix.Matrix, _ *matrix.Dense[float64], _ int, rows []page.Row) (func(), error) {
		if monitor == nil {
			return nil, nil
		}
		distances, err := monitor.Score(ctx, x)
		for i, distance := range distances {
			rows[i].T2, rows[i].Q = distance.T2, distance.Q
		}
		if err != nil {
			return nil, err
		}
		return d.history.follow(ctx, monitor, x, distances, rows)
	})
	if err != nil {
		return nil, err
	}
	return d.pass(ctx, axes, limits, place)
}

// scorer returns the placer of a model, which hands on to next the rows as the model
// takes them, and all their scores.
func (d *drawing) scorer(ctx context.Context, m model.Model, next func(x matrix.Matrix, scores *matrix.Dense[float64], first int, rows []page.Row) (func(), error)) (placer, error) {
	if d.data == nil {
		return nil, nil
	}
	c := m.Contract()
	binding, err := fitted.Bind(c, d.data.Schema())
	if err != nil {
		return nil, err
	}
	d.followSteps(m)
	return func(b matrix.Block, first int, rows []page.Row) (then func(), err error) {
		defer func() { err = binding.Blame(err, first) }()
		x, err := binding.Rows(b)
		if err != nil {
			return nil, err
		}
		scores, err := m.Transform(ctx, x, matrix.TransformOptions{Missing: matrix.MissingDrop, Threads: 1})
		if err != nil {
			return nil, err
		}
		for i := range rows {
			copy(rows[i].Scores[:], scores.Row(i))
		}
		return next(x, scores, first, rows)
	}, run.Take(ctx, task, convention.WorkMemory(len(c.Scores), c.Cols))
}

// followSteps colours by variables as a model sees them, if the data has its columns.
func (d *drawing) followSteps(m model.Model) {
	if e, ok := encoder.Of(m); ok && d.data != nil {
		if c, schema := m.Contract(), d.data.Schema(); c.Cols == schema.Cols && slices.Equal(c.Names, schema.Names) {
			d.describer.follow(e.Steps)
		}
	}
}

// plotHeld draws rows whose coordinates a model holds. If label is not nil it names
// them. The data is read only if it can add to that.
func (d *drawing) plotHeld(ctx context.Context, axes page.Axes, coordinates *matrix.Dense[float64], label func(row int) string) (*page.Rows, error) {
	asked := d.Color != "" || d.Marker != ""
	reads := d.data != nil && (asked || d.describer.labels > 1 || d.describer.labels == 1 && label == nil)
	if !reads {
		d.describer = &describer{}
	}
	named := label != nil && !slices.ContainsFunc(d.describer.columns, func(c page.Column) bool { return c.Names })
	if named {
		d.describer.columns = append(d.describer.columns, page.Column{Name: "name", Names: true, Read: func(string) (float64, bool) { return math.NaN(), false }})
	}
	place := func(row *page.Row, i int) {
		if copy(row.Scores[:], coordinates.Row(i)); named {
			row.Entries = append(row.Entries, page.Entry{Text: label(i)})
		}
	}
	if !reads {
		sample := d.newSample(ctx, axes, page.Limits{}, coordinates.Rows)
		var row page.Row
		for i := range coordinates.Rows {
			row.Entries = row.Entries[:0]
			place(&row, i)
			sample.Add(&row)
		}
		return sample.Rows(), ctx.Err()
	}
	read := 0
	rows, err := d.pass(ctx, axes, page.Limits{}, func(_ matrix.Block, first int, rows []page.Row) (func(), error) {
		for i := range rows {
			place(&rows[i], min(first+i, coordinates.Rows-1))
		}
		return func() { read += len(rows) }, nil
	})
	switch {
	case err != nil || read == coordinates.Rows:
		return rows, err
	case asked:
		return nil, d.otherRows()
	}
	d.data = nil
	return d.plotHeld(ctx, axes, coordinates, label)
}

// otherRows is the error for colours or shapes from rows that a model does not hold.
func (o Options) otherRows() error {
	option := "Color"
	if o.Color == "" {
		option = "Marker"
	}
	return matrix.OptionErrorf(option, "the rows are not those that the model was fitted to")
}
