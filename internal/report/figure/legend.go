package figure

import "github.com/eckart-go/eckart/internal/run"

// Legend explains the styles of a chart. Its zero value takes no room.
type Legend struct {
	Title string
	// Low and High, if not empty, are the ends of a continuous scale.
	Low, High string
	Keys      []Key
}

// Key names a style, and counts its points if Count is not 0.
type Key struct {
	Text  string
	Count int
	Style Style
}

// draw sets the legend in lines between two margins, and returns where it ends.
func (l Legend) draw(d *Drawing, left, right, top float64) (bottom float64) {
	const lineHeight, gap, longest, shades, shadeWidth = 18, 14, 170, 48, 3
	pen, bottom := point{left, top + lineHeight/2}, top
	take := func(width float64) point {
		if pen.x > left && pen.x+width > right {
			pen = point{left, pen.y + lineHeight}
		}
		at := pen
		pen.x, bottom = pen.x+width+gap, pen.y+lineHeight/2
		return at
	}
	small := func(at point, s string) text { return text{at: at, text: s, size: smallSize, color: ink} }
	if l.Title != "" {
		title := heading(point{}, fit(longest, l.Title)[0], smallSize)
		title.at = take(title.width())
		d.add(title)
	}
	if l.Low != "" {
		start := textWidth(l.Low) + 6
		end := start + shades*shadeWidth
		at := take(end + 6 + textWidth(l.High))
		d.add(small(at, l.Low), small(point{at.x + end + 6, at.y}, l.High))
		for step := range shades { // each runs to the end, so that no seams show
			d.add(polygon{box{at.x + start + float64(step*shadeWidth), at.y - 5, at.x + end, at.y + 5}.corners(), Shade(float64(step) / (shades - 1))})
		}
	}
	names := make([]string, len(l.Keys))
	for i, key := range l.Keys {
		names[i] = key.Text
	}
	for i, name := range fit(longest, names...) {
		if l.Keys[i].Count > 0 {
			name += " (" + run.Grouped(l.Keys[i].Count) + ")"
		}
		at := take(14 + textWidth(name))
		d.add(mark{point{at.x + 5, at.y}, 4, l.Keys[i].Style, 1}, small(point{at.x + 14, at.y}, name))
	}
	return bottom
}
