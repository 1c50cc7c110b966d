package figure

import (
	"image/color"
	"math"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.Round(0xff * opacity))
	return c
}

// The colours of data.
var (
	Blue   = rgb(0x0072b2)
	Orange = rgb(0xd55e00)
	Grey   = rgb(0xb4bac2)
)

var (
	white = rgb(0xffffff)
	ink   = rgb(0x1c2430)
	muted = rgb(0x596372)
)

// Style is how a point looks.
type Style struct {
	Color color.NRGBA
	// Outline has the corners of a marker with the area of the unit circle; it
	// is nil for that circle.
	Outline [][2]float64
}

// MaxGroups is the number of styles that can be told apart.
const MaxGroups = 12

// GroupStyle returns the style of a group. The first seven colours are from the
// palette of Okabe and Ito and the rest from Paul Tol's, both made for
// colour-blind readers; the shapes tell the closest of them apart.
func GroupStyle(group int) Style {
	colors := [MaxGroups]uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x332288, 0x44aa99, 0xcc6677}
	outlines := [][][2]float64{
		nil,
		{{0, -1.5}, {1.35, .85}, {-1.35, .85}},
		{{-.89, -.89}, {.89, -.89}, {.89, .89}, {-.89, .89}},
		{{0, -1.35}, {1.16, 0}, {0, 1.35}, {-1.16, 0}},
		{{0, 1.5}, {-1.35, -.85}, {1.35, -.85}},
	}
	return Style{rgb(colors[group]), outlines[group%len(outlines)]}
}

// Shades is the number of steps in a continuous scale.
const Shades = 48

// ShadeStyle returns a step of a continuous scale. It follows viridis, which
// grows lighter throughout, and stops short of the yellow that white would hide.
func ShadeStyle(step int) Style {
	stops := []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30}
	at := float64(step*(len(stops)-1)) / (Shades - 1)
	below := min(int(at), len(stops)-2)
	from, to := rgb(stops[below]), rgb(stops[below+1])
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (at-float64(below))*(float64(b)-float64(a))) }
	return Style{Color: color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}}
}

// Cloud is a set of points with several coordinates, of which a chart shows two.
type Cloud struct {
	Columns []Column
	Styles  []Style
	Style   []int    // for each point, an index into Styles
	Labels  []string // for each point
	Legend  Legend
}

// Column is one coordinate of every point. Its values are finite.
type Column struct {
	Name   string
	Values []float64
}

// Len returns the number of points.
func (c *Cloud) Len() int { return len(c.Style) }

// Radius returns the size of the points, which shrink as they crowd.
func (c *Cloud) Radius() float64 { return min(4, max(1.5, 11/math.Pow(float64(c.Len()), .22))) }

// Opacity returns that of the points, which fade as they crowd.
func (c *Cloud) Opacity() float64 { return min(.85, max(.55, 1.3-.2*math.Log10(float64(c.Len())))) }
