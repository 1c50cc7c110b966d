// Package fitted holds what every kind of model shares: the input contract, with
// the one check of rows against it, and the remarks of a fit.
package fitted

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// ContractOf returns the contract of a fit to such rows, after such steps.
func ContractOf(schema matrix.Schema, list steps.List) matrix.Contract {
	return withVariants(matrix.Contract{
		Cols: schema.Cols, Names: slices.Clone(schema.Names), LabelNames: slices.Clone(schema.LabelNames), Field: schema.Layout.List,
		ID: schema.ID, NA: slices.Clone(schema.NA), Steps: list.Names(), Kept: list.Kept(), Coding: schema.Coding, Sources: schema.Sources, Genes: schema.Genes,
	}, schema)
}

// WithScores returns a copy of a contract, with k scores named prefix1 and on.
func WithScores(c matrix.Contract, prefix string, k int) matrix.Contract {
	c.Names, c.LabelNames, c.Steps = slices.Clone(c.Names), slices.Clone(c.LabelNames), slices.Clone(c.Steps)
	c.NA, c.Variants, c.Scores = slices.Clone(c.NA), slices.Clone(c.Variants), columns.Numbered(prefix, k)
	c.Kept, c.Categories = slices.Clone(c.Kept), slices.Clone(c.Categories)
	for j, categories := range c.Categories {
		c.Categories[j] = slices.Clone(categories)
	}
	if c.Genes != nil {
		c.Genes = &matrix.Genes{IDs: maps.Clone(c.Genes.IDs), Repeated: maps.Clone(c.Genes.Repeated)}
	}
	return c
}

// Load checks the contract of a model file, and returns its steps.
func Load(f *container.File, c matrix.Contract) (steps.List, error) {
	switch {
	case c.Cols < 1 || c.Names != nil && len(c.Names) != c.Cols:
		f.Damaged("its numbers of columns and names disagree")
	case !slices.Contains([]matrix.IndexBase{"", matrix.FromZero, matrix.FromOne}, c.IndexBase) || !slices.Contains([]int{0, 8, 16}, c.Pixels.Bits):
		f.Damaged("its index base or pixel depth is unknown")
	case c.Tokenizer != "" && c.Tokenizer != matrix.UnicodeWords:
		return nil, &matrix.ModelError{Problem: "this release does not know the tokenizer " + strconv.Quote(string(c.Tokenizer)) + "; upgrade Eckart"}
	case c.Categories != nil && (len(c.Categories) != len(c.Names) || c.Names == nil || c.Kept != nil):
		f.Damaged("its categories are not those of its columns")
	case steps.CheckValues(c.Values) != nil:
		f.Damaged("its kind of values is unknown")
	case c.Kept != nil && !Rises(c.Kept, c.Cols):
		f.Damaged("its kept columns are not some of its columns, in order")
	}
	if c.Steps = otherSteps(f, c); f.Err() != nil {
		return nil, f.Err()
	}
	return steps.Load(f, c)
}

// Rises reports whether there are columns, and they rise from 0 or more to below end.
func Rises(kept []int, end int) bool {
	last := -1
	for _, j := range kept {
		if j <= last {
			return false
		}
		last = j
	}
	return last >= 0 && last < end
}

// CheckMissing reports an unknown policy on missing values.
func CheckMissing(policy matrix.Missing) error {
	return convention.CheckChoice("Missing", policy, matrix.MissingError, matrix.MissingDrop, matrix.MissingDropFew, matrix.MissingMean, matrix.MissingFit)
}

// CheckUnfilled is CheckMissing for a model that cannot fill gaps.
func CheckUnfilled(policy matrix.Missing) error {
	if policy.Fills() {
		return &matrix.OptionError{Option: "Missing", Problem: "only a PCA model can fill gaps; give drop or error"}
	}
	return CheckMissing(policy)
}

// Remarks are those of a fit; embed it in the metadata.
type Remarks struct {
	Own     []matrix.Remark `json:"warnings"`
	Reading []matrix.Remark `json:"-"` // they name files, so they are not saved
}

// Add appends remarks of the fit's own, and leaves copies of r as they are.
func (r *Remarks) Add(remarks ...matrix.Remark) {
	r.Own = append(append([]matrix.Remark{}, r.Own...), remarks...)
}

// All returns a copy of the remarks.
func (r Remarks) All() []matrix.Remark {
	all := slices.Concat(r.Reading, r.Own)
	for i := range all {
		all[i].Code = cmp.Or(all[i].Code, "unclassified") // a model file need not give one
	}
	return all
}
