package pca

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const scorePrefix = "PC"

// Model is a fitted PCA. It never changes, and is safe for concurrent use.
// Methods that return a slice return a copy; those that return a matrix share
// the model's own, which the caller must not write to.
type Model struct {
	facts          facts
	linear         *linear.Map
	values, errors []float64
	rest           []float64 // the discarded singular values, if they were all found
	columnVariance []float64 // of each column as it was analysed
	covariance     *matrix.Dense[float64]
	heldOut        *heldout.Estimate // nil if the fit did not look for them
	validation     []float64         // nil unless RuleCV made the model
	noMeans        bool              // the fit was to a covariance matrix
	stage          *staged           // nil unless the model is aligned or quantized
}

// facts is what a model knows beside its arrays, as meta.json holds it.
type facts struct {
	Rows          int           `json:"rows"`
	Dropped       int           `json:"dropped_rows"`
	Count         float64       `json:"total_weight"`
	DDOF          float64       `json:"ddof"`
	Center        bool          `json:"center"`
	Scale         bool          `json:"scale"`
	Whiten        bool          `json:"whiten"`
	Sign          string        `json:"sign"`
	Rule          Rule          `json:"choose,omitempty"`
	Solver        matrix.Solver `json:"solver"`
	Tol           float64       `json:"tol"`
	TotalVariance float64       `json:"total_variance"`
	Rank          int           `json:"rank"`
	RankKnown     bool          `json:"rank_known"`
	Tail          [3]float64    `json:"discarded_share_power_sums"`
	TailEstimated bool          `json:"discarded_estimated"`
	fitted.Remarks

	Genotypes *GenotypeOptions `json:"genotypes,omitempty"`
}

// variance returns the variance that goes with a singular value.
func (f facts) variance(value float64) float64 { return value * (value / (f.Count - f.DDOF)) }

func (f facts) variances(values []float64) []float64 {
	variances := make([]float64, len(values))
	for i, value := range values {
		variances[i] = f.variance(value)
	}
	return variances
}

// norm returns the Frobenius norm of the data as it was analysed.
func (f facts) norm() float64 { return math.Sqrt(f.TotalVariance) * math.Sqrt(f.Count-f.DDOF) }

// setMap completes a spec with the gains of whitening, which are 0 past the
// numerical rank so that rounding is not amplified.
func (m *Model) setMap(spec linear.Spec) {
	if m.facts.Whiten {
		spec.Gain = make([]float64, len(m.values))
		for i, value := range m.values[:min(m.facts.Rank, len(m.values))] {
			spec.Gain[i] = math.Sqrt(m.facts.Count-m.facts.DDOF) / value
		}
	}
	m.linear = linear.New(spec)
}

// K returns the number of components.
func (m *Model) K() int { return len(m.values) }

// Dims returns the number of rows that the fit used and of columns. For a
// covariance matrix the rows are Options.Observations.
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.linear.Components.Cols }

// Names returns the names of the variables, or nil if they had none. If the steps
// left out columns, the contract has those too.
func (m *Model) Names() []string {
	_, names := m.linear.Input.Variables()
	return slices.Clone(names)
}

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return m.coder().Contract() }

// Components returns the k × columns matrix whose orthonormal rows are the
// principal directions. Their entries are the coefficients; for the loadings, see [Variables].
func (m *Model) Components() *matrix.Dense[float64] { return m.linear.Components }

// Mean returns what is subtracted from each column: zeros under NoCenter.
func (m *Model) Mean() []float64 { return slices.Clone(m.linear.Mean) }

// Scale returns what each column is then divided by: ones unless Scale was
// set, and for a constant column.
func (m *Model) Scale() []float64 { return slices.Clone(m.linear.Scale) }

// SingularValues returns the k singular values, in descending order.
func (m *Model) SingularValues() []float64 { return slices.Clone(m.values) }

// ErrorEstimates returns a realistic absolute error for each singular value.
func (m *Model) ErrorEstimates() []float64 { return slices.Clone(m.errors) }

// ExplainedVariance returns the variance along each component.
func (m *Model) ExplainedVariance() []float64 { return m.facts.variances(m.values) }

// ExplainedVarianceRatio returns each component's share of the total variance,
// which includes that of the components that were not computed.
func (m *Model) ExplainedVarianceRatio() []float64 {
	shares := m.ExplainedVariance()
	for i := range shares {
		if m.facts.TotalVariance > 0 {
			shares[i] = min(1, shares[i]/m.facts.TotalVariance)
		}
	}
	return shares
}

// Spectrum returns the variance along every component that the fit found, kept
// or not, as a scree plot needs. Only the first K are held to the tolerance.
func (m *Model) Spectrum() []float64 { return m.facts.variances(slices.Concat(m.values, m.rest)) }

// TotalVariance returns the sum of the columns' variances, after scaling.
func (m *Model) TotalVariance() float64 { return m.facts.TotalVariance }

// Covariance returns the matrix whose eigenvectors the components are: the
// covariances, the correlations under Scale, or the raw second moments under
// NoCenter. It is nil unless the option asked for it, and is not saved.
func (m *Model) Covariance() *matrix.Dense[float64] { return m.covariance }

// Rank returns the numerical rank. If the fit did not need to find it, exact is
// false and rank is a lower bound.
func (m *Model) Rank() (rank int, exact bool) { return m.facts.Rank, m.facts.RankKnown }

// Solver returns the engine that produced the result.
func (m *Model) Solver() matrix.Solver { return m.facts.Solver }

// Remarks returns what the caller should know about the fit. Those on how
// the files were read are not saved.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Rule returns the rule that chose K, if one did.
func (m *Model) Rule() Rule { return m.facts.Rule }

// CrossValidation returns the curve by which [RuleCV] chose K. Entry k is the squared
// error with which k components predict held-out cells, as a share of the error of the
// means, so entry 0 is 1. It is nil for any other rule, and is not saved.
func (m *Model) CrossValidation() []float64 { return slices.Clone(m.validation) }

// Options returns the options that define the model: its K and Tol, the
// preprocessing and the conventions.
func (m *Model) Options() Options {
	o := Options{
		K: m.K(), Tol: m.facts.Tol, Preprocess: m.linear.Steps.Preprocess(), UnitOutput: m.linear.UnitOutput,
		NoCenter: !m.facts.Center, Scale: m.facts.Scale, Population: m.facts.DDOF == 0, Whiten: m.facts.Whiten,
		Sign: linear.NamedSign(m.facts.Sign),
	}
	if m.facts.Genotypes != nil {
		o.Genotypes = *m.facts.Genotypes
	}
	if m.noMeans {
		o.Matrix, o.Observations = MatrixCovariance, m.facts.Rows
	}
	return o
}

// Truncate returns the model of the first k components, which is what a fit
// with that K gives. An aligned or quantized model cannot be cut.
func (m *Model) Truncate(k int) (*Model, error) {
	if m.stage != nil && k != m.K() {
		return nil, errStagedCut
	}
	spec, err := m.linear.Truncate(k)
	if err != nil {
		return nil, err
	}
	t := *m
	t.facts.Rule, t.validation = "", nil
	t.linear, t.values, t.errors = linear.New(spec), m.values[:k], m.errors[:k]
	if m.rest != nil {
		t.rest = slices.Concat(m.values[k:], m.rest)
	}
	for i, sum := range solve.PowerSums(m.values[k:], m.facts.norm()) {
		t.facts.Tail[i] += sum
	}
	return &t, nil
}
