package page

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/run"
)

var numbered = run.Pattern(`^(.*?)(\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)(\D*(?:-1)?)$`)

// places returns the numbers in the variables' names, and the unit that follows them,
// if they rise or fall in order and the names are otherwise alike.
func (v Variables) places() (places []float64, unit string) {
	const fewest = 8
	if v.count() < fewest {
		return nil, ""
	}
	var prefix string
	least, most, whole := math.Inf(1), 0.0, true
	for j := range v.count() {
		parts := numbered().FindStringSubmatch(v.Name(j))
		if parts == nil {
			return nil, ""
		}
		place, err := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64)
		if parts[1] == "-" {
			parts[1], place = "", -place
		}
		if j == 0 {
			prefix, unit = parts[1], parts[3]
		}
		if err != nil || parts[1] != prefix || parts[3] != unit {
			return nil, ""
		}
		if places, whole = append(places, place), whole && place == math.Trunc(place); j > 0 {
			step := math.Copysign(1, places[1]-places[0]) * (place - places[j-1])
			if least, most = min(least, step), max(most, step); step <= 0 {
				return nil, ""
			}
		}
	}
	// Columns that are merely counted, and sorted identifiers, are in order too.
	counted, uneven := whole && least == 1 && (places[0] == 0 || places[0] == 1), whole && most > 5*least
	if counted && (prefix != "" && unit == "" || !v.smooth()) || uneven && !v.smooth() {
		return nil, ""
	}
	return places, strings.Trim(unit, " _.()[]")
}

// smooth reports whether neighbouring variables are much alike on the first component.
func (v Variables) smooth() bool {
	var mean, spread, steps float64
	for j := range v.count() {
		mean += v.at(j, 0) / float64(v.count())
	}
	for j := 1; j < v.count(); j++ {
		spread, steps = math.Hypot(spread, v.at(j, 0)-mean), math.Hypot(steps, v.at(j, 0)-v.at(j-1, 0))
	}
	return steps < .6*spread // for noise it is √2 times as large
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
