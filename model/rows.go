package model

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Rows is what a model makes of a stream's rows, with their labels. The work is
// done when they are asked for: in one pass, on every thread, and in memory that
// does not grow with the rows.
type Rows struct {
	data    *dataset.Set
	binding *fitted.Binding
	schema  matrix.Schema
	threads int
	weights float64  // the bytes that the model needs for its work
	widens  bool     // the work fills in the zeros of sparse rows
	extra   int      // the values that it makes for a row beside its results
	inputs  []string // the names of the model's columns, or nil
	// work is called concurrently, and what it returns in the order of the rows.
	work  func(ctx context.Context, x matrix.Matrix) (finish, error)
	start func()          // called before each pass, unless it is nil
	own   []matrix.Remark // on the model
	// whole, if not nil, makes a pass in its own way.
	whole func(ctx context.Context, use func(matrix.Block) error) error

	// unanswered gives the results of bad rows.
	unanswered func(problems []string) finish
	tell       func(BadRow) // or nil
	bad        int          // rows in this pass
	firstBad   BadRow
	needsHalf  bool // a row is bad if over half of its values would have to be filled in

	missing    matrix.Missing
	incomplete atomic.Int64                    // rows in this pass
	poor       atomic.Int64                    // those of them that are samples with many missing calls
	blank      atomic.Int64                    // rows in this pass with no value from which to fill the gaps
	filtered   atomic.Int64                    // rows in this pass that the model's filters leave out
	inspect    func(first matrix.Matrix) error // may stop at the first rows, unless it is nil
}

// finish returns the results for some rows, given their labels.
type finish func(labels [][]string) (matrix.Block, error)

func labelled(values matrix.Matrix) finish {
	return func(labels [][]string) (matrix.Block, error) {
		return matrix.Block{Values: values, Labels: labels}, nil
	}
}

// newRows checks a stream against a contract. The results have these columns.
func newRows(ctx context.Context, stream matrix.Stream, c matrix.Contract, bind func(matrix.Contract, matrix.Schema) (*fitted.Binding, error),
	cols int, names []string, threads int,
) (r *Rows, err error) {
	r = &Rows{threads: threads, inputs: c.Names, weights: convention.WorkMemory(len(c.Scores), c.Cols)}
	if r.data, err = dataset.OpenWords(ctx, fitted.Whole(c, stream), c.Categories != nil); err != nil {
		return nil, err
	}
	from := r.data.Schema()
	if r.binding, err = bind(c, from); err != nil {
		return nil, err
	}
	r.schema = matrix.Schema{Rows: from.Rows, Cols: cols, Names: names, LabelNames: r.binding.LabelNames, ID: from.ID, Live: from.Live}
	r.schema.Layout.Labels = from.Layout.Labels
	r.unanswered = func(problems []string) finish { return labelled(r.emptyRows(len(problems))) }
	return r, nil
}

// keepForm gives the results the form that the rows had in their file.
func (r *Rows) keepForm() {
	from, to := r.data.Schema(), &r.schema.Layout
	if to.Form, to.List, to.Fixed = from.Layout.Form, from.Layout.List, from.Layout.Fixed; to.Form == matrix.FormColumns && from.Names == nil {
		to.Form = matrix.FormArray
	}
}

// SetForm chooses how the results are written, in place of the form that the rows came in.
func (r *Rows) SetForm(form matrix.Form) {
	if r.schema.Layout.Form = form; form == matrix.FormList || form == matrix.FormCell {
		r.schema.Layout.List = cmp.Or(r.schema.Layout.List, matrix.ListName)
	}
}

// Schema describes the results.
func (r *Rows) Schema() matrix.Schema { return r.schema }

// Dims returns the number of rows, which is known after a pass at the latest,
// and how many of the stream's columns are used.
func (r *Rows) Dims() (rows, used int) { return r.data.Schema().Rows, r.binding.Cols }

// Each calls use with the results, a block at a time and in order. A block may
// be used until use returns.
//
// The rows of a live stream (see format.Options.Live) are answered as they come. A bad
// one does not end the pass: its result is empty, and its block has Problems.
func (r *Rows) Each(ctx context.Context, use func(matrix.Block) error) error {
	r.bad = 0
	r.poor.Store(0)
	r.blank.Store(0)
	r.filtered.Store(0)
	if r.incomplete.Store(0); r.start != nil {
		r.start()
	}
	if r.whole != nil {
		return r.whole(ctx, use)
	}
	type result struct {
		first  int
		labels [][]string
		pieces []piece
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A worker that waits on a silent pipe must not hold up another's failure.
	failing := func(err error) error {
		if err != nil && r.schema.Live {
			cancel()
		}
		return err
	}
	done := make([]result, par.Threads(r.threads))
	work := func(worker int, b matrix.Block, first int) (err error) {
		done[worker].first = first
		if done[worker].labels, err = r.binding.Labels(b, first); err != nil {
			return failing(err)
		}
		x, err := r.binding.Rows(b)
		if err == nil && first == 0 && r.inspect != nil {
			err = r.inspect(steps.SampleOf(x).Matrix)
		}
		if err == nil {
			done[worker].pieces, err = r.pieces(ctx, x, b.Problems, done[worker].pieces[:0])
		}
		return failing(r.binding.Blame(err, first))
	}
	commit := func(worker int) error {
		for _, p := range done[worker].pieces {
			if err := r.give(p, done[worker].first, done[worker].labels, use); err != nil {
				return failing(err)
			}
		}
		return nil
	}
	if err := run.Check(ctx, "applying the model", r.weights); err != nil { // not Take, as this is the phase that was foreseen
		return err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, "applying the model", r.weights); err != nil {
		return err
	}
	// A row is copied as it is bound and as it is centred, and its result as it is written.
	entries := r.data.RowEntries()
	if r.widens {
		entries = float64(r.binding.Cols)
	}
	const labelBytes = 64
	rowBytes := 2*8*(entries+float64(r.schema.Cols+r.extra)) + labelBytes*float64(len(r.schema.LabelNames))
	size := min(dataset.TurnRows(r.data.Schema()), dataset.TurnRows(r.schema), max(1, int(float64(run.Buffers(ctx))/rowBytes)))
	segments := dataset.Segments{Threads: r.threads, Rows: size, Labels: true, Work: float64(size)*rowBytes + 2*8*float64(r.binding.Cols)}
	return cmp.Or(r.data.Each(ctx, segments, work, commit), r.data.Spent(), r.allBad(r.data.Schema().Rows))
}

// give passes on the results of a piece of the segment that starts at row first.
func (r *Rows) give(p piece, first int, all [][]string, use func(matrix.Block) error) error {
	var labels [][]string
	for _, column := range all {
		labels = append(labels, column[p.from:p.to])
	}
	for i, problem := range p.problems {
		r.countBad(first+p.from+i, problem)
	}
	b, err := p.finish(labels)
	if err != nil {
		return err
	}
	b.Problems = p.problems
	return use(b)
}

// Table returns all the results at once.
func (r *Rows) Table(ctx context.Context) (matrix.Table, error) {
	all, size, room := dataset.NewBuffer(r.schema), 0.0, float64(run.Free(ctx))
	err := r.Each(ctx, func(b matrix.Block) error {
		if size += dataset.BlockBytes(b) * dataset.Growth; size+r.weights <= room { // beyond that they are only counted
			all.Add(b)
		}
		return nil
	})
	if err = cmp.Or(err, run.Check(ctx, "holding the results", size+r.weights)); err != nil {
		return matrix.Table{}, err
	}
	return matrix.Table{Block: all.Block(), Names: r.schema.Names, LabelNames: r.schema.LabelNames}, nil
}

// WriteFile writes the results in the format of the name's extension. The file
// appears whole or not at all, unless it grows with a live stream; see [format.Writer].
func (r *Rows) WriteFile(ctx context.Context, name string) error {
	writer, err := format.Create(name, r.schema, format.WriteOptions{Threads: r.threads})
	if err != nil {
		return err
	}
	defer writer.Close()
	if err := r.Each(ctx, writer.Write); err != nil {
		return err
	}
	return writer.Commit()
}

// Remarks says how the rows were read and matched, and what became of those that
// were incomplete. They are complete after a pass.
func (r *Rows) Remarks() []matrix.Remark {
	all := slices.Concat(r.data.Remarks(), r.binding.Remarks(), r.own, r.badRemarks())
	if r.imputesCalls() {
		return append(all, r.callRemarks()...)
	}
	if n := int(r.incomplete.Load()); n > 0 {
		how := map[matrix.Missing]string{matrix.MissingFit: "scored from the values at hand", matrix.MissingMean: "filled with the means"}[r.missing]
		all = append(all, matrix.Warning.Remark("rows-incomplete", "%s: %s", run.Counted(n, "incomplete row"), cmp.Or(how, "left empty")).See("Missing"))
	}
	if n := int(r.blank.Load()); n > 0 {
		all = append(all, matrix.Warning.Remark("rows-incomplete", "%s with no values: left empty", run.Counted(n, "row")))
	}
	if n := int(r.filtered.Load()); n > 0 {
		all = append(all, matrix.Decision.Remark("cells-unscored", "the model's filters leave out %s, whose results are empty", run.Counted(n, "cell")))
	}
	return all
}

// countFiltered counts the rows of x that have no result, though they are complete.
func (r *Rows) countFiltered(x matrix.Matrix, result func(i int) float64) {
	x = steps.SampleOf(x).Matrix
	for i := range dataset.SchemaOf(x).Rows {
		if !math.IsNaN(result(i)) {
			continue
		}
		if column, _ := dataset.NonFinite(x, i); column < 0 {
			r.filtered.Add(1)
		}
	}
}

func (r *Rows) countIncomplete(x matrix.Matrix) {
	if r.imputesCalls() {
		r.countCalls(x)
		return
	}
	x = steps.SampleOf(x).Matrix
	rows, cols := x.Dims()
	for i := range rows {
		column, _ := dataset.NonFinite(x, i)
		if column < 0 {
			continue
		}
		count := &r.incomplete
		if column == 0 && r.missing.Fills() && gapsIn(x, i) == cols {
			count = &r.blank
		}
		count.Add(1)
	}
}
