package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// watched fits a model to normal rows, and reports on others.
func watched(t *testing.T, normal matrix.Table, k int, input format.Options, name string, opts pca.MonitorOptions) (*Report, model.Tally) {
	t.Helper()
	m, err := pca.Fit(t.Context(), normal, pca.Options{K: k, Scale: true})
	check(t, err)
	input.Expect = m.Contract()
	reader, err := format.Open(t.Context(), input, name)
	check(t, err)
	defer reader.Close()
	verdicts, err := model.Outliers(t.Context(), m, reader, opts)
	check(t, err)
	watch, err := Watch(t.Context(), m, verdicts, Options{})
	check(t, err)
	check(t, verdicts.Each(t.Context(), func(matrix.Block) error { return nil }))
	return watch.Report(), verdicts.Tally()
}

func viewOf(t *testing.T, r *page.Report, title string) page.View {
	t.Helper()
	for _, section := range r.Sections {
		for _, card := range section.Cards {
			if card.Views[0].Title() == title {
				return card.Views[0]
			}
		}
	}
	t.Fatalf("there is no card %q", title)
	return page.View{}
}

func lines(table *page.Table) (all []string) {
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Text)
		}
		all = append(all, strings.Join(cells, "|"))
	}
	return all
}

// Fault 4 starts at row 161, and is a step in the reactor's cooling water, whose flow is column 51.
func TestTennesseeEastmanAlarms(t *testing.T) {
	normal, err := format.Read(t.Context(), format.Options{Transpose: true}, testkit.Data(t, "tables/tennessee_eastman/d00.dat"))
	check(t, err)
	r, tally := watched(t, normal, 11, format.Options{Skip: 160}, testkit.Data(t, "tables/tennessee_eastman/d04_te.dat"), pca.MonitorOptions{Limit: pca.LimitTheory})
	for title, want := range map[string]struct {
		limit float64
		over  int
	}{"T², row by row": {25.6902, 70}, "Q, row by row": {41.6876, 797}} {
		chart := viewOf(t, r.page, title).Figure.(figure.Chart)
		if over := chart.Layers[0].Cloud.Color.Groups[1].Count; over != want.over || math.Abs(chart.Rules[0].At-want.limit) > 1e-4 {
			t.Errorf("%s has %d rows over %g, want %v", title, over, chart.Rules[0].At, want)
		}
	}
	alarms := lines(viewOf(t, r.page, "Alarms").Table)
	if len(alarms) != tally.Alarms || slices.ContainsFunc(alarms, func(line string) bool { return !strings.Contains(line, "|column 51 (") }) {
		t.Errorf("the %d alarms are listed as %q", tally.Alarms, alarms)
	}
	if q := viewOf(t, r.page, "Causes: all alarms").Figure.(figure.Bars).Panels[1]; q.Names[0] != "column 51" {
		t.Errorf("Q is led by %q", q.Names)
	}
}

func TestAlarmsAreNamedByTheirTime(t *testing.T) {
	normal, err := format.Read(t.Context(), format.Options{}, "../examples/pump-normal.csv")
	check(t, err)
	const usual, hot = ",1450,62,4.1,18.5,2.4,58\n", ",1450,62,4.1,18.5,2.4,70\n"
	log := "shift,when,speed,flow,pressure,current,vibration,bearing_temp\n" +
		"A,06:01" + hot + "A,06:02" + usual + "A,06:03" + hot + "A,06:04,1450\n" + "B,06:05" + hot + "B,06:06" + usual
	r, tally := watched(t, normal, 2, format.Options{Live: true, Stdin: strings.NewReader(log)}, "-", pca.MonitorOptions{Run: 2})
	if alarms := lines(viewOf(t, r.page, "Alarms").Table); len(alarms) != 1 || !strings.HasPrefix(alarms[0], "06:03|06:05|3|5|2|") || !strings.Contains(alarms[0], "|bearing_temp (") {
		t.Errorf("the alarms are %q", alarms)
	}
	if bad := lines(viewOf(t, r.page, "Bad rows").Table); !slices.Equal(bad, []string{"06:04|4|the row has 3 cells, not 8"}) {
		t.Errorf("the bad rows are %q", bad)
	}
	if axis := viewOf(t, r.page, "Q, row by row").Figure.(figure.Chart).X; axis.Title != "when" || tally.FirstAlarm.Label != "06:05" {
		t.Errorf("the axis is %q, and the alarm is raised at %q", axis.Title, tally.FirstAlarm.Label)
	}
}

func TestFitHasTheAlarmsOfItsOwnRows(t *testing.T) {
	const name = "../examples/pump-normal.csv"
	normal, err := format.Read(t.Context(), format.Options{}, name)
	check(t, err)
	m, err := pca.Fit(t.Context(), normal, pca.Options{K: 2, Scale: true})
	check(t, err)
	fit, err := New(t.Context(), m, normal.Stream(), Options{})
	check(t, err)
	own, _ := watched(t, normal, 2, format.Options{}, name, pca.MonitorOptions{Training: true})
	if got, want := lines(viewOf(t, fit.page, "Alarms").Table), lines(viewOf(t, own.page, "Alarms").Table); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHistoryKeepsTheLargestAlarms(t *testing.T) {
	const alarms = 2 * mostAlarms
	d := &drawing{Report: new(page.Report), history: newHistory(page.Limits{T2: 1, Q: math.NaN()}, 1, nil, nil, -1)}
	for i := range 2 * alarms {
		t2 := float64(i % 2 * (i + 1))
		m := d.history.momentOf(pca.Distance{T2: t2}, pca.Contributions{T2: []float64{t2 / 4, t2 * 3 / 4}})
		m.number = i + 1
		d.history.add(m)
	}
	d.addHistory()
	listed := lines(viewOf(t, d.Report, "Alarms").Table)
	if len(listed) != mostAlarms || d.history.count != alarms || !strings.HasPrefix(listed[0], "10002|10002|1|") || !strings.HasSuffix(listed[0], "|column 2 (75%), column 1 (25%)") {
		t.Errorf("%d of %d alarms are listed, from %q", len(listed), d.history.count, listed[0])
	}
}
