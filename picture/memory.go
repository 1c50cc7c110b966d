package picture

import (
	"cmp"
	"image"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const task = "compressing the image"

// strip is how many rows of pixels are restored at a time.
const strip = 32

// shape is an image's layout, whose methods return bytes.
type shape raster.Layout

func (s shape) pixels() float64 { return float64(s.Width) * float64(s.Height) }

// samples is a raster with its alpha.
func (s shape) samples() float64 { return 2 * float64(s.Channels+1) * s.pixels() }

// vectors is k pairs of singular vectors.
func (s shape) vectors(k int) float64 { return 8 * float64(k) * float64(s.Width+s.Height) }

// strip is what one thread restores in.
func (s shape) strip() float64 { return 8 * float64(s.Channels*min(strip, s.Height)*s.Width) }

// restoring is the samples and the factors of so many components, one of them
// twice while it is packed.
func (s shape) restoring(components int) float64 {
	return 2*float64(s.Channels)*s.pixels() + s.strip() + s.vectors(2*components+16*s.Channels)
}

// trying is a restoration, beside the entries and the files of three trials.
func (s shape) trying(components int) float64 {
	return s.restoring(components) + 2*s.vectors(components) + 2*s.pixels()
}

// encoding is the peak of finding k components of each matrix and trying them,
// beside the samples and the vectors that are kept.
func (s shape) encoding(k int) float64 {
	svd := solve.Memory(solve.Problem{K: k, Left: true}, matrix.Schema{Rows: s.Height, Cols: s.Width})
	return max(8*s.pixels()+svd+s.vectors(2*k), s.trying(k*s.Channels))
}

// Need returns a Memory that is enough to compress an image of a size and colour
// model. It errs on the high side: an aim other than K may need every component.
func (o Options) Need(config image.Config) float64 {
	s := shape(raster.LayoutOf(config.ColorModel, config.Width, config.Height))
	k := min(s.Width, s.Height)
	if o.PSNR == 0 && o.Bytes == 0 {
		k = min(k, cmp.Or(o.K, solve.DefaultK))
	}
	return s.samples() + s.vectors(k*s.Channels) + s.encoding(k)
}

// size returns the bytes that c holds.
func (c *Compressed) size() float64 { return float64(2*len(c.entries) + 2*len(c.alpha) + cap(c.file)) }

// toRestore returns the bytes that Restore takes.
func (f facts) toRestore(components int) float64 {
	return shape(f.Layout).restoring(components) + raster.ImageBytes(f.Layout, f.Alpha)
}
