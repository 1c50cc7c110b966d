package figure

import (
	"math"
	"slices"
)

// Bars is a grid of small charts, each a list of named values with their signs.
type Bars struct {
	Title  string
	Panels []Panel
}

// Panel is one of the charts of [Bars]. Its longest bar fills it.
type Panel struct {
	Title  string   `json:"title"`
	Names  []string `json:"names"`
	Values Values   `json:"values"`
}

const barPitch = 17

// Draw lays the panels out.
func (b Bars) Draw() *Drawing {
	const gap, longName = 16, 150
	d := &Drawing{Title: b.Title, Width: Width}
	columns, lines := 2, 0
	for _, panel := range b.Panels {
		lines += 2 + len(panel.Values)
		if len(b.Panels) > 1 && slices.ContainsFunc(panel.Names, func(name string) bool { return textWidth(name) > longName }) {
			d.Width, columns = 2*Width, 3
		}
	}
	if columns = min(columns, len(b.Panels)); lines*barPitch <= Width && d.Width == Width { // they fit one below another
		columns = 1
	}
	d.add(heading(point{margin, 20}, b.Title, titleSize))
	pitch := (d.Width - 2*margin + gap) / float64(columns)
	d.Height = 38
	var top float64
	for i, panel := range b.Panels {
		if i%columns == 0 {
			top = d.Height
		}
		left := margin + float64(i%columns)*pitch
		d.Height = max(d.Height, panel.draw(d, left, left+pitch-gap, top)+12)
	}
	return d
}

func (p Panel) draw(d *Drawing, left, right, top float64) (bottom float64) {
	d.add(heading(point{left, top + 8}, p.Title, axisSize), line(faded(ink, .2), 1, point{left, top + 18}, point{right, top + 18}))
	var low, high, nameWidth, numberWidth float64
	names, numbers := fit(.55*(right-left), p.Names...), make([]string, len(p.Values))
	for i, v := range p.Values {
		low, high = min(low, v), max(high, v)
		numbers[i] = Round(v, 2)
		nameWidth, numberWidth = max(nameWidth, textWidth(names[i])), max(numberWidth, textWidth(numbers[i]))
	}
	if low == high {
		high = 1
	}
	x := scale{low: low, high: high, from: left + nameWidth + 8, to: right - numberWidth - 6}
	bottom = top + 22
	for i, v := range p.Values {
		y, fill := bottom+barPitch/2., Blue
		if math.Signbit(v) {
			fill = Orange
		}
		d.add(text{at: point{left, y}, text: names[i], size: smallSize, color: ink},
			polygon{box{x.at(0), y - 5.5, x.at(v), y + 5.5}.corners(), fill},
			text{at: point{right, y}, text: numbers[i], size: smallSize, anchor: atEnd, color: muted})
		bottom += barPitch
	}
	d.add(line(faded(ink, .4), 1, point{x.at(0), top + 22}, point{x.at(0), bottom}))
	return bottom
}
