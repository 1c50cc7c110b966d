// Package raster holds a picture as plain samples, whatever its colour model.
package raster

import (
	"image"
	"image/color"
	"slices"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// MaxPixels is the size of the largest picture that is taken.
const MaxPixels = 120_000_000

// CheckSize refuses a picture that is empty or has more than MaxPixels.
func CheckSize(width, height int) error {
	switch {
	case width < 1 || height < 1:
		return &matrix.ShapeError{Problem: "the image has no pixels"}
	case width > MaxPixels/height:
		return matrix.ShapeErrorf("the image is %d x %d pixels, and the limit is %d million; scale it down first", width, height, MaxPixels/1_000_000)
	}
	return nil
}

// Layout describes the samples of a picture.
type Layout = matrix.PixelLayout

// LayoutOf returns the layout that holds every colour of a model.
func LayoutOf(model color.Model, width, height int) Layout {
	l := Layout{Width: width, Height: height, Channels: 3, Bits: 8}
	if palette, ok := model.(color.Palette); ok {
		if !slices.ContainsFunc(palette, func(c color.Color) bool { r, g, b, _ := c.RGBA(); return r != g || g != b }) {
			l.Channels = 1
		}
		return l
	}
	if model == color.GrayModel || model == color.Gray16Model {
		l.Channels = 1
	}
	if model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
		l.Bits = 16
	}
	return l
}

// Raster is a picture, row by row from the top.
type Raster struct {
	Layout
	Colour []uint16 // Channels for each pixel, not multiplied by the alpha
	Alpha  []uint16 // one for each pixel, or nil if the picture is opaque
}

// New returns a black, opaque raster.
func New(l Layout) *Raster {
	return &Raster{Layout: l, Colour: make([]uint16, l.Width*l.Height*l.Channels)}
}

// From copies a picture into a layout of its own size.
func From(threads int, img image.Image, l Layout) *Raster {
	r, corner, at, shift := New(l), img.Bounds().Min, reader(img), 16-l.Bits
	if known, ok := img.(interface{ Opaque() bool }); !ok || !known.Opaque() {
		r.Alpha = make([]uint16, l.Width*l.Height)
	}
	par.Do(threads, l.Height, func(_, y int) {
		for x := range l.Width {
			c, i := at(corner.X+x, corner.Y+y), y*l.Width+x
			if l.Channels == 1 {
				r.Colour[i] = c.G >> shift
			} else {
				r.Colour[3*i], r.Colour[3*i+1], r.Colour[3*i+2] = c.R>>shift, c.G>>shift, c.B>>shift
			}
			if r.Alpha != nil {
				r.Alpha[i] = c.A >> shift
			}
		}
	})
	if peak := uint16(l.Peak()); !slices.ContainsFunc(r.Alpha, func(a uint16) bool { return a != peak }) {
		r.Alpha = nil
	}
	return r
}

// reader returns the colours of a picture. Where they are stored without the
// alpha multiplied in, it takes them as they are, which loses nothing.
func reader(img image.Image) func(x, y int) color.NRGBA64 {
	switch img := img.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(img.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return img.NRGBA64At
	case *image.Paletted, *image.NYCbCrA:
	case image.RGBA64Image:
		return func(x, y int) color.NRGBA64 {
			c := img.RGBA64At(x, y)
			if c.A == 0xffff {
				return color.NRGBA64(c)
			}
			return straight(c)
		}
	}
	return func(x, y int) color.NRGBA64 { return straight(img.At(x, y)) }
}

func widen(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{R: 0x101 * uint16(c.R), G: 0x101 * uint16(c.G), B: 0x101 * uint16(c.B), A: 0x101 * uint16(c.A)}
}

func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return widen(c)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// Flatten lays the picture on white, and drops its alpha.
func (r *Raster) Flatten() {
	peak := uint32(r.Peak())
	for i, alpha := range r.Alpha {
		for c, v := range r.Colour[i*r.Channels:][:r.Channels] {
			r.Colour[i*r.Channels+c] = uint16(peak - ((peak-uint32(v))*uint32(alpha)+peak/2)/peak)
		}
	}
	r.Alpha = nil
}

// ImageBytes returns the size of what [Raster.Image] makes of a layout.
func ImageBytes(l Layout, alpha bool) float64 {
	size := float64(l.Width) * float64(l.Height) * float64(l.Bits/8)
	if l.Channels > 1 || alpha {
		return 4 * size
	}
	return size
}

// Image returns the picture as an [*image.Gray] or [*image.NRGBA], or their
// kinds of 16 bits.
func (r *Raster) Image() image.Image {
	bounds, size, count := image.Rect(0, 0, r.Width, r.Height), r.Bits/8, 1
	if r.Channels > 1 || r.Alpha != nil {
		count = 4
	}
	pix, step, peak := make([]uint8, 0, size*count*r.Width*r.Height), r.Channels/3, uint16(r.Peak())
	for i := range r.Width * r.Height {
		from := r.Colour[i*r.Channels:]
		pixel := [4]uint16{from[0], from[step], from[2*step], peak}
		if r.Alpha != nil {
			pixel[3] = r.Alpha[i]
		}
		for _, v := range pixel[:count] {
			if size == 2 {
				pix = append(pix, uint8(v>>8))
			}
			pix = append(pix, uint8(v))
		}
	}
	switch stride := len(pix) / r.Height; stride / r.Width {
	case 1:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case 2:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case 4:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	default:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	}
}
