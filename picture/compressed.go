package picture

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Compressed is an image in low-rank form. It never changes, and is safe for
// concurrent use.
type Compressed struct {
	facts   facts
	weights []float64 // one for each component, matrix after matrix
	entries []int16   // for each component its left vector, and then its right one
	alpha   []uint16
	file    []byte
}

// facts is what meta.json holds.
type facts struct {
	raster.Layout
	Alpha bool    `json:"alpha"`
	Ranks []int   `json:"ranks"`
	MSE   float64 `json:"mse"`
}

// Size returns the width and the height in pixels.
func (c *Compressed) Size() (width, height int) { return c.facts.Width, c.facts.Height }

// Bits returns the depth of a sample: 8 or 16.
func (c *Compressed) Bits() int { return c.facts.Bits }

// HasAlpha reports whether any pixel is less than opaque.
func (c *Compressed) HasAlpha() bool { return c.facts.Alpha }

// Ranks returns the rank of each matrix: one for a grey image, and for a colour
// one those of the brightness and the two colour differences.
func (c *Compressed) Ranks() []int { return slices.Clone(c.facts.Ranks) }

// K returns the largest of the ranks.
func (c *Compressed) K() int { return slices.Max(c.facts.Ranks) }

// PSNR returns 10 log₁₀(white²/e) in decibels, where e is the mean squared error
// of the grey or colour samples that [Compressed.Restore] gives. It is infinite
// if they are exact.
func (c *Compressed) PSNR() float64 {
	return 20*math.Log10(c.facts.Peak()) - 10*math.Log10(c.facts.MSE)
}

// Bytes returns the size of the file that [Compressed.Save] writes.
func (c *Compressed) Bytes() int64 { return int64(len(c.file)) }

// RestoreOptions configure [Compressed.Restore].
type RestoreOptions struct {
	Threads int   // 0 for every processor
	Memory  int64 // in bytes; 0 for three quarters of the machine's
}

// Restore returns the image at its own depth: an [*image.Gray] or
// [*image.Gray16] if it is grey and opaque, and otherwise an [*image.NRGBA] or
// [*image.NRGBA64].
func (c *Compressed) Restore(ctx context.Context, opts RestoreOptions) (image.Image, error) {
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	if err := run.Check(ctx, "restoring the image", c.facts.toRestore(len(c.weights))); err != nil {
		return nil, err
	}
	r, err := c.restore(ctx, opts.Threads)
	if err != nil {
		return nil, err
	}
	run.Leave(ctx, raster.ImageBytes(r.Layout, r.Alpha != nil))
	return r.Image(), nil
}

// factors returns the left factor, with the weights, and the right one of rank
// components from the first.
func (c *Compressed) factors(first, rank int) (*matrix.Dense[float64], *blas.Packed[float64]) {
	width, height := c.Size()
	left, right := matrix.NewDense[float64](height, rank, nil), matrix.NewDense[float64](rank, width, nil)
	for i := range rank {
		entries := c.entries[(first+i)*(height+width):]
		for y, v := range entries[:height] {
			left.Data[y*rank+i] = c.weights[first+i] * float64(v)
		}
		for x, v := range entries[height:][:width] {
			right.Data[i*width+x] = float64(v)
		}
	}
	return left, blas.Prepack(blas.N, right)
}

func (c *Compressed) restore(ctx context.Context, threads int) (*raster.Raster, error) {
	r, mix, peak := raster.New(c.facts.Layout), mixture(c.facts.Channels), c.facts.Peak()
	r.Alpha = c.alpha
	lefts, rights := make([]*matrix.Dense[float64], r.Channels), make([]*blas.Packed[float64], r.Channels)
	first := 0
	for i, rank := range c.facts.Ranks {
		lefts[i], rights[i] = c.factors(first, rank)
		first += rank
	}
	scratch := make([][]float64, run.Workers(ctx, threads, shape(r.Layout).strip()))
	return r, par.Try(ctx, len(scratch), par.Pieces(r.Height, strip), func(worker, task int) error {
		from, to := task*strip, min((task+1)*strip, r.Height)
		pixels := (to - from) * r.Width
		planes := slices.Grow(scratch[worker], r.Channels*pixels)
		scratch[worker], planes = planes, planes[:r.Channels*pixels]
		for i, left := range lefts {
			blas.GemmPacked(1, 1, left.Slice(from, to, 0, left.Cols), rights[i], 0, matrix.NewDense(to-from, r.Width, planes[i*pixels:][:pixels]))
		}
		samples := r.Colour[from*r.Width*r.Channels:]
		for channel := range r.Channels {
			for at := range pixels {
				v := 0.5
				for i, shares := range mix {
					v += shares[channel] * planes[i*pixels+at]
				}
				if v >= 1 {
					samples[at*r.Channels+channel] = uint16(min(v, peak))
				}
			}
		}
		return nil
	})
}
