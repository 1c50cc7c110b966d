package scaling

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
)

const version = 1

type meta struct {
	container.Header
	Facts
}

// Save writes the model as an .npz archive.
func (m *Model) Save(w io.Writer) error {
	arrays := append(m.steps.Arrays(),
		container.NewArray("eigenvalues", m.Values), container.NewArray("error_estimates", m.Errors),
		container.NewMatrix("weights", m.Weights), container.NewArray("offset", m.offset),
		container.NewArray("centre", m.centre), container.NewArray("scale", m.scale),
		container.NewArray("mean", m.mean), container.NewArray("lengths", m.lengths), container.NewMatrix("slopes", m.slopes))
	switch rows := m.reference.(type) {
	case *block:
		arrays = append(arrays, container.NewMatrix("reference", rows))
	case *sparse:
		arrays = append(arrays, sparseArrays(rows)...)
	default:
		arrays = append(arrays, container.NewArray("reference_columns", m.picked))
	}
	return container.Write(w, meta{container.Header{Kind: m.kind.Name, Version: version}, m.Facts}, arrays...)
}

// Load reads a model of a kind.
func Load(r io.Reader, kind Kind) (*Model, error) {
	f, err := container.Read(r, kind.Name, version)
	if err != nil {
		return nil, err
	}
	m := &Model{Facts: container.Decode[meta](f).Facts, kind: kind}
	switch {
	case m.K < 1 || m.References < 1:
		f.Damaged("it has no axes")
	case !slices.Contains(kind.Functions, m.Name) || m.Name == pairwise.Poly && m.Degree < 1:
		f.Damaged("its kernel or distance is unknown")
	case m.Kept != nil:
		f.Damaged("it leaves out columns")
	}
	if m.steps, err = fitted.Load(f, m.Contract); err != nil {
		return nil, err
	}
	// A model that the command opens stays until it ends, and is then applied.
	if err := run.Take(context.Background(), "the model", 2*f.Bytes()); err != nil {
		return nil, err
	}
	perAxis := func(name string) []float64 { return container.Get[float64](f, name, m.K) }
	perColumn := func(name string) []float64 { return container.Get[float64](f, name, m.Cols) }
	m.Values, m.Errors, m.offset = perAxis("eigenvalues"), perAxis("error_estimates"), perAxis("offset")
	m.centre, m.scale, m.mean, m.lengths = perColumn("centre"), perColumn("scale"), perColumn("mean"), perColumn("lengths")
	m.Weights, m.slopes = container.GetMatrix[float64](f, "weights", m.K, m.References), container.GetMatrix[float64](f, "slopes", m.K, m.Cols)
	switch {
	case m.Name == Given:
		m.picked = container.Get[int32](f, "reference_columns", m.References)
	case m.Entries != 0:
		m.reference = loadSparse(f, m.References, m.Cols, m.Entries)
	default:
		m.reference = container.GetMatrix[float64](f, "reference", m.References, m.Cols)
	}
	switch {
	case slices.ContainsFunc(slices.Concat(m.scale, m.Values), func(v float64) bool { return v <= 0 }) || !(m.Trace > 0):
		f.Damaged("a scale or an eigenvalue is not positive")
	case slices.ContainsFunc(m.picked, func(j int32) bool { return j < 0 || int(j) >= m.Cols }):
		f.Damaged("a reference is not among its columns")
	case steps.Unportable(m.steps.Preprocess()) != "":
		f.Damaged("it has a step that only a PCA can have")
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	return m.ready(), nil
}
