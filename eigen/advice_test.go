package eigen

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

// Wherever the steps run out, the error is above the tolerance, or the answer is right.
func TestAnyLimitOnStepsGivesAnAnswerOrATrueError(t *testing.T) {
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts Options
		want float64
	}{
		"symmetric":                {withValues(1, 10, 8, 7, 1), Options{K: 1}, 10},
		"the far end":              {withValues(2, 10, 3, 2, -1), Options{K: 1, Which: Smallest}, -1},
		"a start that is a vector": {square(10, 0, 0, 0, 9, 0, 0, 0, 1), Options{K: 1, Start: []float64{0, 1, 0}, Seed: 11}, 10},
		"a sensitive value":        {square(2, 3000, 0, 1), Options{K: 1}, 2},
	} {
		c.opts.Solver = matrix.SolverPower
		var err error
		for c.opts.MaxSteps = 1; c.opts.MaxSteps < 300; c.opts.MaxSteps += 1 + c.opts.MaxSteps/40 {
			var r *Result
			r, err = Decompose(t.Context(), c.a, c.opts)
			missed, ok := errors.AsType[*matrix.AccuracyError](err)
			if err == nil && math.Abs(r.Eigenvalues()[0]/c.want-1) > 1e-6 {
				t.Errorf("%s, %d steps: got %v", name, c.opts.MaxSteps, r.Eigenvalues())
			}
			if err != nil && !(ok && missed.Reached > missed.Tolerance && strings.Contains(missed.Advice, "raise Options.MaxSteps")) {
				t.Errorf("%s, %d steps: %v", name, c.opts.MaxSteps, err)
			}
		}
		if err != nil {
			t.Errorf("%s: more steps did not help: %v", name, err)
		}
	}
}

func TestAValueBelowItsErrorGetsARemark(t *testing.T) {
	for name, c := range map[string]struct {
		a    matrix.Matrix
		want bool
	}{
		"lost beside a large one": {square(1e20, 1, 1, 1), true},
		"clear of it":             {square(1e10, 1, 1, 1), false},
		"imaginary":               {square(0, -1, 1, 0), false},
	} {
		remarks := mustDecompose(t, c.a, Options{}).Remarks()
		if slices.ContainsFunc(remarks, func(r matrix.Remark) bool { return r.Code == "value-uncertain" }) != c.want {
			t.Errorf("%s: got %v", name, remarks)
		}
	}
}
