package figure

import (
	"math"
	"slices"
	"strconv"
)

// Axis describes one direction of a chart.
type Axis struct {
	Title string `json:"title"`
	// Column is the coordinate of the chart's clouds that the axis shows.
	Column int `json:"column"`
	// Include has values that the axis covers, beside those that are drawn.
	Include Values `json:"include"`
	Unit    Unit   `json:"unit"`
}

// Unit says what the values on an axis are.
type Unit string

// The units.
const (
	Number      Unit = ""
	Amount      Unit = "amount" // a number whose axis includes 0
	Share       Unit = "share"  // an amount written as a percentage
	Count       Unit = "count"  // a whole number from 1 up, or from 0 if the axis includes that
	Labelled    Unit = "label"  // a count, written as the label of the first layer's point there
	Logarithmic Unit = "log"    // what is not positive lies at the axis's low end
)

// scale maps the values from low to high onto the positions from one to another.
type scale struct {
	low, high float64 // logarithms, if log is set
	from, to  float64
	log       bool
}

func (s scale) at(v float64) float64 {
	if s.log {
		v = max(s.low, math.Log10(max(v, 0)))
	}
	return s.from + (v-s.low)/(s.high-s.low)*(s.to-s.from)
}

// padding is the share of the values' range that is added at each end.
const padding = .04

// scale covers values with a margin. Its positions are yet to be set.
func (a Axis) scale(values []float64) scale {
	values = slices.Concat(values, a.Include)
	if a.Unit == Logarithmic {
		values = slices.DeleteFunc(values, func(v float64) bool { return v <= 0 })
		for i, v := range values {
			values[i] = math.Log10(v)
		}
	}
	low, high := Values(values).Range()
	fromZero := a.Unit == Amount || a.Unit == Share
	switch size := max(math.Abs(low), math.Abs(high)); {
	case low > high || size < 1e-305:
		if low, high = -1, 1; fromZero {
			low = 0
		}
	case !fromZero && high-low < 1e-12*size: // only rounding would show
		low, high = low-size/2, high+size/2
	}
	if fromZero {
		return scale{low: 1.06 * min(0, low), high: 1.06 * max(0, high)}
	}
	margin := padding * (high - low)
	return scale{low: low - margin, high: high + margin, log: a.Unit == Logarithmic}
}

type tick struct {
	value float64
	text  string
}

// ticks returns at most about n round values on a scale.
func (a Axis) ticks(s scale, n float64) (ticks []tick) {
	rough := (s.high - s.low) / n
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	if a.Unit == Count || a.Unit == Logarithmic {
		step = max(step, 1)
	}
	first, last := math.Ceil(s.low/step), s.high
	if a.Unit == Count { // there is nothing to count in the margin
		last -= padding * (s.high - s.low) / 2
	}
	for i := 0.0; i <= n+1 && (first+i)*step <= last; i++ {
		v := (first + i) * step
		if a.Unit == Count && v < 1 && !slices.Contains(a.Include, v) {
			if v < 0 || step == 1 || step == 2 {
				continue
			}
			v = 1
		}
		if s.log {
			v = math.Pow(10, v)
		}
		ticks = append(ticks, tick{v, a.format(v)})
	}
	return ticks
}

func (a Axis) format(v float64) string {
	switch a.Unit {
	case Share:
		return Round(100*v, 14) + "%"
	case Logarithmic:
		return Round(v, 1)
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
