package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
	r := &Rows{sample: s, rows: s.rows(), cloud: &figure.Cloud{}}
	if len(r.rows) == 0 {
		return nil
	}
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
	r.number = column("row", func(row *Row) float64 { return float64(row.number) })
	if s.limits.T2 > 0 {
		r.t2 = column("T²", func(row *Row) float64 { return row.T2 })
		r.q = column("Q", func(row *Row) float64 { return row.Q })
	}
	for _, row := range r.rows {
		label := row.name()
		if row.Label != "" {
			label += fmt.Sprintf(" (row %d)", row.number)
		}
		if text := row.colorText(); text != "" {
			label += " · " + figure.Shorten(text, longestLabel)
		}
		r.cloud.Labels = append(r.cloud.Labels, label)
	}
	s.color(r.cloud, r.rows)
	return r
}

func (r *Row) name() string { return cmp.Or(r.Label, fmt.Sprint("row ", r.number)) }

// title says if a figure is thinned, because its file has no caption.
func (r *Rows) title(name string) string {
	if len(r.rows) == r.sample.scored {
		return name
	}
	return sprintf("%s: %d of %d rows", name, len(r.rows), r.sample.scored)
}

// tag names some of the rows in a chart.
func (r *Rows) tag(chart *figure.Chart, rows []int) {
	for _, i := range rows {
		x, y := r.cloud.Columns[chart.X.Column].Values[i], r.cloud.Columns[chart.Y.Column].Values[i]
		chart.Tags = append(chart.Tags, figure.Tag{X: x, Y: y, Text: r.rows[i].name()})
	}
}

func (r *Rows) numberAxis() figure.Axis {
	return figure.Axis{Title: "row", Column: r.number, Unit: figure.Count}
}

// Scores returns the plot of the rows on each pair of axes, or of a single
// component against the rows' order.
func (r *Rows) Scores(title string) []Card {
	const mostNamed = 50
	if r == nil {
		return nil
	}
	var named []int
	for i, row := range r.rows {
		if row.Label != "" && len(r.rows) <= mostNamed {
			named = append(named, i)
		}
	}
	chart := func(x, y figure.Axis) figure.Chart {
		c := figure.Chart{Title: r.title(title), X: x, Y: y, Height: tallChart, Cloud: r.cloud}
		r.tag(&c, named)
		return c
	}
	axes := r.sample.axes
	views := axes.pairs(func(x, y int) figure.Chart { return chart(axes.axis(x), axes.axis(y)) })
	if views == nil {
		views = []View{{Figure: chart(r.numberAxis(), axes.axis(0))}}
	}
	return []Card{{Name: "scores", Views: views, Caption: "Each point is a row; point at one for its label." + r.sample.account(len(r.rows))}}
}

// Biplot returns Gabriel's biplot, in which both axes span the same number of
// standard deviations, so that the angles between the arrows mean something.
// The loadings are variables × k, and the deviations are those of the scores.
func (r *Rows) Biplot(loadings Variables, deviations []float64, remark string) []Card {
	if r == nil || len(deviations) < 2 {
		return nil
	}
	axes := r.sample.axes
	views := axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: r.title("Biplot"), X: axes.axis(x), Y: axes.axis(y), Cloud: r.cloud, Tags: loadings.arrows(x, y)}
		sx, sy := cmp.Or(deviations[x], 1), cmp.Or(deviations[y], 1)
		var reach float64
		for _, row := range r.rows {
			reach = max(reach, math.Abs(row.Scores[x]/sx), math.Abs(row.Scores[y]/sy))
		}
		chart.X.Include, chart.Y.Include = []float64{-reach * sx, reach * sx}, []float64{-reach * sy, reach * sy}
		longest := cmp.Or(math.Hypot(chart.Tags[0].X, chart.Tags[0].Y), 1)
		for i, t := range chart.Tags {
			chart.Tags[i].X, chart.Tags[i].Y = .8*reach*sx*(t.X/longest), .8*reach*sy*(t.Y/longest)
		}
		return chart
	})
	caption := "A row that lies in the direction of an arrow is high in that variable. The arrows are the loadings, stretched to fit."
	return []Card{{Name: "biplot", Views: views, Caption: caption + loadings.arrowsShown() + remark}}
}

// Distances returns the plot of T² against Q, and a table of the furthest rows.
func (r *Rows) Distances() []Card {
	const listed, tagged = 12, 6
	if r == nil || r.sample.limits.T2 == 0 {
		return nil
	}
	limits := r.sample.limits
	level := figure.Round(100*limits.Confidence, 6) + "%"
	t2 := figure.Axis{Title: "T², the distance within the components", Column: r.t2, Unit: figure.Amount}
	chart := figure.Chart{
		Title: r.title("T² and Q"), Height: 330, Cloud: r.cloud, X: t2, Y: figure.Axis{Title: "Q, the distance from the components", Column: r.q, Unit: figure.Amount},
		Rules: []figure.Rule{{At: limits.T2, Vertical: true, Text: "T² limit " + figure.Round(limits.T2, 3)}, {At: limits.Q, Text: "Q limit " + figure.Round(limits.Q, 3)}},
	}
	caption := sprintf("Rows over a limit: %d of %d. Each limit would hold %s of normally distributed rows.", r.sample.outliers, r.sample.scored, level)
	table := &Table{Title: "The furthest rows", Header: []string{"", "row", "T²", "Q"}}
	if math.IsNaN(limits.Q) {
		chart.Title, chart.X, chart.Y, chart.Rules = r.title("T²"), r.numberAxis(), t2, chart.Rules[:1]
		chart.Rules[0].Vertical, table.Header = false, table.Header[:3]
		caption += " The components kept span the data, so Q has no meaning; keep fewer to use it."
	}
	furthest := strongest(listed, len(r.rows), func(i int) float64 { return limits.excess(r.rows[i]) })
	distance := func(v, limit float64) Cell { return Cell{Text: figure.Round(v, 4), Over: v > limit} }
	for at, i := range furthest {
		row := r.rows[i]
		if at < tagged && limits.excess(row) > 1 {
			r.tag(&chart, furthest[at:at+1])
		}
		cells := []Cell{{Text: figure.Shorten(cmp.Or(row.Label, row.colorText()), longestLabel)}, {Text: fmt.Sprint(row.number)}, distance(row.T2, limits.T2), distance(row.Q, limits.Q)}
		table.Rows = append(table.Rows, slices.Clip(cells[:len(table.Header)]))
	}
	if len(r.rows) < r.sample.scored {
		caption += " The count is of all rows. The points are thinned but for the furthest, so a band of those is not a cluster."
	}
	return []Card{
		{Name: "outliers", Views: []View{{Figure: chart}}, Caption: caption},
		{Table: table, Caption: "Values over their limits are marked. The command eckart outliers lists every row, with the variables that add most."},
	}
}
