package pca_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// With ten rows each is a fold. Here every cell is really taken away before it is predicted.
func TestCrossValidationNeverSeesTheCell(t *testing.T) {
	const rows, cols = 10, 6
	x := planted(3, rows, cols, 2)
	whole, curve := fit(t, x, pca.Options{Scale: true}), fit(t, x, pca.Options{Scale: true, Choose: pca.RuleCV}).CrossValidation()
	want := make([]float64, cols)
	for i := range rows {
		m := fit(t, dataset.Select(matrix.Block{Values: x}, func(other int) bool { return other != i }).Values, pca.Options{Scale: true})
		y := floats.SubTo(make([]float64, cols), x.Row(i), m.Mean())
		floats.Div(y, m.Scale())
		for j := range cols {
			others := slices.Delete(columns.Count(cols), j, j+1)
			for k := range want {
				guess := 0.0
				if k > 0 {
					var scores mat.VecDense
					basis := m.Components().Slice(0, k, 0, cols)
					if err := scores.SolveVec(testkit.Gonum(dataset.Pick(basis, others)).T(), mat.NewVecDense(cols-1, columns.Pick(y, others))); err != nil {
						t.Fatal(err)
					}
					guess = floats.Dot(scores.RawVector().Data, columnAt(basis, j))
				}
				want[k] += math.Pow((y[j]-guess)*m.Scale()[j]/whole.Scale()[j], 2)
			}
		}
	}
	floats.Scale(1/want[0], want)
	testkit.Near(t, "the curve over the truth", floats.DivTo(make([]float64, cols), curve, want), slices.Repeat([]float64{1}, cols), 1e-6)
}

func TestCrossValidationFindsAPlantedRank(t *testing.T) {
	for seed := range testkit.Seeds(5) {
		for _, c := range []struct{ rows, cols, rank int }{{120, 20, 3}, {30, 150, 4}, {100, 12, 0}, {25, 100, 0}} {
			m := fit(t, planted(seed, c.rows, c.cols, c.rank), pca.Options{Choose: pca.RuleCV, Seed: seed})
			curve := m.CrossValidation()
			if m.K() != max(1, c.rank) || floats.MinIdx(curve) != c.rank || curve[0] != 1 {
				t.Errorf("%v: kept %d by %.3f", c, m.K(), curve)
			}
			if noise := slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "only-noise" }); noise != (c.rank == 0) {
				t.Errorf("%v: %v", c, m.Remarks())
			}
			if c.rank == 0 && !(curve[2] < curve[5] && curve[5] < curve[10]) {
				t.Errorf("%v: on noise the curve does not rise: %.3f", c, curve)
			}
		}
	}
	smooth := make([]float64, 20)
	for i := range smooth {
		smooth[i] = 1 / float64(i+1)
	}
	x := testkit.Normal[float64](1, 20, 20)
	for i := range x.Rows {
		floats.Mul(x.Row(i), smooth)
	}
	wide := blas.Product(1, blas.N, blas.N, x, testkit.Normal[float64](2, 20, 400))
	if m := fit(t, wide, pca.Options{Choose: pca.RuleCV}); !slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "no-clear-rank" }) {
		t.Errorf("kept %d of a smooth spectrum without a warning", m.K())
	}
	if m := fit(t, planted(1, 200, 90, 30), pca.Options{Choose: pca.RuleCV}); m.K() != 30 {
		t.Errorf("kept %d of a rank beyond the first trial", m.K())
	}
}

func TestCrossValidationOfOtherRows(t *testing.T) {
	x, opts := planted(2, 90, 12, 2), pca.Options{Choose: pca.RuleCV, Threads: 1}
	want := fit(t, x, opts).CrossValidation()
	opts.Threads = 3
	if got := fit(t, x, opts).CrossValidation(); !slices.Equal(got, want) {
		t.Error("the threads changed the curve")
	}
	// Rows that do not count are put last, so that the others stay in their folds.
	longer := matrix.Block{Values: dense(12, slices.Concat(x.Data, slices.Repeat([]float64{1e6}, 23), []float64{math.NaN()})...), Weights: slices.Repeat([]float64{3}, 92)}
	longer.Weights[90], opts.Missing = 0, pca.MissingDrop
	for name, rows := range map[string]matrix.Stream{
		"once": &pipe{table: tableOf(x), batch: 7}, "sparse": tableOf(sparse(t, x)).Stream(), "weights and gaps": matrix.Table{Block: longer}.Stream(),
	} {
		testkit.Near(t, name, must(pca.FitStream(t.Context(), rows, opts))(t).CrossValidation()[:6], want[:6], 1e-6)
	}
	// Centred log-ratios add up to 0, so the whole rank would predict each from the others.
	counts := mapped[float64](x, func(v float64) float64 { return math.Round(1000 * math.Exp(v/4)) })
	if m := fit(t, counts, pca.Options{Choose: pca.RuleCV, Preprocess: matrix.Preprocess{CLR: true}}); m.K() != 2 {
		t.Errorf("kept %d of log-ratios by %.3f", m.K(), m.CrossValidation())
	}
	for want, rows := range map[string]matrix.Matrix{"at least 5 rows": diamond(), "give away": withGaps(x.Clone(), 50)} {
		_, err := pca.Fit(t.Context(), rows, pca.Options{Choose: pca.RuleCV, Missing: pca.MissingFit})
		if problem := errorOf[*matrix.OptionError](t, err).Problem; !strings.Contains(problem, want) {
			t.Errorf("got %s, want %s", problem, want)
		}
	}
}
