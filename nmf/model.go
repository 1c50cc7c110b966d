package nmf

import (
	"io"
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Model is the parts of a fit. It never changes, and is safe for concurrent use.
// Its errors are those of the rows after the preprocessing.
type Model struct {
	facts  facts
	shares []float64
	linear *linear.Map // gives x Hᵀ, and decodes

	gram, columns func() *matrix.Dense[float64] // H Hᵀ and Hᵀ
}

// facts is what a model knows beside its arrays, as meta.json holds it.
type facts struct {
	Rows       int     `json:"rows"`
	Loss       Loss    `json:"loss"`
	Tol        float64 `json:"tol"`
	Iterations int     `json:"iterations"`
	Residual   float64 `json:"residual"`
	Norm       float64 `json:"frobenius_norm"`
	Error      float64 `json:"frobenius_error"`
	Best       float64 `json:"best_frobenius_error"`
	BestError  float64 `json:"best_frobenius_error_uncertainty"`
	Divergence float64 `json:"kl_divergence,omitempty"`
	fitted.Remarks
}

func newModel(f facts, shares []float64, spec linear.Spec) *Model {
	h := spec.Components
	return &Model{
		facts: f, shares: shares, linear: linear.New(spec), columns: sync.OnceValue(h.Transpose),
		gram: sync.OnceValue(func() *matrix.Dense[float64] { return blas.Product(1, blas.N, blas.T, h, h) }),
	}
}

// K returns the number of parts.
func (m *Model) K() int { return len(m.shares) }

// Dims returns the shape of the matrix that was fitted.
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.linear.Components.Cols }

// Names returns the names of the columns, or nil if they had none.
func (m *Model) Names() []string {
	_, names := m.linear.Input.Variables()
	return slices.Clone(names)
}

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return m.linear.Contract() }

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Components returns H, k × columns, which the caller must not write to. Each part
// has length 1, or under KL a sum of 1, and they are in the order of their shares.
func (m *Model) Components() *matrix.Dense[float64] { return m.linear.Components }

// Shares returns how much of the data each part accounts for. Under KL that is its
// share of the sum of the values. Otherwise it is its inner product with W H over
// ‖A‖², so the shares and that of the squared error add up to 1.
func (m *Model) Shares() []float64 { return slices.Clone(m.shares) }

// Norm returns ‖A‖, in the Frobenius norm.
func (m *Model) Norm() float64 { return m.facts.Norm }

// FrobeniusError returns ‖A - W H‖, whichever loss was minimized.
func (m *Model) FrobeniusError() float64 { return m.facts.Error }

// BestFrobeniusError returns the error of the truncated SVD, which no matrix of rank k can beat.
func (m *Model) BestFrobeniusError() float64 { return m.facts.Best }

// Uncertainties estimates how far FrobeniusError and BestFrobeniusError may be off. The
// square of the first is a difference of sums, so it is lost in their rounding if the fit
// is exact to some seven digits.
func (m *Model) Uncertainties() (own, best float64) {
	rounding := math.Sqrt(16*convention.Eps) * m.facts.Norm
	return rounding * (rounding / max(2*m.facts.Error, rounding)), m.facts.BestError
}

// Divergence returns the loss of a fit under KL, and otherwise 0.
func (m *Model) Divergence() float64 { return m.facts.Divergence }

// Residual returns how far the fit is from a stationary point. Let each entry of W
// and H take its best step while all others stay, and measure the step by how much
// it changes W H. The residual is the root of the sum of their squares, over the error,
// or over a hundredth of ‖A‖ if that is more. Under KL the steps are Newton's,
// and both lengths are taken in the χ² metric.
func (m *Model) Residual() float64 { return m.facts.Residual }

// Iterations returns how many the fit made.
func (m *Model) Iterations() int { return m.facts.Iterations }

// Converged reports whether the residual met the tolerance.
func (m *Model) Converged() bool { return m.facts.Residual <= m.facts.Tol }

// Options returns the options that define the model: its K, Loss, Tol and preprocessing.
func (m *Model) Options() Options {
	return Options{K: m.K(), Loss: m.facts.Loss, Tol: m.facts.Tol, Preprocess: m.linear.Steps.Preprocess()}
}

// Prefix starts the names of the parts: Part1, Part2 and so on.
const Prefix = "Part"

const (
	modelKind    = "nmf"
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
	return container.Write(w, modelMeta{container.Header{Kind: modelKind, Version: modelVersion}, meta, m.facts}, append(arrays, container.NewArray("shares", m.shares))...)
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier
// one. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, modelKind, modelVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	spec, err := linear.Load(f, meta.Meta, Prefix)
	if err != nil {
		return nil, err
	}
	shares := container.Get[float64](f, "shares", meta.K)
	switch {
	case !(meta.Norm > 0):
		f.Damaged("its norm is not positive")
	case meta.Loss != Frobenius && meta.Loss != KL:
		f.Damaged("its loss is unknown")
	case slices.Min(spec.Components.Data) < 0 || slices.Max(spec.Components.Data) > 2:
		f.Damaged("a part has a negative entry, or is not normalized")
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	return newModel(meta.facts, shares, spec), nil
}
