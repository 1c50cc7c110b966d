package pca_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// alarms returns the shares of some rows that are over the Q limit, and over either.
func alarms(t *testing.T, m *pca.Model, opts pca.MonitorOptions, x matrix.Matrix) (q, either float64) {
	t.Helper()
	monitor := must(m.Monitor(opts))(t)
	_, limit := monitor.Limits()
	distances := must(monitor.Score(t.Context(), x))(t)
	for _, d := range distances {
		q += map[bool]float64{true: 1}[d.Q > limit] / float64(len(distances))
		either += map[bool]float64{true: 1}[d.Outlier] / float64(len(distances))
	}
	return q, either
}

func qLimit(t *testing.T, m *pca.Model, opts pca.MonitorOptions) float64 {
	t.Helper()
	_, q := must(m.Monitor(opts))(t).Limits()
	return q
}

func values(t *testing.T, opts format.Options, name string) *matrix.Dense[float64] {
	t.Helper()
	reader := must(format.Open(t.Context(), opts, testkit.Data(t, name)))(t)
	defer reader.Close()
	return dataset.Widen(1, must(reader.Table())(t).Values)
}

func rowsOf(x *matrix.Dense[float64], from, to int) *matrix.Dense[float64] {
	return x.Slice(from, to, 0, x.Cols)
}

// factors returns rows with ten factors of falling strength, and noise.
func factors(seed uint64, rows, cols int) *matrix.Dense[float64] {
	x, loadings := testkit.Normal[float64](seed, rows, cols), testkit.Normal[float64](seed+1, 10, cols)
	for i := range loadings.Rows {
		blas.Scale(2/float64(i+1), loadings.Row(i))
	}
	blas.Gemm(1, blas.N, blas.N, 1, testkit.Normal[float64](seed+2, rows, 10), loadings, 1, x)
	return x
}

func TestTennesseeEastmanAlarms(t *testing.T) {
	const plant = "tables/tennessee_eastman/"
	x, normal, fault := values(t, format.Options{}, plant+"d00.dat").Transpose(), values(t, format.Options{}, plant+"d00_te.dat"), values(t, format.Options{}, plant+"d04_te.dat")
	for _, opts := range []pca.Options{{K: 11, Scale: true}, {Variance: .8, Scale: true}, {K: 31, Scale: true}} {
		m := fit(t, x, opts)
		wrong, either := alarms(t, m, pca.MonitorOptions{}, normal)
		caught, _ := alarms(t, m, pca.MonitorOptions{}, rowsOf(fault, 160, 960))
		if t.Log(m.K(), wrong, either, caught); wrong > .03 || caught < .98 {
			t.Errorf("with %d components Q gives %.3f false alarms and catches %.3f", m.K(), wrong, caught)
		}
	}
}

func TestGasolineAlarms(t *testing.T) {
	x, random := values(t, format.Options{Exclude: []string{"octane"}}, "tables/gasoline/gasoline.csv"), rand.New(rand.NewPCG(1, 2))
	for _, k := range []int{3, 8, 0} {
		const splits = 40
		wrong := 0.0
		for range splits {
			order, mixed := random.Perm(x.Rows), x.Clone()
			for i, from := range order {
				copy(mixed.Row(i), x.Row(from))
			}
			m := fit(t, rowsOf(mixed, 0, 40), pca.Options{K: k})
			if math.IsNaN(qLimit(t, m, pca.MonitorOptions{})) {
				t.Fatalf("k = %d has no Q limit", k)
			}
			_, either := alarms(t, m, pca.MonitorOptions{}, rowsOf(mixed, 40, 60))
			wrong += either / splits
		}
		if t.Log(k, wrong); wrong > .05 {
			t.Errorf("k = %d gives %.3f false alarms", k, wrong)
		}
	}
}

// The shapes reach each way of finding the limit, and theory fails on them all.
func TestHeldOutLimitHoldsItsConfidence(t *testing.T) {
	for _, c := range []struct {
		rows, cols int
		opts       pca.Options
	}{
		{200, 100, pca.Options{K: 30}},
		{900, 700, pca.Options{K: 25, Solver: matrix.SolverKrylov}},
		{450, 2000, pca.Options{K: 40, Scale: true}},
		{6000, 250, pca.Options{K: 100}},
	} {
		x := factors(7, c.rows+2000, c.cols)
		m, others := fit(t, rowsOf(x, 0, c.rows), c.opts), rowsOf(x, c.rows, x.Rows)
		held, _ := alarms(t, m, pca.MonitorOptions{Confidence: .9}, others)
		theory, _ := alarms(t, m, pca.MonitorOptions{Confidence: .9, Limit: pca.LimitTheory}, others)
		if t.Log(c.rows, c.cols, held, theory); held < .03 || held > .14 || theory < .25 {
			t.Errorf("%d × %d: %.3f exceed the held-out 90%% limit, and %.3f that of theory", c.rows, c.cols, held, theory)
		}
	}
}

// With more columns than rows, new rows lie off even all of the components.
func TestAWideFitOfFullRankHasAQLimit(t *testing.T) {
	x := factors(9, 260, 36000)
	m := fit(t, rowsOf(x, 0, 60), pca.Options{})
	if q, _ := alarms(t, m, pca.MonitorOptions{Confidence: .8}, rowsOf(x, 60, x.Rows)); q < .05 || q > .35 {
		t.Errorf("%.3f exceed the 80%% limit", q)
	}
}

func TestHeldOutLimitIsKept(t *testing.T) {
	for _, x := range []*matrix.Dense[float64]{factors(1, 90, 30), factors(1, 5000, 20), factors(1, 720, 680)} {
		m := fit(t, x, pca.Options{K: 6, Threads: 1})
		want := qLimit(t, m, pca.MonitorOptions{})
		if !bytes.Equal(testkit.Saved(m), testkit.Saved(fit(t, x, pca.Options{K: 6, Threads: 3}))) {
			t.Error("the model depends on the threads")
		}
		larger := must(pca.Load(bytes.NewReader(testkit.Saved(fit(t, x, pca.Options{K: 9})))))(t)
		testkit.Near(t, "after Load and Truncate", []float64{qLimit(t, must(larger.Truncate(6))(t), pca.MonitorOptions{}) / want}, []float64{1}, .005)
		if training := qLimit(t, m, pca.MonitorOptions{Training: true}); training != qLimit(t, m, pca.MonitorOptions{Limit: pca.LimitTheory}) {
			t.Errorf("the fit's rows have the limit %g, which is not that of theory", training)
		}
	}
}

func TestHeldOutLimitIgnoresRowsOutsideTheFit(t *testing.T) {
	for _, x := range []*matrix.Dense[float64]{factors(1, 90, 30), factors(1, 720, 680)} {
		want := qLimit(t, fit(t, rowsOf(x, 2, x.Rows), pca.Options{K: 4}), pca.MonitorOptions{})
		x.Row(0)[3], x.Row(1)[3] = math.NaN(), 1e6
		table := tableOf(x)
		table.Weights = slices.Repeat([]float64{1}, x.Rows)
		table.Weights[1] = 0
		m := fit(t, table, pca.Options{K: 4, Missing: pca.MissingDrop})
		testkit.Near(t, "limit", []float64{qLimit(t, m, pca.MonitorOptions{}) / want}, []float64{1}, 1e-4)
	}
}

func TestNoSoundLimitStops(t *testing.T) {
	drifting := testkit.Normal[float64](3, 720, 680)
	for i := 1; i < drifting.Rows; i++ {
		blas.Axpy(.9, drifting.Row(i-1), drifting.Row(i))
	}
	summary := must(pca.Summarize(t.Context(), tableOf(factors(1, 90, 30)).Stream(), pca.Options{}))(t)
	for _, m := range []*pca.Model{fit(t, drifting, pca.Options{K: 10}), fit(t, drifting, pca.Options{K: 250}), must(pca.FitSummary(t.Context(), summary, pca.Options{K: 3}))(t)} {
		_, err := must(pca.Load(bytes.NewReader(testkit.Saved(m))))(t).Monitor(pca.MonitorOptions{})
		if err == nil || !strings.Contains(err.Error(), "Options.Calibrate") || !strings.Contains(err.Error(), "Options.Limit theory") {
			t.Errorf("got %v", err)
		}
		qLimit(t, m, pca.MonitorOptions{Limit: pca.LimitTheory})
	}
}

func TestCalibration(t *testing.T) {
	x := factors(4, 9000, 30)
	m := fit(t, rowsOf(x, 0, 40), pca.Options{K: 8, NoHeldOut: true})
	if remarks := must(m.Monitor(pca.MonitorOptions{}))(t).Remarks(); len(remarks) != 1 || remarks[0].Code != "limit-from-theory" {
		t.Errorf("got %v", remarks)
	}
	calibrate := func(from, to int) (*pca.Calibration, error) {
		return m.Calibrate(t.Context(), tableOf(rowsOf(x, from, to)).Stream(), pca.MonitorOptions{})
	}
	for _, size := range []int{360, 1980} { // too few for a quantile, and enough
		shares, periods := []float64{0, 0}, 3960/size
		for from := 40; from < 4000; from += size {
			q, either := alarms(t, m, pca.MonitorOptions{Calibrate: must(calibrate(from, from+size))(t)}, rowsOf(x, 4000, 9000))
			blas.Axpy(1/float64(periods), []float64{q, either - q}, shares)
		}
		testkit.Near(t, "false alarms", shares, []float64{.012, .012}, .008)
	}
	for _, rows := range [][2]int{{0, 40}, {50, 55}} {
		_, err := calibrate(rows[0], rows[1])
		wantError[*matrix.ShapeError](t, err)
	}
	_, err := must(m.Truncate(2))(t).Monitor(pca.MonitorOptions{Calibrate: must(calibrate(40, 99))(t)})
	wantError[*matrix.OptionError](t, err)
}

func TestTheLimitDoesNotLeanOnTheCallersRows(t *testing.T) {
	for _, shape := range [][2]int{{150, 6}, {1500, 500}} { // by folds, and by a sample
		x := factors(2, shape[0], shape[1])
		var want, got bytes.Buffer
		if err := fit(t, x, pca.Options{K: 2}).Save(&want); err != nil {
			t.Fatal(err)
		}
		m := fit(t, x, pca.Options{K: 2})
		clear(x.Data)
		if err := m.Save(&got); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%v: the model changed with the rows; error %v", shape, err)
		}
	}
}
