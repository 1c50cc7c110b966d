package source

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// kept says what a repeated cell keeps under each rule of Options.Repeats, but for "error".
var kept = map[string]string{"last": "its last value", "sum": "the sum of its values", "mean": "the mean of its values"}

// CheckRepeats refuses a value of Options.Repeats that is no rule.
func CheckRepeats(rule string) error {
	if rule != "" && rule != "error" && kept[rule] == "" {
		return matrix.OptionErrorf("Repeats", "it is last, sum, mean or error, and not %q", rule)
	}
	return nil
}

// JudgeRepeats tells of the repeated cells that were found, or refuses them. The place is
// that of one, and settled says that the rule was asked for, or follows from the kind of data.
func JudgeRepeats(place string, found dataset.Repeats, settled bool) ([]matrix.Remark, error) {
	switch {
	case found.Count == 0:
		return nil, nil
	case found.Rule == "error":
		return nil, fmt.Errorf("%s: the pair has more than one value; Options.Repeats last, sum or mean says which to keep", place)
	}
	remark := matrix.Decision.Remark("repeated-cells", "%s: the pair is repeated (%s in all); each pair keeps %s, which Options.Repeats changes",
		place, run.Counted(found.Count, "repeat"), kept[found.Rule])
	if settled {
		remark.Level = matrix.Note
	}
	return []matrix.Remark{remark}, nil
}
