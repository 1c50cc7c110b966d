package page

import (
	"cmp"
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
		alone := m.Rows == nil && len(m.Points) == 1
		if alone || m.Rows == nil && l.Cloud.Color != nil {
			l.Cloud.Key = ""
		}
		if alone { // no other kind needs telling apart, so the shapes can follow the groups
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
