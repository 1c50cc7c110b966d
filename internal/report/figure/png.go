package figure

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// density is the pixels of a PNG to each unit of length, enough for print.
const density = 3

// WritePNG writes the drawing as a PNG file.
func (d *Drawing) WritePNG(w io.Writer) error {
	c := canvas{image: image.NewRGBA(image.Rect(0, 0, int(density*d.Width), int(density*d.Height)))}
	draw.Draw(c.image, c.image.Rect, image.White, image.Point{}, draw.Src)
	for _, s := range append(d.Points.marks(), d.shapes...) {
		s.paint(&c)
	}
	return png.Encode(w, c.image)
}

type canvas struct {
	image  *image.RGBA
	raster vector.Rasterizer
	glyphs sfnt.Buffer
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

func (m mark) paint(c *canvas) { m.polygon().paint(c) }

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
	face, pen := typefaces()[t.bold], -float64(t.anchor)*t.width()
	place := func(p fixed.Point26_6) point {
		along, down := pen+t.size*float64(p.X)/float64(em), t.drop()+t.size*float64(p.Y)/float64(em)
		if t.upward {
			return point{t.at.x + down, t.at.y - along}
		}
		return point{t.at.x + along, t.at.y + down}
	}
	for _, r := range t.text {
		index, advance := glyph(face, &c.glyphs, r)
		segments, _ := face.LoadGlyph(&c.glyphs, index, em, nil) // every glyph of the Go fonts loads
		c.fill(t.color, flatten(segments, place)...)
		pen += advance * t.size
	}
}

// flatten turns the outline of a TrueType glyph, whose curves are quadratic, into polygons.
func flatten(segments sfnt.Segments, place func(fixed.Point26_6) point) (outlines [][]point) {
	const steps = 6
	for _, s := range segments {
		if s.Op == sfnt.SegmentOpMoveTo {
			outlines = append(outlines, nil)
		}
		outline := &outlines[len(outlines)-1]
		if s.Op != sfnt.SegmentOpQuadTo {
			*outline = append(*outline, place(s.Args[0]))
			continue
		}
		from, control, to := (*outline)[len(*outline)-1], place(s.Args[0]), place(s.Args[1])
		for step := range steps {
			t := float64(step+1) / steps
			a, b, c := (1-t)*(1-t), 2*t*(1-t), t*t
			*outline = append(*outline, point{a*from.x + b*control.x + c*to.x, a*from.y + b*control.y + c*to.y})
		}
	}
	return outlines
}
