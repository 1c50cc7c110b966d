package concept_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// The gradient of Hu, Koren and Volinsky's objective, summed over every cell, must vanish.
func TestImplicitMinimizesTheWeightedErrorOfAllCells(t *testing.T) {
	const k, penalty, confidence = 5, 1.5, 4
	a := tastes(24, 20, 6) // some rows and columns have fewer events than there are factors, and some more
	m := fit(a, concept.Options{K: k, Implicit: true, Regularization: penalty, Confidence: confidence, Tol: 1e-12})
	median := slices.Sorted(slices.Values(a.Values))[a.Stored()/2]
	p, q, misses := mat.NewDense(a.Rows, k, nil), mat.NewDense(a.Cols, k, nil), mat.NewDense(a.Rows, a.Cols, nil)
	p.Apply(func(i, c int, _ float64) float64 { return m.Coordinates().At(i, c) / math.Sqrt(m.SingularValues()[c]) }, p)
	q.Apply(func(j, c int, _ float64) float64 { return m.Components().At(c, j) * math.Sqrt(m.SingularValues()[c]) }, q)
	misses.Mul(p, q.T())
	misses.Apply(func(i, j int, score float64) float64 {
		return (1 + confidence*math.Log2(1+a.At(i, j)/median)) * (min(a.At(i, j), 1) - score) / penalty
	}, misses)
	var rows, columns mat.Dense
	rows.Mul(misses, q)
	columns.Mul(misses.T(), p)
	testkit.Near(t, "rows", rows.RawMatrix().Data, p.RawMatrix().Data, 1e-10)
	testkit.Near(t, "columns", columns.RawMatrix().Data, q.RawMatrix().Data, 1e-4) // the root of the tolerance, times the confidence

	m = testkit.Must(concept.Load(bytes.NewReader(testkit.Saved(m))))
	testkit.Near(t, "transform", testkit.Must(m.Transform(t.Context(), a, concept.TransformOptions{})).Data, m.Coordinates().Data, 1e-12)
	for i := range a.Rows {
		testkit.Near(t, "fold-in", testkit.Must(m.Query(queryOf(a, i))).Vector(), m.Coordinates().Row(i), 1e-12)
	}
}

func TestImplicitTunesItselfWhateverTheUnitAndTheThreads(t *testing.T) {
	train, test, err := concept.Split(tastes(160, 120, 14), 0.2, 1)
	testkit.Must(0, err)
	m := fit(train, concept.Options{K: 6, Implicit: true, Threads: 1})
	if e := testkit.Must(m.Evaluate(t.Context(), train, test, concept.EvaluateOptions{})); e.Model.Precision < 1.5*e.Popularity.Precision {
		t.Errorf("got %+v", e)
	}
	if !bytes.Equal(testkit.Saved(m), testkit.Saved(fit(train, concept.Options{K: 6, Implicit: true, Threads: 3}))) {
		t.Error("the threads change the model")
	}
	for at := range train.Values {
		train.Values[at] *= 64
	}
	testkit.Near(t, "another unit", fit(train, concept.Options{K: 6, Implicit: true}).SingularValues(), m.SingularValues(), 0)
}

func TestImplicitRefuses(t *testing.T) {
	for _, opts := range []concept.Options{
		{Confidence: 1}, {Implicit: true, Confidence: -1}, {Implicit: true, PredictRatings: true}, {Implicit: true, Energy: 0.5},
		{Implicit: true, Zeros: concept.ZerosRated}, {Implicit: true, Regularization: 1e9},
	} {
		if err := failure(concept.Fit(t.Context(), viewers(), opts)); !is[*matrix.OptionError](err) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
	m, negative := fit(viewers(), concept.Options{Implicit: true}), table("a b", "m1 m2 m3", 1, 0, 1, 2, -1, 0)
	for _, err := range []error{
		failure(concept.Fit(t.Context(), negative, concept.Options{Implicit: true})),
		failure(m.Query(map[int]float64{1: -1})), failure(m.Transform(t.Context(), negative, concept.TransformOptions{})),
	} {
		if !is[*matrix.CellError](err) {
			t.Errorf("a negative count gives %v", err)
		}
	}
}
