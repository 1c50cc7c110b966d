package picture

import (
	"context"
	"fmt"
	"math"
	"sort"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// mixture returns how much of each channel goes into each matrix. Its rows are
// orthonormal, so its transpose undoes it.
func mixture(channels int) [][]float64 {
	if channels == 1 {
		return [][]float64{{1}}
	}
	a, b, c := 1/math.Sqrt(3), 1/math.Sqrt(2), 1/math.Sqrt(6)
	return [][]float64{{a, a, a}, {b, 0, -b}, {c, -2 * c, c}}
}

// finestStep leaves an error far below half a level, so that nothing is gained
// by a finer one.
const finestStep = 0.1

// plane is the leading part of one matrix's SVD.
type plane struct {
	values    []float64
	vectors   *matrix.Dense[float64] // in each row a left vector, and then the right one
	discarded float64                // the sum of the other values' squares
}

// encoder finds as much of an image's SVDs as its steps need.
type encoder struct {
	source *raster.Raster
	opts   Options
	planes []plane
}

func newEncoder(source *raster.Raster, opts Options) *encoder {
	return &encoder{source: source, opts: opts, planes: make([]plane, source.Channels)}
}

// length returns the number of entries in a component.
func (e *encoder) length() int { return e.source.Height + e.source.Width }

// worth returns the least singular value that is worth keeping at a step. A
// component gains s², and its rounding costs length·step²/12. Each of its bits,
// of which it has about 2.5 an entry, could gain 2 ln 2 times that elsewhere.
func (e *encoder) worth(step float64) float64 {
	return step * math.Sqrt(float64(e.length())/12*(1+2.5*2*math.Ln2))
}

func (e *encoder) leadingValues() (values []float64) {
	for _, p := range e.planes {
		values = append(values, p.values[0])
	}
	return values
}

// decompose finds k components of plane i.
func (e *encoder) decompose(ctx context.Context, i, k int) error {
	s, mix := e.source, mixture(e.source.Channels)[i]
	e.opts.Progress.Report(fmt.Sprintf("decomposing to rank %d", k), i, len(e.planes))
	if err := run.Take(ctx, task, shape(s.Layout).vectors(k-len(e.planes[i].values))); err != nil {
		return err
	}
	e.planes[i] = plane{}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, task, 8*shape(s.Layout).pixels()); err != nil {
		return err
	}
	a := matrix.NewDense[float64](s.Height, s.Width, nil)
	par.Do(e.opts.Threads, s.Height, func(_, y int) {
		row, samples := a.Row(y), s.Colour[y*s.Width*len(mix):]
		for x := range row {
			for c, share := range mix {
				row[x] += share * float64(samples[x*len(mix)+c])
			}
		}
	})
	const tol = 1e-4 // far finer than the rounding that follows
	result, err := svd.Decompose(ctx, a, svd.Options{K: k, Tol: tol, Seed: e.opts.Seed, Threads: e.opts.Threads})
	if err != nil {
		return err
	}
	p := plane{result.SingularValues(), matrix.NewDense[float64](k, e.length(), nil), math.Pow(result.FrobeniusError(), 2)}
	sweep.Transpose(e.opts.Threads, p.vectors.Slice(0, k, 0, s.Height), result.U())
	sweep.Transpose(e.opts.Threads, p.vectors.Slice(0, k, s.Height, e.length()), result.V())
	e.planes[i] = p
	return nil
}

// reach finds every component that is worth keeping at a step.
func (e *encoder) reach(ctx context.Context, step float64) error {
	most := min(e.source.Width, e.source.Height)
	for i := range e.planes {
		for p := &e.planes[i]; len(p.values) < most && (p.values == nil || p.values[len(p.values)-1] > e.worth(step)); {
			k := max(128, 4*len(p.values))
			if 4*k > most { // then all cost little more
				k = most
			}
			if err := e.decompose(ctx, i, k); err != nil {
				return err
			}
		}
	}
	return nil
}

// quantize keeps the components that are worth it, and rounds each vector times
// its singular value to multiples of the step. An error in any entry then counts
// the same in the image, which is the best way to share out the bits.
// It also measures the result.
func (e *encoder) quantize(ctx context.Context, step float64) (*Compressed, error) {
	c := &Compressed{facts: facts{Layout: e.source.Layout, Alpha: e.source.Alpha != nil}, alpha: e.source.Alpha}
	count := 0
	for _, p := range e.planes {
		rank := sort.Search(len(p.values), func(i int) bool { return p.values[i] <= e.worth(step) })
		c.facts.Ranks, count = append(c.facts.Ranks, rank), count+rank
	}
	if err := run.Check(ctx, task, shape(e.source.Layout).trying(count)); err != nil {
		return nil, err
	}
	c.entries = make([]int16, 0, count*e.length())
	for i, p := range e.planes {
		for at, value := range p.values[:c.facts.Ranks[i]] {
			c.add(value, p.vectors.Row(at), step)
		}
	}
	return c, e.measure(ctx, c)
}

// add appends a component.
func (c *Compressed) add(value float64, vectors []float64, step float64) {
	const largestEntry = 127 << 8 // so that its high byte fits
	weight := value
	for _, v := range [][]float64{vectors[:c.facts.Height], vectors[c.facts.Height:]} {
		peak := 0.0
		for _, x := range v {
			peak = max(peak, math.Abs(x))
		}
		factor, rounded := min(max(value/step, 1/peak), largestEntry/peak), make([]float64, len(v))
		for j, x := range v {
			rounded[j] = math.Round(x * factor)
			c.entries = append(c.entries, int16(rounded[j]))
		}
		// The least-squares weight makes up for rounding that goes one way.
		weight *= blas.Dot(v, rounded) / blas.Dot(rounded, rounded)
	}
	c.weights = append(c.weights, weight)
}

// measure restores the image and notes its error.
func (e *encoder) measure(ctx context.Context, c *Compressed) error {
	restored, err := c.restore(ctx, e.opts.Threads)
	if err != nil {
		return err
	}
	var squares uint64
	for i, v := range restored.Colour {
		d := int64(v) - int64(e.source.Colour[i])
		squares += uint64(d * d)
	}
	c.facts.MSE = float64(squares) / float64(len(restored.Colour))
	return nil
}
