package pca_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// planted returns rank factors with normal loadings, in unit noise.
func planted(seed uint64, rows, cols, rank int) *matrix.Dense[float64] {
	x := testkit.Normal[float64](seed, rows, cols)
	if rank > 0 {
		var signal mat.Dense
		signal.Mul(matrix.ToGonum(testkit.Normal[float64](seed+100, rows, rank)), matrix.ToGonum(testkit.Normal[float64](200, rank, cols)))
		floats.Add(x.Data, signal.RawMatrix().Data)
	}
	return x
}

func TestRulesFindAPlantedRank(t *testing.T) {
	for seed := range uint64(3) {
		for _, rank := range []int{1, 3, 6} {
			for _, opts := range []pca.Options{{Choose: pca.RuleGavishDonoho}, {Choose: pca.RuleMLE}, {Choose: pca.RuleParallel}, {Choose: pca.RuleParallel, Scale: true}, {Choose: pca.RuleKaiser, Scale: true}} {
				if opts.Choose == pca.RuleKaiser && rank == 1 {
					continue // with one factor some columns are nearly pure noise, which Kaiser's rule keeps
				}
				if m := fit(t, planted(seed, 600, 40, rank), opts); m.K() != rank || m.Rule() != opts.Choose {
					t.Errorf("%+v found %d of %d factors", opts, m.K(), rank)
				}
			}
			for _, rule := range []pca.Rule{pca.RuleGavishDonoho, pca.RuleParallel} {
				if k := fit(t, planted(seed, 50, 300, rank), pca.Options{Choose: rule}).K(); k != rank {
					t.Errorf("%s found %d of %d factors in wide data", rule, k, rank)
				}
			}
		}
	}
	for _, rule := range []pca.Rule{pca.RuleGavishDonoho, pca.RuleMLE, pca.RuleParallel} {
		wantWarning(t, fit(t, planted(1, 300, 20, 0), pca.Options{Choose: rule}), "no component stands out")
	}
}

func TestRulesRefuseWhereTheyCannotApply(t *testing.T) {
	tall, wide, exact := planted(1, 60, 10, 2), planted(1, 10, 60, 2), graded(1, 60, 10, 2, .5)
	weighted := tableOf(tall)
	weighted.Weights = slices.Repeat([]float64{2}, 60)
	for _, c := range []struct {
		table matrix.Table
		opts  pca.Options
	}{
		{tableOf(tall), pca.Options{Choose: pca.RuleKaiser}},
		{tableOf(tall), pca.Options{Choose: pca.RuleParallel, NoCenter: true}},
		{tableOf(tall), pca.Options{Choose: pca.RuleMLE, K: 2}},
		{tableOf(tall), pca.Options{Choose: "elbow"}},
		{tableOf(wide), pca.Options{Choose: pca.RuleMLE}},
		{tableOf(sparse(t, wide)), pca.Options{Choose: pca.RuleGavishDonoho}},
		{tableOf(exact), pca.Options{Choose: pca.RuleMLE}},
		{tableOf(exact), pca.Options{Choose: pca.RuleGavishDonoho}},
		{tableOf(diamond()), pca.Options{Choose: pca.RuleGavishDonoho}},
		{weighted, pca.Options{Choose: pca.RuleParallel}},
	} {
		_, err := pca.FitStream(t.Context(), c.table.Stream(), c.opts)
		if errorOf[*matrix.OptionError](t, err).Option != "Choose" {
			t.Error(err)
		}
	}
}

func TestVariables(t *testing.T) {
	x := planted(2, 80, 6, 2)
	m := fit(t, x, pca.Options{})
	v, scores := must(m.Variables(t.Context(), pca.VariableOptions{}))(t), matrix.ToGonum(transform(t, m, x))
	for j := range 6 {
		for i := range 6 {
			want := stat.Correlation(mat.Col(nil, j, matrix.ToGonum(x)), mat.Col(nil, i, scores), nil)
			testkit.Near(t, "correlation", []float64{v.Correlations.At(j, i)}, []float64{want}, 1e-12)
		}
		testkit.Near(t, "sums", []float64{floats.Sum(v.Cos2.Row(j)), floats.Sum(v.Contributions.Transpose().Row(j))}, []float64{1, 100}, 1e-11)
	}
	m = must(m.Truncate(3))(t)
	before := testkit.Saved(m)
	plain, turned := must(m.Variables(t.Context(), pca.VariableOptions{}))(t), must(m.Variables(t.Context(), pca.VariableOptions{Rotate: pca.Varimax}))(t)
	for j := range 6 {
		testkit.Near(t, "communality", []float64{floats.Sum(turned.Cos2.Row(j))}, []float64{floats.Sum(plain.Cos2.Row(j))}, 1e-12)
	}
	if !bytes.Equal(before, testkit.Saved(m)) {
		t.Error("the rotation changed the model")
	}
}

// hide returns a copy of x without a share of its cells.
func hide(seed uint64, x *matrix.Dense[float64], share float64) *matrix.Dense[float64] {
	random := rand.New(rand.NewPCG(seed, 0))
	return mapped[float64](x, func(v float64) float64 {
		if random.Float64() < share {
			return math.NaN()
		}
		return v
	})
}

func TestImputeKeepsKnownCellsAndEmptyRows(t *testing.T) {
	nan := math.NaN()
	x := dense(3, 1, 2, 3, nan, nan, nan, 2, nan, 7, 3, 6, 9, 6, 13, nan)
	for _, policy := range []pca.Missing{pca.MissingMean, pca.MissingFit} {
		opts := pca.Options{Missing: policy}
		filled := must(pca.Impute(t.Context(), &pipe{table: tableOf(x), batch: 2}, opts))(t)
		got := testkit.Gonum(must(filled.Next(t.Context()))(t).Values).RawMatrix().Data
		for i, v := range x.Data {
			if !math.IsNaN(v) && got[i] != v || math.IsNaN(got[i]) != (i/3 == 1) {
				t.Fatalf("%s made %v of %v", policy, got, x.Data)
			}
		}
		if policy == pca.MissingMean {
			testkit.Near(t, "means", []float64{got[7], got[14]}, []float64{7, 19. / 3}, 1e-14)
		}
		m := fit(t, x, opts)
		wantWarning(t, m, "filled the missing values, 2 in all")
		wantWarning(t, m, "left out 1 of 5 rows")
		_, err := pca.Fit(t.Context(), dense(2, 1, nan, 2, nan, 4, nan), opts)
		wantError[*matrix.ShapeError](t, err)
		_, err = pca.Fit(t.Context(), dense(2, 1, nan, 2, math.Inf(1), 4, 1), opts)
		wantError[*matrix.CellError](t, err)
	}
}

func TestAnIncompleteRowGetsItsExpectation(t *testing.T) {
	x := planted(3, 200, 5, 2)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, matrix.ToGonum(x), nil)
	// With every component, the model is the normal law with that covariance.
	m := fit(t, x, pca.Options{Scale: true})
	for known := 1; known < 5; known++ {
		row, centred := slices.Clone(x.Row(0)), make([]float64, known)
		floats.SubTo(centred, row[:known], m.Mean()[:known])
		var weights mat.VecDense
		must(0, weights.SolveVec(covariance.SliceSym(0, known), mat.NewVecDense(known, centred)))(t)
		want := slices.Clone(row)
		for j := known; j < 5; j++ {
			row[j], want[j] = math.NaN(), m.Mean()[j]+floats.Dot(mat.Row(nil, j, &covariance)[:known], weights.RawVector().Data)
		}
		got := must(m.Transform(t.Context(), dense(5, row...), pca.TransformOptions{Missing: pca.MissingFit}))(t)
		testkit.Near(t, "scores", got.Data, transform(t, m, dense(5, want...)).Data, 1e-10)
	}
	x = planted(4, 300, 30, 3)
	m = fit(t, x, pca.Options{K: 3})
	wrong := func(policy pca.Missing) float64 {
		got := must(m.Transform(t.Context(), hide(1, x, .3), pca.TransformOptions{Missing: policy}))(t)
		return floats.Distance(got.Data, transform(t, m, x).Data, 2)
	}
	if fitted, mean := wrong(pca.MissingFit), wrong(pca.MissingMean); !(fitted < mean/2) {
		t.Errorf("scores are off by %g with fit and %g with mean", fitted, mean)
	}
}

func TestAVerdictDoesNotDependOnTheBatch(t *testing.T) {
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		monitor := must(fit(t, diamond(), pca.Options{K: 1, Solver: solver, Tol: 1e-12}).Monitor(pca.MonitorOptions{}))(t)
		alone, both := must(monitor.Score(t.Context(), dense(2, 2, 2)))(t), must(monitor.Score(t.Context(), sparse(t, dense(2, 2, 2, 3, -3))))(t)
		testkit.Near(t, "distances", []float64{alone[0].T2, alone[0].Q, both[0].T2, both[0].Q, both[1].T2, both[1].Q}, []float64{1.5, 0, 1.5, 0, 0, 18}, 1e-10)
		if alone[0].Outlier || !both[1].Outlier {
			t.Errorf("got %+v and %+v", alone, both)
		}
	})
}

// Over many small fits, a tenth of normal rows should exceed a 90% limit.
func TestT2LimitsHoldTheirConfidence(t *testing.T) {
	for _, opts := range []pca.Options{{}, {NoCenter: true}, {Population: true}} {
		for _, training := range []bool{false, true} {
			const fits, rows = 400, 12
			over := 0.0
			for seed := range uint64(fits) {
				x := testkit.Normal[float64](seed, rows, 4)
				monitor := must(fit(t, x, opts).Monitor(pca.MonitorOptions{Confidence: .9, Training: training}))(t)
				if _, q := monitor.Limits(); !math.IsNaN(q) {
					t.Fatalf("Q has the limit %g though k is the rank", q)
				}
				if !training {
					x = testkit.Normal[float64](seed+fits, rows, 4)
				}
				for _, d := range must(monitor.Score(t.Context(), x))(t) {
					over += map[bool]float64{true: 1}[d.Outlier]
				}
			}
			testkit.Near(t, fmt.Sprintf("%+v, training %v", opts, training), []float64{over / (fits * rows)}, []float64{.1}, .02)
		}
	}
}

func TestQLimit(t *testing.T) {
	limit := func(m *pca.Model) float64 {
		_, q := must(m.Monitor(pca.MonitorOptions{Confidence: .95}))(t).Limits()
		return q
	}
	// With k = 3 a large variance is among the discarded, which skews Q.
	for _, k := range []int{3, 4} {
		x := planted(5, 4000, 60, 4)
		whole, over := fit(t, x, pca.Options{K: k}), 0.0
		for _, d := range must(must(whole.Monitor(pca.MonitorOptions{}))(t).Score(t.Context(), planted(6, 4000, 60, 4)))(t) {
			over += map[bool]float64{true: 1}[d.Q > limit(whole)]
		}
		testkit.Near(t, "share over the limit", []float64{over / 4000}, []float64{.05}, .02)
		partial := fit(t, x, pca.Options{K: k, Solver: matrix.SolverKrylov})
		testkit.Near(t, "limit without the whole spectrum", []float64{limit(partial) / limit(whole)}, []float64{1}, .1)
		testkit.Near(t, "limit after Truncate", []float64{limit(must(fit(t, x, pca.Options{}).Truncate(k))(t)) / limit(whole)}, []float64{1}, 1e-9)
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		if q := limit(fit(t, graded(1, 90, 40, 3, .5), pca.Options{K: 3, Solver: solver})); !math.IsNaN(q) {
			t.Errorf("Q has the limit %g though k is the rank", q)
		}
	})
}

func TestRecall(t *testing.T) {
	x := mapped[float64](graded(7, 150, 12, 8, .3), func(v float64) float64 { return v + 5 })
	m := fit(t, x, pca.Options{})
	r := must(m.Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{Neighbors: 5, Metric: pca.MetricEuclidean}))(t)
	if !slices.Equal(r.K, []int{2, 4, 8}) || r.Sample != 150 || r.Queries != 150 || r.Share[2] != 1 {
		t.Fatalf("got %+v", r)
	}
	if r = must(fit(t, x, pca.Options{Scale: true}).Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{Metric: pca.MetricEuclidean}))(t); r.Share[2] != 1 {
		t.Fatalf("scaling alone lost neighbours: %+v", r)
	}
	neighbours := func(points *matrix.Dense[float64], i int, metric pca.Metric) []int {
		distances, order := make([]float64, points.Rows), make([]int, points.Rows)
		for j := range distances {
			a, b := points.Row(i), points.Row(j)
			if distances[j] = floats.Distance(a, b, 2); metric == pca.MetricCosine {
				distances[j] = -floats.Dot(a, b) / floats.Norm(b, 2)
			}
		}
		floats.Argsort(distances, order)
		return order[1:6]
	}
	x = graded(7, 150, 12, 8, .3)
	m = fit(t, x, pca.Options{})
	for _, metric := range []pca.Metric{pca.MetricCosine, pca.MetricEuclidean} {
		scores, kept := transform(t, m, x).Slice(0, 150, 0, 4), 0.0
		for i := range 150 {
			for _, j := range neighbours(scores, i, metric) {
				kept += map[bool]float64{true: 1}[slices.Contains(neighbours(x, i, metric), j)]
			}
		}
		r = must(m.Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{Neighbors: 5, Metric: metric}))(t)
		testkit.Near(t, string(metric), r.Share[1:2], []float64{kept / 750}, 1e-12)
	}
	if r = must(m.Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{Sample: 40}))(t); r.Sample != 40 {
		t.Errorf("got %+v", r)
	}
}

func TestOneColumnDominates(t *testing.T) {
	wantWarning(t, fit(t, dense(2, 1, 100, 3, 700, 2, -50), pca.Options{}), "column 2 carries 100.0% of the variance")
}
