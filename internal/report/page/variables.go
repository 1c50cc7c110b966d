package page

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/matrix"
)

// How many variables are shown.
const (
	mostArrows   = 15
	mostDots     = 7000
	mostListed   = 60
	mostPanels   = 6
	barsPerPanel = 8
)

// Variables is a table of variables × components.
type Variables struct {
	Axes   Axes
	Name   func(variable int) string
	Values *matrix.Dense[float64]
}

// arrows returns those of the variables that are longest in a plane, longest first.
func (v Variables) arrows(x, y int) (tags []figure.Tag) {
	for _, j := range strongest(mostArrows, v.Values.Rows, func(j int) float64 { return math.Hypot(v.Values.Row(j)[x], v.Values.Row(j)[y]) }) {
		tags = append(tags, figure.Tag{X: v.Values.Row(j)[x], Y: v.Values.Row(j)[y], Text: v.Name(j), Arrow: true})
	}
	return tags
}

func (v Variables) arrowsShown() string {
	if v.Values.Rows <= mostArrows {
		return ""
	}
	return sprintf(" Only the %d longest of the %d arrows are drawn.", mostArrows, v.Values.Rows)
}

// leading returns at most n variables: all in their order, or else those with
// the largest value on any of the axes that are shown.
func (v Variables) leading(n int) []int {
	return strongest(n, v.Values.Rows, func(j int) float64 {
		if v.Values.Rows <= n {
			return 0
		}
		return floats.Norm(v.Values.Row(j)[:v.Axes.shown()], math.Inf(1))
	})
}

// cloud returns the variables as points, and a sentence if some are left out.
func (v Variables) cloud() (cloud *figure.Cloud, thinned string) {
	dots := v.leading(mostDots)
	cloud = &figure.Cloud{Styles: []figure.Style{{Color: figure.GroupStyle(5).Color}}, Style: make([]int, len(dots))}
	for _, j := range dots {
		cloud.Labels = append(cloud.Labels, figure.Shorten(v.Name(j), longestLabel))
	}
	for c := range v.Axes.shown() {
		column := figure.Column{Name: v.Axes.Names[c]}
		for _, j := range dots {
			column.Values = append(column.Values, v.Values.Row(j)[c])
		}
		cloud.Columns = append(cloud.Columns, column)
	}
	if len(dots) < v.Values.Rows {
		thinned = sprintf(" The dots are the %d of the %d that reach furthest on any axis, which leaves the middle too empty.", len(dots), v.Values.Rows)
	}
	return cloud, thinned
}

// Circle returns the correlation circle, for a table of correlations.
func (v Variables) Circle() []Card {
	if v.Axes.shown() < 2 {
		return nil
	}
	cloud, thinned := v.cloud()
	views := v.Axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: "Correlation circle", X: v.Axes.axis(x), Y: v.Axes.axis(y), Cloud: cloud, Tags: v.arrows(x, y), Circle: true}
		chart.X.Include, chart.Y.Include = []float64{-1.15, 1.15}, []float64{-1.15, 1.15}
		return chart
	})
	caption := "Each variable's correlation with the two components. They explain all of a variable that reaches the circle, " +
		"and long arrows that point the same way rise together." + v.arrowsShown()
	return []Card{{Name: "circle", Views: views, Caption: caption + thinned}}
}

// Map returns the variables as points, with each axis stretched by a strength.
// It destroys the values.
func (v Variables) Map(title string, strengths []float64) []Card {
	shown := v.Axes.shown()
	if shown < 2 {
		return nil
	}
	for j := range v.Values.Rows {
		floats.Mul(v.Values.Row(j)[:shown], strengths[:shown])
	}
	cloud, thinned := v.cloud()
	views := v.Axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: title, X: v.Axes.axis(x), Y: v.Axes.axis(y), Height: tallChart, Cloud: cloud, Tags: v.arrows(x, y)}
		for i := range chart.Tags {
			chart.Tags[i].Arrow = false
		}
		return chart
	})
	return []Card{{Name: "columns", Views: views, Caption: "Each point is a column, and those furthest from the origin are named." + thinned}}
}

// Bars returns the largest entries of the first components.
func (v Variables) Bars(title, caption string, wide bool) []Card {
	bars := figure.Bars{Title: title, Wide: wide}
	panels, each := min(mostPanels, len(v.Axes.Names)), barsPerPanel
	if panels <= 4 { // there is room for more
		each = 13
	}
	for c := range panels {
		panel := figure.Panel{Title: v.Axes.title(c)}
		for _, j := range strongest(each, v.Values.Rows, func(j int) float64 { return v.Values.Row(j)[c] }) {
			panel.Names, panel.Values = append(panel.Names, v.Name(j)), append(panel.Values, v.Values.Row(j)[c])
		}
		bars.Panels = append(bars.Panels, panel)
	}
	if each < v.Values.Rows {
		caption += sprintf(" Each panel has the %d largest of %d, on a scale of its own.", each, v.Values.Rows)
	}
	return []Card{{Name: "loadings", Views: []View{{Figure: bars}}, Caption: caption}}
}

// Table returns a table of values from 0 up, shaded by their size.
func (v Variables) Table(title, caption string, decimals int) []Card {
	shown, listed := v.Axes.shown(), v.leading(mostListed)
	table := &Table{Title: title, Header: append([]string{"variable"}, v.Axes.Names[:shown]...)}
	largest := math.SmallestNonzeroFloat64
	for _, j := range listed {
		largest = max(largest, slices.Max(v.Values.Row(j)[:shown]))
	}
	for _, j := range listed {
		cells := []Cell{{Text: figure.Shorten(v.Name(j), longestLabel)}}
		for _, value := range v.Values.Row(j)[:shown] {
			cells = append(cells, Cell{Text: fmt.Sprintf("%.*f", decimals, value), Shade: int(math.Round(cellShades * value / largest))})
		}
		table.Rows = append(table.Rows, cells)
	}
	if len(listed) < v.Values.Rows {
		caption += sprintf(" These are the %d of the %d variables with the largest values.", len(listed), v.Values.Rows)
	}
	return []Card{{Table: table, Caption: caption}}
}

// Table is a card of numbers, whose first column names the rows.
type Table struct {
	Title  string
	Header []string
	Rows   [][]Cell
}

// cellShades is the darkest of the shades that the style sheet has.
const cellShades = 6

// Cell is an entry of a [Table].
type Cell struct {
	Text  string
	Shade int
	Over  bool // it is over a limit
}
