// Package figure lays charts out as plain shapes, and writes those as SVG or PNG.
// Lengths are in CSS pixels, from the top left.
package figure

import (
	"image/color"
	"math"
	"strings"
)

// Figure is anything that can be laid out.
type Figure interface{ Draw() *Drawing }

// Drawing is a figure that has been laid out.
type Drawing struct {
	Title         string
	Width, Height float64
	shapes        []shape
}

type shape interface {
	svg(*strings.Builder)
	paint(*canvas)
}

func (d *Drawing) add(shapes ...shape) { d.shapes = append(d.shapes, shapes...) }

type point struct{ x, y float64 }

// toward returns the point at a distance from p, at an angle from the x axis.
func (p point) toward(angle, distance float64) point {
	return point{p.x + distance*math.Cos(angle), p.y + distance*math.Sin(angle)}
}

func (p point) distance(q point) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }
func (p point) angle(q point) float64    { return math.Atan2(q.y-p.y, q.x-p.x) }

type box struct{ left, top, right, bottom float64 }

func (b box) middle() point { return point{(b.left + b.right) / 2, (b.top + b.bottom) / 2} }

func (b box) overlaps(o box) bool {
	return b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom
}

func (b box) holds(o box) bool {
	return b.left <= o.left && o.right <= b.right && b.top <= o.top && o.bottom <= b.bottom
}

// nearest returns the point of b that is closest to p.
func (b box) nearest(p point) point {
	return point{min(max(p.x, b.left), b.right), min(max(p.y, b.top), b.bottom)}
}

func (b box) corners() []point {
	return []point{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}}
}

// polygon is a filled shape.
type polygon struct {
	corners []point
	fill    color.NRGBA
}

// stroke is one or more lines, each through its points.
type stroke struct {
	lines [][]point
	color color.NRGBA
	width float64
}

func line(c color.NRGBA, width float64, points ...point) stroke {
	return stroke{[][]point{points}, c, width}
}

func dashed(c color.NRGBA, from, to point) stroke {
	const dash, gap = 6, 4
	s, angle, length := stroke{color: c, width: 1.2}, from.angle(to), from.distance(to)
	for at := 0.0; at < length; at += dash + gap {
		s.lines = append(s.lines, []point{from.toward(angle, at), from.toward(angle, min(at+dash, length))})
	}
	return s
}

// ring returns the corners of a regular polygon, the first at the top.
func ring(centre point, radius float64, corners int) []point {
	points := make([]point, corners)
	for i := range points {
		points[i] = centre.toward(2*math.Pi*float64(i)/float64(corners)-math.Pi/2, radius)
	}
	return points
}

// mark is one point of a cloud or a series.
type mark struct {
	at      point
	radius  float64
	style   Style
	opacity float64
}

func (m mark) shape() shape {
	p := polygon{fill: faded(m.style.Color, m.opacity)}
	if m.style.Shape == Circle {
		p.corners = ring(m.at, m.radius, 20)
	}
	for _, corner := range Palette.Outlines[m.style.Shape] {
		p.corners = append(p.corners, point{m.at.x + m.radius*corner[0], m.at.y + m.radius*corner[1]})
	}
	if m.style.Hollow {
		return line(p.fill, min(1.3, m.radius/3), append(p.corners, p.corners[0])...)
	}
	return p
}
