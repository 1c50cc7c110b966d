package pca

import "github.com/eckart-go/eckart/matrix"

// With returns the options with each part of [CellRecipe], or of a recipe like it,
// that the user has not set. Since a zero may be a choice, given tells which fields
// those are, by names such as MinGenes. Another transform of the counts takes the
// place of the recipe's, and without Scale the recipe does not clip.
func (o Options) With(recipe Options, given func(field string) bool) Options {
	p, r := &o.Preprocess, recipe.Preprocess
	if p.Hellinger || p.CLR || p.VST {
		r.Normalize, r.Log1p, r.VariableBy = matrix.NormNone, false, ""
	}
	if given("Scale") && !o.Scale {
		r.Clip = 0
	}
	orElse(&p.MinGenes, r.MinGenes, given("MinGenes"))
	orElse(&p.MinCells, r.MinCells, given("MinCells"))
	orElse(&p.Normalize, r.Normalize, given("Normalize"))
	orElse(&p.Log1p, r.Log1p, given("Log1p"))
	orElse(&p.TopVariable, r.TopVariable, given("TopVariable"))
	orElse(&p.VariableBy, r.VariableBy, given("VariableBy"))
	orElse(&p.Clip, r.Clip, given("Clip"))
	orElse(&o.Scale, recipe.Scale, given("Scale"))
	o.DefaultK = recipe.DefaultK
	return o
}

func orElse[T comparable](target *T, otherwise T, given bool) {
	if !given {
		*target = otherwise
	}
}
