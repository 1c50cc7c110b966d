package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/analysis/impute"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/matrix"
)

// Impute returns the rows of a dense stream with their gaps filled in, as a fit
// with the same options sees them. The result can be rewound, and [FitStream]
// does not fill it again. A row with no values at all stays empty.
//
// MissingMean takes one pass. MissingFit, the default here, holds the table in
// memory and runs regularized iterative PCA with K components or, if K is 0,
// as many as best predict a tenth of the known cells.
func Impute(ctx context.Context, stream matrix.Stream, opts Options) (matrix.Stream, error) {
	opts.Missing = cmp.Or(opts.Missing, MissingFit)
	problem, err := opts.problem()
	switch err = cmp.Or(err, dataset.CheckSchema(stream)); {
	case err != nil:
		return nil, err
	case !opts.Missing.fills():
		return nil, &matrix.OptionError{Option: "Missing", Problem: fmt.Sprintf("%q fills no gaps; choose fit or mean", opts.Missing)}
	case stream.Schema().Sparse:
		return nil, &matrix.OptionError{Option: "Missing", Problem: "gaps are filled only in dense data; choose drop, or give a table with empty cells"}
	}
	var all matrix.Block
	if opts.Missing == MissingFit || !dataset.CanRewind(stream) {
		if all, err = dataset.Collect(ctx, stream, opts.Memory); err != nil {
			return nil, err
		}
		stream = dataset.InMemory(stream, all)
	}
	gaps, err := impute.Survey(ctx, stream)
	if err = cmp.Or(err, dataset.Rewind(stream)); err != nil {
		return nil, err
	}
	schema, how := stream.Schema(), "with the means of their columns"
	change := func(b matrix.Block, _ int) (matrix.Block, error) { return b, nil }
	switch {
	case gaps.Cells == 0:
		return &imputed{Wrapped: dataset.Map(stream, schema, change)}, nil
	case opts.Missing == MissingMean:
		change = func(b matrix.Block, _ int) (matrix.Block, error) {
			x := dataset.Widen(1, b.Values)
			impute.FillMeans(x, gaps.Mean)
			b.Values = x
			return b, nil
		}
	default:
		// The table, a copy for trials, the places of the gaps, and the engine's own.
		if err := budget.Check("filling the gaps", dataset.Bytes(all.Values)+4*8*float64(dataset.Stored(all.Values)), opts.Memory); err != nil {
			return nil, err
		}
		x := dataset.Widen(opts.Threads, all.Values)
		outcome, err := impute.Fit(ctx, x, all.Weights, gaps.Mean, problem)
		if err != nil {
			return nil, err
		}
		if opts.Preprocess.Log1p || opts.Preprocess.Normalize == matrix.NormTotal {
			clampCounts(x, all.Values)
		}
		if outcome.Rank > 0 {
			how = fmt.Sprintf("from a fit of rank %d", outcome.Rank)
		}
		if !outcome.Settled {
			how += fmt.Sprintf(", which had not settled after %d steps", impute.MaxSteps)
		}
		change = func(b matrix.Block, first int) (matrix.Block, error) {
			b.Values = x.Slice(first, first+b.Len(), 0, x.Cols)
			return b, nil
		}
	}
	schema.Element = matrix.Float64
	warning := matrix.Warning{Text: fmt.Sprintf("filled the missing values, %d in all, %s", gaps.Cells, how), Option: "Missing"}
	return &imputed{dataset.Map(stream, schema, change), []matrix.Warning{warning}}, nil
}

// clampCounts keeps the values that were filled in from being negative counts.
func clampCounts(x *matrix.Dense[float64], original matrix.Matrix) {
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if v < 0 && math.IsNaN(original.At(i, j)) {
				x.Row(i)[j] = 0
			}
		}
	}
}

// imputed is a stream whose gaps are filled, with what a fit should say of that.
type imputed struct {
	dataset.Wrapped
	warnings []matrix.Warning
}
