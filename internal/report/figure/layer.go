package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Layer is a cloud in a chart.
type Layer struct {
	Cloud *Cloud `json:"-"`
	// Named is how many points get their names, the furthest from the origin first,
	// and Tagged lists more that do. A name for which there is no room is left out.
	Named  int   `json:"named,omitempty"`
	Tagged []int `json:"tagged,omitempty"`
	// Arrows run from the origin to the named points.
	Arrows bool `json:"arrows,omitempty"`
	Dashed bool `json:"dashed,omitempty"`
	NoDots bool `json:"noDots,omitempty"`
	Line   bool `json:"line,omitempty"` // joins the points in their order
	// Stretch, unless it is nil, multiplies the two coordinates.
	Stretch Values `json:"stretch,omitempty"`
}

// LongestTag returns the most characters of a name within a chart: fewer if they are
// as wide as those of Chinese, Japanese and Korean.
func (c *Cloud) LongestTag() int {
	const usual, wide = 26, 16
	isWide := func(r rune) bool {
		return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	}
	if slices.ContainsFunc(c.Labels, func(label string) bool { return strings.ContainsFunc(label, isWide) }) {
		return wide
	}
	return usual
}

// Tags returns the names of the points as a chart shows them.
func (c *Cloud) Tags() []string { return ShortenAll(c.Labels, c.LongestTag()) }

// placed is a layer on two of its cloud's columns.
type placed struct {
	Layer
	xs, ys []float64
	named  []int
}

func (l Layer) place(x, y Axis) placed {
	p := placed{Layer: l, xs: slices.Clone(l.Cloud.Columns[x.Column].Values), ys: slices.Clone(l.Cloud.Columns[y.Column].Values)}
	for i := 0; i < len(p.xs) && l.Named > 0; i++ {
		if l.Cloud.Labels[i] != "" {
			p.named = append(p.named, i)
		}
	}
	slices.SortStableFunc(p.named, func(a, b int) int { return cmp.Compare(math.Hypot(p.xs[b], p.ys[b]), math.Hypot(p.xs[a], p.ys[a])) })
	p.named = slices.Concat(l.Tagged, p.named[:min(l.Named, len(p.named))])
	for i := 0; i < len(p.xs) && l.Stretch != nil; i++ {
		p.xs[i], p.ys[i] = p.xs[i]*l.Stretch[0], p.ys[i]*l.Stretch[1]
	}
	return p
}

// layer draws all of a layer but its names.
func (p *plot) layer(l placed) {
	const mostAvoided, findable = 500, 3
	points, styles := make([]point, len(l.xs)), l.Cloud.Styles()
	for i := range points {
		points[i] = p.at(l.xs[i], l.ys[i])
	}
	if l.Line {
		p.add(line(faded(l.Cloud.Style.Color, .8), 1, points...))
	}
	for i := 0; i < len(points) && !l.NoDots; i++ {
		p.add(mark{points[i], l.Cloud.Radius, styles[i], l.Cloud.Opacity()})
		if len(points) <= mostAvoided {
			p.labels.avoided = append(p.labels.avoided, obstacle{points[i], min(25, 1500/float64(len(points)))})
		}
	}
	for _, i := range l.named {
		if l.Arrows {
			p.arrow(points[i], l.Dashed)
			continue
		}
		p.labels.avoided = append(p.labels.avoided, obstacle{points[i], 50})
		if l.Cloud.Radius < findable {
			p.add(mark{points[i], findable + .5, Style{Color: ink, Hollow: true}, 1})
		}
	}
}

func (p *plot) arrow(to point, broken bool) {
	from := p.at(0, 0)
	angle, head := from.angle(to), min(8, from.distance(to))
	base := to.toward(angle, -head)
	shaft := line(Slate, 1.2, from, base)
	if broken {
		shaft = dashed(Plum, from, base)
	}
	p.add(shaft, polygon{[]point{to, base.toward(angle+math.Pi/2, .38*head), base.toward(angle-math.Pi/2, .38*head)}, shaft.color})
	p.labels.avoidLine(from, to)
}

func (p *plot) names(l placed) {
	tags, c := l.Cloud.Tags(), ink
	if l.Dashed {
		c = Plum
	}
	for _, i := range l.named {
		at, outward := p.at(l.xs[i], l.ys[i]), -math.Pi/2
		if l.Arrows {
			outward = p.at(0, 0).angle(at)
		}
		p.add(p.labels.place(l.Cloud.name(i, tags[i]), c, at, outward)...)
	}
}
