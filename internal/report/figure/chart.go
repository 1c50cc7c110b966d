package figure

import (
	"cmp"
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
	Title string `json:"title"`
	X     Axis   `json:"x"`
	Y     Axis   `json:"y"`
	// Height is that of the area within the axes. If it is 0, the area is square.
	Height float64  `json:"height"`
	Wide   bool     `json:"wide"`   // twice the [Width]
	Equal  bool     `json:"equal"`  // a unit is as long on both axes
	Circle bool     `json:"circle"` // draw the unit circle
	Layers []Layer  `json:"-"`      // from the bottom up; the top one's names get the best places
	Series []Series `json:"series"`
	Rules  []Rule   `json:"rules"`
}

// Series is a line through points, or a bar at each.
type Series struct {
	Name  string      `json:"name"` // for the legend, if it needs one
	X     Values      `json:"x"`
	Y     Values      `json:"y"`
	Color color.NRGBA `json:"color"`
	Bars  bool        `json:"bars"`
}

// Rule is a dashed line across a chart.
type Rule struct {
	At       float64 `json:"at"`
	Vertical bool    `json:"vertical"`
	Text     string  `json:"text"`
}

// plot is a chart while it is drawn.
type plot struct {
	*Drawing
	x, y   scale
	area   box
	labels labeller
}

func (p *plot) at(x, y float64) point { return point{p.x.at(x), p.y.at(y)} }

// Draw lays the chart out.
func (c Chart) Draw() *Drawing {
	layers := make([]placed, len(c.Layers))
	for i, l := range c.Layers {
		layers[i] = l.place(c.X, c.Y)
	}
	p := c.frame(layers)
	p.labels.area = p.area
	if c.Circle {
		outline := ring(p.at(0, 0), p.x.at(1)-p.x.at(0), 96)
		p.add(line(muted, 1, append(outline, outline[0])...))
	}
	for _, s := range c.Series {
		p.series(s)
	}
	for _, l := range layers {
		p.layer(l)
	}
	p.rules(c.Rules)
	for _, l := range slices.Backward(layers) {
		p.names(l)
	}
	return p.Drawing
}

// values returns the coordinates of all that is drawn.
func (c Chart) values(layers []placed) (xs, ys []float64) {
	for _, l := range layers {
		xs, ys = append(xs, l.xs...), append(ys, l.ys...)
	}
	for _, s := range c.Series {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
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

func (c Chart) legends() (legends []Legend) {
	for _, l := range c.Layers {
		legends = append(legends, l.Cloud.Legends()...)
	}
	var lines Legend
	for _, s := range c.Series {
		if s.Name != "" {
			lines.Keys = append(lines.Keys, Key{Text: s.Name, Style: Style{Color: s.Color}})
		}
	}
	return append(legends, lines)
}

// equalize widens the scale on which a unit is longer.
func equalize(x, y *scale, width, height float64) {
	unit := max((x.high-x.low)/width, (y.high-y.low)/height)
	for s, length := range map[*scale]float64{x: width, y: height} {
		middle := (s.low + s.high) / 2
		s.low, s.high = middle-unit*length/2, middle+unit*length/2
	}
}

func (c Chart) xTicks(s scale, layers []placed) []tick {
	if c.X.Unit != Labelled {
		return c.X.ticks(s, 9)
	}
	ticks, l := Axis{Unit: Count}.ticks(s, 9), layers[0]
	for t := range ticks {
		i, _ := slices.BinarySearch(l.xs, ticks[t].value)
		i = min(i, len(l.xs)-1)
		ticks[t] = tick{l.xs[i], l.Cloud.Name(i)}
	}
	return ticks
}

// frame draws the title, the axes and the legends.
func (c Chart) frame(layers []placed) *plot {
	const usualMargins = 74
	xs, ys := c.values(layers)
	p := &plot{Drawing: &Drawing{Title: c.Title, Width: Width}, x: c.X.scale(xs), y: c.Y.scale(ys)}
	if c.Wide {
		p.Width *= 2
	}
	if c.Equal { // roughly, to learn the width of the ticks
		equalize(&p.x, &p.y, p.Width-usualMargins, cmp.Or(c.Height, p.Width-usualMargins))
	}
	yTicks, tickWidth := c.Y.ticks(p.y, 7), 26.0
	for _, t := range yTicks {
		tickWidth = max(tickWidth, textWidth(t.text))
	}
	p.area = box{left: margin + 24 + tickWidth, top: 42, right: p.Width - margin - 10}
	if p.area.bottom = p.area.top + c.Height; c.Height == 0 {
		p.area.bottom += p.area.right - p.area.left
	}
	if c.Equal {
		equalize(&p.x, &p.y, p.area.right-p.area.left, p.area.bottom-p.area.top)
	}
	p.x.from, p.x.to, p.y.from, p.y.to = p.area.left, p.area.right, p.area.bottom, p.area.top

	grid := func(t tick, from, to point) stroke {
		if t.value == 0 {
			return line(faded(ink, .3), 1, from, to)
		}
		return line(faded(ink, .07), 1, from, to)
	}
	for _, t := range yTicks {
		y := p.y.at(t.value)
		p.add(grid(t, point{p.area.left, y}, point{p.area.right, y}), text{at: point{p.area.left - 6, y}, text: t.text, size: smallSize, anchor: atEnd, color: muted})
	}
	free := 0.0
	for _, t := range c.xTicks(p.x, layers) {
		x, half := p.x.at(t.value), textWidth(t.text)/2
		if c.X.Unit != Count {
			p.add(grid(t, point{x, p.area.top}, point{x, p.area.bottom}))
		}
		if x-half >= free && x+half <= p.Width {
			p.add(text{at: point{x, p.area.bottom + 13}, text: t.text, size: smallSize, anchor: atMiddle, color: muted})
			free = x + half + 8
		}
	}
	corners := p.area.corners()
	p.add(line(faded(ink, .2), 1, append(corners, corners[0])...),
		heading(point{margin, 20}, c.Title, titleSize),
		text{at: point{p.area.middle().x, p.area.bottom + 33}, text: c.X.Title, size: axisSize, anchor: atMiddle, color: ink},
		text{at: point{margin + 6, p.area.middle().y}, text: c.Y.Title, size: axisSize, anchor: atMiddle, color: ink, upward: true})
	p.Height = p.area.bottom + 48
	for _, legend := range c.legends() {
		p.Height = legend.draw(p.Drawing, p.area.left, p.area.right, p.Height)
	}
	p.Height += 8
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
			p.add(polygon{box{top.x - half, top.y, top.x + half, p.y.at(0)}.corners(), s.Color})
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
		outward := -math.Pi / 2
		if r.Vertical {
			outward = 0
		}
		p.add(p.labels.place(r.Text, rgb(0xa84a00), places[i], outward)...)
	}
}
