package autoencoder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
)

const (
	modelKind    = "autoencoder"
	modelVersion = 1
)

type modelMeta struct {
	container.Header
	facts
}

// layerNames returns the names of a layer's arrays.
func layerNames(l int) (weights, bias string) {
	return fmt.Sprint("weights_", l), fmt.Sprint("bias_", l)
}

// Save writes the model as an .npz archive that [Load] and numpy.load open.
func (m *Model) Save(w io.Writer) error {
	arrays := []container.Array{container.NewArray("mean", m.standard.mean), container.NewArray("scale", m.standard.scale)}
	for l, layer := range m.net.layers {
		weights, bias := layerNames(l)
		arrays = append(arrays, container.NewMatrix(weights, m.net.weights(l)), container.NewArray(bias, layer.Row(layer.Rows-1)))
	}
	var losses []float64
	for _, epoch := range m.history {
		losses = append(losses, epoch.Training, epoch.HeldOut)
	}
	arrays = append(arrays, container.NewArray("history", losses, len(m.history), 2))
	if s := m.subspace; s.components != nil {
		arrays = append(arrays, container.NewMatrix("components", s.components),
			container.NewArray("explained_variance", s.variances), container.NewArray("principal_angles", s.angles))
	}
	return container.Write(w, modelMeta{container.Header{Kind: modelKind, Version: modelVersion}, m.facts}, arrays...)
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier
// one. A damaged or newer file gives a *matrix.ModelError.
func Load(r io.Reader) (*Model, error) {
	f, err := container.Read(r, modelKind, modelVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[modelMeta](f)
	widths := mirror(meta.Cols, meta.Hidden, meta.K)
	switch {
	case slices.Min(widths) < 1:
		f.Damaged("its numbers of columns and units disagree")
	case meta.Activation.check() != nil || (meta.Activation == "") != (len(meta.Hidden) == 0):
		f.Damaged(fmt.Sprintf("the activation %.40q is unknown", meta.Activation))
	case len(meta.Steps) > 0 && meta.Variants == nil, len(meta.Steps) > 1: // that of genotypes changes no value
		f.Damaged(fmt.Sprintf("the step %.40q is unknown", meta.Steps[len(meta.Steps)-1]))
	case meta.BestEpoch < 0 || meta.BestEpoch > meta.EpochsRun:
		f.Damaged("its best epoch was never run")
	}
	// A model that the command opens stays until it ends, and is then applied.
	process, work := context.Background(), packedMemory(widths)+convention.WorkMemory(meta.K, meta.Cols)
	run.Foresee(process, f.Bytes()+work)
	if _, err := fitted.Load(f, meta.Contract); err != nil {
		return nil, err
	}
	mean, scale := container.Get[float64](f, "mean", meta.Cols), container.Get[float64](f, "scale", meta.Cols)
	if slices.ContainsFunc(scale, func(v float64) bool { return v <= 0 }) {
		f.Damaged("a scale is not positive")
	}
	// The network is allocated only once the file has proved to hold it.
	var values [][]float64
	for l := 0; l < len(widths)-1 && f.Err() == nil; l++ {
		weights, bias := layerNames(l)
		values = append(values, container.Get[float64](f, weights, widths[l], widths[l+1]), container.Get[float64](f, bias, widths[l+1]))
	}
	var history []Epoch
	for pair := range slices.Chunk(container.Get[float64](f, "history", meta.EpochsRun, 2), 2) {
		history = append(history, Epoch{pair[0], pair[1]})
	}
	var s subspace
	if len(meta.Hidden) == 0 && !meta.Interrupted {
		s.components = container.GetMatrix[float64](f, "components", meta.K, meta.Cols)
		s.variances, s.angles = container.Get[float64](f, "explained_variance", meta.K), container.Get[float64](f, "principal_angles", meta.K)
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	run.Foresee(process, work)
	if err := cmp.Or(run.Take(process, "the model", f.Bytes()), run.Check(process, "the model", 8*parameters(widths))); err != nil {
		return nil, err
	}
	net := newNetwork[float64](widths, meta.Activation)
	rest := net.values
	for _, part := range values {
		rest = rest[copy(rest, part):]
	}
	m := newModel(net, newStandardizer(mean, scale), history, meta.facts)
	m.subspace = s
	return m, nil
}
