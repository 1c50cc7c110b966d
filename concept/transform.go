package concept

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/matrix"
)

// TransformOptions configure the encoding and decoding of many rows.
type TransformOptions = matrix.TransformOptions

// Transform returns the scores of new rows, in which NaN is unrated: their k
// coordinates. Under PredictRatings each row's bias comes first, as one more
// column, and a 0 is a rating only if it could have been one in the fit. The
// columns of a [matrix.Table] are matched by name, and those that it lacks are unrated.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	if opts.Missing != "" {
		return nil, &matrix.OptionError{Option: "Missing", Problem: "to a model of concepts a missing value is always unrated"}
	}
	input := m.linear.Input
	input.Partial = true
	return fitted.Encode(input, x, func(x matrix.Matrix) (*matrix.Dense[float64], error) { return m.transform(ctx, x, opts) })
}

func (m *Model) transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	if m.regression == nil {
		return m.linear.Transform(ctx, opts.Threads, x, zeroUnrated)
	}
	schema := dataset.SchemaOf(x)
	ratings := dataset.NewSparse(schema.Rows, schema.Cols, 0)
	var space []float64
	for i := range schema.Rows {
		if column, value := dataset.NonFinite(x, i); math.IsInf(value, 0) {
			return nil, &matrix.CellError{Row: i, Column: column, Value: value}
		}
		space = appendRated(ratings, space, x, i, m.zeroIsRating())
	}
	d, err := m.regression.design()
	if f := m.facts.Implicit; err == nil && f != nil {
		ratings, err = f.evidenceOf(ratings)
	}
	if err != nil {
		return nil, err
	}
	placed, err := d.placeAll(ctx, opts.Threads, ratings)
	if err != nil || m.predictor == nil {
		return placed.coordinates, err
	}
	scores := matrix.NewDense[float64](schema.Rows, 1+m.K(), nil)
	for i, bias := range placed.biases {
		scores.Row(i)[0] = bias
		copy(scores.Row(i)[1:], placed.coordinates.Row(i))
	}
	if dataset.CheckFinite(scores, 0) != nil {
		return nil, tooLarge()
	}
	return scores, nil
}

func tooLarge() error {
	return &matrix.ShapeError{Problem: "the values are too large for float64 in concept space; rescale them"}
}

func zeroUnrated(row []float64) {
	for j, v := range row {
		if math.IsNaN(v) {
			row[j] = 0
		}
	}
}

// Inverse decodes scores, which may be the first ones only, into the original
// units. Under PredictRatings that gives every predicted rating, and under
// Implicit every preference.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	if m.predictor == nil {
		return m.linear.Inverse(ctx, opts.Threads, scores)
	}
	return fitted.Decode(m.Contract, scores, func(scores matrix.Matrix) (*matrix.Dense[float64], error) { return m.predict(ctx, scores, opts) })
}

func (m *Model) predict(ctx context.Context, scores matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	p := m.predictor
	n, given := scores.Dims()
	if given == 0 || given > 1+m.K() {
		return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but the model has a bias and %d concepts", given, m.K())
	}
	if err := dataset.CheckFinite(scores, 0); err != nil {
		return nil, err
	}
	z, out := dataset.Widen(opts.Threads, scores), matrix.NewDense[float64](n, len(p.baseline), nil)
	blas.Gemm(opts.Threads, blas.N, blas.N, 1, z.Slice(0, n, 1, given), m.Components().Slice(0, given-1, 0, out.Cols), 0, out)
	for i := range n {
		row, bias := out.Row(i), z.At(i, 0)
		for j, v := range row {
			row[j] = p.clip(v + p.baseline[j] + bias)
		}
	}
	return out, ctx.Err()
}
