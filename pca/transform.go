package pca

import (
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// TransformOptions configure the encoding and decoding of many rows.
type TransformOptions = matrix.TransformOptions

// Transform returns the scores of the rows of x, one row of K each:
// ((x - Mean)/Scale) Componentsᵀ after the preprocessing, then whitened and
// brought to length 1 if the fit said so. Sparse rows stay sparse on the way.
// The columns of a [matrix.Table] are matched by name. See [Model.Align] and
// [Model.Quantize] for what else may be done to the scores.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	fill, err := m.fill(opts.Missing)
	if err != nil {
		return nil, err
	}
	return m.coder().Transform(ctx, opts.Threads, x, fill)
}

// Transform32 is [Model.Transform] in float32, which is about twice as fast.
func (m *Model) Transform32(ctx context.Context, x *matrix.Dense[float32], opts TransformOptions) (*matrix.Dense[float32], error) {
	fill, err := m.fill(opts.Missing)
	if err != nil {
		return nil, err
	}
	return m.coder().Transform32(ctx, opts.Threads, x, fill)
}

// TransformRow writes the K scores of one row into dst. It allocates nothing.
// A missing value is an error.
func (m *Model) TransformRow(dst, row []float64) error {
	if m.noMeans {
		return errNoMeans
	}
	return m.coder().Row(dst, row)
}

// TransformRow32 is [Model.TransformRow] in float32.
func (m *Model) TransformRow32(dst, row []float32) error {
	if m.noMeans {
		return errNoMeans
	}
	return m.coder().Row32(dst, row)
}

// Inverse decodes scores into the original units. The scores may be those of
// the first components only, and a row of NaN stays NaN. What normalization or
// UnitOutput removed, the size of each row, is not restored.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	if m.noMeans {
		return nil, errNoMeans
	}
	return m.coder().Inverse(ctx, opts.Threads, scores)
}
