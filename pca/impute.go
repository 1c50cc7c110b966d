package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/analysis/impute"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Impute returns the rows of a dense stream with their gaps filled in, as a fit
// with the same options sees them. The result can be rewound, and [FitStream]
// does not fill it again. A row with no values at all stays empty.
//
// MissingMean takes one pass. MissingFit, the default here, holds the table in
// memory and runs regularized iterative PCA with K components or, if K is 0,
// as many as best predict a tenth of the known cells.
func Impute(ctx context.Context, stream matrix.Stream, opts Options) (matrix.Dataset, error) {
	opts.Missing = cmp.Or(opts.Missing, MissingFit)
	problem, err := opts.problem()
	if err != nil {
		return nil, err
	}
	if !opts.Missing.Fills() {
		return nil, matrix.OptionErrorf("Missing", "%q fills no gaps; choose fit or mean", opts.Missing)
	}
	if opts.Matrix.relates() {
		return nil, &matrix.OptionError{Option: "Matrix", Problem: "gaps are filled in rows, and a covariance matrix does not hold them"}
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err == nil && !data.Again() { // the result outlives the call, and so cannot lean on a spool
		_, err = data.Hold(ctx)
	}
	if err != nil {
		return nil, err
	}
	data, remarks, err := fill(ctx, data, opts, problem)
	if err == nil {
		err = data.Start()
	}
	if err != nil {
		return nil, err
	}
	return &imputed{data.Dataset, remarks}, nil
}

// fill returns the rows with their gaps filled in, and what a fit should say of that.
func fill(ctx context.Context, data *dataset.Set, opts Options, problem solve.Problem) (_ *dataset.Set, _ []matrix.Remark, err error) {
	if data.Schema().Sparse {
		return nil, nil, &matrix.OptionError{Option: "Missing", Problem: "gaps are filled only in dense data; choose drop, or give a table with empty cells"}
	}
	var all matrix.Table
	if opts.Missing == MissingFit {
		if all, err = data.Hold(ctx); err != nil {
			return nil, nil, err
		}
	}
	data.Repeat(ctx)
	gaps, err := impute.Survey(ctx, data)
	if err != nil {
		return nil, nil, opts.explain(ctx, data, err)
	}
	if gaps.Cells > 0 { // filling would hide the symmetry
		if err := opts.checkRows(ctx, data, 0); err != nil {
			return nil, nil, err
		}
	}
	var change dataset.ChangeFunc
	how := "with the means of their columns"
	switch {
	case gaps.Cells == 0:
		return data, nil, nil
	case opts.Missing == MissingMean:
		change = func(b matrix.Block, _ int) (matrix.Block, error) {
			x := dataset.Widen(1, b.Values)
			impute.FillMeans(x, gaps.Mean)
			b.Values = x
			return b, nil
		}
	default:
		// The table, a copy for trials, the places of the gaps, and the engine's own.
		if err := run.Check(ctx, "filling the gaps", 4*8*float64(dataset.Stored(all.Values))); err != nil {
			return nil, nil, err
		}
		x := dataset.Widen(opts.Threads, all.Values)
		outcome, err := impute.Fit(ctx, x, all.Weights, gaps.Mean, problem)
		if err != nil {
			return nil, nil, err
		}
		if opts.Preprocess.Log1p || opts.Preprocess.Normalize == matrix.NormTotal {
			clampCounts(x, all.Values)
		}
		if outcome.Rank > 0 {
			how = fmt.Sprintf("from a fit of rank %d", outcome.Rank)
		}
		if !outcome.Settled {
			return nil, nil, matrix.OptionErrorf("Missing", "the filled values had not settled after %d steps at rank %d, so the known cells do not determine them; "+
				"ask for fewer components with Options.K, or choose mean or drop", impute.MaxSteps, outcome.Rank)
		}
		change = func(b matrix.Block, first int) (matrix.Block, error) {
			b.Values = x.Slice(first, first+b.Len(), 0, x.Cols)
			return b, nil
		}
	}
	remark := matrix.Warning.Remark("gaps-filled", "filled the missing values, %d in all, %s", gaps.Cells, how).See("Missing")
	return data.Map(change), []matrix.Remark{remark}, nil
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
	matrix.Dataset
	remarks []matrix.Remark
}
