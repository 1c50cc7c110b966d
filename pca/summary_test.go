package pca_test

import (
	"bytes"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func summarize(t *testing.T, table matrix.Table, opts pca.Options) *pca.Summary {
	t.Helper()
	s := must(pca.Summarize(t.Context(), &pipe{table: table, batch: 11}, opts))(t)
	return must(pca.LoadSummary(bytes.NewReader(testkit.Saved(s))))(t)
}

func TestShardsGiveTheWholeFit(t *testing.T) {
	const qr, covariance = matrix.SolverQR, matrix.SolverCovariance
	for name, c := range map[string]struct {
		smallest float64
		solvers  []matrix.Solver
	}{
		"qr": {1e-6, []matrix.Solver{"", qr, qr, qr}}, "covariance": {.1, []matrix.Solver{covariance, covariance, covariance, covariance}},
		"mixed": {.1, []matrix.Solver{qr, covariance, qr, covariance}},
	} {
		t.Run(name, func(t *testing.T) {
			x := mapped[float64](graded(1, 300, 12, 12, c.smallest), func(v float64) float64 { return v + 1e6 })
			var parts []*pca.Summary
			cuts := []int{0, 0, 1, 120, 300} // an empty shard, and one of a single row
			for i, solver := range c.solvers {
				parts = append(parts, summarize(t, tableOf(x.Slice(cuts[i], cuts[i+1], 0, 12)), pca.Options{Solver: solver}))
			}
			before := testkit.Saved(parts[2])
			whole := must(pca.Merge(must(pca.Merge(parts[2:]...))(t), parts[0], parts[1]))(t)
			for _, opts := range []pca.Options{{K: 12}, {K: 3, Scale: true}, {K: 1, NoCenter: true}} {
				checkAgainst(t, must(pca.FitSummary(t.Context(), whole, opts))(t), standardized(x, nil, opts))
			}
			if !bytes.Equal(before, testkit.Saved(parts[2])) {
				t.Error("merging changed a part")
			}
		})
	}
}

func TestShardsAreMatchedByName(t *testing.T) {
	for _, solver := range []matrix.Solver{matrix.SolverQR, matrix.SolverCovariance} {
		shard := func(x *matrix.Dense[float64], names ...string) *pca.Summary {
			table := tableOf(x)
			table.Names = names
			return summarize(t, table, pca.Options{Solver: solver})
		}
		first := shard(dense(2, 1, 10, 2, 40), "a", "b")
		m := must(pca.FitSummary(t.Context(), must(pca.Merge(first, shard(dense(2, 20, 3, 70, 6), "B", "a")))(t), pca.Options{}))(t)
		testkit.Near(t, "mean", m.Mean(), []float64{3, 35}, 1e-14)
		checkAgainst(t, m, standardized(dense(2, 1, 10, 2, 40, 3, 20, 6, 70), nil, pca.Options{}))
		for _, other := range []*pca.Summary{
			shard(diamond(), "a", "c"), shard(dense(3, 1, 2, 3), "a", "b", "c"), shard(dense(1, 1)), nil,
			summarize(t, tableOf(diamond()), pca.Options{Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}}),
		} {
			_, err := pca.Merge(first, other)
			wantError[*matrix.ShapeError](t, err)
		}
	}
}

func TestAScatterCannotGiveSmallValues(t *testing.T) {
	s := summarize(t, tableOf(graded(2, 100, 8, 8, 1e-9)), pca.Options{Solver: matrix.SolverCovariance})
	_, err := pca.FitSummary(t.Context(), s, pca.Options{K: 8})
	wantError[*matrix.AccuracyError](t, err)
}

// listed is a stream whose rows came from a column of lists.
type listed struct {
	matrix.Stream
	field string
}

func (l listed) Schema() matrix.Schema {
	schema := l.Stream.Schema()
	schema.Layout.List = l.field
	return schema
}

func TestListsOfOtherNamesAreMergedOnlyOnRequest(t *testing.T) {
	summarize := func(field string) *pca.Summary {
		s, err := pca.Summarize(t.Context(), listed{tableOf(matrix.NewDense(3, 2, []float64{1, 2, 3, 1, 4, 7})).Stream(), field}, pca.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	body, title := summarize("body"), summarize("title")
	if merged, err := pca.Merge(summarize(""), body, title.WithField("body")); err != nil || merged.Contract().Field != "body" {
		t.Errorf("under one name: %v", err)
	}
	_, err := pca.Merge(body, title)
	if stop := errorOf[*matrix.AmbiguityError](t, err); stop.Readings[0].Use != `Summary.WithField("body") on part 2` {
		t.Error(stop)
	}
}
