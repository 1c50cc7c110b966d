package page

import (
	"cmp"
	"math"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// The heights of the area within a chart's axes.
const (
	lowChart  = 220
	tallChart = 472 // as a square one
)

// Rows is a finished sample. A nil one has no figures.
type Rows struct {
	sample *Sample
	rows   []*Row
	cloud  *figure.Cloud
	// The columns of the cloud that follow the scores.
	number, t2, q int
}

// Rows ends the sample.
func (s *Sample) Rows() *Rows {
	r := &Rows{sample: s, rows: s.rows()}
	if len(r.rows) == 0 {
		return nil
	}
	r.cloud = &figure.Cloud{Noun: "row", Total: s.scored, Even: min(randomRows, len(r.rows)), Style: figure.Style{Color: figure.Blue}, Radius: figure.RadiusFor(len(r.rows))}
	column := func(name string, value func(*Row) float64) int {
		values := make([]float64, len(r.rows))
		for i, row := range r.rows {
			values[i] = value(row)
		}
		r.cloud.Columns = append(r.cloud.Columns, figure.Column{Name: name, Values: values})
		return len(r.cloud.Columns) - 1
	}
	for c := range s.axes.shown() {
		column(s.axes.Names[c], func(row *Row) float64 { return row.Scores[c] })
	}
	r.number = column("row", func(row *Row) float64 { return float64(row.Number) })
	if s.limits.T2 > 0 {
		r.t2 = column("T²", func(row *Row) float64 { return row.T2 })
	}
	if s.limits.Q > 0 {
		r.q = column("Q", func(row *Row) float64 { return row.Q })
	}
	r.describe()
	return r
}

// title says if a figure is thinned, because its file has no caption.
func (r *Rows) title(name string) string {
	if r == nil || len(r.rows) == r.sample.scored {
		return name
	}
	return name + withCounts(": %d of %d rows", len(r.rows), r.sample.scored)
}

func (r *Rows) numberAxis() figure.Axis {
	return figure.Axis{Title: "row", Column: r.number, Unit: figure.Count}
}

// Scores returns the usual map of the rows.
func (r *Rows) Scores(title string, points ...Points) []Card {
	if r == nil {
		return nil
	}
	return Map{Name: ScoresFigure, Title: title, Caption: "Each point is a row.", Axes: r.sample.axes, Rows: r, Points: points}.Cards()
}

// Biplot returns Gabriel's biplot, in which both axes span the same number of
// standard deviations, so that the angles between the arrows mean something.
// The deviations are those of the scores. Variables that took no part in the fit
// are dashed, and must be in the units of the loadings.
func (r *Rows) Biplot(loadings Variables, deviations []float64, remark string, dashed ...Variables) []Card {
	if r == nil || len(deviations) < 2 {
		return nil
	}
	axes, arrows := r.sample.axes, arrowLayers(loadings, dashed)
	views := axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: r.title("Biplot"), X: axes.axis(x), Y: axes.axis(y), Layers: []figure.Layer{{Cloud: r.cloud}}}
		sx, sy := cmp.Or(deviations[x], 1), cmp.Or(deviations[y], 1)
		var reach, longest float64
		for _, row := range r.rows {
			reach = max(reach, math.Abs(row.Scores[x]/sx), math.Abs(row.Scores[y]/sy))
		}
		for _, l := range arrows {
			for j := range l.Cloud.Len() {
				longest = max(longest, math.Hypot(l.Cloud.Columns[x].Values[j], l.Cloud.Columns[y].Values[j]))
			}
		}
		chart.X.Include, chart.Y.Include = []float64{-reach * sx, reach * sx}, []float64{-reach * sy, reach * sy}
		for _, l := range arrows {
			l.NoDots, l.Stretch = true, []float64{.8 * reach * (sx / cmp.Or(longest, 1)), .8 * reach * (sy / cmp.Or(longest, 1))}
			chart.Layers = append(chart.Layers, l)
		}
		return chart
	})
	caption := "A row that lies in the direction of an arrow is high in that variable. The arrows are the loadings, stretched to fit."
	return []Card{{Name: biplotFigure, Choice: axesChoice, Views: views, Caption: caption + arrowsShown(arrows) + remark}}
}

// Distances returns the plot of T² against Q, and a table of the furthest rows.
func (r *Rows) Distances() []Card {
	const listed, tagged = 50, 6
	if r == nil || r.sample.limits.T2 == 0 {
		return nil
	}
	limits := r.sample.limits
	level := figure.Round(100*limits.Confidence, 6) + "%"
	t2 := figure.Axis{Title: "T², the distance within the components", Column: r.t2, Unit: figure.Amount}
	chart := figure.Chart{
		Title: r.title("T² and Q"), Height: 330, Layers: []figure.Layer{{Cloud: r.cloud}}, X: t2,
		Y:     figure.Axis{Title: "Q, the distance from the components", Column: r.q, Unit: figure.Amount},
		Rules: []figure.Rule{{At: limits.T2, Vertical: true, Text: "T² limit " + figure.Round(limits.T2, 3)}, {At: limits.Q, Text: "Q limit " + figure.Round(limits.Q, 3)}},
	}
	caption := withCounts("Rows over a limit: %d of %d. Each limit would hold "+level+" of normally distributed rows.", r.sample.outliers, r.sample.scored)
	table := Table{Title: "The furthest rows", Header: []string{"name", "row", "T²", "Q"}}
	if !(limits.Q > 0) {
		chart.Title, chart.X, chart.Y, chart.Rules = r.title("T²"), r.numberAxis(), t2, chart.Rules[:1]
		chart.Rules[0].Vertical, table.Header = false, table.Header[:3]
		caption += " The components kept span the data, so Q has no meaning; keep fewer to use it."
	}
	for at, i := range strongest(listed, len(r.rows), func(i int) float64 { return limits.excess(r.rows[i]) }) {
		row := r.rows[i]
		if at < tagged && limits.excess(row) > 1 {
			chart.Layers[0].Tagged = append(chart.Layers[0].Tagged, i)
		}
		cells := []Cell{Text(cmp.Or(r.cloud.Labels[i], r.cloud.Name(i))), Whole(row.Number), Distance(row.T2, limits.T2), Distance(row.Q, limits.Q)}
		table.Rows = append(table.Rows, cells[:len(table.Header)])
	}
	if len(r.rows) < r.sample.scored {
		caption += " The count is of all rows. The points are thinned but for the furthest, so a band of those is not a cluster."
	}
	return append([]Card{{Name: outliersFigure, Views: []View{{Figure: chart}}, Caption: caption}},
		table.Cards("Values over their limits are marked. The command eckart outliers lists every row, with the variables that add most.")...)
}
