package model_test

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func TestOutliersAgreeWithTheMonitor(t *testing.T) {
	data := sample(8300, 64)
	m := testkit.Must(pca.Fit(t.Context(), data, pca.Options{K: 2}))
	data = withCell(withCell(data, 5000, 9, 40), 3, 0, math.NaN())
	opts := pca.MonitorOptions{Confidence: .9, Missing: matrix.MissingDrop, Threads: 3}
	monitor := testkit.Must(m.Monitor(opts))
	verdicts := testkit.Must(model.Outliers(t.Context(), m, pick(data, append(columns.Count(64)[1:], -1, 0)...).Stream(), opts))
	testkit.Must(verdicts.Table(t.Context())) // the tally must start again
	got := testkit.Must(verdicts.Table(t.Context()))
	sameLabels(t, got, data)
	remarked(t, verdicts.Remarks(), "rows-incomplete", "1 incomplete row")

	want, t2Leads, qLeads := model.Tally{Limit: pca.LimitHeldOut, Rows: 8300, LeftOut: 1, Run: 1, Confidence: .9}, map[string]int{}, map[string]int{}
	want.T2Limit, want.QLimit = monitor.Limits()
	within := false // a run of outliers
	for i, d := range testkit.Must(monitor.Score(t.Context(), data.Values)) {
		row, causes := flat(got.Slice(i, i+1).Values), []string{got.Labels[2][i], got.Labels[3][i]}
		if i == 3 {
			if !math.IsNaN(row[0]) || !math.IsNaN(row[1]) || !math.IsNaN(row[2]) || causes[0]+causes[1] != "" {
				t.Errorf("the incomplete row has %v and %q", row, causes)
			}
			continue
		}
		if row[0] != d.T2 || row[1] != d.Q || (row[2] == 1) != d.Outlier || causes[0] != data.Names[d.T2Variable] || causes[1] != data.Names[d.QVariable] {
			t.Fatalf("row %d has %v and %q, want %+v", i, row, causes, d)
		}
		if d.T2 > want.T2Limit {
			want.T2Exceeded++
			t2Leads[causes[0]]++
		}
		if d.Q > want.QLimit {
			want.QExceeded++
			qLeads[causes[1]]++
		}
		if excess := []float64{d.T2 / want.T2Limit, d.Q / want.QLimit}; d.Outlier {
			want.Outliers++
			worst := slices.Max(excess)
			want.Furthest = append(want.Furthest, model.Outlier{Row: i, Label: data.Labels[0][i], T2: d.T2, Q: d.Q, Excess: worst, Cause: causes[slices.Index(excess, worst)]})
			if !within {
				want.Alarms, want.FirstAlarm = want.Alarms+1, new(want.Furthest[0])
			}
		}
		within = d.Outlier
	}
	leaders := func(leads map[string]int) (list []model.Culprit) {
		for _, name := range data.Names {
			list = append(list, model.Culprit{Name: name, Rows: leads[name]})
		}
		slices.SortStableFunc(list, func(a, b model.Culprit) int { return b.Rows - a.Rows })
		return slices.DeleteFunc(list[:3], func(c model.Culprit) bool { return c.Rows == 0 })
	}
	slices.SortStableFunc(want.Furthest, func(a, b model.Outlier) int { return cmp.Compare(b.Excess, a.Excess) })
	want.Furthest, want.T2Variables, want.QVariables = want.Furthest[:5], leaders(t2Leads), leaders(qLeads)
	if tally := verdicts.Tally(); !reflect.DeepEqual(tally, want) || tally.Furthest[0].Row != 5000 || tally.Furthest[0].Cause != "v10" {
		t.Errorf("got  %+v\nwant %+v", tally, want)
	}
}

func TestOutliersOfTheWholeRank(t *testing.T) {
	data := sample(60, 3)
	m := testkit.Must(pca.Fit(t.Context(), data.Values, pca.Options{}))
	verdicts := testkit.Must(model.Outliers(t.Context(), m, named(withCell(data, 7, 1, 99).Values).Stream(), pca.MonitorOptions{}))
	got, tally := testkit.Must(verdicts.Table(t.Context())), verdicts.Tally()
	remarked(t, verdicts.Remarks(), "no-q-limit", "only T²")
	if worst := tally.Furthest[0]; !math.IsNaN(tally.QLimit) || tally.QExceeded != 0 || worst.Row != 7 || worst.Label != "" || got.Labels[1][7] != "" {
		t.Errorf("got %+v", tally)
	}
}

func TestOutliersOfBadInput(t *testing.T) {
	data := sample(60, 5)
	m := testkit.Must(pca.Fit(t.Context(), data, pca.Options{K: 2, Scale: true}))
	pass := func(s matrix.Stream, opts pca.MonitorOptions) (matrix.Table, error) {
		verdicts, err := model.Outliers(t.Context(), m, s, opts)
		if err != nil {
			return matrix.Table{}, err
		}
		return verdicts.Table(t.Context())
	}
	fails[*matrix.ShapeError](t, errOf(pass(nil, pca.MonitorOptions{})))
	fails[*matrix.ShapeError](t, errOf(pass(pick(data, 0, 1, 2, 3).Stream(), pca.MonitorOptions{})), "v5")
	fails[*matrix.OptionError](t, errOf(pass(data.Stream(), pca.MonitorOptions{Confidence: 99})), "Confidence")
	fails[*matrix.CellError](t, errOf(pass(withCell(pick(data, 4, 3, 2, 1, 0), 5, 1, math.NaN()).Stream(), pca.MonitorOptions{})), "row 6", "v4")

	// Distances that overflow to NaN must not pass for those of an incomplete row.
	huge := withCell(withCell(data, 5, 0, -math.MaxFloat64), 5, 2, 1.7e308)
	fails[*matrix.CellError](t, errOf(pass(huge.Stream(), pca.MonitorOptions{})), "row 6", "v1", "too large")
}

func TestOverflowIsPlacedInTheStream(t *testing.T) {
	data := sample(4200, 64)
	m := testkit.Must(pca.Fit(t.Context(), data, pca.Options{K: 2}))
	double, single := data.Values.(*matrix.Dense[float64]), matrix.NewDense[float32](4200, 64, nil)
	for j := range 64 {
		double.Row(4150)[j], single.Row(4150)[j] = 1e308, 1e38
	}
	double.Row(4150)[8], single.Row(4150)[8] = 1.5e308, 2e38
	for _, x := range []matrix.Matrix{double, single} {
		fails[*matrix.CellError](t, errOf(encode(t, m, named(x, data.Names...).Stream(), defaults)), "row 4151", "v9", "too large")
	}
}

// Each contribution is the square of an entry of the residual, or of the standardized scores turned back.
func TestContributions(t *testing.T) {
	data := sample(40, 6)
	m := testkit.Must(pca.Fit(t.Context(), data, pca.Options{K: 2}))
	verdicts := testkit.Must(model.Outliers(t.Context(), m, data.Stream(), pca.MonitorOptions{Training: true}))
	var got []float64
	verdicts.Contributions(func(b matrix.Block) error {
		got = append(got, flat(b.Values)...)
		return nil
	})
	distances := testkit.Must(verdicts.Table(t.Context()))
	scores := testkit.Must(m.Transform(t.Context(), data, matrix.TransformOptions{}))
	restored := testkit.Must(m.Inverse(t.Context(), scores, matrix.TransformOptions{}))
	if names := verdicts.ContributionSchema().Names; len(got) != 40*12 || names[0] != "t2_v1" || names[11] != "q_v6" {
		t.Fatalf("got %d values of %q", len(got), names)
	}
	for i := range 40 {
		var t2, q float64
		for j := range 6 {
			turned, residual := 0.0, data.Values.At(i, j)-restored.At(i, j)
			for c, variance := range m.ExplainedVariance() {
				turned += scores.At(i, c) / math.Sqrt(variance) * m.Components().At(c, j)
			}
			a, b := got[12*i+j], got[12*i+6+j]
			if t2, q = t2+a, q+b; math.Abs(a-turned*turned) > 1e-10 || math.Abs(b-residual*residual) > 1e-10 {
				t.Fatalf("row %d, variable %d adds %g and %g, want %g and %g", i, j, a, b, turned*turned, residual*residual)
			}
		}
		if math.Abs(t2-distances.Values.At(i, 0))+math.Abs(q-distances.Values.At(i, 1)) > 1e-10 {
			t.Errorf("those of row %d add up to %g and %g", i, t2, q)
		}
	}
}
