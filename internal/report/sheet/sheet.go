// Package sheet lays pictures out in a grid, each over its caption.
package sheet

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/dataset/raster"
)

// Tile is a picture and the line of text under it.
type Tile struct {
	Image   image.Image
	Caption string
}

// The sizes, in pixels.
const (
	smallest, largest = 112, 640 // the longer side of a picture as it is drawn
	gap, textSize     = 12, 14
	captionHeight     = 22
	band              = 32 // how many rows or columns are shrunk at a time
)

// drawnSize enlarges a small picture a whole number of times, so that its pixels
// stay sharp, and shrinks a large one.
func drawnSize(size image.Point) image.Point {
	long := max(size.X, size.Y, 1)
	if long <= largest {
		return size.Mul((smallest + long - 1) / long)
	}
	return image.Pt(max(1, size.X*largest/long), max(1, size.Y*largest/long))
}

// Shrink returns a picture no larger than it will be drawn, to save memory.
func Shrink(img image.Image) image.Image {
	size := drawnSize(img.Bounds().Size())
	if size.X >= img.Bounds().Dx() && size.Y >= img.Bounds().Dy() {
		return img
	}
	// The scaler takes 32 bytes for each pixel between its two passes, so it gets
	// one direction and one band at a time.
	all := img.Bounds()
	narrow, small := image.NewRGBA(image.Rect(0, all.Min.Y, size.X, all.Max.Y)), image.NewRGBA(image.Rectangle{Max: size})
	for y := all.Min.Y; y < all.Max.Y; y += band {
		end := min(y+band, all.Max.Y)
		draw.CatmullRom.Scale(narrow, image.Rect(0, y, size.X, end), img, image.Rect(all.Min.X, y, all.Max.X, end), draw.Src, nil)
	}
	for x := 0; x < size.X; x += band {
		end := min(x+band, size.X)
		draw.CatmullRom.Scale(small, image.Rect(x, 0, end, size.Y), narrow, image.Rect(x, all.Min.Y, end, all.Max.Y), draw.Src, nil)
	}
	return small
}

// Memory returns the bytes that a sheet of so many pictures of a size takes: the
// tiles, the page, and the work of shrinking one.
func Memory(size image.Point, tiles int) float64 {
	drawn := drawnSize(size)
	cell := (max(drawn.X, 2*smallest) + gap) * (drawn.Y + captionHeight + gap)
	const weights = 4 * 16 // the scaler's, for each pixel along a side
	shrinking := size.Y*(4*drawn.X+32*min(band, drawn.X)) + weights*(size.X+size.Y)
	return 4*float64(tiles)*float64(min(drawn.X*drawn.Y, size.X*size.Y)+cell) + float64(shrinking)
}

// Draw returns a sheet of tiles, at least one and all of one size, in rows of so
// many columns.
func Draw(tiles []Tile, columns int) (image.Image, error) {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: textSize, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return nil, err
	}
	defer face.Close()
	size := drawnSize(tiles[0].Image.Bounds().Size())
	width := size.X
	for _, tile := range tiles {
		width = max(width, min(font.MeasureString(face, tile.Caption).Ceil(), 2*smallest))
	}
	columns = min(columns, len(tiles))
	cell := image.Pt(width+gap, size.Y+captionHeight+gap)
	page := image.NewRGBA(image.Rect(0, 0, columns*cell.X+gap, (len(tiles)+columns-1)/columns*cell.Y+gap))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: page, Src: image.NewUniform(color.Gray{Y: 0x20}), Face: face}
	for i, tile := range tiles {
		left, top := gap+i%columns*cell.X, gap+i/columns*cell.Y
		place, img := image.Rectangle{Max: size}.Add(image.Pt(left+(width-size.X)/2, top)), Shrink(tile.Image)
		draw.Draw(page, place.Inset(-1), image.NewUniform(color.Gray{Y: 0xc8}), image.Point{}, draw.Src)
		draw.Draw(page, place, chequer{image.White}, place.Min, draw.Src)
		draw.NearestNeighbor.Scale(page, place, img, img.Bounds(), draw.Over, nil)
		caption := fitText(face, tile.Caption, width)
		pen.Dot = fixed.P(left+(width-pen.MeasureString(caption).Ceil())/2, top+size.Y+textSize+4)
		pen.DrawString(caption)
	}
	return page, nil
}

// fitText cuts the middle out of a text until it is narrow enough.
func fitText(face font.Face, text string, width int) string {
	runes := []rune(text)
	for keep := min(len(runes)/2, width); keep > 0 && font.MeasureString(face, text).Ceil() > width; keep-- {
		text = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return text
}

// chequer is the boundless pattern that shows where a picture is transparent.
type chequer struct{ image.Image }

func (chequer) At(x, y int) color.Color { return color.Gray{Y: uint8(0xff - 0x22*((x/8+y/8)%2))} }

// Values draws a row of numbers, with black for low and white for high. A NaN
// is black.
func Values(row []float64, shape raster.Layout, low, high float64) image.Image {
	shape.Bits = 8
	r := raster.New(shape)
	for i, v := range row {
		if level := math.Round(255 * (v - low) / (high - low)); level > 0 {
			r.Colour[i] = uint16(min(level, 255))
		}
	}
	return r.Image()
}

// Signed draws a component. With one channel, positive entries are red and
// negative ones blue, around white; with three, zero is middle grey.
func Signed(row []float64, shape raster.Layout) image.Image {
	peak := max(math.SmallestNonzeroFloat64, floats.Norm(row, math.Inf(1)))
	if shape.Channels == 3 {
		return Values(row, shape, -peak, peak)
	}
	colours := make([]float64, 0, 3*len(row))
	for _, v := range row {
		full := [3]float64{0.70, 0.09, 0.17}
		if v < 0 {
			full = [3]float64{0.13, 0.40, 0.67}
		}
		for _, level := range full {
			colours = append(colours, 1-(1-level)*math.Abs(v)/peak)
		}
	}
	shape.Channels = 3
	return Values(colours, shape, 0, 1)
}
