package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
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

// checkOnePass reports whether an engine can summarize the rows and solve for k
// vectors, or all if k is 0.
func checkOnePass(ctx context.Context, solver matrix.Solver, cols, k int, remote bool) error {
	// From a cluster a summary travels as one value, and Arrow's lengths have 31 bits.
	const mostRemoteCols = 15000
	if remote && cols > mostRemoteCols {
		return matrix.OptionErrorf("Solver", "on a cluster %s takes at most %d columns, not %d; use krylov", solver, mostRemoteCols, cols)
	}
	k = cmp.Or(min(k, cols), cols)
	need := dense.EigenMemory(cols, k)
	if solver == matrix.SolverQR {
		need = dense.SVDMemory(cols, cols, k, dense.SVDOptions{Right: true})
	}
	return run.Check(ctx, "the "+string(solver)+" solver", 8*float64(cols)*float64(cols)+max(need, passMemory(solver, cols)))
}

// Summarize makes one pass with the QR engine or, if the problem names it, the
// covariance engine. Of the problem it uses no more than that, the policy on
// missing values and the resources.
func Summarize(ctx context.Context, d *dataset.Set, p Problem) (*Summary, error) {
	j := newJob(p, d.Schema())
	j.K = 1
	s, err := j.summarize(ctx, d, cmp.Or(p.Solver, matrix.SolverQR), moments.Narrowing{})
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

// summarize makes one pass.
func (j job) summarize(ctx context.Context, d *dataset.Set, solver matrix.Solver, narrowing moments.Narrowing) (*Summary, error) {
	if err := checkOnePass(ctx, solver, j.schema.Cols, j.K, d.Remote() != nil); err != nil {
		return nil, err
	}
	return dataset.Reduce[*Summary](ctx, d, summaryPass{solver, narrowing, j.Missing}, j.Threads, false)
}

// summaryPass is the [dataset.Pass] of the one-pass engines.
type summaryPass struct {
	Solver    matrix.Solver
	Narrowing moments.Narrowing
	Missing   Missing
}

func (p summaryPass) Run(ctx context.Context, d *dataset.Set, threads int) (_ dataset.Part, err error) {
	schema, drop := d.Schema(), &dropper{policy: p.Missing}
	s := &Summary{Names: slices.Clone(schema.Names), Element: schema.Element}
	if p.Solver == matrix.SolverQR {
		s.Factor, err = accumulateFactor(ctx, d, threads, drop)
	} else {
		opts := moments.Options{Threads: par.Threads(threads), Narrowing: p.Narrowing, NonFinite: drop.clean, Element: schema.Element}
		if schema.Sparse {
			opts.RowEntries = d.RowEntries()
		}
		for opts.Threads > 1 && moments.Memory(schema.Cols, opts) > run.Free(ctx) {
			opts.Threads--
		}
		s.Moments, err = moments.Accumulate(ctx, segments{d}, schema.Cols, opts)
	}
	s.Dropped = drop.result(d)
	return s, err
}

// segments is a set as a [moments.Source].
type segments struct{ rows *dataset.Set }

func (s segments) Each(ctx context.Context, threads, size int, work func(int, matrix.Block, int) error, commit func(int) error) error {
	return s.rows.Each(ctx, dataset.Segments{Threads: threads, Rows: size}, work, commit)
}

// FromSummary answers a problem from a summary alone.
func FromSummary(ctx context.Context, s *Summary, p Problem) (*Spectrum, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	_, cols, _ := s.Size()
	if err := checkOnePass(ctx, s.Solver(), cols, p.K, false); err != nil {
		return nil, err
	}
	j := newJob(p, matrix.Schema{Cols: cols, Names: s.Names, Element: s.Element})
	spectrum, err := j.solveSummary(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	return j.finish(spectrum), nil
}

// solveSummary finishes a one-pass engine. If d is not nil, it has the rows.
func (j job) solveSummary(ctx context.Context, s *Summary, d *dataset.Set) (spectrum *Spectrum, err error) {
	n, cols, count := s.Size()
	if err := cmp.Or(s.Dropped.check(j.Missing, n), j.checkSize(n, cols, count)); err != nil {
		return nil, err
	}
	if s.Factor != nil {
		spectrum, err = j.solveFactor(ctx, s.Factor)
	} else {
		spectrum, err = j.solveMoments(ctx, s.Moments, d)
	}
	if err == nil {
		s.Dropped.note(spectrum)
	}
	return spectrum, err
}
