package model

import (
	"context"
	"errors"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// Transform returns the scores of a stream's rows. Its columns are matched by
// name, extra ones are ignored, and labels are passed on. Dense float32 rows
// give float32 scores, and rows that came as lists are written as lists.
//
// Open a file with the model's contract in format.Options.Expect, so that its
// labels keep their exact text and its other columns need not hold numbers.
func Transform(ctx context.Context, m Model, stream matrix.Stream, opts matrix.TransformOptions) (*Rows, error) {
	c := m.Contract()
	// No rows are enough for the model to refuse the options.
	if _, err := m.Transform(ctx, matrix.NewDense[float64](0, c.Cols, nil), opts); err != nil {
		return nil, err
	}
	r, err := newRows(ctx, stream, c, fitted.Bind, len(c.Scores), c.Scores, opts.Threads)
	if err == nil {
		r.inspect, err = steps.Expect(c, opts.Values, r.data.Schema())
	}
	if err == nil {
		err = r.checkSites(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	if from := r.data.Schema(); !from.Sparse && dataset.ElementBytes(from.Element) == 4 {
		r.schema.Element = matrix.Float32
	}
	var strict matrix.Missing // a model of concepts takes no policy
	if _, fills := m.(*pca.Model); fills {
		opts.Missing, strict = fitted.Policy(c, opts.Missing), matrix.MissingError
	}
	r.missing, r.schema.Layout.Codes = opts.Missing, c.Codes
	r.keepForm()
	r.byVariant(m)
	filters := steps.Filters(steps.Named(c.Steps))
	r.work = func(ctx context.Context, x matrix.Matrix) (finish, error) {
		// Only a block that fails for a gap is searched for the rows to count.
		scores, err := encode(ctx, m, x, r.schema.Element, strict)
		if _, gap := errors.AsType[*matrix.CellError](err); gap && !opts.Missing.Fails() {
			if scores, err = encode(ctx, m, x, r.schema.Element, opts.Missing); err == nil {
				r.countIncomplete(x)
			}
		}
		if err == nil && filters {
			r.countFiltered(x, func(i int) float64 { return scores.At(i, 0) })
		}
		return labelled(scores), err
	}
	return r, nil
}

// UsualMissing returns how the command scores a new row that has gaps, unless it is
// told: a PCA fits the values that the row has, and a model of categories takes the
// mean. For other models it is the zero value.
func UsualMissing(m Model) matrix.Missing {
	switch _, fills := m.(*pca.Model); {
	case fills && m.Contract().Variants == nil:
		return matrix.MissingFit
	case m.Contract().Categories != nil:
		return matrix.MissingMean
	}
	return ""
}

// encode returns scores of the given type, on one thread.
func encode(ctx context.Context, m Model, x matrix.Matrix, element matrix.Element, missing matrix.Missing) (matrix.Matrix, error) {
	opts := matrix.TransformOptions{Missing: missing, Threads: 1}
	fast, can := m.(interface {
		Transform32(context.Context, *matrix.Dense[float32], matrix.TransformOptions) (*matrix.Dense[float32], error)
	})
	if single, ok := x.(*matrix.Dense[float32]); ok && can {
		return fast.Transform32(ctx, single, opts)
	}
	scores, err := m.Transform(ctx, x, opts)
	if err != nil || element != matrix.Float32 {
		return scores, err
	}
	return linear.Narrow(scores, x)
}

// Inverse returns the rows that a stream of scores stands for, in the original
// units and with their labels. The scores are found by their names if they have
// them, and may be the first ones only.
func Inverse(ctx context.Context, m Model, scores matrix.Stream, opts matrix.TransformOptions) (*Rows, error) {
	c := m.Contract()
	cols, names := c.Variables()
	r, err := newRows(ctx, scores, c, fitted.BindScores, cols, names, opts.Threads)
	if err != nil {
		return nil, err
	}
	if c.Names == nil { // a list has no place for them
		r.keepForm()
	}
	r.work = func(ctx context.Context, scores matrix.Matrix) (finish, error) {
		x, err := m.Inverse(ctx, scores, matrix.TransformOptions{Threads: 1})
		return labelled(x), err
	}
	if c.Loses != "" {
		r.own = []matrix.Remark{matrix.Decision.Remark("size-lost", "%s", c.Loses)}
	}
	return r, nil
}
