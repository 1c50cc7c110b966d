package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

func init() { modelKinds["concepts"] = modelKind{info: conceptsInfo, codec: openConceptsCodec} }

func openConceptsCodec(r io.Reader, opts codecOptions) (codec, error) {
	model, err := concept.Load(r)
	switch {
	case err != nil:
		return codec{}, err
	case opts.missing != "":
		return codec{}, &matrix.OptionError{Option: "Missing", Problem: "to a model of concepts a missing value is always unrated"}
	case opts.k > model.K():
		return codec{}, &matrix.OptionError{Option: "K", Problem: fmt.Sprintf("%d is out of range; the model has concepts 1 to %d", opts.k, model.K())}
	}
	_, columns := conceptAxes(model)
	c := codec{names: columns.names, cols: columns.size, scores: numbered("C", model.K())}
	if opts.k > 0 {
		c.scores = c.scores[:opts.k]
	}
	if model.Options().PredictRatings {
		c.scores = slices.Insert(c.scores, 0, "bias")
	}
	if model.Options().Preprocess.Normalize != matrix.NormNone {
		c.lossy = normalizedRows
	}
	oneThread := concept.TransformOptions{Threads: 1}
	c.encode = func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error) {
		scores, err := model.Transform(ctx, x, oneThread)
		if err != nil {
			return nil, err
		}
		return scores.Slice(0, scores.Rows, 0, len(c.scores)), nil
	}
	c.decode = func(ctx context.Context, scores matrix.Matrix) (*matrix.Dense[float64], error) {
		return model.Inverse(ctx, scores, oneThread)
	}
	c.bind = func(a *app, schema matrix.Schema) (encodeFunc, error) {
		return a.bindRatings(columns, schema, c.encode)
	}
	return c, nil
}

// bindRatings adapts encode to a file's columns. Those that it lacks are unrated.
func (a *app) bindRatings(columns *axis, schema matrix.Schema, encode encodeFunc) (encodeFunc, error) {
	if schema.Cols == columns.size && slices.Equal(schema.Names, columns.names) {
		return encode, nil
	}
	to, shared, err := columns.align(schema.Names, schema.Cols, schema.Sparse)
	switch {
	case err != nil:
		return nil, &matrix.ShapeError{Problem: err.Error()}
	case shared == 0:
		return nil, &matrix.ShapeError{Problem: "it has none of the model's columns, which are " + source.List(columns.names)}
	case shared < schema.Cols:
		a.note("left out " + counted(schema.Cols-shared, "column") + " that the model does not have")
	}
	if shared < columns.size && !schema.Sparse {
		a.note("the file lacks " + counted(columns.size-shared, "column") + " of the model, taken as unrated")
	}
	return func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error) {
		n, _ := x.Dims()
		moved, err := moveEntries(x, nil, to, n, columns.size, true)
		if err != nil {
			return nil, err
		}
		scores, err := encode(ctx, moved)
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Column = slices.Index(to, cell.Column)
		}
		return scores, err
	}, nil
}
