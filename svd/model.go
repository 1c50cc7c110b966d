package svd

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/matrix"
)

// Model is the part of a decomposition that applies to new rows: it encodes a
// row x as x V, after the preprocessing. It never changes, and is safe for
// concurrent use.
type Model struct {
	facts          facts
	linear         *linear.Map
	values, errors []float64
}

// facts is what a model knows beside its arrays, as meta.json holds it.
type facts struct {
	Rows   int           `json:"rows"`
	Norm   float64       `json:"frobenius_norm"` // 0 if unknown
	Solver matrix.Solver `json:"solver"`
	Tol    float64       `json:"tol"`
	Sign   string        `json:"sign"`
	fitted.Remarks
}

// Model returns the result's model. It needs V, and at least one value.
func (r *Result) Model() (*Model, error) {
	if err := r.checkRight(); err != nil {
		return nil, err
	}
	s := r.spectrum
	if r.K() == 0 {
		return nil, &matrix.ShapeError{Problem: "the matrix is zero, so a model of it has no components"}
	}
	f := facts{Rows: s.Rows, Solver: s.Solver, Tol: s.Tol, Sign: linear.SignName(r.opts.Sign)}
	if !math.IsNaN(s.Norm) {
		f.Norm = s.Norm
	}
	f.Add(s.Remarks...)
	f.Reading = r.reading
	input := cmp.Or(r.input, new(fitted.ContractOf(matrix.Schema{Cols: s.Right.Cols}, nil)))
	spec := linear.Spec{Input: *input, Prefix: scorePrefix, Steps: r.steps, Mean: s.Mean, Scale: s.Scale, Components: s.Right.Slice(0, r.K(), 0, s.Right.Cols)}
	return &Model{f, linear.New(spec), s.Values, s.Errors}, nil
}

// K returns the number of components.
func (m *Model) K() int { return len(m.values) }

// Dims returns the shape of the matrix that was decomposed.
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.linear.Components.Cols }

// Names returns the names of the columns, or nil if they had none.
func (m *Model) Names() []string {
	_, names := m.linear.Input.Variables()
	return slices.Clone(names)
}

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return m.linear.Contract() }

// Remarks returns what the caller should know about the decomposition.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Components returns Vᵀ, k × columns, which the caller must not write to.
func (m *Model) Components() *matrix.Dense[float64] { return m.linear.Components }

// SingularValues returns the k values, in descending order.
func (m *Model) SingularValues() []float64 { return slices.Clone(m.values) }

// ErrorEstimates returns a realistic absolute error for each singular value.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.errors) }

// Norm returns the Frobenius norm of the matrix, or 0 if an operator gave none.
func (m *Model) Norm() float64 { return m.facts.Norm }

// Solver returns the engine that produced the decomposition.
func (m *Model) Solver() matrix.Solver { return m.facts.Solver }

// Options returns the options that define the model: its K and Tol, the
// preprocessing and the sign rule.
func (m *Model) Options() Options {
	return Options{K: m.K(), Tol: m.facts.Tol, Preprocess: m.linear.Steps.Preprocess(), Sign: linear.NamedSign(m.facts.Sign)}
}

// Truncate returns the model of the first k components.
func (m *Model) Truncate(k int) (*Model, error) {
	spec, err := m.linear.Truncate(k)
	if err != nil {
		return nil, err
	}
	return &Model{m.facts, linear.New(spec), m.values[:k], m.errors[:k]}, nil
}

// TransformOptions configure the encoding and decoding of many rows.
type TransformOptions = matrix.TransformOptions

// Transform returns x V. For the rows that were decomposed, that is U diag(s).
// The columns of a [matrix.Table] are matched by name.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	fill, err := linear.NoFill(opts.Missing)
	if err != nil {
		return nil, err
	}
	return m.linear.Transform(ctx, opts.Threads, x, fill)
}

// Transform32 is [Model.Transform] in float32, which is about twice as fast.
func (m *Model) Transform32(ctx context.Context, x *matrix.Dense[float32], opts TransformOptions) (*matrix.Dense[float32], error) {
	fill, err := linear.NoFill(opts.Missing)
	if err != nil {
		return nil, err
	}
	return m.linear.Transform32(ctx, opts.Threads, x, fill)
}

// TransformRow writes the K scores of one row into dst. It allocates nothing.
func (m *Model) TransformRow(dst, row []float64) error { return m.linear.Row(dst, row) }

// TransformRow32 is [Model.TransformRow] in float32.
func (m *Model) TransformRow32(dst, row []float32) error { return m.linear.Row32(dst, row) }

// Inverse decodes scores, which may be those of the first components only, into
// the original units. The size that normalization took from a row is not restored.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	return m.linear.Inverse(ctx, opts.Threads, scores)
}

const (
	scorePrefix  = "SV"
	modelKind    = "svd"
	modelVersion = 1
)

type modelMeta struct {
	container.Header
	linear.Meta
	facts
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error {
	meta, arrays := m.linear.Store()
	arrays = append(arrays, container.NewArray("singular_values", m.values), container.NewArray("error_estimates", m.errors))
	return container.Write(w, modelMeta{container.Header{Kind: modelKind, Version: modelVersion}, meta, m.facts}, arrays...)
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier
// one. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, modelKind, modelVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	spec, err := linear.Load(f, meta.Meta, scorePrefix)
	if err != nil {
		return nil, err
	}
	m := &Model{meta.facts, linear.New(spec), container.Get[float64](f, "singular_values", meta.K), container.Get[float64](f, "error_estimates", meta.K)}
	if f.Err() != nil {
		return nil, f.Err()
	}
	return m, nil
}
