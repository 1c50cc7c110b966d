package linear

import (
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/matrix"
)

// Meta is the part of a model's meta.json that a spec needs; embed it.
type Meta struct {
	Columns    int      `json:"columns"`
	K          int      `json:"k"`
	Names      []string `json:"names"`
	Steps      []string `json:"steps"`
	UnitOutput bool     `json:"unit_output"`
}

// Store returns what a model file holds of the spec, the gain aside.
func (s Spec) Store() (Meta, []container.Array) {
	meta := Meta{Columns: s.Components.Cols, K: s.Components.Rows, Names: s.Names, Steps: s.Steps.Names(), UnitOutput: s.UnitOutput}
	return meta, append(s.Steps.Arrays(),
		container.NewArray("mean", s.Mean), container.NewArray("scale", s.Scale), container.NewMatrix("components", s.Components))
}

// Load is the reverse of [Spec.Store].
func Load(f *container.File, meta Meta) (Spec, error) {
	if meta.Columns < 1 || meta.K < 1 || meta.K > meta.Columns || meta.Names != nil && len(meta.Names) != meta.Columns {
		f.Damaged("its numbers of columns, names and components disagree")
	}
	steps, err := prep.Load(f, meta.Steps, meta.Columns)
	if err != nil {
		return Spec{}, err
	}
	s := Spec{
		Names: meta.Names, Steps: steps, UnitOutput: meta.UnitOutput,
		Mean:       container.Get[float64](f, "mean", meta.Columns),
		Scale:      container.Get[float64](f, "scale", meta.Columns),
		Components: container.GetMatrix[float64](f, "components", meta.K, meta.Columns),
	}
	if slices.ContainsFunc(s.Scale, func(v float64) bool { return v <= 0 }) {
		f.Damaged("a scale is not positive")
	}
	return s, f.Err()
}

// Warning is a [matrix.Warning] as a model file holds it.
type Warning struct {
	Text   string `json:"text"`
	Option string `json:"option,omitempty"`
}

// ConvertWarnings copies warnings to or from their stored form.
func ConvertWarnings[To, From Warning | matrix.Warning](warnings []From) []To {
	converted := make([]To, len(warnings))
	for i, w := range warnings {
		converted[i] = To(w)
	}
	return converted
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
