package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/matrix"
)

// Variables is a table of variables × components.
type Variables struct {
	Axes       Axes
	Name       func(variable int) string
	Values     *matrix.Dense[float64]
	Transposed bool // Values has a row for each component

	stretch []float64 // a factor for each component, or nil
	alone   bool      // no other cloud of them is on the page, which leaves room for more
}

func (v Variables) count() int {
	if v.Transposed {
		return v.Values.Cols
	}
	return v.Values.Rows
}

// components returns how many have both names and values.
func (v Variables) components() int {
	if v.Transposed {
		return min(len(v.Axes.Names), v.Values.Rows)
	}
	return min(len(v.Axes.Names), v.Values.Cols)
}

func (v Variables) at(variable, component int) float64 {
	factor := 1.0
	if v.stretch != nil {
		factor = v.stretch[component]
	}
	if v.Transposed {
		variable, component = component, variable
	}
	return factor * v.Values.Data[variable*v.Values.Stride+component]
}

func (v Variables) names(variables []int) []string {
	names := make([]string, len(variables))
	for i, j := range variables {
		names[i] = v.Name(j)
	}
	return figure.ShortenAll(names, longestLabel)
}

// ends returns n variables of a component, from the highest to the lowest: all, or
// else as many from each end as have its sign, up to half unless the other has fewer.
func (v Variables) ends(component, n int) (ends []int) {
	value := func(j int) float64 { return v.at(j, component) }
	end := func(sign float64) []int {
		furthest := strongest(n, v.count(), func(j int) float64 { return max(0, sign*value(j)) })
		return slices.DeleteFunc(furthest, func(j int) bool { return !(sign*value(j) > 0 || value(j) == 0 && sign > 0 && v.count() <= n) })
	}
	high, low := end(1), end(-1)
	ends = high[:min(len(high), max(n/2, n-len(low)))]
	ends = append(ends, low[:min(len(low), n-len(ends))]...)
	slices.SortStableFunc(ends, func(a, b int) int { return cmp.Compare(value(b), value(a)) })
	return ends
}

// groups returns a view of each run of so many components.
func (v Variables) groups(size int, view func(from, to int) View) (views []View) {
	k := min(v.components(), mostExplained)
	for from := 0; from < k; from += size {
		to := min(k, from+size)
		one := view(from, to)
		if one.Name = v.Axes.Names[from]; to > from+1 {
			one.Name += " to " + v.Axes.Names[to-1]
		}
		views = append(views, one)
	}
	return views
}

// mostExplained bounds the components in a page's bars and tables.
const mostExplained = 1000

// firstOnly returns a sentence if the views lack some components.
func (v Variables) firstOnly() string {
	if k := min(v.components(), mostExplained); k < len(v.Axes.Names) {
		return withCounts(" There is room for the first %d of the %d.", k, len(v.Axes.Names))
	}
	return ""
}

// Explain shows what every component is made of: as a curve if the variables are
// places on a scale, such as wavelengths, and otherwise by those at its two ends.
func (v Variables) Explain(title, caption string) []Card {
	const panels, mostBars, someBars, linesOfAMap = 6, 16, 12, 36
	if places, unit := v.places(); places != nil {
		return v.curves(title, caption, places, unit)
	}
	each := mostBars
	if v.count() > mostBars && v.components() > 4 {
		each = someBars
	}
	views := v.groups(panels, func(from, to int) View {
		bars := figure.Bars{Title: title}
		for c := from; c < to; c++ {
			ends := v.ends(c, each)
			panel := figure.Panel{Title: v.Axes.title(c), Names: v.names(ends)}
			for _, j := range ends {
				panel.Values = append(panel.Values, v.at(j, c))
			}
			bars.Panels = append(bars.Panels, panel)
		}
		return View{Figure: bars}
	})
	if each < v.count() {
		caption += withCounts(" Each panel has the %d of the %d that lie furthest toward its ends, on a scale of its own.", each, v.count())
	}
	wide := min(panels, v.components())*(2+min(each, v.count())) > linesOfAMap
	return []Card{{Name: loadingsFigure, Choice: componentsChoice, Views: views, Caption: caption + v.firstOnly(), Wide: wide, someVariables: true, allVariables: each >= v.count()}}
}

// Table returns the values, shaded by their size. Of many variables it has those that
// lead on each component, so that the top of the table is right however it is ranked.
func (v Variables) Table(title, caption string) []Card {
	const mostLeading, fewestLeading, mostCells = 40, 2, 24_000
	k := min(v.components(), mostExplained)
	leading := min(mostLeading, max(fewestLeading, mostCells/MaxAxes/k))
	whole := v.count() <= leading*MaxAxes
	views := v.groups(MaxAxes, func(from, to int) View {
		var listed []int
		peaks := make([]float64, to-from)
		for c := from; c < to; c++ {
			ends := v.ends(c, leading)
			for _, j := range ends {
				peaks[c-from] = max(peaks[c-from], math.Abs(v.at(j, c)))
			}
			listed = append(listed, ends...)
		}
		for j := 0; j < v.count() && whole; j++ {
			listed = append(listed, j)
		}
		slices.Sort(listed)
		listed = slices.Compact(listed)
		if len(listed) > rowsAtFirst {
			slices.SortStableFunc(listed, func(a, b int) int { return cmp.Compare(v.at(b, from), v.at(a, from)) })
		}
		table := &Table{Title: title, Header: append([]string{"variable"}, v.Axes.Names[from:to]...), Shaded: true, Ranked: len(listed) > rowsAtFirst}
		for i, name := range v.names(listed) {
			cells := []Cell{{Text: name}}
			for c := from; c < to; c++ {
				cells = append(cells, Fixed(v.at(listed[i], c), decimalsFor(peaks)))
			}
			table.Rows = append(table.Rows, cells)
		}
		return View{Table: table}
	})
	if !whole {
		caption += withCounts(" Of the %d variables, the table has the %d that lead on each component.", v.count(), leading)
	}
	return []Card{{Choice: componentsChoice, Views: views, Caption: caption + v.firstOnly(), someVariables: true, allVariables: whole}}
}

// decimalsFor returns the decimals that give the largest of the columns' peaks three
// digits, or two if it may be a correlation, and within reason the smallest two.
func decimalsFor(peaks []float64) int {
	largest, smallest := slices.Max(peaks), slices.Min(peaks)
	decimals := 2.0
	if largest > 0 && (largest < .3 || largest > 1.001) {
		decimals -= math.Floor(math.Log10(.999 * largest))
	}
	if smallest > 1e-3*largest {
		decimals = max(decimals, 1-math.Floor(math.Log10(smallest)))
	}
	return int(max(0, decimals))
}
