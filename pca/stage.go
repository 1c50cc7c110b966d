package pca

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/stage"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// stagedVersion is the format version of a model that is aligned or quantized.
// A release that would miss that refuses it.
const stagedVersion = 2

// staged is what [Model.Align] and [Model.Quantize] add to a model.
type staged struct {
	*stage.Stage
	stageMeta
}

type stageMeta struct {
	Alignment    *Alignment    `json:"alignment,omitempty"`
	Quantization *Quantization `json:"quantization,omitempty"`
}

// coder is a linear map, or one with a stage after it.
type coder interface {
	Contract() matrix.Contract
	Transform(ctx context.Context, threads int, x matrix.Matrix, fill linear.Fill) (*matrix.Dense[float64], error)
	Transform32(ctx context.Context, threads int, x *matrix.Dense[float32], fill linear.Fill) (*matrix.Dense[float32], error)
	Genotypes(ctx context.Context, threads int, d *dataset.Set) (*matrix.Dense[float64], []int, error)
	Row(dst, row []float64) error
	Row32(dst, row []float32) error
	Inverse(ctx context.Context, threads int, scores matrix.Matrix) (*matrix.Dense[float64], error)
}

func (m *Model) coder() coder {
	if m.stage == nil {
		return m.linear
	}
	return m.stage.Stage
}

// Plain returns the model as it was before [Model.Align] and [Model.Quantize],
// whose scores are those of the principal components. The components, variances,
// tables of variables and distances of a model are always those of its plain one.
func (m *Model) Plain() *Model {
	if m.stage == nil {
		return m
	}
	plain := *m
	plain.stage = nil
	return &plain
}

func (m *Model) withStage(spec stage.Spec, meta stageMeta) *Model {
	with := *m
	with.stage = &staged{stage.New(m.linear, spec), meta}
	return &with
}

// store returns a model's format version, and what its file holds of the stage.
func (s *staged) store() (version int, meta stageMeta, arrays []container.Array) {
	if s == nil {
		return modelVersion, meta, nil
	}
	return stagedVersion, s.stageMeta, s.Arrays()
}

// loadStage returns the model with the stage that its file has, if any.
func (m *Model) loadStage(f *container.File, meta stageMeta) (*Model, error) {
	if meta == (stageMeta{}) {
		if f.Version == stagedVersion {
			f.Damaged("it says neither how it was aligned nor how it is quantized")
			return nil, f.Err()
		}
		return m, nil
	}
	var codes matrix.Codes
	if meta.Quantization != nil {
		codes = meta.Quantization.Codes
	}
	if err := run.Take(context.Background(), "the model", stage.Memory(m.Components().Dims())); err != nil {
		return nil, err
	}
	spec, err := stage.Load(f, codes, m.K())
	if err != nil {
		return nil, err
	}
	return m.withStage(spec, meta), nil
}

var errStagedCut = &matrix.OptionError{Option: "K", Problem: "the scores of an aligned or quantized model belong together, so it cannot be cut; fit one with fewer components"}

func init() { encoder.Register((*Model).encoder) }

func (m *Model) encoder() encoder.Encoder {
	if m.stage == nil {
		return encoder.Linear(m.linear.Spec)
	}
	e := encoder.Linear(stage.Turn(m.linear.Spec, m.stage.Rotation))
	e.Layers[0].Bias, e.UnitOutput, e.Quantizer, e.Ordered = m.stage.Shift, m.linear.UnitOutput, m.stage.Quantizer, false
	return e
}
