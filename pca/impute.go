package pca

import (
	"cmp"
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/analysis/impute"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Impute returns the rows of a dense stream with their gaps filled in, as a fit
// with the same options sees them. The result can be rewound, and [FitStream]
// does not fill it again. A row with no values at all stays empty.
//
// MissingMean takes one pass. MissingFit, the default here, runs regularized
// iterative PCA with K components or, if K is 0, as many as best predict a tenth
// of the known cells. It holds the filled values, and the table only if that fits.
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
	free := run.Free(ctx)
	data, err := dataset.Open(ctx, stream)
	if err == nil && !data.Again() { // the result outlives the call, and so cannot lean on a spool
		_, err = data.Hold(ctx)
	}
	if err != nil {
		return nil, err
	}
	how, err := fill(ctx, data, opts, problem)
	if err == nil {
		data = how.of(data)
		err = data.Start()
	}
	if err != nil {
		return nil, err
	}
	run.Leave(ctx, float64(free-run.Free(ctx)))
	return &imputed{data.Dataset, how}, nil
}

// filling is how the gaps of some rows are filled, and what a fit should say of that.
type filling struct {
	change  dataset.Change // nil if there are none
	remarks []matrix.Remark
}

func (f filling) of(data *dataset.Set) *dataset.Set {
	if f.change == nil {
		return data
	}
	return data.Map(f.change)
}

// fill finds the values for the gaps.
func fill(ctx context.Context, data *dataset.Set, opts Options, problem solve.Problem) (f filling, err error) {
	if data.Schema().Variants != nil {
		return f, errImputesCalls
	}
	if data.Schema().Sparse {
		return f, &matrix.OptionError{Option: "Missing", Problem: "gaps are filled only in dense data; choose drop, or give a table with empty cells"}
	}
	data.Repeat(ctx)
	if opts.Missing == MissingFit {
		if _, err := data.TryHold(ctx, float64(run.Free(ctx))/2); err != nil {
			return f, err
		}
	}
	gaps, err := impute.Survey(ctx, data)
	if err != nil {
		return f, opts.explain(ctx, data, err)
	}
	if gaps.Cells == 0 {
		return f, nil
	}
	if err := opts.checkRows(ctx, data, 0); err != nil { // filling would hide the symmetry
		return f, err
	}
	var change dataset.Change = gaps
	how := "with the means of their columns"
	if opts.Missing == MissingFit {
		patch, rank, err := fitGaps(ctx, data, gaps, opts, problem)
		if err != nil {
			return f, err
		}
		if change = patch; rank > 0 {
			how = fmt.Sprintf("from a fit of rank %d", rank)
		}
	}
	remark := matrix.Warning.Remark("gaps-filled", "filled the missing values, %d in all, %s", gaps.Cells, how).See("Missing")
	return filling{change, []matrix.Remark{remark}}, nil
}

// fitGaps returns the values for the gaps, and the rank of the fit that gave them.
func fitGaps(ctx context.Context, data *dataset.Set, gaps impute.Gaps, opts Options, problem solve.Problem) (_ impute.Patch, rank int, err error) {
	// Text is parsed once for all the steps. That is in a set of its own, because
	// the filled rows may outlive the temporary file.
	if data.Abilities().Index == nil {
		if data, err = dataset.Open(ctx, data.Dataset); err == nil {
			_, err = data.Index(ctx)
		}
		if err != nil {
			return impute.Patch{}, 0, err
		}
	}
	patch, outcome, err := impute.Fit(ctx, data, gaps, problem)
	switch {
	case err != nil:
	case !outcome.Settled:
		err = matrix.OptionErrorf("Missing", "the filled values had not settled after %d steps at rank %d, so the known cells do not determine them; "+
			"ask for fewer components with Options.K, or choose mean or drop", impute.MaxSteps, outcome.Rank)
	case opts.Preprocess.Log1p || opts.Preprocess.MinCells > 0 || steps.WholeRows(opts.Preprocess): // these take counts
		for at, v := range patch.Values {
			patch.Values[at] = max(v, 0)
		}
	}
	return patch, outcome.Rank, err
}

// imputed is a stream whose gaps are filled.
type imputed struct {
	matrix.Dataset
	filling
}
