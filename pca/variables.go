package pca

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/analysis/varimax"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Rotation names a rotation of the loadings.
type Rotation string

// Varimax is Kaiser's rotation with his normalization, as in R's varimax. The
// rotated components are ordered by variance, and signed by the model's rule.
const Varimax Rotation = "varimax"

// VariableOptions configure [Model.Variables].
type VariableOptions struct {
	Rotate Rotation // none by default
}

// Variables says what the components mean. Each table is columns × k.
type Variables struct {
	// Loadings are the components times their standard deviations, in the units
	// of the scaled columns. The components themselves have length 1.
	Loadings *matrix.Dense[float64]
	// Correlations are those of each column with each score; 0 for a constant column.
	Correlations *matrix.Dense[float64]
	// Contributions are each column's percentage of a component's variance.
	Contributions *matrix.Dense[float64]
	// Cos2 is the share of a column's variance that a component explains, the
	// square of their correlation.
	Cos2 *matrix.Dense[float64]
	// Variance is that of each component, which a rotation redistributes.
	Variance []float64
}

// Variables relates the columns to the components. A rotation leaves the model,
// and so the scores, as they are.
func (m *Model) Variables(ctx context.Context, opts VariableOptions) (*Variables, error) {
	if err := convention.CheckChoice("Rotate", opts.Rotate, Varimax); err != nil {
		return nil, err
	}
	// Four tables stay, and two more are needed meanwhile.
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	table := dataset.Bytes(m.Components())
	if err := run.Check(ctx, "the tables of the variables", 6*table); err != nil {
		return nil, err
	}
	run.Leave(ctx, 4*table)
	factors, directions := m.Components().Clone(), m.Components()
	v := &Variables{Variance: m.ExplainedVariance()}
	for i, variance := range v.Variance {
		blas.Scale(math.Sqrt(variance), factors.Row(i))
	}
	if opts.Rotate == Varimax {
		settled, err := varimax.Rotate(ctx, factors)
		if err != nil {
			return nil, err
		}
		if !settled {
			return nil, &matrix.OptionError{Option: "Rotate", Problem: "the rotation did not settle; rotate fewer components"}
		}
		convention.FixSigns(1, factors, nil, m.Options().Sign, m.facts.Tol)
		directions = factors.Clone()
		for i := range v.Variance {
			v.Variance[i] = blas.Dot(factors.Row(i), factors.Row(i))
			if v.Variance[i] > 0 {
				blas.Scale(1/math.Sqrt(v.Variance[i]), directions.Row(i))
			}
		}
	}
	v.Loadings, v.Contributions = factors.Transpose(), directions.Transpose()
	v.Correlations, v.Cos2 = matrix.NewDense[float64](factors.Cols, m.K(), nil), matrix.NewDense[float64](factors.Cols, m.K(), nil)
	for j, variance := range m.columnVariance {
		for i, loading := range v.Loadings.Row(j) {
			v.Contributions.Row(j)[i] *= 100 * v.Contributions.Row(j)[i]
			if variance > 0 {
				r := max(-1, min(1, loading/math.Sqrt(variance)))
				v.Correlations.Row(j)[i], v.Cos2.Row(j)[i] = r, r*r
			}
		}
	}
	return v, nil
}
