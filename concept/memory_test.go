package concept_test

import (
	"bytes"
	"context"
	"io"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// banded has some ratings in every step-th row, in columns that depend on the row.
func banded(rows, cols, step, each int) *matrix.CSR[float64] {
	var is, js []int32
	var values []float64
	for i := 0; i < rows; i += step {
		for e := range each {
			is, js, values = append(is, int32(i)), append(js, int32((i*i%7+e*(1+i%3))%cols)), append(values, float64(1+(i+e)%5))
		}
	}
	return testkit.Must(matrix.FromTriplets(rows, cols, is, js, values))
}

func TestARefusalsFigureSuffices(t *testing.T) {
	some := banded(4000, 50, 1, 12)
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts concept.Options
	}{
		"sparse":       {some, concept.Options{K: 5, Preprocess: matrix.Preprocess{Log1p: true}}},
		"chosen":       {some, concept.Options{}},
		"dense":        {testkit.Normal[float32](1, 10, 20_000), concept.Options{K: 3}},
		"nearly empty": {banded(20_000, 20_000, 7000, 2), concept.Options{K: 2}},
		"implicit":     {some, concept.Options{K: 2, Implicit: true, Regularization: 5, Confidence: 1, Tol: 0.1}},
		"ratings":      {some, concept.Options{K: 2, PredictRatings: true, Regularization: 5, Tol: 0.1}},
	} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			c.opts.Memory, c.opts.Threads = memory, 1
			return failure(concept.Fit(ctx, c.a, c.opts))
		})
	}
	train, test, err := concept.Split(some, 0.2, 1)
	if err != nil {
		t.Fatal(err)
	}
	m := fit(train, concept.Options{K: 3})
	testkit.Suffices(t, "a test", func(ctx context.Context, memory int64) error {
		return failure(m.Evaluate(ctx, train, test, concept.EvaluateOptions{Threads: 1, Memory: memory}))
	})
}

func TestAModelSharesNothingWithItsMatrix(t *testing.T) {
	a := banded(50, 20, 1, 4)
	m, rated := fit(a, concept.Options{K: 2}), testkit.Must(concept.Rated(a, concept.ZerosAuto))
	file, values := testkit.Saved(m), slices.Clone(a.Values)
	clear(a.Offsets)
	clear(a.Indices)
	clear(a.Values)
	if !bytes.Equal(testkit.Saved(m), file) || !slices.Equal(rated.Values, values) || rated.Stored() != len(values) {
		t.Error("a change to the matrix reached the model or the rated entries")
	}
}

func TestLoadingMakesNoSecondCopy(t *testing.T) {
	file := testkit.Saved(fit(banded(20_000, 60, 1, 15), concept.Options{K: 10}))
	testkit.AllocatesAtMost(t, "loading", int64(len(file))*13/10, func() { testkit.Must(concept.Load(bytes.NewReader(file))) })
}

func FuzzLoad(f *testing.F) {
	seeds := [][]byte{
		testkit.Saved(fit(viewers(), concept.Options{K: 2, Preprocess: matrix.Preprocess{TFIDF: true}})),
		testkit.Saved(fit(banded(6, 4, 1, 2), concept.Options{K: 2, PredictRatings: true, Regularization: 1})),
		testkit.Saved(fit(viewers(), concept.Options{K: 2, Implicit: true})),
	}
	testkit.FuzzArchive(f, 300, seeds, func(t *testing.T, file []byte) {
		m, err := concept.Load(bytes.NewReader(file))
		if err != nil {
			if !is[*matrix.ModelError](err) {
				t.Errorf("got a %T: %v", err, err)
			}
			return
		}
		// Any of these may refuse, but none may panic.
		rows, cols := m.Dims()
		for _, p := range []*concept.Profile{testkit.Must(m.Row(rows - 1)), first(m.Query(map[int]float64{cols - 1: 3}))} {
			if p != nil {
				_, _ = p.Recommend(concept.RankOptions{})
				_, _ = p.Similar(everything)
			}
		}
		_, _ = m.SimilarColumns(0, everything)
		if scores, err := m.Transform(t.Context(), testkit.Normal[float64](1, 2, cols), concept.TransformOptions{}); err == nil {
			_, _ = m.Inverse(t.Context(), scores, concept.TransformOptions{})
		}
		_ = m.Save(io.Discard)
	})
}

func first[T any](v T, _ error) T { return v }
