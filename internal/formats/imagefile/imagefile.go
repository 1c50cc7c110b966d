// Package imagefile reads pictures the right way up, and writes them.
package imagefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif" // each of these registers its decoder
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	_ "golang.org/x/image/bmp" // and so do these
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/run"
)

var formats = map[string]string{
	".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".bmp": "bmp", ".tif": "tiff", ".tiff": "tiff", ".webp": "webp",
}

// Format returns the format that a file's extension stands for, or "".
func Format(name string) string { return formats[strings.ToLower(filepath.Ext(name))] }

// Named reports whether a file's extension is that of a picture that can be read.
func Named(name string) bool { return Format(name) != "" }

// Header returns a picture's layout as it is stored, before any rotation, and
// refuses one that is too large. It reads little more than the header.
func Header(r io.Reader) (raster.Layout, error) {
	config, _, err := image.DecodeConfig(r)
	if err != nil {
		return raster.Layout{}, explain(err)
	}
	return raster.LayoutOf(config.ColorModel, config.Width, config.Height), raster.CheckSize(config.Width, config.Height)
}

func explain(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("it is not a PNG, JPEG, GIF, BMP, TIFF or WebP image; save it as PNG")
	}
	// The cause is not wrapped, lest an unexpected end be taken for the end of the data.
	return fmt.Errorf("the image cannot be read (%s); it is damaged, cut short or of a rare kind, so save it again as PNG", err.Error())
}

// Options configure [Read].
type Options struct {
	Channels, Bits int // the least that the result has
	Threads        int
	IgnoreKey      bool    // the transparent value of a grey PNG is a value like any other
	Drawn          float64 // the bytes that the caller has set aside for the work
}

// Memory returns the bytes that [Read] takes beside the file's own: the decoder's
// pixels, the samples with their alpha, and those turned.
func Memory(l raster.Layout, leastChannels int) float64 {
	return float64(l.Width*l.Height) * float64(l.Bits/2+4*(max(l.Channels, leastChannels)+1))
}

// Read decodes a picture and turns it as its Exif orientation says.
func Read(ctx context.Context, r io.Reader, opts Options) (*raster.Raster, error) {
	var file bytes.Buffer
	layout, err := Header(io.TeeReader(r, &file))
	if err != nil {
		return nil, err
	}
	size := int64(0)
	if stored, ok := r.(fs.File); ok {
		if info, err := stored.Stat(); err == nil {
			size = info.Size()
		}
	}
	if err := run.Check(ctx, "reading the image", Memory(layout, opts.Channels)+float64(size)-opts.Drawn); err != nil {
		return nil, err
	}
	file.Grow(max(0, int(size)-file.Len()) + bytes.MinRead)
	if _, err := file.ReadFrom(r); err != nil {
		return nil, err
	}
	img, format, err := image.Decode(bytes.NewReader(file.Bytes()))
	if err != nil {
		return nil, explain(err)
	}
	if format == "webp" {
		stretchVideoRange(img)
	}
	if format == "tiff" {
		if isStack(file.Bytes()) {
			return nil, errStack
		}
		correctFax(img, file.Bytes())
	}
	// The decoder gives a grey PNG with a transparent value in colour.
	_, paletted := img.(*image.Paletted)
	keyed := format == "png" && layout.Channels == 1 && !paletted
	// The pixels may be richer than the header said, or a frame smaller.
	layout = raster.LayoutOf(img.ColorModel(), img.Bounds().Dx(), img.Bounds().Dy())
	if err := raster.CheckSize(layout.Width, layout.Height); err != nil {
		return nil, err
	}
	if keyed {
		layout.Channels = 1
	}
	layout.Channels, layout.Bits = max(layout.Channels, opts.Channels), max(layout.Bits, opts.Bits)
	picture := raster.From(opts.Threads, img, layout)
	if keyed && opts.IgnoreKey {
		picture.Alpha = nil
	}
	return orient(picture, orientationOf(format, file.Bytes())), nil
}

// stretchVideoRange corrects a lossy WebP. Its brightness runs from 16 to 235 and
// its colour differences from 16 to 240 (ITU-R BT.601), but the decoder passes
// them on as if they were JPEG's, from 0 to 255, which looks washed out.
func stretchVideoRange(img image.Image) {
	planes, lossy := img.(*image.YCbCr)
	if veiled, ok := img.(*image.NYCbCrA); ok {
		planes, lossy = &veiled.YCbCr, true
	}
	if !lossy {
		return
	}
	stretch := func(plane []uint8, zero, span, newZero float64) {
		for i, v := range plane {
			plane[i] = uint8(min(max((float64(v)-zero)*255/span+newZero+0.5, 0), 255))
		}
	}
	stretch(planes.Y, 16, 219, 0)
	stretch(planes.Cb, 128, 224, 128)
	stretch(planes.Cr, 128, 224, 128)
}

// CanWrite reports a name that [Write] does not take.
func CanWrite(name string) error {
	if name != "-" && Format(name) != "png" && Format(name) != "jpeg" {
		return fmt.Errorf("%s: a picture is written as .png or .jpg", name)
	}
	return nil
}

// Write encodes a picture as PNG, or as JPEG if the name says so. A JPEG has 8
// bits and no alpha, so the picture is laid on white.
func Write(w io.Writer, name string, img image.Image) error {
	if Format(name) != "jpeg" {
		return png.Encode(w, img)
	}
	layout := raster.LayoutOf(img.ColorModel(), img.Bounds().Dx(), img.Bounds().Dy())
	if max(layout.Width, layout.Height) >= 1<<16 {
		return fmt.Errorf("%s: a side of a JPEG is at most 65,535 pixels; write a .png", name)
	}
	var flat image.Image = onWhite{img}
	if layout.Channels == 1 { // the encoder knows a grey picture by its type
		grey := image.NewGray(img.Bounds())
		draw.Draw(grey, grey.Rect, flat, grey.Rect.Min, draw.Src)
		flat = grey
	}
	return jpeg.Encode(w, flat, &jpeg.Options{Quality: 95})
}

// onWhite is a picture laid on white, pixel by pixel as it is read.
type onWhite struct{ image.Image }

func (p onWhite) At(x, y int) color.Color {
	r, g, b, a := p.Image.At(x, y).RGBA()
	white := 0xffff - a
	return color.RGBA64{R: uint16(r + white), G: uint16(g + white), B: uint16(b + white), A: 0xffff}
}
