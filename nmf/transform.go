package nmf

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/parts"
	"github.com/eckart-go/eckart/matrix"
)

// TransformOptions configure the encoding and decoding of many rows.
type TransformOptions = matrix.TransformOptions

// Transform returns for each row of x the K scores, none negative, whose sum of the
// parts has the least loss. Each row is solved on its own and to rounding, so its scores
// do not depend on the rows that come with it. For the rows of the fit they are W.
// The columns of a [matrix.Table] are matched by name.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	fill, err := linear.NoFill(opts.Missing)
	if err != nil {
		return nil, err
	}
	return fitted.Encode(m.linear.Input, x, func(x matrix.Matrix) (*matrix.Dense[float64], error) {
		if err := checkSigns(steps.SampleOf(x).Matrix, 0); err != nil {
			return nil, err
		}
		scores, err := m.linear.Transform(ctx, opts.Threads, x, fill)
		if err != nil {
			return nil, err
		}
		step := min(256, dataset.SegmentRows(dataset.Stored(steps.SampleOf(x).Matrix)/max(scores.Rows, 1)))
		err = par.Try(ctx, opts.Threads, (scores.Rows+step-1)/step, func(_, task int) error {
			return m.solve(scores, x, task*step, min((task+1)*step, scores.Rows))
		})
		if err != nil {
			return nil, err
		}
		return scores, nil
	})
}

// solve turns some rows of x Hᵀ into scores. An incomplete row stays NaN.
func (m *Model) solve(scores *matrix.Dense[float64], x matrix.Matrix, from, to int) error {
	var solveRow func(w []float64, i int)
	if m.facts.Loss == KL {
		rows, err := m.linear.Prepared(x, from, to)
		if err != nil {
			return err
		}
		totals := make([]float64, m.K())
		for c, share := range m.shares {
			totals[c] = math.Ceil(min(share, 1)) // a part sums to 1, unless it is empty
		}
		counts := parts.NewCounts(m.columns(), totals)
		solveRow = func(w []float64, i int) { counts.Solve(w, rows, i-from) }
	} else {
		solver, products := parts.NewNonnegative(m.K()), make([]float64, m.K())
		solveRow = func(w []float64, _ int) {
			copy(products, w)
			solver.Solve(w, m.gram(), products)
		}
	}
	for i := from; i < to; i++ {
		if math.IsNaN(scores.At(i, 0)) {
			continue
		}
		solveRow(scores.Row(i), i)
		if column, _ := dataset.NonFinite(scores, i); column >= 0 {
			return fitted.TooLarge(x, i)
		}
	}
	return nil
}

// Inverse returns W H for the scores W, in the original units. The size that
// normalization took from a row is not restored.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	return fitted.Decode(m.Contract, scores, func(scores matrix.Matrix) (*matrix.Dense[float64], error) {
		if _, given := scores.Dims(); given != m.K() {
			return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but the model has %d parts, and needs them all", given, m.K())
		}
		return m.linear.Inverse(ctx, opts.Threads, scores)
	})
}
