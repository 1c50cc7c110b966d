package pca

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// CellRecipe returns the standard recipe for single-cell counts: cells with 200
// genes or more, genes in 3 cells or more, totals of 10,000, ln(1 + x), the 2,000
// genes of the highest dispersion, scaling, clipping at ±10 and 50 components.
// Change a field to change that part.
func CellRecipe() Options {
	return Options{
		Preprocess: matrix.Preprocess{
			MinGenes: 200, MinCells: 3, Normalize: matrix.NormTotal, Log1p: true,
			TopVariable: 2000, VariableBy: matrix.ByDispersion, Clip: 10,
		},
		Scale: true, DefaultK: 50,
	}
}

// preprocess learns the steps, and suits the problem to the rows that they give.
func (o Options) preprocess(ctx context.Context, data *dataset.Set, problem *solve.Problem) (*steps.Fitted, error) {
	if err := o.checkSamples(ctx, data); err != nil {
		return nil, err
	}
	fit, err := steps.Fit(ctx, data, steps.Options{Preprocess: o.Preprocess, Scale: o.Scale, DDOF: problem.DDOF, Samples: true, Threads: o.Threads})
	if err != nil {
		return nil, err
	}
	problem.Scale = o.Scale && fit.Scale == nil
	if o.DefaultK > 0 && o.K == 0 && o.Variance == 0 && o.Choose == "" {
		problem.K = min(o.DefaultK, fit.Rows.Schema().Cols)
		rows, err := countRows(ctx, fit.Rows, problem.K)
		if problem.K = max(1, min(problem.K, rows)); err != nil {
			return nil, err
		}
	}
	return fit, nil
}

// rescaled returns the spectrum in the units that the rows had before the steps
// divided them by a scale, which may be nil.
func rescaled(s *solve.Spectrum, scale []float64) *solve.Spectrum {
	if scale == nil {
		return s
	}
	own := *s
	own.Mean, own.Scale = slices.Clone(s.Mean), scale
	floats.Mul(own.Mean, scale)
	return &own
}

// countRows returns the number of rows, or one that is at least enough.
func countRows(ctx context.Context, data *dataset.Set, enough int) (rows int, err error) {
	if rows = data.Schema().Rows; rows > 0 || data.Remote() != nil {
		return cmp.Or(rows, enough), nil
	}
	reached := errors.New("enough rows")
	data.Repeat(ctx)
	err = data.Blocks(ctx, func(b matrix.Block) error {
		if rows += b.Len(); rows >= enough {
			return reached
		}
		return nil
	})
	if errors.Is(err, reached) {
		err = nil
	}
	return rows, err
}

// checkSamples stops steps that are for samples in rows at a file that seems to
// have them in columns, as bulk and microbiome tables do.
func (o Options) checkSamples(ctx context.Context, data *dataset.Set) error {
	const fewestGenes = 1000
	p, s := o.Preprocess, data.Schema()
	genes := p.VST || p.MinCells > 0 || steps.Filters(p) || p.TopVariable > 0 && (p.VariableBy == matrix.ByDispersion || p.TopVariable > s.Cols)
	if o.Matrix != "" || s.Counts || s.Transposed || len(s.Sources) == 0 || data.Remote() != nil || !genes && !p.CLR && !p.Hellinger && p.TopVariable == 0 {
		return nil
	}
	saw := columns.FeatureRows(s)
	if saw == "" && genes {
		enough := max(fewestGenes, s.Cols+1)
		if rows, err := countRows(ctx, data, enough); err != nil || rows < enough {
			return err
		}
		saw = "it has more rows than its " + run.Counted(s.Cols, "column")
	} else if saw == "" {
		return nil
	}
	return columns.AskSamples(s, saw)
}
