package concept

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const (
	modelKind    = "concepts"
	modelVersion = 1
	// implicitVersion keeps a release that would place rows by projection from opening the model.
	implicitVersion = 2
)

type modelMeta struct {
	container.Header
	linear.Meta
	facts
}

// Save writes the model as an .npz archive that [Load] and numpy.load open. It
// holds which entries were rated, but not the ratings.
func (m *Model) Save(w io.Writer) error {
	meta, arrays := m.linear.Store()
	arrays = append(arrays,
		container.NewArray("singular_values", m.values),
		container.NewArray("error_estimates", m.errors),
		container.NewMatrix("coordinates", m.coordinates),
		container.NewArray("row_lengths", m.rowLengths),
		container.NewArray("column_lengths", m.columnLengths),
		container.NewArray("rated_offsets", convert[int64](m.offsets)),
		container.NewArray("rated_columns", m.indices))
	if p := m.predictor; p != nil {
		arrays = append(arrays, container.NewArray("row_biases", p.rowBiases), container.NewArray("column_biases", p.columnBiases))
	}
	header := container.Header{Kind: modelKind, Version: modelVersion}
	if m.facts.Implicit != nil {
		header.Version = implicitVersion
	}
	return container.Write(w, modelMeta{header, meta, m.facts}, arrays...)
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier
// one. A damaged or newer file gives a [*matrix.ModelError].
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, modelKind, implicitVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	// A model that the command opens stays until it ends. The linear part draws its own arrays.
	process, shape := context.Background(), size{float64(meta.Rows), float64(meta.Cols), float64(meta.Rated)}
	own := shape.placed(meta.K) + shape.pattern() + dataset.TextBytes(meta.RowNames) + dataset.TextBytes(meta.RowTitles) + dataset.TextBytes(meta.ColumnTitles)
	run.Foresee(process, max(f.Bytes(), own)+convention.ModelMemory(meta.K, meta.Cols)+convention.WorkMemory(meta.K, meta.Cols))
	if err := run.Check(process, "opening the model", f.Bytes()); err != nil {
		return nil, err
	}
	spec, err := linear.Load(f, meta.Meta, scorePrefix)
	if err != nil {
		return nil, err
	}
	m := &Model{
		facts:         meta.facts,
		linear:        linear.New(spec),
		values:        container.Get[float64](f, "singular_values", meta.K),
		errors:        container.Get[float64](f, "error_estimates", meta.K),
		coordinates:   container.GetMatrix[float64](f, "coordinates", meta.Rows, meta.K),
		rowLengths:    container.Get[float64](f, "row_lengths", meta.Rows),
		columnLengths: container.Get[float64](f, "column_lengths", meta.Cols),
		offsets:       convert[int](container.Get[int64](f, "rated_offsets", meta.Rows+1)),
		indices:       container.Get[int32](f, "rated_columns", meta.Rated),
	}
	if meta.Ratings != nil {
		m.setPredictor(container.Get[float64](f, "row_biases", meta.Rows), container.Get[float64](f, "column_biases", meta.Cols))
	}
	if f.Err() == nil && !m.consistent() {
		f.Damaged("its counts and values contradict each other")
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	if err := run.Take(process, "the model", own); err != nil {
		return nil, err
	}
	if f := meta.Implicit; f != nil {
		m.setDesign(f.penalties(), make([]float64, meta.Cols))
	}
	m.setAxes()
	return m, nil
}

// consistent reports whether arrays of the right shapes make a model.
func (m *Model) consistent() bool {
	rows, cols := m.Dims()
	fits := func(names []string, n int) bool { return names == nil || len(names) == n }
	// Validate reads no value, so any array of that length will do.
	pattern := matrix.CSR[float32]{Rows: rows, Cols: cols, Offsets: m.offsets, Indices: m.indices, Values: scratch.As[float32](scratch.Bytes(m.indices))}
	p, f := m.predictor, m.facts.Implicit
	return rows > 0 && fits(m.facts.RowNames, rows) && fits(m.facts.RowTitles, rows) && fits(m.facts.ColumnTitles, cols) &&
		pattern.Validate() == nil && min(slices.Min(m.values), slices.Min(m.rowLengths), slices.Min(m.columnLengths)) >= 0 &&
		(p == nil || p.Factor > 0 && p.Bias > 0 && p.Low <= p.High) &&
		(f == nil || p == nil && min(f.Factor, f.Confidence, f.Typical) > 0)
}

func convert[To, From int | int64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
