package scaling

import (
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// takesCounts reports whether the function or a step is one for samples of counts.
func (r *Rows) takesCounts() bool {
	p := r.opts.Preprocess
	return r.Function.Counts() || p.Hellinger || p.Normalize == matrix.NormTotal
}

// checkLayout stops at a file whose rows seem not to be what is to be compared. A
// matrix in memory is what its caller says it is.
func (r *Rows) checkLayout(x matrix.Matrix) error {
	if r.opts.Matrix != "" {
		return nil
	}
	if n, _ := x.Dims(); columns.HoldsDistances(x, n) {
		if len(r.schema.Sources) == 0 {
			r.Add(matrix.Warning.Remark("distances-as-rows", "%s, but its rows were compared as data; to map the distances themselves, use mds and let it choose the distance", columns.LikeDistances))
			return nil
		}
		given := "classical scaling (eckart mds)"
		if slices.Contains(r.kind.Functions, Given) {
			given = "Options.Distance given"
		}
		return &matrix.AmbiguityError{Saw: columns.Subject(r.schema) + columns.LikeDistances, Readings: []matrix.Reading{
			{If: "it holds distances", Use: given}, {If: "its rows are observations", Use: "Options.Matrix rows"},
		}}
	}
	if saw := columns.FeatureRows(r.schema); saw != "" && r.takesCounts() {
		return columns.AskSamples(r.schema, saw)
	}
	return nil
}

// CheckUnits stops at a file in which a few columns would make up nearly all of every
// distance. The option unscaled says that this is meant.
func (r *Rows) CheckUnits(unscaled string) error {
	if r.leaders == "" || len(r.schema.Sources) == 0 {
		return nil
	}
	return &matrix.AmbiguityError{Saw: columns.Subject(r.schema) + r.leaders + ", so the rows would be compared by little else", Readings: []matrix.Reading{
		{If: "the columns have different units", Use: "Options.Scale"}, {If: "larger numbers are to count for more", Use: unscaled},
	}}
}
