package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// Summary is all that the one-pass engines keep of the rows. Exactly one of
// Moments and Factor is set.
type Summary struct {
	Names   []string
	Element matrix.Element
	Moments *moments.Moments
	Factor  *Factor
	Dropped Dropped
}

// Size returns the number of rows and of columns, and the sum of the weights.
func (s *Summary) Size() (n, cols int, count float64) {
	if s.Factor != nil {
		return s.Factor.Rows, s.Factor.F.Cols, s.Factor.Count
	}
	return s.Moments.Rows, s.Moments.Scatter.Cols, s.Moments.Count
}

// Solver returns the engine that the summary feeds.
func (s *Summary) Solver() matrix.Solver {
	if s.Factor != nil {
		return matrix.SolverQR
	}
	return matrix.SolverCovariance
}

// onePassMemory returns the bytes that an engine needs to summarize the rows
// and solve for k vectors, or all if k is 0.
func onePassMemory(solver matrix.Solver, cols, k int) float64 {
	square := 8 * float64(cols) * float64(cols)
	if k = min(k, cols); k == 0 {
		k = cols
	}
	if solver == matrix.SolverQR {
		return square + dense.SVDMemory(cols, cols, k, dense.SVDOptions{Right: true})
	}
	return square + dense.EigenMemory(cols, k)
}

// Summarize makes one pass with the QR engine or, if the problem names it, the
// covariance engine. Of the problem it uses no more than that, the policy on
// missing values and the resources.
func Summarize(ctx context.Context, stream matrix.Stream, p Problem) (*Summary, error) {
	if err := dataset.CheckSchema(stream); err != nil {
		return nil, err
	}
	j := newJob(p, stream.Schema())
	j.K = 1
	s, err := j.summarize(ctx, stream, cmp.Or(p.Solver, matrix.SolverQR), true)
	if err != nil {
		return nil, err
	}
	if s.Moments != nil {
		if math.IsInf(s.Moments.Rounding, 0) {
			return nil, &matrix.OptionError{Option: "Solver", Problem: "the squares of these values are beyond the range of float64; use qr"}
		}
		return s, nil
	}
	return s, checkRange(s.Factor.F.Data...)
}

// summarize makes one pass. Exact asks for float64 products of float32 data.
func (j job) summarize(ctx context.Context, stream matrix.Stream, solver matrix.Solver, exact bool) (_ *Summary, err error) {
	if err := budget.Check("the "+string(solver)+" solver", onePassMemory(solver, j.schema.Cols, j.K), j.Memory); err != nil {
		return nil, err
	}
	s := &Summary{Names: slices.Clone(j.schema.Names), Element: j.schema.Element}
	drop := &dropper{policy: j.Missing}
	if solver == matrix.SolverQR {
		s.Factor, err = accumulateFactor(ctx, stream, j.Threads, drop)
	} else {
		opts := moments.Options{Threads: par.Threads(j.Threads), Exact: exact, NonFinite: drop.clean}
		if !j.schema.Sparse {
			opts.Element = j.schema.Element
		}
		for opts.Threads > 1 && float64(moments.Memory(j.schema.Cols, opts)) > float64(budget.Limit(j.Memory)) {
			opts.Threads--
		}
		s.Moments, err = moments.Accumulate(ctx, denseSegments{stream}, j.schema.Cols, opts)
	}
	if err != nil {
		return nil, err
	}
	s.Dropped = drop.result(stream)
	return s, nil
}

// denseSegments is a pass that fills in the zeros of sparse rows, one segment
// at a time.
type denseSegments struct{ stream matrix.Stream }

func (d denseSegments) Each(ctx context.Context, threads, size int, work func(int, matrix.Block, int) error, commit func(int) error) error {
	sparse := d.stream.Schema().Sparse
	return dataset.Segments{Stream: d.stream}.Each(ctx, threads, size, func(worker int, b matrix.Block, first int) error {
		if sparse {
			b.Values = dataset.Widen(1, b.Values)
		}
		return work(worker, b, first)
	}, commit)
}

// SolveSummary answers a problem from a summary alone.
func SolveSummary(ctx context.Context, s *Summary, p Problem) (*Spectrum, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	_, cols, _ := s.Size()
	if err := budget.Check("the "+string(s.Solver())+" solver", onePassMemory(s.Solver(), cols, p.K), p.Memory); err != nil {
		return nil, err
	}
	j := newJob(p, matrix.Schema{Cols: cols, Names: s.Names, Element: s.Element})
	spectrum, err := j.solveSummary(ctx, s)
	if err != nil {
		return nil, err
	}
	return j.finish(spectrum), nil
}

func (j job) solveSummary(ctx context.Context, s *Summary) (spectrum *Spectrum, err error) {
	n, cols, count := s.Size()
	if err := cmp.Or(s.Dropped.check(j.Missing, n), j.checkSize(n, cols, count)); err != nil {
		return nil, err
	}
	if s.Factor != nil {
		spectrum, err = j.solveFactor(ctx, s.Factor)
	} else {
		spectrum, err = j.solveMoments(ctx, s.Moments)
	}
	if err == nil {
		s.Dropped.note(spectrum)
	}
	return spectrum, err
}
