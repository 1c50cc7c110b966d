package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/matrix"
)

// Map is a plot of rows, of other points, or of both, on each pair of axes. A
// single axis is plotted against the points' order.
type Map struct {
	Name           string // see [FigureName]
	Title, Caption string
	Axes           Axes
	Rows           *Rows // or nil
	Points         []Points
	Equal          bool // a unit is as long on both axes, so that distances can be read
}

// Points are named points on a [Map], such as categories or supplementary rows.
type Points struct {
	Noun   string // what one is, for the legend
	Name   func(point int) string
	Values *matrix.Dense[float64] // points × axes; a point with a NaN is left out
	Group  func(point int) string // if it is not nil, each group has a colour
	Hollow bool
}

// How many points of a kind are named.
const (
	mostNamed = 50
	someNamed = 25 // if there are more than that
)

// Cards returns the map, or nothing if it has no points.
func (m Map) Cards() []Card {
	var layers []figure.Layer
	caption := m.Caption
	if r := m.Rows; r != nil {
		layers, caption = []figure.Layer{{Cloud: r.cloud}}, caption+r.sample.account(len(r.rows))
		if len(r.rows) <= mostNamed && !r.cloud.Vague {
			layers[0].Named = mostNamed
		}
	}
	for i, p := range m.Points {
		l := figure.Layer{Cloud: p.cloud(m.Axes, i), Named: mostNamed}
		if l.Cloud.Len() > mostNamed {
			l.Named = someNamed
		}
		if m.Rows == nil && len(m.Points) == 1 || l.Cloud.Color != nil && m.Rows == nil {
			l.Cloud.Key = ""
		}
		if m.Rows == nil && len(m.Points) == 1 { // no other kind needs telling apart, so the shapes can follow the groups
			l.Cloud.Style.Shape = figure.Circle
		}
		if l.Cloud.Len() > 0 {
			layers, caption = append(layers, l), caption+thinned(l.Cloud)
		}
	}
	if layers == nil {
		return nil
	}
	chart := func(x, y figure.Axis) figure.Chart {
		return figure.Chart{Title: m.Rows.title(m.Title), X: x, Y: y, Height: tallChart, Layers: layers, Equal: m.Equal && x.Unit != figure.Count}
	}
	views := m.Axes.pairs(func(x, y int) figure.Chart { return chart(m.Axes.axis(x), m.Axes.axis(y)) })
	if views == nil {
		order := figure.Axis{Title: "order", Column: 1, Unit: figure.Count}
		if len(layers) == 1 {
			order.Title = layers[0].Cloud.Noun
		}
		views = []View{{Figure: chart(order, m.Axes.axis(0))}}
	}
	return []Card{{Name: m.Name, Choice: axesChoice, Views: views, Caption: caption}}
}

// cloud returns the points in the style of the i-th kind on a map.
func (p Points) cloud(axes Axes, i int) *figure.Cloud {
	v := Variables{Axes: axes, Name: p.Name, Values: p.Values}
	cloud, kept := v.cloud(cmp.Or(p.Noun, "point"))
	cloud.Key, cloud.Radius = figure.Shorten(p.Noun, longestLabel), 1.3*cloud.Radius
	cloud.Style = []figure.Style{{Color: figure.Plum, Shape: figure.Diamond}, {Color: figure.Slate, Shape: figure.Square}, {Color: figure.Orange, Shape: figure.Diamond}}[i%3]
	if p.Hollow {
		cloud.Style = figure.Style{Color: figure.Slate, Hollow: true, Shape: figure.Shape(i % figure.MaxShapes)}
	}
	if p.Group != nil {
		f := &figure.Field{Label: true}
		places := map[string]int{}
		for j := range p.Values.Rows {
			name := p.Group(j)
			if _, known := places[name]; !known && len(places) < trackedGroups {
				places[name], f.Groups = len(f.Groups), append(f.Groups, figure.Group{Name: figure.Shorten(name, longestLabel)})
			}
			place, known := places[name]
			if known {
				f.Groups[place].Count++
			} else {
				place = -1
			}
			if _, drawn := slices.BinarySearch(kept, j); drawn {
				f.Group = append(f.Group, place)
			}
		}
		f.GiveStyles()
		cloud.Fields, cloud.Color = []*figure.Field{f}, f
	}
	return cloud
}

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
	return sprintf(" The dots are %d of %d: the %d furthest out on each pair of axes, and an even sample of the rest.", c.Len(), c.Total, longestDots)
}

func arrowLayers(solid Variables, dashed []Variables) (layers []figure.Layer) {
	for i, v := range append([]Variables{solid}, dashed...) {
		if v.Values == nil {
			continue
		}
		cloud, _ := v.cloud("variable")
		if i > 0 {
			cloud.Style.Color = figure.Plum
		}
		if cloud.Len() > 0 {
			layers = append(layers, figure.Layer{Cloud: cloud, Named: mostArrows, Arrows: true, Dashed: i > 0, NoDots: cloud.Len() <= mostArrows})
		}
	}
	return layers
}

func arrowsShown(layers []figure.Layer) (text string) {
	for _, l := range layers {
		if l.Dashed {
			text += " Dashed arrows are supplementary variables, which took no part in the fit."
		}
		if l.Cloud.Total > mostArrows {
			text += sprintf(" Only the %d longest of the %d arrows are drawn.", mostArrows, l.Cloud.Total)
		}
		if l.Cloud.Total > mostArrows && l.Cloud.Total <= MostListed {
			text += " Search for another to add it."
		}
	}
	return text
}

// Circle returns the correlation circle, for a table of correlations. Variables that
// took no part in the fit are dashed.
func (v Variables) Circle(dashed ...Variables) []Card {
	layers := arrowLayers(v, dashed)
	if v.Axes.shown() < 2 || layers == nil {
		return nil
	}
	views := v.Axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: "Correlation circle", X: v.Axes.axis(x), Y: v.Axes.axis(y), Layers: layers, Circle: true}
		chart.X.Include, chart.Y.Include = []float64{-1.15, 1.15}, []float64{-1.15, 1.15}
		return chart
	})
	caption := "Each variable's correlation with the two components. The nearer its arrow comes to the circle, the more of it they explain. " +
		"Variables whose long arrows point the same way rise together." + arrowsShown(layers) + thinned(layers[0].Cloud)
	return []Card{{Name: circleFigure, Choice: axesChoice, Views: views, Caption: caption}}
}

// Map returns the variables as points, with each axis stretched by a strength.
func (v Variables) Map(title string, strengths []float64) []Card {
	if v.Axes.shown() < 2 {
		return nil
	}
	v.stretch, v.alone = strengths, true
	cloud, _ := v.cloud("column")
	views := v.Axes.pairs(func(x, y int) figure.Chart {
		return figure.Chart{Title: title, X: v.Axes.axis(x), Y: v.Axes.axis(y), Height: tallChart, Layers: []figure.Layer{{Cloud: cloud, Named: mostArrows}}}
	})
	return []Card{{Name: columnsFigure, Choice: axesChoice, Views: views, Caption: "Each point is a column, and those furthest from the origin are named." + thinned(cloud)}}
}
