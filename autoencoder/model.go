package autoencoder

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Model is a trained autoencoder. It never changes, and is safe for concurrent
// use. Methods that return a slice return a copy; Components shares the model's
// own matrix, which the caller must not write to.
type Model struct {
	facts    facts
	net      *network[float64]
	standard *standardizer
	history  []Epoch
	subspace subspace

	packed func() ([]*blas.Packed[float64], error)
	passes sync.Pool
}

// facts is what a model knows beside its arrays, as meta.json holds it.
type facts struct {
	matrix.Contract
	Rows       int        `json:"rows"`
	HeldOut    int        `json:"held_out_rows"`
	Tested     int        `json:"tested_rows,omitempty"`
	K          int        `json:"k"`
	Hidden     []int      `json:"hidden"`
	Activation Activation `json:"activation"`
	Tied       bool       `json:"tied"`
	Scale      bool       `json:"scale"`

	Epochs       int     `json:"epochs"`
	Batch        int     `json:"batch"`
	LearningRate float64 `json:"learning_rate"`
	Validation   float64 `json:"validation"`
	Patience     int     `json:"patience"`
	Seed         uint64  `json:"seed"`

	EpochsRun   int     `json:"epochs_run"`
	BestEpoch   int     `json:"best_epoch"`
	Interrupted bool    `json:"interrupted"`
	MSE         float64 `json:"mse"`
	MSEError    float64 `json:"mse_standard_error"`
	PCAMSE      float64 `json:"pca_mse"`
	Loss        float64 `json:"loss"`
	PCALoss     float64 `json:"pca_loss"`
	Baseline    float64 `json:"pca_history_loss,omitempty"`
	fitted.Remarks
}

// Epoch holds the losses of one pass over the training rows. A loss is a mean
// squared error per entry: in the input's units, or under Scale in standard
// deviations.
type Epoch struct {
	Training float64 // of each batch just before its step
	HeldOut  float64 // at the end of the epoch; with hidden layers, of the half that chooses the best
}

func newModel(net *network[float64], standard *standardizer, history []Epoch, f facts) *Model {
	return &Model{facts: f, net: net, standard: standard, history: history, packed: sync.OnceValues(func() (layers []*blas.Packed[float64], _ error) {
		if err := run.Take(context.Background(), "applying the network", packedMemory(net.widths)); err != nil {
			return nil, err
		}
		for _, layer := range net.layers {
			layers = append(layers, blas.Prepack(blas.N, layer))
		}
		return layers, nil
	})}
}

// K returns the length of the code.
func (m *Model) K() int { return m.facts.K }

// Dims returns the number of rows, the held-out ones included, and of columns.
func (m *Model) Dims() (rows, cols int) { return m.facts.Rows, m.facts.Cols }

// HeldOut returns the number of rows that were held out.
func (m *Model) HeldOut() int { return m.facts.HeldOut }

// Tested returns how many of those measure the errors. They had no part in
// choosing the best epoch.
func (m *Model) Tested() int { return cmp.Or(m.facts.Tested, m.facts.HeldOut) }

// Names returns the names of the columns, or nil if they had none.
func (m *Model) Names() []string { return slices.Clone(m.facts.Names) }

// Contract returns what rows the model takes, and what it gives for them.
func (m *Model) Contract() matrix.Contract { return fitted.WithScores(m.facts.Contract, "Z", m.K()) }

// MSE returns the mean squared error per entry of the tested rows, in the
// input's units, and its standard error as an estimate for new rows.
func (m *Model) MSE() (mse, standardError float64) { return m.facts.MSE, m.facts.MSEError }

// PCAMSE returns the same error for a PCA of K components that was fitted to the
// same training rows, and scaled if the autoencoder was.
func (m *Model) PCAMSE() float64 { return m.facts.PCAMSE }

// Loss returns the losses of the model and of that PCA on the tested rows, in the
// units of an [Epoch].
func (m *Model) Loss() (own, pca float64) { return m.facts.Loss, m.facts.PCALoss }

// Baseline returns the loss of that PCA on the held-out rows of an [Epoch].
func (m *Model) Baseline() float64 { return cmp.Or(m.facts.Baseline, m.facts.PCALoss) }

// History returns the losses of every epoch that was completed.
func (m *Model) History() []Epoch { return slices.Clone(m.history) }

// BestEpoch returns the epoch whose weights the model has, counted from 1, or 0
// if none improved on the first weights.
func (m *Model) BestEpoch() int { return m.facts.BestEpoch }

// Interrupted reports whether the model came from an [InterruptedError].
func (m *Model) Interrupted() bool { return m.facts.Interrupted }

// Components returns the principal directions within the span of a linear
// decoder, as the orthonormal rows of a k × columns matrix, ordered and signed as
// PCA's are. The code is in the decoder's own basis, not in this one. Components
// is nil if there are hidden layers or the training was interrupted.
func (m *Model) Components() *matrix.Dense[float64] { return m.subspace.components }

// ExplainedVariance returns the variance of the training rows along each of
// [Model.Components], or nil.
func (m *Model) ExplainedVariance() []float64 { return slices.Clone(m.subspace.variances) }

// PrincipalAngles returns the angles between the span of [Model.Components] and
// PCA's subspace, in degrees and ascending, or nil.
func (m *Model) PrincipalAngles() []float64 { return slices.Clone(m.subspace.angles) }

// Remarks returns what the caller should know about the fit.
func (m *Model) Remarks() []matrix.Remark { return m.facts.All() }

// Options returns the options that define the model, with every default filled in.
func (m *Model) Options() Options {
	f := m.facts
	return Options{
		K: f.K, Hidden: slices.Clone(f.Hidden), Activation: f.Activation, Tied: f.Tied, Scale: f.Scale,
		Epochs: f.Epochs, Batch: f.Batch, LearningRate: f.LearningRate, Validation: f.Validation, Patience: f.Patience, Seed: f.Seed,
	}
}
