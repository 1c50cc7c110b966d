package summary

import (
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/picture"
)

type imageResult struct {
	Width      int      `json:"width"`
	Height     int      `json:"height"`
	Channels   int      `json:"channels"`
	Bits       int      `json:"bits"`
	Alpha      bool     `json:"alpha"`
	K          int      `json:"k"`
	Ranks      []int    `json:"ranks"`
	PSNR       *float64 `json:"psnr"` // null if the picture is exact
	Bytes      int64    `json:"bytes"`
	InputBytes int64    `json:"input_bytes,omitempty"`

	quality string
}

// Image describes a compressed picture, whose input had so many bytes, or 0.
func Image(c *picture.Compressed, inputBytes int64) Result {
	width, height := c.Size()
	return imageResult{
		Width: width, Height: height, Channels: len(c.Ranks()), Bits: c.Bits(), Alpha: c.HasAlpha(), K: c.K(), Ranks: c.Ranks(),
		PSNR: finiteOrNull(c.PSNR()), Bytes: c.Bytes(), InputBytes: inputBytes, quality: Decibels(c.PSNR()),
	}
}

// Decibels writes a peak signal-to-noise ratio.
func Decibels(psnr float64) string {
	if math.IsInf(psnr, 1) {
		return "exact"
	}
	return fmt.Sprintf("%.2f dB", psnr)
}

func (r imageResult) print(p *page) {
	kind, rank := "grey", fmt.Sprint(r.K)
	if r.Channels == 3 {
		kind, rank = "colour", fmt.Sprintf("%d for brightness, %d and %d for colour", r.Ranks[0], r.Ranks[1], r.Ranks[2])
	}
	if r.Alpha {
		kind += " with alpha"
	}
	size := fmt.Sprintf("%s, %.3g bits a pixel", run.Counted(int(r.Bytes), "byte"), 8*float64(r.Bytes)/float64(r.Width*r.Height))
	if r.InputBytes > 0 {
		size += fmt.Sprintf(", %s of the input", percent(float64(r.Bytes)/float64(r.InputBytes)))
	}
	p.linef("Image of %d x %d pixels (%s, %d bits)", r.Width, r.Height, kind, r.Bits)
	p.blank()
	p.table("l", [][]string{{"rank", rank}, {"PSNR", r.quality}, {"size", size}})
}
