package market

import (
	"cmp"
	"fmt"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

var kept = map[string]string{"last": "its last value", "sum": "the sum of its values", "mean": "the mean of its values"}

// ruleFor returns the rule for repeated cells. By default it is that of SciPy and MATLAB.
func ruleFor(asked string) string { return cmp.Or(asked, "sum") }

// judge returns the remark on the repeated cells that were found, or the error.
func judge(name string, found dataset.Repeats, asked string) ([]matrix.Remark, error) {
	switch {
	case found.Count == 0:
		return nil, nil
	case found.Rule == "error":
		return nil, fmt.Errorf("%s: a cell has more than one value; Options.Repeats last, sum or mean says which to keep", name)
	case kept[found.Rule] == "":
		return nil, source.BadOption("Repeats", "it is last, sum, mean or error, and not %q", found.Rule)
	case found.Crossed && asked == "":
		return nil, &matrix.AmbiguityError{
			Saw: name + ": its banner says that it lists one triangle, but some cells are given on both sides of the diagonal",
			Readings: []matrix.Reading{
				{If: "it lists the whole matrix", Use: "Options.Repeats mean"},
				{If: "the entries of a cell add up", Use: "Options.Repeats sum"},
			},
		}
	}
	remark := matrix.Decision.Remark("repeated-cells", "%s: some entries repeat a cell (%d in all); each cell keeps %s, which Options.Repeats changes", name, found.Count, kept[found.Rule])
	if asked != "" {
		remark.Level = matrix.Note
	}
	return []matrix.Remark{remark}, nil
}
