package concept

import (
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/matrix"
)

// Model is a space of k concepts, with the rows and columns that lie in it. It
// never changes, and is safe for concurrent use. Methods that return a slice
// return a copy; a matrix is the model's own, which the caller must not write to.
type Model struct {
	facts          facts
	linear         *linear.Map
	values, errors []float64
	coordinates    *matrix.Dense[float64]
	predictor      *predictor  // nil unless it predicts ratings
	regression     *regression // nil if the concepts are singular vectors

	rows, columns *columns.Axis
	narrow        narrowCopy

	// The lengths in concept space, with 0 for those that are only noise.
	rowLengths, columnLengths []float64
	// Row i has rated the columns indices[offsets[i]:offsets[i+1]].
	offsets []int
	indices []int32
}

// facts is what a model knows beside its arrays, as meta.json holds it.
type facts struct {
	Rows   int           `json:"rows"`
	Rated  int           `json:"rated"`
	Norm   float64       `json:"frobenius_norm"`
	Solver matrix.Solver `json:"solver"`
	Tol    float64       `json:"tol"`
	Sign   string        `json:"sign"`
	Zeros  Zeros         `json:"zeros,omitempty"`
	fitted.Remarks
	Ratings      *ratingFacts   `json:"ratings"`
	Implicit     *implicitFacts `json:"implicit,omitempty"`
	RowNames     []string       `json:"row_names"`
	RowTitles    []string       `json:"row_titles"`
	ColumnTitles []string       `json:"column_titles"`
}

// K returns the number of concepts.
func (m *Model) K() int { return len(m.values) }

// Dims returns the shape of the matrix that was fitted.
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.linear.Components.Cols }

// Rated returns how many of its entries were rated.
func (m *Model) Rated() int { return m.facts.Rated }

// Names returns the names of the columns, or nil if they had none.
func (m *Model) Names() []string { return slices.Clone(m.linear.Input.Names) }

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract {
	c := m.linear.Contract()
	if c.Partial = true; m.predictor != nil {
		c.Scores = slices.Insert(c.Scores, 0, "bias")
	}
	c.Entries = Options{PredictRatings: m.predictor != nil, Implicit: m.facts.Implicit != nil}.Entries()
	return c
}

// RowNames returns the names of the rows, or nil if they had none.
func (m *Model) RowNames() []string { return slices.Clone(m.facts.RowNames) }

// ColumnTitles returns a title, perhaps empty, for each column, or nil if none has one.
func (m *Model) ColumnTitles() []string { return slices.Clone(m.facts.ColumnTitles) }

// RowTitles is [Model.ColumnTitles] for the rows.
func (m *Model) RowTitles() []string { return slices.Clone(m.facts.RowTitles) }

// Components returns Vᵀ, k × columns: what each concept is made of.
func (m *Model) Components() *matrix.Dense[float64] { return m.linear.Components }

// Coordinates returns U diag(s), rows × k: where each row lies.
func (m *Model) Coordinates() *matrix.Dense[float64] { return m.coordinates }

// SingularValues returns the strength of each concept, in descending order.
func (m *Model) SingularValues() []float64 { return slices.Clone(m.values) }

// ErrorEstimates returns a realistic absolute error for each strength.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.errors) }

// Norm returns the Frobenius norm of the matrix: a concept's share of the energy
// is the square of its strength's ratio to that. Under PredictRatings and Implicit it is the
// norm of U diag(s) Vᵀ.
func (m *Model) Norm() float64 { return m.facts.Norm }

// Solver returns the engine that found the concepts.
func (m *Model) Solver() matrix.Solver { return m.facts.Solver }

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Options returns the options that define the model: its K and Tol, the
// preprocessing, the sign rule, PredictRatings or Implicit, and the Regularization and Confidence in use.
func (m *Model) Options() Options {
	o := Options{K: m.K(), Tol: m.facts.Tol, Preprocess: m.linear.Steps.Preprocess(), Sign: linear.NamedSign(m.facts.Sign)}
	if m.predictor != nil {
		o.PredictRatings, o.Regularization = true, m.predictor.Factor
	}
	if f := m.facts.Implicit; f != nil {
		o.Implicit, o.Regularization, o.Confidence = true, f.Factor, f.Confidence
	}
	return o
}

// ratedBy returns the columns that row i has rated, in order.
func (m *Model) ratedBy(i int) []int32 { return m.indices[m.offsets[i]:m.offsets[i+1]] }
