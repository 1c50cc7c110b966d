package concept_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestOnlyWhatIsRatedIsPromisedMoreConcepts(t *testing.T) {
	a := matrix.NewDense(4, 4, []float64{5, 4, 0, 0, 4, 3, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0})
	problems := func(k, at int) []error {
		m := fit(a, concept.Options{K: k})
		p := testkit.Must(m.Row(at))
		return []error{failure(p.Recommend(everything)), failure(p.Similar(everything)), failure(m.SimilarColumns(at, everything))}
	}
	for i, cured := range problems(2, 2) {
		if err := problems(1, 2)[i]; !strings.Contains(fmt.Sprint(err), "more concepts") || cured != nil {
			t.Errorf("got %v, and with more concepts %v", err, cured)
		}
		if err := problems(1, 3)[i]; !strings.Contains(fmt.Sprint(err), "has no rated entry") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAHoldoutIsRaisedOnlyIfThatHelps(t *testing.T) {
	a := banded(3, 9, 1, 2)
	if _, _, err := concept.Split(a, 0.001, 1); !strings.Contains(fmt.Sprint(err), "raise it to 0.5") {
		t.Errorf("got %v", err)
	}
	if _, _, err := concept.Split(a, 0.5, 1); err != nil {
		t.Error(err)
	}
	if _, _, err := concept.Split(banded(3, 9, 1, 1), 0.5, 1); !strings.Contains(fmt.Sprint(err), "none has a second") {
		t.Errorf("got %v", err)
	}
}

func TestTheNamedRangeOfRegularizationIsTaken(t *testing.T) {
	a, opts := banded(9, 5, 1, 3), concept.Options{K: 1, PredictRatings: true, Regularization: 1e-30, Tol: 0.1}
	_, text, _ := strings.Cut(fmt.Sprint(failure(concept.Fit(t.Context(), a, opts))), "from ")
	var bounds [2]float64
	testkit.Must(fmt.Sscanf(text, "%g to %g", &bounds[0], &bounds[1]))
	for _, opts.Regularization = range bounds {
		if err := failure(concept.Fit(t.Context(), a, opts)); err != nil {
			t.Error(err)
		}
	}
}

func TestSweepsThatRunOutNameCuresThatWork(t *testing.T) {
	a, _ := sample(1, planted(1, 8, 6, 1), 0.6)
	opts := concept.Options{K: 3, PredictRatings: true, Regularization: 1e-5, Tol: 1e-12}
	err := failure(concept.Fit(t.Context(), a, opts))
	missed, ok := errors.AsType[*matrix.AccuracyError](err)
	if !ok || missed.Reached <= missed.Tolerance || !strings.HasSuffix(missed.Advice, "raise Options.Regularization or Options.Tol") {
		t.Fatalf("got %v", err)
	}
	stronger, looser := opts, opts
	stronger.Regularization, looser.Tol = 1, 2*missed.Reached
	fit(a, stronger)
	fit(a, looser)
}
