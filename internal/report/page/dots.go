package page

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// How many variables are drawn.
const (
	mostArrows    = 15
	mostDots      = 7000
	mostDotsAlone = 15000
	longestDots   = 100 // in each plane, if there are more than that
)

// dots returns the variables that are drawn, in order. If they are many, those are
// the longest in each plane, and an even sample, which leaves the cloud its shape.
func (v Variables) dots() (dots []int) {
	count, shown, most := v.count(), v.Axes.shown(), mostDots
	if v.alone {
		most = mostDotsAlone
	}
	if count > most {
		for x := range shown {
			for y := min(x+1, shown-1); y < shown && (x < y || shown == 1); y++ {
				dots = append(dots, strongest(longestDots, count, func(j int) float64 { return v.at(j, x)*v.at(j, x) + v.at(j, y)*v.at(j, y) })...)
			}
		}
		slices.Sort(dots)
		dots = slices.Compact(dots)
	}
	for i, even := 0, min(count, most-len(dots)); i < even; i++ {
		dots = append(dots, i*count/even)
	}
	slices.Sort(dots)
	return slices.DeleteFunc(slices.Compact(dots), func(j int) bool { return !v.placed(j) })
}

// placed reports whether a variable has a place on every axis.
func (v Variables) placed(j int) bool {
	var check float64
	for c := range v.Axes.shown() {
		check += 0 * v.at(j, c)
	}
	return !math.IsNaN(check)
}

// rest returns the variables that are not among the dots, unless they are too many to list.
func (v Variables) rest(dots []int) *figure.Rest {
	if v.count() > MostListed {
		return nil
	}
	var left []int32
	for j := range v.count() {
		if _, drawn := slices.BinarySearch(dots, j); !drawn && v.placed(j) {
			left = append(left, int32(j))
		}
	}
	rest := &figure.Rest{Len: len(left), Counter: -1, Label: func(i int) string { return figure.Shorten(v.Name(int(left[i])), longestLabel) }}
	if v.Axes.shown() == 1 {
		rest.Counter = 1
	}
	rest.Value = func(i, column int) float64 {
		if column == rest.Counter {
			return float64(left[i] + 1)
		}
		return v.at(int(left[i]), column)
	}
	return rest
}

// cloud returns variables as points, and which they are.
func (v Variables) cloud(noun string) (*figure.Cloud, []int) {
	dots := v.dots()
	cloud := &figure.Cloud{Noun: noun, Total: v.count(), Style: figure.Style{Color: figure.Sky}, Radius: figure.RadiusFor(len(dots))}
	column := func(name string, value func(j int) float64) {
		values := make([]float64, len(dots))
		for i, j := range dots {
			values[i] = value(j)
		}
		cloud.Columns = append(cloud.Columns, figure.Column{Name: name, Values: values})
	}
	for c := range v.Axes.shown() {
		column(v.Axes.Names[c], func(j int) float64 { return v.at(j, c) })
	}
	if v.Axes.shown() == 1 {
		column("order", func(j int) float64 { return float64(j + 1) })
	}
	cloud.Labels, cloud.Rest = v.names(dots), v.rest(dots)
	return cloud, dots
}

// thinned returns a sentence if a cloud lacks some of its points.
func thinned(c *figure.Cloud) string {
	if c.Total <= mostDots || c.Len() == c.Total {
		return ""
	}
	return withCounts(" The dots are %d of %d: the %d furthest out on each pair of axes, and an even sample of the rest.", c.Len(), c.Total, longestDots)
}
