package categorical

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/matrix"
)

// Model is a fitted analysis. It never changes, and is safe for concurrent use.
//
// Its results have an entry for each of [Model.Names]: each column of counts or amounts,
// and each category.
type Model struct {
	coder
	facts          facts
	linear         *linear.Map // of the rows z
	values, errors []float64
	distances      []float64 // squared, of each column from the origin

	numbers []matrix.SupplementaryNumber
	factors []matrix.SupplementaryFactor
}

// facts is what a model knows beside its contract and arrays, as meta.json holds it.
type facts struct {
	Rows    int           `json:"rows"`
	Count   float64       `json:"count"`
	Inertia float64       `json:"total_inertia"`
	Solver  matrix.Solver `json:"solver"`
	Tol     float64       `json:"tol"`
	fitted.Remarks
}

const scorePrefix = "Dim"

func newModel(c coder, mean, scale []float64, vectors *matrix.Dense[float64]) *Model {
	spec := linear.Spec{Input: matrix.Contract{Cols: len(mean)}, Prefix: scorePrefix, Mean: mean, Scale: scale, Components: vectors}
	return &Model{coder: c, linear: linear.New(spec)}
}

// Method returns which analysis this is.
func (m *Model) Method() Method { return m.method }

// K returns the number of dimensions.
func (m *Model) K() int { return m.linear.Components.Rows }

// Dims returns the rows that took part, and the number of [Model.Names].
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.linear.Components.Cols }

// Names returns the columns of a CA, or nil if they had none. Otherwise it returns
// each column of amounts, and each category as column=category.
func (m *Model) Names() []string {
	_, names := m.contract.Variables()
	return slices.Clone(names)
}

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract {
	c := fitted.WithScores(m.contract, scorePrefix, m.K())
	if m.method == CA {
		c.Loses = "a correspondence analysis keeps only the proportions of a row, so each comes back as shares that add up to 1"
	}
	return c
}

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Eigenvalues returns the inertia of each dimension, which is the weighted variance of its scores.
func (m *Model) Eigenvalues() []float64 { return slices.Clone(m.values) }

// ErrorEstimates returns a realistic absolute error for each eigenvalue.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.errors) }

// TotalInertia returns the sum of all the eigenvalues, kept or not.
func (m *Model) TotalInertia() float64 { return m.facts.Inertia }

// Count returns the total weight of the rows. For a CA that is the sum of the
// table, and its product with the total inertia is Pearson's chi-square.
func (m *Model) Count() float64 { return m.facts.Count }

// Solver returns the engine that found the dimensions.
func (m *Model) Solver() matrix.Solver { return m.facts.Solver }

// Means returns each column's share of a CA's counts, or else the mean of each
// amount and the share of the rows that have each category.
func (m *Model) Means() []float64 { return slices.Clone(m.linear.Mean) }

// Truncate returns the model of the first k dimensions, without the supplementary columns.
func (m *Model) Truncate(k int) (*Model, error) {
	spec, err := m.linear.Truncate(k)
	if err != nil {
		return nil, err
	}
	cut := *m
	cut.numbers, cut.factors = nil, nil
	cut.linear, cut.values, cut.errors = linear.New(spec), m.values[:k], m.errors[:k]
	return &cut, nil
}

// Transform returns the principal coordinates of rows. The columns of a
// [matrix.Table] are matched by name, and its labels may hold the categories.
//
// A row with a category that the model lacks is placed by its other columns;
// model.Transform names such categories in a remark. Under [matrix.MissingMean] so is a
// row with a gap, except in a CA. A row with no counts has NaN scores.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.measure(ctx, x, opts, func([]float64, coded, int) {})
}

// measure finds the scores of rows, and lets finish change those of each that has a place.
func (m *Model) measure(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions, finish func(scores []float64, rows coded, i int)) (*matrix.Dense[float64], error) {
	if opts.Missing == matrix.MissingFit && m.method != CA {
		return nil, matrix.OptionErrorf("Missing", "only a PCA model can predict gaps; give mean, drop or error")
	}
	if opts.Missing != matrix.MissingMean || m.method == CA {
		if err := fitted.CheckUnfilled(opts.Missing); err != nil {
			return nil, err
		}
	}
	return fitted.Encode(m.contract, x, func(x matrix.Matrix) (*matrix.Dense[float64], error) {
		rows, err := m.code(x, m.linear.Mean, opts.Missing)
		if err != nil {
			return nil, err
		}
		scores, err := m.linear.Transform(ctx, opts.Threads, rows.z, nil)
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			return nil, fitted.TooLarge(x, cell.Row)
		} else if err != nil {
			return nil, err
		}
		for i, weight := range rows.weights {
			if finish(scores.Row(i), rows, i); weight == 0 {
				for c := range scores.Row(i) {
					scores.Row(i)[c] = math.NaN()
				}
			}
		}
		return scores, nil
	})
}

// Inverse returns what scores stand for, with a column for each of [Model.Names]:
// a row's share of the counts, an amount, or about 1 for a category that it has and
// about 0 for another. With all the dimensions that is exact.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.linear.Inverse(ctx, opts.Threads, scores)
}
