// Package encoder describes how a model of any kind turns a row into scores, for
// those who do more with that than apply it.
package encoder

import (
	"reflect"

	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/stage"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
)

// Encoder applies its parts in the order of its fields.
type Encoder struct {
	Steps       steps.List
	Mean, Scale []float64
	Layers      []Layer
	UnitOutput  bool
	Quantizer   stage.Quantizer

	Ordered bool // the first scores are a smaller model's
}

// Layer maps a row a to Activation((a Weights) × Gain + Bias), where Weights is
// transposed if it has a row for each result.
type Layer struct {
	Weights    *matrix.Dense[float64]
	Transposed bool
	Gain, Bias []float64 // nil for ones, and for zeros
	Activation string    // as a model file names it, or empty
}

// Linear returns the encoder of a linear map.
func Linear(s linear.Spec) Encoder {
	layer := Layer{Weights: s.Components, Transposed: true, Gain: s.Gain}
	return Encoder{Steps: s.Steps, Mean: s.Mean, Scale: s.Scale, Layers: []Layer{layer}, UnitOutput: s.UnitOutput, Ordered: true}
}

// Model is a model of any kind.
type Model interface{ Contract() matrix.Contract }

var kinds = map[reflect.Type]func(Model) Encoder{}

// Register gives the encoder of a kind of model, which so needs no exported
// method of an internal type. Call it from init. A model that has none gives no layers.
func Register[M Model](describe func(M) Encoder) {
	kinds[reflect.TypeFor[M]()] = func(m Model) Encoder { return describe(m.(M)) }
}

// Of returns a model's encoder, if it has one. It shares the model's arrays.
func Of(m Model) (Encoder, bool) {
	describe, ok := kinds[reflect.TypeOf(m)]
	if !ok {
		return Encoder{}, false
	}
	e := describe(m)
	return e, e.Layers != nil
}
