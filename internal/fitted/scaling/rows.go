package scaling

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

// Rows is the start of a fit to a function of rows.
type Rows struct {
	*Model
	Points matrix.Matrix // the complete rows, prepared

	opts    Options
	schema  matrix.Schema
	leaders string       // what is to be said of columns that lead only by their units
	index   matrix.Index // of those rows, after the steps alone
}

// ReadRows holds the complete rows, and prepares them for the named function.
func ReadRows(ctx context.Context, kind Kind, data *dataset.Set, function string, o Options) (*Rows, error) {
	run.Foresee(ctx, o.Need(data.Schema(), false))
	table, err := data.Hold(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(table.Weights, func(w float64) bool { return w != 1 }) {
		return nil, ErrWeights
	}
	r := &Rows{Model: &Model{kind: kind}, opts: o, schema: data.Schema()}
	r.Name, r.Scale, r.Reading = function, o.Scale, data.Remarks()
	r.Zeros = o.Missing == matrix.MissingZero
	if r.Linear() { // these are solved exactly
		o.Landmarks = 0
	}
	run.Foresee(ctx, o.Need(r.schema, false))
	if err := r.checkLayout(table.Values); err != nil {
		return nil, err
	}
	complete, kept, err := r.completeRows(ctx, data, table.Values)
	if err != nil {
		return nil, err
	}
	if err = r.prepareAll(ctx, complete); err != nil {
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Row, cell.Place = kept[cell.Row], ""
		}
		return nil, dataset.Locate(data, err)
	}
	return r, nil
}

func (r *Rows) prepareAll(ctx context.Context, data *dataset.Set) error {
	o := r.opts
	fit, err := steps.Fit(ctx, data, steps.Options{Preprocess: o.Preprocess, Threads: o.Threads})
	if err != nil {
		return err
	}
	r.steps, r.Contract = fit.List, fitted.ContractOf(r.schema, fit.List)
	r.Contract.Values = o.Preprocess.Values
	r.Add(fit.Remarks()...)
	if _, err = fit.Rows.Hold(ctx); err == nil {
		r.index, err = fit.Rows.Index(ctx)
	}
	var entries int
	if err == nil {
		entries, err = r.describe(ctx, r.index)
	}
	if err != nil {
		return err
	}
	n := r.index.Len()
	variance := make([]float64, r.Cols)
	for j, length := range r.lengths {
		if variance[j] = length * length / float64(n-1); o.Scale && math.Sqrt(variance[j]) > 4*convention.Eps*math.Abs(r.mean[j]) {
			r.scale[j] = math.Sqrt(variance[j])
		}
	}
	if !o.Scale && len(r.steps) == 0 && !r.Function.Counts() && !columns.OneUnit(r.schema) {
		r.Add(columns.Dominant(r.Names, r.mean, variance)...)
		r.leaders, _ = columns.Leaders(r.Names, r.mean, variance)
	}
	if r.staysSparse(entries) {
		return r.holdSparse(ctx, entries)
	}
	if o.Scale || r.shiftless() {
		r.centre = r.mean
	}
	run.Foresee(ctx, o.Need(matrix.Schema{Rows: n, Cols: r.Cols}, false))
	// The second copy is for placing rows, which comes later.
	if err := run.Check(ctx, "the rows in float64", 16*float64(n)*float64(r.Cols)); err != nil {
		return err
	}
	if err := run.Take(ctx, "the rows in float64", 8*float64(n)*float64(r.Cols+2)); err != nil {
		return err
	}
	points := matrix.NewDense[float64](n, r.Cols, nil)
	r.Points = points
	return eachBlock(ctx, r.index, r.Cols, func(x *block, first int) error {
		for i := range x.Rows {
			if err := r.prepare(x.Row(i), nil, first+i); err != nil {
				return err
			}
			copy(points.Row(first+i), x.Row(i))
		}
		return nil
	})
}

// MeanSquare returns the variance plus the squared mean, summed over the columns
// of the prepared rows. It is their number if they were scaled.
func (r *Rows) MeanSquare() (sum float64) {
	for j, length := range r.lengths {
		length, mean := length/r.scale[j], (r.mean[j]-r.centre[j])/r.scale[j]
		if r.shiftless() { // sparse rows count as centred too
			mean = 0
		}
		sum += length*length/float64(r.index.Len()-1) + mean*mean
	}
	return sum
}

// shift sets the function's shift from a sample of its values.
func (r *Rows) shift(ctx context.Context, inspect func(entries []float64)) error {
	points := pairwise.NewPoints(r.Function, r.Points)
	if err := run.Check(ctx, "a sample of the pairs", points.PanelBytes(pairwise.SampleCols)); err != nil {
		return err
	}
	var sum, count float64
	err := points.Sample(ctx, func(entries []float64) {
		for _, v := range entries {
			if !math.IsNaN(v) {
				sum, count = sum+v, count+1
			}
		}
		inspect(entries)
	})
	if r.Shift = sum / count; r.Name == pairwise.RBF {
		r.Shift = max(r.Shift, convention.Eps) // it drowns the tiny values, whose products would be subnormal
	}
	return err
}

// Fit finds the axes, once the function's parameters are set. Unless the function
// is linear, inspect first sees a sample of its values, as [pairwise.Points.Sample] gives it.
func (r *Rows) Fit(ctx context.Context, inspect func(entries []float64)) (*Model, error) {
	if !r.Linear() {
		if err := r.shift(ctx, inspect); err != nil {
			return nil, err
		}
	}
	points := pairwise.NewPoints(r.Function, r.Points)
	reference, err := r.solve(ctx, points, r.schema.Element, r.opts)
	if err != nil {
		return nil, err
	}
	switch {
	case r.Linear(): // (x Xᵀ) Wᵀ is x (W X)ᵀ, so the rows need not be kept
		r.reference = points.Combine(r.opts.Threads, r.Weights)
		r.Weights, r.References = dense.Identity(r.K, r.K), r.K
	case len(reference) < points.Len():
		r.reference = pick(r.Points, reference)
	default:
		r.reference = r.Points
	}
	if rows, is := r.reference.(*sparse); is && rows.Stored() == 0 { // which a file could not tell from dense ones
		r.reference = dataset.Widen(1, rows)
	} else if is {
		r.Entries = rows.Stored()
	}
	_, mostlyZeros := r.Points.(*sparse)
	return r.finish(ctx, r.index, mostlyZeros, r.opts.Threads)
}
