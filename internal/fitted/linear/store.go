package linear

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Meta is the part of a model's meta.json that a spec needs; embed it.
type Meta struct {
	matrix.Contract
	K          int  `json:"k"`
	UnitOutput bool `json:"unit_output"`
}

// Store returns what a model file holds of the spec, the gain aside.
func (s Spec) Store() (Meta, []container.Array) {
	meta := Meta{s.Input, s.Components.Rows, s.UnitOutput}
	return meta, append(s.Steps.Arrays(),
		container.NewArray("mean", s.Mean), container.NewArray("scale", s.Scale), container.NewMatrix("components", s.Components))
}

// readerBytes is about what a reader of text keeps for each column.
const readerBytes = 400

// Load is the reverse of [Spec.Store].
func Load(f *container.File, meta Meta, prefix string) (Spec, error) {
	variables := cmp.Or(len(meta.Kept), meta.Cols)
	if meta.K < 1 || meta.K > variables {
		f.Damaged("its numbers of columns and components disagree")
	}
	list, err := fitted.Load(f, meta.Contract)
	if err != nil {
		return Spec{}, err
	}
	// A model that the command opens stays until it ends, and rows are then read for it.
	process, work := context.Background(), convention.WorkMemory(meta.K, variables)
	size := convention.ModelMemory(meta.K, variables) + dataset.TextBytes(meta.Names)
	run.Foresee(process, size+work+readerBytes*float64(meta.Cols))
	s := Spec{
		Input: meta.Contract, Prefix: prefix, Steps: list, UnitOutput: meta.UnitOutput,
		Mean:       container.Get[float64](f, "mean", variables),
		Scale:      container.Get[float64](f, "scale", variables),
		Components: container.GetMatrix[float64](f, "components", meta.K, variables),
	}
	if slices.ContainsFunc(s.Scale, func(v float64) bool { return v <= 0 }) {
		f.Damaged("a scale is not positive")
	}
	if f.Err() != nil {
		return s, f.Err()
	}
	run.Foresee(process, work+readerBytes*float64(meta.Cols))
	defer run.Foresee(process, work)
	return s, run.Take(process, "the model", size)
}

// SignName returns a sign rule as a model file holds it.
func SignName(rule matrix.Sign) string {
	if rule == matrix.SignFirst {
		return "first"
	}
	return "largest"
}

// NamedSign is the reverse of [SignName].
func NamedSign(name string) matrix.Sign {
	if name == "first" {
		return matrix.SignFirst
	}
	return matrix.SignLargest
}
