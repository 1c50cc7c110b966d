package categorical

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const modelVersion = 1

type modelMeta struct {
	container.Header
	matrix.Contract
	K       int            `json:"k"`
	Missing matrix.Missing `json:"missing,omitempty"`
	facts
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error {
	meta := modelMeta{container.Header{Kind: string(m.method), Version: modelVersion}, m.contract, m.K(), m.missing, m.facts}
	return container.Write(w, meta,
		container.NewArray("mean", m.linear.Mean), container.NewArray("scale", m.linear.Scale), container.NewMatrix("components", m.linear.Components),
		container.NewArray("eigenvalues", m.values), container.NewArray("error_estimates", m.errors), container.NewArray("squared_distances", m.distances))
}

// Load reads a model that [Model.Save] wrote. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, string(CA), modelVersion, string(MCA), string(FAMD))
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	c := coder{method: Method(f.Kind), missing: meta.Missing}
	if len(meta.Steps) > 0 || !c.suits(meta.Contract) {
		f.Damaged("its columns are not those of its kind")
	}
	stepless := meta.Contract
	stepless.Kept = nil // no step accounts for them
	if _, err := fitted.Load(f, stepless); err != nil {
		return nil, err
	}
	width, _ := meta.Variables()
	if meta.K < 1 || meta.K > width || !(meta.Count > 0 && meta.Inertia > 0) {
		f.Damaged("its numbers of columns, rows and dimensions disagree")
	}
	mean, scale, vectors := container.Get[float64](f, "mean", width), container.Get[float64](f, "scale", width), container.GetMatrix[float64](f, "components", meta.K, width)
	values, errors, distances := container.Get[float64](f, "eigenvalues", meta.K), container.Get[float64](f, "error_estimates", meta.K), container.Get[float64](f, "squared_distances", width)
	if f.Err() == nil && (slices.Min(scale) <= 0 || slices.Min(values) < 0) {
		f.Damaged("a scale or an eigenvalue is not positive")
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	// A model that the command opens stays until it ends.
	if err := run.Take(context.Background(), "the model", convention.ModelMemory(meta.K, width)+cellBytes*float64(width)+8*float64(meta.Cols)); err != nil {
		return nil, err
	}
	c.adopt(meta.Contract)
	m := newModel(c, mean, scale, vectors)
	m.facts, m.values, m.errors, m.distances = meta.facts, values, errors, distances
	return m, nil
}

// suits reports whether a contract has columns of the method's kind.
func (c *coder) suits(contract matrix.Contract) bool {
	for _, categories := range contract.Categories {
		if len(categories) == 0 && (categories != nil || c.method == MCA) {
			return false
		}
	}
	return (c.method == CA) == (contract.Categories == nil) && (contract.Kept == nil || c.method == CA && contract.Names == nil && fitted.Rises(contract.Kept, contract.Cols))
}
