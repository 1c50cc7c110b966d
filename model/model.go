// Package model loads a saved model of any kind, and applies it to rows: by
// name, with their labels, in both directions.
package model

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// Model is a fit that encodes and decodes rows, such as a [*pca.Model]. The Model of
// each method's package is one. It is safe for concurrent use.
type Model interface {
	Content
	// Contract says which rows the model takes, and what it gives for them.
	Contract() matrix.Contract
	// Transform encodes the rows of x. A [matrix.Table] is checked against the
	// contract and its columns are matched by name; a bare matrix goes by position.
	Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error)
	// Inverse decodes scores into the original units, in the same way.
	Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error)
	// Remarks returns what the caller should know about the fit.
	Remarks() []matrix.Remark
}

// Truncate returns the model of the first k components or concepts, or m itself
// if k is 0.
func Truncate(m Model, k int) (Model, error) {
	scores := m.Contract().Scores
	bias := slices.Index(scores, "bias") + 1 // it comes first, and is no concept
	if k == 0 || k == len(scores)-bias {
		return m, nil
	}
	switch m := m.(type) {
	case *pca.Model:
		return asModel(m.Truncate(k))
	case *kpca.Model:
		return asModel(m.Truncate(k))
	case *mds.Model:
		return asModel(m.Truncate(k))
	case *svd.Model:
		return asModel(m.Truncate(k))
	case *categorical.Model:
		return asModel(m.Truncate(k))
	case *concept.Model, leading:
		if k < 0 || k > len(scores)-bias {
			return nil, matrix.OptionErrorf("K", "%d is out of range; the model has concepts 1 to %d", k, len(scores)-bias)
		}
		return leading{m, bias + k}, nil
	}
	return nil, matrix.OptionErrorf("K", "the %d parts of this model's code have no order, so it cannot be cut; train one with Options.K %d", len(scores), k)
}

func asModel[M Model](m M, err error) (Model, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}

// leading is a model that gives only the first of its scores.
type leading struct {
	Model
	scores int
}

func (l leading) Contract() matrix.Contract {
	c := l.Model.Contract()
	c.Scores = c.Scores[:l.scores]
	return c
}

func (l leading) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	scores, err := l.Model.Transform(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	return scores.Slice(0, scores.Rows, 0, l.scores), nil
}

func (l leading) Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return fitted.Decode(l.Contract, scores, func(scores matrix.Matrix) (*matrix.Dense[float64], error) {
		if _, given := scores.Dims(); given > l.scores {
			return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but the model was cut to %d", given, l.scores)
		}
		return l.Model.Inverse(ctx, scores, opts)
	})
}

func (l leading) Save(io.Writer) error {
	return &matrix.ModelError{Problem: "a model of concepts is saved whole; fit one with fewer concepts"}
}
