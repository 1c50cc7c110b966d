package power

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// Small whole numbers on a diagonal repeat, vanish and cancel; and a start with
// zeros is exactly orthogonal to some of the vectors.
func TestAnyStartGivesTheRightValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 9).Draw(t, "n")
		a, want := matrix.NewDense[float64](n, n, nil), make([]float64, n)
		opts := Options{K: rapid.IntRange(1, n).Draw(t, "k"), Direction: float64(rapid.IntRange(-1, 1).Draw(t, "direction")), Tol: 1e-6}
		opts.Seed = rapid.Uint64().Draw(t, "seed")
		for i := range n {
			want[i] = float64(rapid.IntRange(-5, 5).Draw(t, "value"))
			a.Row(i)[i], opts.Start = want[i], append(opts.Start, float64(rapid.IntRange(0, 1).Draw(t, "start")))
		}
		opts.Start[0] = 1
		operator, err := sweep.New(t.Context(), matrix.Block{Values: a}, sweep.Options{Threads: 1})
		if err != nil {
			t.Fatal(err)
		}
		r, err := Symmetric(t.Context(), operator, opts)
		if err != nil {
			t.Fatal(err)
		}
		merit := (&iteration{Options: opts}).merit
		descending := func(x, y float64) int { return cmp.Compare(merit(y), merit(x)) }
		slices.SortFunc(want, descending)
		slices.SortFunc(r.Values, descending)
		for i, value := range r.Values {
			if math.Abs(merit(value)-merit(want[i])) > slices.Max(r.Errors) {
				t.Fatalf("got %v ± %v, want %v", r.Values, r.Errors, want[:opts.K])
			}
		}
		if opts.K < n && merit(want[opts.K]) == merit(want[opts.K-1]) && math.IsNaN(r.Next) {
			t.Fatalf("the tie after %v was missed", r.Values)
		}
	})
}

// Its value is found to the square root of the residual at best.
func TestADefectivePrincipalValueIsRefused(t *testing.T) {
	operator, err := sweep.New(t.Context(), matrix.Block{Values: matrix.NewDense(2, 2, []float64{1, 1, 0, 1})}, sweep.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	if r, err := Principal(t.Context(), operator, true, Options{Tol: 1e-4, MaxSteps: 2000}); !errors.As(err, new(*matrix.AccuracyError)) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestTraceFollowsTheTextbook(t *testing.T) {
	operator, err := sweep.New(t.Context(), matrix.Block{Values: matrix.NewDense(2, 2, []float64{3, 2, 2, 6})}, sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var steps []Step
	if _, err := Symmetric(t.Context(), operator, Options{K: 2, Tol: 1e-6, Trace: func(s Step) { steps = append(steps, s) }}); err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, "two steps", slices.Concat(steps[1].Vector, steps[2].Vector), []float64{0.530, 0.848, 0.471, 0.882}, 5e-4)
	steps = slices.DeleteFunc(steps, func(s Step) bool { return !s.Deflated })
	testkit.Near(t, "the deflated values", []float64{steps[0].Value, steps[1].Value, float64(len(steps))}, []float64{7, 2, 2}, 1e-6)
}
