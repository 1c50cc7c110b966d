package mds

import (
	"context"
	"io"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/matrix"
)

// Model is a fitted scaling. It never changes, and is safe for concurrent use.
//
// A new object is placed by its distances to those of the fit (Gower, 1968). So
// with BrayCurtis or Jaccard, the model and its file hold their rows, or the landmarks.
type Model struct {
	axes      *scaling.Model
	completed *matrix.Table
	total     float64
}

// newModel finds the total, which a cut to fewer axes then leaves as it is.
func newModel(axes *scaling.Model) *Model {
	total := axes.Trace
	if axes.Landmarks == 0 {
		total -= min(axes.Negative.Sum, axes.Negative.Least)
	}
	return &Model{axes: axes, total: max(total, floats.Sum(axes.Values))}
}

// Negative describes the eigenvalues below 0, which show that no points in any
// Euclidean space have exactly these distances. With landmarks, it describes their
// distances alone.
type Negative struct {
	Least float64 // the most negative, or 0 if none was found
	Error float64 // about how far off Least may be
	// Counted says that every eigenvalue was computed, as for up to 1,500 objects
	// whose matrix fits in memory. Only then are Count and Sum known.
	Counted bool
	Count   int
	Sum     float64
}

// Load reads a model that [Model.Save] wrote. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) {
	axes, err := scaling.Load(r, kind)
	if err != nil {
		return nil, err
	}
	return newModel(axes), nil
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error { return m.axes.Save(w) }

// Options returns the options that define the model, with every default filled in.
// Landmarks is 0 if the fit was exact.
func (m *Model) Options() Options {
	a := m.axes
	return Options{K: a.K, Distance: Distance(a.Name), Preprocess: a.Preprocess(), Scale: a.Scale, Landmarks: a.Landmarks}
}

// Dims returns the number of objects, and of columns in the input.
func (m *Model) Dims() (rows, cols int) { return m.axes.Rows, m.axes.Cols }

// Eigenvalues returns the largest, in descending order. Each is positive, and is
// the sum of the squared coordinates on its axis.
func (m *Model) Eigenvalues() []float64 { return slices.Clone(m.axes.Values) }

// ErrorEstimates returns about how far each eigenvalue is from the true one. With
// landmarks it is the residual |B v - λ v|, measured on a sample of the exact B.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.axes.Errors) }

// Total returns the sum of all the positive eigenvalues, of which an axis has a share.
// If there are negative ones and they were not counted, it is a lower bound: [Model.Trace]
// less the least eigenvalue, or the sum of the axes' own if that is more.
func (m *Model) Total() float64 { return m.total }

// Trace returns the sum of all the eigenvalues, the negative ones included. That is
// the sum of the squared distances of all pairs, over n. With landmarks it is an estimate.
func (m *Model) Trace() float64 { return m.axes.Trace }

// Negative describes the negative eigenvalues.
func (m *Model) Negative() Negative { return Negative(m.axes.Negative) }

// NegativeEigenvalues returns those that are known, the least first: all if they
// were counted, and otherwise, or if the model was loaded, only the least. It is nil
// if there are none, and with landmarks.
func (m *Model) NegativeEigenvalues() []float64 {
	switch a := m.axes; {
	case a.Landmarks > 0 || a.Negative.Least == 0:
		return nil
	case a.Below == nil:
		return []float64{a.Negative.Least}
	default:
		return slices.Clone(a.Below)
	}
}

// Solver names the engine: dense, krylov or "landmarks".
func (m *Model) Solver() matrix.Solver { return m.axes.Solver }

// Scores returns the coordinates of the objects of the fit, one row of K each. It
// is nil for a model that was loaded.
func (m *Model) Scores() *matrix.Dense[float64] { return m.axes.Coordinates() }

// Correlations returns those of the axes with the columns, as K × columns.
func (m *Model) Correlations() *matrix.Dense[float64] { return m.axes.Correlations() }

// Completed returns the whole matrix, if the fit was given one with blanks, such
// as a triangle. Those are the rows to give to [Model.Transform]. The caller must
// not change it.
func (m *Model) Completed() (table matrix.Table, ok bool) {
	if m.completed == nil {
		return table, false
	}
	return *m.completed, true
}

// Contract says which rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return m.axes.Input() }

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.axes.All() }

// Truncate returns the model of the first k axes.
func (m *Model) Truncate(k int) (*Model, error) {
	axes, err := m.axes.Truncate(k)
	if err != nil {
		return nil, err
	}
	return &Model{axes, m.completed, m.total}, nil
}

// Transform returns the coordinates of the rows of x. After a fit to Given
// distances, a row holds a new object's distance to each object of the fit. The
// columns of a [matrix.Table] are matched by name.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.axes.Transform(ctx, x, opts)
}

// Inverse returns each column's least-squares line on the coordinates, in the
// original units. For Euclidean distances that is PCA's reconstruction.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return m.axes.Inverse(ctx, scores, opts)
}
