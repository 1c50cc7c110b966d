package figure

import (
	"image/color"
	"math"
	"slices"
)

// Width is that of a figure, and half that of a wide one.
const Width = 560

// margin is the room between a figure's edge and its content.
const margin = 14

// Chart is a figure with two axes. All its numbers are finite.
type Chart struct {
	Title string
	X, Y  Axis
	// Height is that of the area within the axes. If it is 0, the area is square.
	Height float64
	Cloud  *Cloud
	Series []Series
	Rules  []Rule
	Tags   []Tag // the first are given the best places
	Circle bool  // draw the unit circle
}

// Series is a line through points, or a bar at each.
type Series struct {
	Name  string // for the legend, if it needs one
	X, Y  []float64
	Color color.NRGBA
	Bars  bool
}

// Rule is a dashed line across a chart.
type Rule struct {
	At       float64
	Vertical bool
	Text     string
}

// Tag names a place in a chart. A name for which there is no room is left out.
type Tag struct {
	X, Y  float64
	Text  string
	Arrow bool // draw one from the origin
}

// plot is a chart while it is drawn.
type plot struct {
	*Drawing
	x, y   Scale
	area   box
	labels labeller
}

func (p *plot) at(x, y float64) point { return point{p.x.at(x), p.y.at(y)} }

// Draw lays the chart out.
func (c Chart) Draw() *Drawing {
	p := c.frame()
	p.labels.area = p.area
	if c.Cloud != nil {
		p.Points = &Points{c.Cloud, p.x, p.y}
		p.labels.avoidPoints(p.Points)
	}
	if c.Circle {
		outline := ring(p.at(0, 0), p.x.at(1)-p.x.at(0), 96)
		p.add(line(muted, 1, append(outline, outline[0])...))
	}
	for _, s := range c.Series {
		p.series(s)
	}
	for _, t := range c.Tags {
		if t.Arrow {
			p.arrow(p.at(0, 0), p.at(t.X, t.Y))
		} else {
			p.single(p.at(t.X, t.Y))
		}
	}
	p.rules(c.Rules)
	for _, t := range c.Tags {
		outward := -math.Pi / 2
		if t.Arrow {
			outward = p.at(0, 0).angle(p.at(t.X, t.Y))
		}
		p.add(p.labels.place(t.Text, ink, p.at(t.X, t.Y), outward)...)
	}
	return p.Drawing
}

// values returns the coordinates of all that is drawn.
func (c Chart) values() (xs, ys []float64) {
	if c.Cloud != nil {
		xs, ys = slices.Clone(c.Cloud.Columns[c.X.Column].Values), slices.Clone(c.Cloud.Columns[c.Y.Column].Values)
	}
	for _, s := range c.Series {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
	}
	for _, t := range c.Tags {
		xs, ys = append(xs, t.X), append(ys, t.Y)
	}
	for _, r := range c.Rules {
		if r.Vertical {
			xs = append(xs, r.At)
		} else {
			ys = append(ys, r.At)
		}
	}
	return xs, ys
}

func (c Chart) legend() (l Legend) {
	if c.Cloud != nil {
		return c.Cloud.Legend
	}
	for _, s := range c.Series {
		if s.Name != "" {
			l.Keys = append(l.Keys, Key{s.Name, Style{Color: s.Color}})
		}
	}
	return l
}

// frame draws the title, the axes and the legend.
func (c Chart) frame() *plot {
	xs, ys := c.values()
	p := &plot{Drawing: &Drawing{Title: c.Title, Width: Width}, x: c.X.scale(xs), y: c.Y.scale(ys)}
	yTicks, tickWidth := c.Y.ticks(p.y, 7), 26.0
	for _, t := range yTicks {
		tickWidth = max(tickWidth, textWidth(t.text))
	}
	p.area = box{left: margin + 24 + tickWidth, top: 42, right: Width - margin - 10}
	if p.area.bottom = p.area.top + c.Height; c.Height == 0 {
		p.area.bottom += p.area.right - p.area.left
	}
	p.x.From, p.x.To, p.y.From, p.y.To = p.area.left, p.area.right, p.area.bottom, p.area.top

	grid := func(t tick, from, to point) stroke {
		return line(faded(ink, map[bool]float64{false: .07, true: .3}[t.value == 0]), 1, from, to)
	}
	for _, t := range yTicks {
		y := p.y.at(t.value)
		p.add(grid(t, point{p.area.left, y}, point{p.area.right, y}), text{at: point{p.area.left - 6, y}, text: t.text, size: smallSize, anchor: atEnd, color: muted})
	}
	free := 0.0
	for _, t := range c.X.ticks(p.x, 9) {
		x, half := p.x.at(t.value), textWidth(t.text)/2
		if c.X.Unit != Count {
			p.add(grid(t, point{x, p.area.top}, point{x, p.area.bottom}))
		}
		if x-half >= free && x+half <= Width {
			p.add(text{at: point{x, p.area.bottom + 13}, text: t.text, size: smallSize, anchor: atMiddle, color: muted})
			free = x + half + 8
		}
	}
	corners := p.area.corners()
	p.add(line(faded(ink, .2), 1, append(corners, corners[0])...),
		heading(point{margin, 20}, c.Title, titleSize),
		text{at: point{p.area.middle().x, p.area.bottom + 33}, text: c.X.Title, size: axisSize, anchor: atMiddle, color: ink},
		text{at: point{margin + 6, p.area.middle().y}, text: c.Y.Title, size: axisSize, anchor: atMiddle, color: ink, upward: true})
	p.Height = c.legend().draw(p.Drawing, p.area.left, p.area.right, p.area.bottom+48) + 4
	return p
}

func (p *plot) series(s Series) {
	const mostMarks = 40
	points := make([]point, len(s.X))
	for i := range points {
		points[i] = p.at(s.X[i], s.Y[i])
	}
	if s.Bars {
		half := min(24, .38*(p.x.at(1)-p.x.at(0)))
		for _, top := range points {
			p.add(polygon{box{top.x - half, top.y, top.x + half, p.area.bottom}.corners(), s.Color})
		}
		return
	}
	p.add(line(s.Color, 2, points...))
	p.labels.avoidLine(points...)
	if len(points) <= mostMarks {
		for _, at := range points {
			p.add(mark{at, 3, Style{Color: s.Color}, 1})
		}
	}
}

// single keeps labels off a named point, and rings it if it is too small to find.
func (p *plot) single(at point) {
	const radius = 3
	p.labels.avoided = append(p.labels.avoided, obstacle{at, 50})
	if p.Points != nil && p.Points.Cloud.Radius() < radius {
		outline := ring(at, radius+.5, 12)
		p.add(line(ink, .8, append(outline, outline[0])...))
	}
}

func (p *plot) arrow(from, to point) {
	angle, head := from.angle(to), min(8, from.distance(to))
	base, c := to.toward(angle, -head), rgb(0x3d4756)
	p.add(line(c, 1.2, from, base), polygon{[]point{to, base.toward(angle+math.Pi/2, .38*head), base.toward(angle-math.Pi/2, .38*head)}, c})
	p.labels.avoidLine(from, to)
}

func (p *plot) rules(rules []Rule) {
	var places []point
	for _, r := range rules {
		from, to := point{p.area.left, p.y.at(r.At)}, point{p.area.right, p.y.at(r.At)}
		place := point{to.x - 50, to.y}
		if r.Vertical {
			from, to = point{p.x.at(r.At), p.area.bottom}, point{p.x.at(r.At), p.area.top}
			place = point{to.x, to.y + 14}
		}
		p.add(dashed(Orange, from, to))
		p.labels.avoidLine(from, to)
		places = append(places, place)
	}
	for i, r := range rules {
		p.add(p.labels.place(r.Text, rgb(0xa84a00), places[i], map[bool]float64{false: -math.Pi / 2}[r.Vertical])...)
	}
}
