package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"
)

// Cloud is a set of points with several coordinates, of which a chart shows two.
type Cloud struct {
	Noun    string   `json:"noun"` // what a point is, such as "row"
	Columns []Column `json:"columns"`
	// Labels has a name for each point. It may be empty for one that has a number.
	Labels  []string `json:"labels"`
	Numbers []int    `json:"numbers"` // of rows, from 1; or nil
	Vague   bool     `json:"vague"`   // the labels do not tell most points apart
	Total   int      `json:"total"`   // the number of points before they were thinned
	// Aliases are what else the points are called.
	Aliases []Alias `json:"aliases"`
	// Even, unless it is 0, is how many of the first points are a fair sample of those.
	Even int `json:"even"`
	// Rest, unless it is nil, lists the points that were thinned away.
	Rest *Rest `json:"-"`

	// Style is that of the points, but for what Color and Marker change.
	Style Style `json:"style"`
	// Fields are what else is known of the points. Color and Marker are among them, or nil.
	Fields []*Field `json:"fields"`
	Color  *Field   `json:"-"`
	Marker *Field   `json:"-"`
	Key    string   `json:"key"`    // names the Style in the legend, if it needs that
	Radius float64  `json:"radius"` // see [RadiusFor]
}

// Rest is the points of a cloud that are drawn only when a reader asks for them.
type Rest struct {
	Len     int
	Label   func(point int) string
	Value   func(point, column int) float64
	Counter int                            // a column of rising whole numbers, which are the cloud's Numbers if it has any; or -1
	Groups  map[*Field]func(point int) int // as in Field.Group, for the fields where that is known
	// Aliases and Numbers are what is known of the cloud's aliases, and of its fields of
	// numbers. A number is written in full, or is "".
	Aliases map[int]func(point int) string
	Numbers map[*Field]func(point int) string
}

// Alias is a further name for each point, such as a customer's beside their number.
type Alias struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
}

// Column is one coordinate of every point. Its values are finite.
type Column struct {
	Name   string `json:"name"`
	Values Values `json:"values"`
}

// Len returns the number of points.
func (c *Cloud) Len() int { return len(c.Labels) }

// Name returns a point's short label, with its number if that is needed.
func (c *Cloud) Name(point int) string {
	return c.name(point, Shorten(c.Labels[point], c.LongestTag()))
}

func (c *Cloud) name(point int, label string) string {
	switch {
	case c.Numbers == nil || label != "" && !c.Vague:
		return label
	case label == "":
		return fmt.Sprint(c.Noun, " ", c.Numbers[point])
	}
	return fmt.Sprintf("%s (%s %d)", label, c.Noun, c.Numbers[point])
}

// RadiusFor returns the size of so many points, which shrink as they crowd.
func RadiusFor(points int) float64 { return min(4, max(1.5, 11/math.Pow(float64(points), .22))) }

// Opacity returns that of the points, which fade as they crowd.
func (c *Cloud) Opacity() float64 { return min(.85, max(.55, 1.3-.2*math.Log10(float64(c.Len())))) }

// groupStyle returns the style of the groups that have a place in the palette.
// Shapes tell the closest colours apart, unless they have a meaning of their own.
func (c *Cloud) groupStyle(place int) Style {
	style := c.Style
	if place < 0 {
		style.Color = Grey
		return style
	}
	if style.Color = GroupColor(place); c.Marker == nil && style.Shape == Circle {
		style.Shape = Shape(place % plainShapes)
	}
	return style
}

// Styles returns how each point looks.
func (c *Cloud) Styles() []Style {
	styles := slices.Repeat([]Style{c.Style}, c.Len())
	if f := c.Color; f != nil {
		low, high := f.Values.Range()
		for i := range styles {
			switch {
			case f.Group != nil:
				styles[i] = c.groupStyle(f.of(i).Color)
			case math.IsNaN(f.Values[i]):
				styles[i].Color = Grey
			default:
				styles[i].Color = Shade(f.share(f.Values[i], low, high))
			}
		}
	}
	for i := 0; i < len(styles) && c.Marker != nil; i++ {
		styles[i] = markerStyle(styles[i].Color, c.Marker.of(i).Shape)
	}
	return styles
}

func markerStyle(c color.NRGBA, place int) Style {
	return Style{Color: c, Shape: Shape(max(0, place)), Hollow: place < 0}
}

// Legends explain the styles.
func (c *Cloud) Legends() (legends []Legend) {
	if c.Key != "" {
		legends = append(legends, Legend{Keys: []Key{{Text: c.Key, Style: c.Style}}})
	}
	if f := c.Color; f != nil {
		legends = append(legends, c.legend(f, func(g Group) int { return g.Color }, c.groupStyle))
	}
	if f := c.Marker; f != nil {
		legends = append(legends, c.legend(f, func(g Group) int { return g.Shape }, func(place int) Style { return markerStyle(muted, place) }))
	}
	return legends
}

func (c *Cloud) legend(f *Field, place func(Group) int, style func(place int) Style) Legend {
	l, rest := Legend{Title: f.Name}, c.Total
	for _, g := range f.Groups {
		if place(g) >= 0 && g.Count > 0 {
			l.Keys, rest = append(l.Keys, Key{g.Name, g.Count, style(place(g))}), rest-g.Count
		}
	}
	if low, high := f.Values.Range(); f.Group == nil {
		if rest = f.Missing; low <= high {
			l.Low, l.High = Round(low, f.Values.Digits()), Round(high, f.Values.Digits())
		}
		if f.Knee > 0 {
			l.High += " (logarithmic)"
		}
	}
	name := "other"
	if rest == f.Missing {
		name = "missing"
	} else if f.Missing > 0 {
		name = "other or missing"
	}
	if rest > 0 {
		l.Keys = append(l.Keys, Key{name, rest, style(-1)})
	}
	return l
}
