// Package picture compresses an image into quantized low-rank factors.
//
// A grey image is one matrix. A colour image is three, its brightness and two
// colour differences, which are orthonormal mixtures of red, green and blue, so
// that an error is the same size in either basis. Each is cut to its largest
// singular values, and their vectors are rounded to whole numbers. Alpha is kept
// exactly.
//
// It shows what the SVD keeps. At the same size, JPEG is much better.
package picture

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a compression. Give at most one aim; with none, the rank
// is 50 or all that the image has.
type Options struct {
	// K is the rank of each matrix. Rounding then adds about 3% to the squared
	// error, and components that it would swamp are left out.
	K int
	// PSNR is the least peak signal-to-noise ratio in decibels, and Bytes the
	// largest file. Either chooses the ranks and the rounding together.
	PSNR  float64
	Bytes int64

	Seed     uint64 // for the Krylov engine's start
	Threads  int    // 0 for every processor; the result does not depend on it
	Memory   int64  // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) check(l raster.Layout) error {
	switch most := min(l.Width, l.Height); {
	case o.K < 0 || o.K > most:
		return matrix.OptionErrorf("K", "%d is out of range; an image of %d x %d pixels has ranks 1 to %d", o.K, l.Width, l.Height, most)
	case !(o.PSNR >= 0) || math.IsInf(o.PSNR, 0):
		return matrix.OptionErrorf("PSNR", "%g is not a positive number of decibels", o.PSNR)
	case o.Bytes < 0:
		return matrix.OptionErrorf("Bytes", "%d is negative", o.Bytes)
	case o.K > 0 && o.PSNR > 0:
		return matrix.OptionErrorf("PSNR", "the rank is given already; choose one aim")
	case o.Bytes > 0 && (o.K > 0 || o.PSNR > 0):
		return matrix.OptionErrorf("Bytes", "another aim is given already; choose one")
	}
	return nil
}

// Compress returns an image of at most 120 million pixels in low-rank form. An
// aim that cannot be met is a [*matrix.OptionError] that gives the nearest one.
func Compress(ctx context.Context, img image.Image, opts Options) (*Compressed, error) {
	if img == nil {
		return nil, &matrix.ShapeError{Problem: "the image is nil"}
	}
	layout := raster.LayoutOf(img.ColorModel(), img.Bounds().Dx(), img.Bounds().Dy())
	if err := raster.CheckSize(layout.Width, layout.Height); err != nil {
		return nil, err
	}
	if err := opts.check(layout); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	samples := shape(layout).samples()
	run.Foresee(ctx, opts.Need(image.Config{ColorModel: img.ColorModel(), Width: layout.Width, Height: layout.Height})-samples)
	if err := run.Take(ctx, task, samples); err != nil {
		return nil, err
	}
	c, err := newEncoder(raster.From(opts.Threads, img, layout), opts).compress(ctx)
	if err != nil {
		return nil, err
	}
	run.Leave(ctx, c.size())
	return c, nil
}

func (e *encoder) compress(ctx context.Context) (*Compressed, error) {
	switch opts := e.opts; {
	case opts.PSNR > 0:
		return e.toPSNR(ctx)
	case opts.Bytes > 0:
		return e.toBytes(ctx)
	case opts.K == 0:
		return e.toRank(ctx, min(solve.DefaultK, e.source.Width, e.source.Height))
	}
	return e.toRank(ctx, e.opts.K)
}

func (e *encoder) toRank(ctx context.Context, k int) (*Compressed, error) {
	var discarded, last float64
	for i := range e.planes {
		if err := e.decompose(ctx, i, k); err != nil {
			return nil, err
		}
		p := e.planes[i]
		discarded, last = discarded+p.discarded, max(last, p.values[k-1])
	}
	// Rounding an entry adds step²/12 to the squared error.
	const share = 0.03
	step := math.Sqrt(12 * share * discarded / float64(k*len(e.planes)*e.length()))
	c, err := e.quantize(ctx, max(finestStep, min(step, last/e.worth(2))))
	if err != nil {
		return nil, err
	}
	return c, c.encode()
}

func (e *encoder) toPSNR(ctx context.Context) (*Compressed, error) {
	aim, noise := e.opts.PSNR, e.source.Peak()*math.Pow(10, -e.opts.PSNR/20)
	c, met, err := e.search(ctx, 4*noise, +1, func(c *Compressed) (float64, error) { return (c.PSNR() - aim) * math.Ln10 / 20, nil })
	switch {
	case err != nil:
		return nil, err
	case !met:
		return nil, matrix.OptionErrorf("PSNR", "%g dB is out of reach; this image allows %.1f at most", aim, math.Floor(10*c.PSNR())/10)
	}
	return c, c.encode()
}

func (e *encoder) toBytes(ctx context.Context) (*Compressed, error) {
	aim := e.opts.Bytes
	c, met, err := e.search(ctx, e.source.Peak()/4, -1, func(c *Compressed) (float64, error) {
		err := c.encode()
		return math.Log(float64(aim) / float64(c.Bytes())), err
	})
	switch {
	case err != nil:
		return nil, err
	case !met:
		return nil, matrix.OptionErrorf("Bytes", "%d is too few; this image takes %d at least", aim, c.Bytes())
	}
	return c, nil
}

// trial is the result at the step exp(at), which meets the aim if slack ≥ 0.
type trial struct {
	result    *Compressed
	at, slack float64
}

// search finds the step at which the slack, the logarithm of a ratio, is just
// above 0. It falls about as fast as the step's logarithm moves in direction. If
// no step meets the aim, search returns the result that came nearest.
func (e *encoder) search(ctx context.Context, start, direction float64, slack func(*Compressed) (float64, error)) (c *Compressed, met bool, err error) {
	const (
		enough     = 0.005 // 0.04 dB, or 0.5% of the bytes
		mostTrials = 40
	)
	if err := e.reach(ctx, max(start, finestStep)); err != nil {
		return nil, false, err
	}
	largest := slices.Max(e.leadingValues())
	low, high := math.Log(finestStep), math.Log(max(finestStep, largest/e.worth(1.001)))
	var good, bad trial
	at, stride := min(max(math.Log(start), low), high), 0.02
	for n := range mostTrials {
		e.opts.Progress.Report("fitting the aim", n, 0)
		if err := e.reach(ctx, math.Exp(at)); err != nil {
			return nil, false, err
		}
		t := trial{at: at}
		if t.result, err = e.quantize(ctx, math.Exp(at)); err == nil {
			t.slack, err = slack(t.result)
		}
		if err != nil {
			return nil, false, err
		}
		if t.slack >= 0 {
			good = t
		} else {
			bad = t
		}
		// No file is better than an exact one.
		if t.slack >= 0 && (t.slack < enough || direction < 0 && t.result.facts.MSE == 0) {
			break
		}
		if good.result == nil || bad.result == nil {
			move := math.Copysign(min(max(math.Abs(t.slack), stride), 1), t.slack*direction)
			if at, stride = min(max(at+move, low), high), 2*stride; at == t.at {
				break
			}
			continue
		}
		if math.Abs(good.at-bad.at) < enough/4 {
			break
		}
		share := 0.5
		if !math.IsInf(good.slack, 0) {
			share = min(max((good.slack-enough/2)/(good.slack-bad.slack), 0.2), 0.8)
		}
		at = good.at + share*(bad.at-good.at)
	}
	if good.result == nil {
		return bad.result, false, nil
	}
	return good.result, true, nil
}
