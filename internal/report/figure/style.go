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
	Sky    = rgb(0x56b4e9)
	Orange = rgb(0xd55e00)
	Plum   = rgb(0x882255)
	Grey   = rgb(0xb4bac2)
	Slate  = rgb(0x3d4756)
)

var (
	white = rgb(0xffffff)
	ink   = rgb(0x1c2430)
	muted = rgb(0x596372)
)

// Style is how a point looks.
type Style struct {
	Color  color.NRGBA `json:"color"`
	Shape  Shape       `json:"shape"`
	Hollow bool        `json:"hollow"`
}

// Shape is a place among the outlines of the [Palette].
type Shape int

// The shapes that have a use of their own.
const (
	Circle  Shape = 0
	Square  Shape = 2
	Diamond Shape = 3
)

// How many colours and shapes can be told apart, and the shapes that go with colours.
const (
	MaxGroups   = 12
	MaxShapes   = 8
	plainShapes = 5
)

// Palette has the styles of groups and numbers.
var Palette = struct {
	// The first seven colours are from the palette of Okabe and Ito and the rest
	// from Paul Tol's, both made for colour-blind readers.
	Colors [MaxGroups]uint32 `json:"colors"`
	// Outlines have about the area of the unit circle, which itself has none.
	Outlines [MaxShapes][][2]float64 `json:"outlines"`
	Plain    int                     `json:"plain"`
	// Scale follows viridis, which grows lighter throughout. White would hide its last stop.
	Scale []uint32 `json:"scale"`
}{
	Colors: [...]uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x332288, 0x44aa99, 0xcc6677},
	Outlines: [...][][2]float64{
		nil,
		{{0, -1.5}, {1.35, .85}, {-1.35, .85}},
		{{-.89, -.89}, {.89, -.89}, {.89, .89}, {-.89, .89}},
		{{0, -1.35}, {1.16, 0}, {0, 1.35}, {-1.16, 0}},
		{{0, 1.5}, {-1.35, -.85}, {1.35, -.85}},
		fourfold([2]float64{-.38, -1.3}, [2]float64{.38, -1.3}, [2]float64{.38, -.38}),
		fourfold([2]float64{0, -.54}, [2]float64{.65, -1.19}, [2]float64{1.19, -.65}),
		{{0, -1.6}, {.39, -.53}, {1.52, -.49}, {.63, .2}, {.94, 1.29}, {0, .66}, {-.94, 1.29}, {-.63, .2}, {-1.52, -.49}, {-.39, -.53}},
	},
	Plain: plainShapes,
	Scale: []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
}

// fourfold repeats corners at each quarter turn.
func fourfold(corners ...[2]float64) [][2]float64 {
	for i := range 3 * len(corners) {
		corners = append(corners, [2]float64{-corners[i][1], corners[i][0]})
	}
	return corners
}

// GroupColor returns the colour at a place in the palette.
func GroupColor(place int) color.NRGBA { return rgb(Palette.Colors[place%MaxGroups]) }

// Shade returns the colour of a continuous scale, from 0 to 1.
func Shade(share float64) color.NRGBA {
	stops := Palette.Scale[:len(Palette.Scale)-1]
	at := share * float64(len(stops)-1)
	below := min(int(at), len(stops)-2)
	from, to := rgb(stops[below]), rgb(stops[below+1])
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (at-float64(below))*(float64(b)-float64(a))) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}
