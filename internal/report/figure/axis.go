package figure

import (
	"math"
	"strconv"
)

// Axis describes one direction of a chart.
type Axis struct {
	Title string
	// Column is the coordinate of the chart's cloud that the axis shows.
	Column int
	// Include has values that the axis covers, beside those that are drawn.
	Include []float64
	Unit    Unit
}

// Unit says what the values on an axis are.
type Unit int

// The units.
const (
	Number   Unit = iota
	Amount        // a number from 0 up
	Share         // an amount written as a percentage
	Count         // a whole number from 1 up
	Exponent      // the logarithm to base 10 of what is written
)

// Scale maps the values from Low to High onto the positions From to To.
type Scale struct {
	Column int     `json:"column"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	From   float64 `json:"from"`
	To     float64 `json:"to"`
}

func (s Scale) at(v float64) float64 { return s.From + (v-s.Low)/(s.High-s.Low)*(s.To-s.From) }

// padding is the share of the values' range that is added at each end.
const padding = .04

// scale covers values with a margin. Its positions are yet to be set.
func (a Axis) scale(values []float64) Scale {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range append(values, a.Include...) {
		low, high = min(low, v), max(high, v)
	}
	fromZero := a.Unit == Amount || a.Unit == Share
	switch size := max(math.Abs(low), math.Abs(high)); {
	case low > high || size < 1e-305:
		low, high = -1, 1
	case !fromZero && high-low < 1e-12*size: // only rounding would show
		low, high = low-size/2, high+size/2
	}
	if fromZero {
		return Scale{Column: a.Column, High: 1.06 * high}
	}
	margin := padding * (high - low)
	return Scale{Column: a.Column, Low: low - margin, High: high + margin}
}

type tick struct {
	value float64
	text  string
}

// ticks returns at most about n round values on a scale.
func (a Axis) ticks(s Scale, n float64) (ticks []tick) {
	rough := (s.High - s.Low) / n
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	if a.Unit == Count || a.Unit == Exponent {
		step = max(step, 1)
	}
	first, last := math.Ceil(s.Low/step), s.High
	if a.Unit == Count { // there is nothing to count in the margin
		last -= padding * (s.High - s.Low) / 2
	}
	for i := 0.0; i <= n+1 && (first+i)*step <= last; i++ {
		v := (first + i) * step
		if a.Unit == Count && v < 1 {
			if v < 0 || step == 1 || step == 2 {
				continue
			}
			v = 1
		}
		ticks = append(ticks, tick{v, a.format(v)})
	}
	return ticks
}

func (a Axis) format(v float64) string {
	switch a.Unit {
	case Share:
		return Round(100*v, 14) + "%"
	case Exponent:
		return Round(math.Pow(10, v), 1)
	}
	return Round(v, 14)
}

// Round writes a number to some significant digits, with an exponent only if it
// is very large or small.
func Round(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // reads what it wrote
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size < 1e-4 || size >= 1e7:
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
