package pca

import (
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/linear"
)

const (
	modelKind    = "pca"
	modelVersion = 1
)

type modelMeta struct {
	container.Header
	linear.Meta
	facts
	stageMeta
	WholeSpectrum bool               `json:"whole_spectrum"`
	HeldOut       *heldout.Residuals `json:"held_out_q,omitempty"`
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error {
	if m.noMeans {
		return errNoMeans
	}
	var residuals *heldout.Residuals
	if m.heldOut != nil {
		residuals = new(m.heldOut.Residuals().First(m.K()))
	}
	meta, arrays := m.linear.Store()
	arrays = append(arrays,
		container.NewArray("singular_values", m.values),
		container.NewArray("explained_variance", m.ExplainedVariance()),
		container.NewArray("error_estimates", m.errors),
		container.NewArray("column_variance", m.columnVariance))
	if m.rest != nil {
		arrays = append(arrays, container.NewArray("discarded_singular_values", m.rest))
	}
	version, staged, more := m.stage.store()
	return container.Write(w, modelMeta{container.Header{Kind: modelKind, Version: version}, meta, m.facts, staged, m.rest != nil, residuals}, append(arrays, more...)...)
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier
// one. A damaged or newer file gives a *matrix.ModelError.
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, modelKind, stagedVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	spec, err := linear.Load(f, meta.Meta, scorePrefix)
	if err != nil {
		return nil, err
	}
	m := &Model{
		facts:          meta.facts,
		values:         container.Get[float64](f, "singular_values", meta.K),
		errors:         container.Get[float64](f, "error_estimates", meta.K),
		columnVariance: container.Get[float64](f, "column_variance", len(spec.Mean)),
	}
	if meta.WholeSpectrum {
		m.rest = container.Get[float64](f, "discarded_singular_values", min(meta.Rows, len(spec.Mean))-meta.K)
	}
	container.Get[float64](f, "explained_variance", meta.K) // derived, but other programs rely on it being sound
	if f.Err() == nil && (meta.Rank < 0 || meta.Count <= meta.DDOF || meta.TotalVariance < 0 ||
		slices.ContainsFunc(m.values[:min(meta.Rank, meta.K)], func(v float64) bool { return v <= 0 })) {
		f.Damaged("its counts and values contradict each other")
	}
	if r := meta.HeldOut; r != nil {
		if m.heldOut = heldout.Known(*r); !r.Valid() {
			f.Damaged("its held-out residuals contradict each other")
		}
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	m.setMap(spec)
	return m.loadStage(f, meta.stageMeta)
}
