package eigen

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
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

func TestStepsAreNotAdvisedWhereTheyDoNotHelp(t *testing.T) {
	_, err := Decompose(t.Context(), square(1-2e-7, 18e-7, 2e-7, 1-18e-7), Options{K: 1, Solver: matrix.SolverPower, MaxSteps: 2000})
	if err == nil || !strings.Contains(err.Error(), "more steps do not help") {
		t.Errorf("got %v", err)
	}
}

func TestASmallMatrixWithAPenaltyGoesToTheFactor(t *testing.T) {
	const n = 40
	a := sparse(t, n+1, func(put func(i, j int, x float64)) {
		for i := range n {
			join(put, i, i+1, 1)
		}
		put(0, 0, 1)
		put(n, n, 1e20)
	})
	r := mustDecompose(t, a, Options{K: 2, Which: Smallest})
	want := []float64{2 - 2*math.Cos(2*math.Pi/(n+1)), 2 - 2*math.Cos(math.Pi/(n+1))}
	testkit.Near(t, "the values", r.Eigenvalues(), want, 1e-6*want[1])
	if r.Solver() != matrix.SolverShiftInvert || r.Definiteness() != PositiveDefinite || len(r.Remarks()) > 0 {
		t.Errorf("%s found it %q, with %v", r.Solver(), r.Definiteness(), r.Remarks())
	}
}

func TestANegativeValueThatShowsIsNoZero(t *testing.T) {
	a := matrix.NewDense(3, 3, []float32{1e7, 0, 0, 0, 1, 0, 0, 0, -0.05})
	if got := mustDecompose(t, a, Options{K: 2, Which: Smallest}).Definiteness(); got != Undetermined {
		t.Errorf("it is %q", got)
	}
}
