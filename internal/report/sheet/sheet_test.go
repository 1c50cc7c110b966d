package sheet

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset/raster"
)

func TestDrawPlacesTilesAndCaptions(t *testing.T) {
	shape := raster.Layout{Width: 2, Height: 2, Channels: 1}
	page, err := Draw([]Tile{
		{Values([]float64{-5, 0, 2, math.NaN()}, shape, -2, 2), "first"},
		{Signed([]float64{3, -3, 0, 0}, shape), ""},
		{image.NewNRGBA(image.Rect(0, 0, 2, 2)), "clear"},
	}, 2)
	if err != nil {
		t.Fatal(err)
	}
	const across, down, half = smallest + gap, smallest + captionHeight + gap, smallest / 2
	if want := image.Rect(0, 0, 2*across+gap, 2*down+gap); page.Bounds() != want {
		t.Fatalf("the sheet is %v, want %v", page.Bounds(), want)
	}
	for at, want := range map[image.Point]color.RGBA{
		{0, 0}: {0, 0, 0, 255}, {half, 0}: {128, 128, 128, 255}, {0, half}: {255, 255, 255, 255}, {half, half}: {0, 0, 0, 255},
		{across, 0}: {179, 23, 43, 255}, {across + half, 0}: {33, 102, 171, 255}, {across, half}: {255, 255, 255, 255},
		{4, down}: {221, 221, 221, 255}, {12, down}: {255, 255, 255, 255},
	} {
		got := page.At(gap+at.X, gap+at.Y).(color.RGBA)
		if d := []int{int(got.R) - int(want.R), int(got.G) - int(want.G), int(got.B) - int(want.B)}; slices.Min(d) < -1 || slices.Max(d) > 1 {
			t.Errorf("the pixel at %v is %v, want %v", at, got, want)
		}
	}
	inked := func(left int) bool {
		for i := range smallest * (captionHeight - 2) {
			if page.At(gap+left+i%smallest, gap+smallest+2+i/smallest).(color.RGBA).R < 128 {
				return true
			}
		}
		return false
	}
	if !inked(0) || inked(across) {
		t.Error("the caption is not under its own picture")
	}
}

func TestLargePicturesAndLongCaptionsAreCut(t *testing.T) {
	for size, want := range map[image.Point]int{{3000, 2}: largest, {1, 200}: 2 * smallest} {
		page, err := Draw([]Tile{{image.NewGray(image.Rectangle{Max: size}), strings.Repeat("long ", 500)}}, 8)
		if err != nil || page.Bounds().Dx() != want+2*gap {
			t.Errorf("%v gives a sheet of %v, %v", size, page.Bounds(), err)
		}
	}
}
