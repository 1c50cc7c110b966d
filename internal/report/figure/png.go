package figure

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/vector"
)

// density is the pixels of a PNG to each unit of length, enough for print.
const density = 3

// WritePNG writes the drawing as a PNG file.
func (d *Drawing) WritePNG(w io.Writer) error {
	c := canvas{image: image.NewRGBA(image.Rect(0, 0, int(density*d.Width), int(density*d.Height)))}
	draw.Draw(c.image, c.image.Rect, image.White, image.Point{}, draw.Src)
	for _, s := range d.shapes {
		s.paint(&c)
	}
	return png.Encode(w, c.image)
}

type canvas struct {
	image  *image.RGBA
	raster vector.Rasterizer
}

// fill paints outlines as one shape, working only on the pixels that they span.
func (c *canvas) fill(paint color.NRGBA, outlines ...[]point) {
	var area image.Rectangle
	for _, outline := range outlines {
		for _, p := range outline {
			x, y := int(density*p.x), int(density*p.y)
			area = area.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if area = area.Intersect(c.image.Rect); area.Empty() {
		return
	}
	c.raster.Reset(area.Dx(), area.Dy())
	for _, outline := range outlines {
		move := c.raster.MoveTo
		for _, p := range outline {
			move(float32(density*p.x-float64(area.Min.X)), float32(density*p.y-float64(area.Min.Y)))
			move = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	c.raster.Draw(c.image, area, image.NewUniform(paint), image.Point{})
}

func (p polygon) paint(c *canvas) { c.fill(p.fill, p.corners) }

func (m mark) paint(c *canvas) { m.shape().paint(c) }

func (s stroke) paint(c *canvas) {
	var outlines [][]point
	for _, points := range s.lines {
		for i := 1; i < len(points); i++ {
			from, to, half := points[i-1], points[i], s.width/2
			across := from.angle(to) + math.Pi/2
			outlines = append(outlines, []point{from.toward(across, half), from.toward(across, -half), to.toward(across, -half), to.toward(across, half)})
		}
	}
	c.fill(s.color, outlines...)
}

func (t text) paint(c *canvas) {
	setter, pen := t.setter(), -float64(t.anchor)*t.width()
	for _, l := range setter.letters(t.text) {
		outlines := setter.outlines(l)
		for _, outline := range outlines {
			for i, p := range outline {
				along, down := pen+t.size*p.x, t.drop()+t.size*p.y
				if outline[i] = (point{t.at.x + along, t.at.y + down}); t.upward {
					outline[i] = point{t.at.x + down, t.at.y - along}
				}
			}
		}
		c.fill(t.color, outlines...)
		pen += l.advance * t.size
	}
}
