package page

import (
	"math"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// Curve is a chart of lines over a count, such as the error at each k or after each epoch.
type Curve struct {
	Name           string // see [FigureName]
	Title, Caption string
	X, Y           string // the titles of the axes
	Lines          []Line
	Tall           bool // as a map is
	// MarkText, unless it is empty, names a line across the chart at Mark.
	Mark     float64
	MarkText string
}

// Line is one of a [Curve]. Points that are not finite are left out.
type Line struct {
	Name      string    // for the legend, if it needs one
	X         []float64 // nil for 1, 2 and so on
	Y         []float64
	Reference bool // it is only there for comparison, and is grey
}

// Cards returns the chart, or nothing if it has no points.
func (c Curve) Cards() []Card {
	const spans = 1000
	chart := figure.Chart{Title: c.Title, Height: lowChart, X: figure.Axis{Title: c.X, Unit: figure.Count}, Y: figure.Axis{Title: c.Y}}
	if c.Tall {
		chart.Height = tallChart
	}
	colors := 0
	for _, l := range c.Lines {
		s := figure.Series{Name: l.Name, Color: figure.Grey}
		if !l.Reference {
			s.Color = figure.GroupColor(colors)
			colors++
		}
		for _, i := range peaks(len(l.Y), spans, func(i int) float64 { return l.Y[i] }) {
			if s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, l.Y[i]); l.X != nil {
				s.X[len(s.X)-1] = l.X[i]
			}
		}
		if s.X != nil {
			chart.X.Include = append(chart.X.Include, s.X[0])
			chart.Series = append(chart.Series, s)
		}
	}
	if chart.Series == nil {
		return nil
	}
	if c.MarkText != "" {
		chart.Rules = []figure.Rule{{At: c.Mark, Vertical: true, Text: c.MarkText}}
	}
	caption := c.Caption + logIfWide(&chart)
	return []Card{{Name: c.Name, Views: []View{{Figure: chart}}, Caption: caption}}
}

const logarithmic = " The scale is logarithmic."

// logIfWide makes the y axis logarithmic if the series are positive and span
// more than two powers of ten, and then returns a sentence that says so.
func logIfWide(chart *figure.Chart) string {
	low, high := math.Inf(1), 0.0
	for _, s := range chart.Series {
		least, most := s.Y.Range()
		low, high = min(low, least), max(high, most)
	}
	if !(low > 0 && high > 100*low) {
		return ""
	}
	chart.Y.Unit = figure.Logarithmic
	return logarithmic
}
