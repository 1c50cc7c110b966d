package kpca

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/matrix"
)

// Model is a fitted kernel PCA. It never changes, and is safe for concurrent use.
//
// A new row is scored by its kernel values with the rows of the fit. So unless the
// kernel is Linear or Cosine, the model and its file hold those rows, or the landmarks.
type Model struct{ fit *scaling.Model }

// Load reads a model that [Model.Save] wrote. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) { return wrap(scaling.Load(r, kind)) }

func wrap(fit *scaling.Model, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return &Model{fit}, nil
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error { return m.fit.Save(w) }

// Options returns the options that define the model, with every default filled in.
// Landmarks is 0 if the fit was exact.
func (m *Model) Options() Options {
	f := m.fit
	o := Options{K: f.K, Kernel: Kernel(f.Name), Gamma: f.Gamma, Degree: f.Degree, Preprocess: f.Preprocess(), Scale: f.Scale, Landmarks: f.Landmarks}
	if o.hasCoef0() {
		o.Coef0 = new(f.Coef0)
	}
	return o
}

// Dims returns the number of rows and of columns of the fit.
func (m *Model) Dims() (rows, cols int) { return m.fit.Rows, m.fit.Cols }

// Eigenvalues returns those of the centred kernel matrix, in descending order.
// Divided by n - 1, they are the variances of the scores.
func (m *Model) Eigenvalues() []float64 { return slices.Clone(m.fit.Values) }

// ErrorEstimates returns about how far each eigenvalue is from the true one. With
// landmarks it is the residual |H K v - λ v|, measured on a sample of the exact K.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.fit.Errors) }

// Total returns the sum of all the eigenvalues. With landmarks it is an estimate.
func (m *Model) Total() float64 { return m.fit.Trace }

// Solver names the engine: dense, krylov or "landmarks".
func (m *Model) Solver() matrix.Solver { return m.fit.Solver }

// Scores returns those of the complete rows of the fit, one row of K each. It is
// nil for a model that was loaded.
func (m *Model) Scores() *matrix.Dense[float64] { return m.fit.Coordinates() }

// Correlations returns those of the scores with the columns, as K × columns.
func (m *Model) Correlations() *matrix.Dense[float64] { return m.fit.Correlations() }

// Contract says which rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return m.fit.Input() }

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.fit.All() }

// Truncate returns the model of the first k components.
func (m *Model) Truncate(k int) (*Model, error) { return wrap(m.fit.Truncate(k)) }

// Transform returns the scores of the rows of x. The columns of a [matrix.Table]
// are matched by name.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.fit.Transform(ctx, x, opts)
}

// Inverse returns each column's least-squares line on the scores, in the original
// units. Only for the Linear kernel is that the nearest row with those scores.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.fit.Inverse(ctx, scores, opts)
}
