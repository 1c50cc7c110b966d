package page

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/figure"
)

// places returns the numbers in the variables' names, and the unit that follows them,
// if they rise or fall in order and the names are otherwise alike.
func (v Variables) places() (places []float64, unit string) {
	const fewest = 8
	o, ok := columns.InOrder(v.count(), v.Name)
	if !ok || v.count() < fewest {
		return nil, ""
	}
	least, most := slices.Min(o.Steps), slices.Max(o.Steps)
	// Columns that are merely counted, and sorted identifiers, are in order too.
	counted, uneven := o.Whole && least == 1 && (o.Places[0] == 0 || o.Places[0] == 1), o.Whole && most > 5*least
	if counted && (o.Prefix != "" && o.Unit == "" || !v.smooth()) || uneven && !v.smooth() {
		return nil, ""
	}
	return o.Places, strings.Trim(o.Unit, " _.()[]")
}

// smooth reports whether neighbouring variables are much alike on the first component.
func (v Variables) smooth() bool {
	return columns.Roughness(v.count(), func(j int) float64 { return v.at(j, 0) }) < .6
}

// curves draws the components over the places of the variables.
func (v Variables) curves(title, caption string, places []float64, unit string) []Card {
	const together, mostPoints = 4, 40_000
	spans := min(600, max(20, mostPoints/2/v.components()))
	x := figure.Axis{Title: figure.Shorten(cmp.Or(unit, "variable"), longestLabel)}
	views := v.groups(together, func(from, to int) View {
		chart := figure.Chart{Title: title, X: x, Height: 300, Wide: true, Y: figure.Axis{Title: strings.ToLower(title), Include: []float64{0}}}
		for c := from; c < to; c++ {
			series := figure.Series{Name: v.Axes.title(c), Color: figure.GroupColor(c - from)}
			for _, j := range peaks(len(places), spans, func(j int) float64 { return v.at(j, c) }) {
				series.X, series.Y = append(series.X, places[j]), append(series.Y, v.at(j, c))
			}
			chart.Series = append(chart.Series, series)
		}
		return View{Figure: chart}
	})
	caption += " The variables are drawn in the order of the numbers in their names."
	return []Card{{Name: loadingsFigure, Choice: componentsChoice, Views: views, Caption: caption + v.firstOnly(), Wide: true}}
}

// peaks returns, in order, the indices of the lowest and the highest value in each
// of some equal spans, which draw the same outline as all would.
func peaks(count, spans int, value func(int) float64) (kept []int) {
	spans = min(spans, count)
	for span := range spans {
		low, high := span*count/spans, span*count/spans
		for i := low; i < (span+1)*count/spans; i++ {
			if value(i) < value(low) {
				low = i
			} else if value(i) > value(high) {
				high = i
			}
		}
		kept = append(kept, min(low, high), max(low, high))
	}
	return slices.DeleteFunc(slices.Compact(kept), func(i int) bool { return math.IsNaN(0 * value(i)) })
}
