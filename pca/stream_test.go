package pca_test

import (
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func TestTFIDFOfRowsThatComeOnce(t *testing.T) {
	counts := mapped[float64](testkit.Normal[float64](1, 900, 12), func(v float64) float64 { return max(0, math.Round(2*v)) })
	opts := pca.Options{K: 3, Preprocess: matrix.Preprocess{TFIDF: true}}
	for _, x := range []matrix.Matrix{counts, sparse(t, counts)} {
		table := tableOf(x)
		table.Labels, table.LabelNames = [][]string{slices.Repeat([]string{"a"}, 900)}, []string{"id"}
		for _, opts.Solver = range solvers[:5] {
			source := &pipe{table: table, batch: 70}
			got := must(pca.FitStream(t.Context(), source, opts))(t)
			testkit.Near(t, "scores", transform(t, got, x).Data, transform(t, fit(t, x, opts), x).Data, 1e-9)
			if source.passes != 1 {
				t.Errorf("%s read the rows %d times", opts.Solver, source.passes)
			}
		}
	}
}

func TestMeansFillRowsThatComeOnceAndExceedTheMemory(t *testing.T) {
	x := graded(1, 40_000, 10, 10, .1) // 3.2 MB
	x.Row(30_000)[4] = math.NaN()
	want := fit(t, x, pca.Options{K: 3, Missing: pca.MissingMean})
	got := must(pca.FitStream(t.Context(), &pipe{table: tableOf(x), batch: 700}, pca.Options{K: 3, Missing: pca.MissingMean, Memory: 2 << 20}))(t)
	testkit.Near(t, "values", got.SingularValues(), want.SingularValues(), 1e-12)
	wantWarning(t, got, "filled the missing values, 1 in all, with the means of their columns")
}

func TestTheDefaultForSparseDataIsRemarkedOn(t *testing.T) {
	x := sparse(t, testkit.Normal[float64](1, 80, 60))
	for k, want := range map[int]bool{0: true, 50: false} {
		m := fit(t, x, pca.Options{K: k})
		if capped := slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "k-capped" }); m.K() != 50 || capped != want {
			t.Errorf("K = %d kept %d, with %v", k, m.K(), m.Remarks())
		}
	}
}
