package heldout

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// Folds are for data of up to foldValues values and foldRatio rows for each
	// column, whose decomposition takes up to foldWork multiplications.
	foldValues, foldRatio, foldWork = 1 << 21, 100, 3e8
	// From tallRatio rows for each column, the spectrum says enough.
	tallRatio = 20
)

// fit is a solved problem.
type fit struct {
	solve.Problem
	spectrum *solve.Spectrum
	k        int     // the components within the numerical rank
	unit     float64 // the root of the total variance
}

// independent returns how many rows the fit rests on. Copies of a row are one.
func (f fit) independent() float64 { return min(float64(f.spectrum.Rows), f.spectrum.Count) }

// Rows returns up to how many rows of a width are worth holding for [Plan], if
// they come only once.
func Rows(cols int) int { return min(foldRatio*cols, foldValues/cols) }

// Estimate gives the residuals of one fit. It does most of the work when they are
// first asked for, so a model that is never saved or monitored does not pay for it.
type Estimate struct {
	bytes float64

	mutex     sync.Mutex
	work      func(context.Context) Residuals // nil once it is done
	residuals Residuals
}

// Known returns the estimate that gives r.
func Known(r Residuals) *Estimate { return &Estimate{residuals: r} }

// Bytes returns the memory of the rows that e keeps. It may be nil.
func (e *Estimate) Bytes() float64 {
	if e == nil {
		return 0
	}
	return e.bytes
}

// Prepare does the work, unless that is done. It fails only if ctx ends.
func (e *Estimate) Prepare(ctx context.Context) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.work == nil {
		return nil
	}
	r := e.work(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	e.work, e.residuals = nil, r
	return nil
}

// Residuals returns the estimate.
func (e *Estimate) Residuals() Residuals {
	_ = e.Prepare(context.Background()) // which never ends
	return e.residuals
}

// Plan takes what an estimate needs from the rows of a fit, which may be nil. Tall
// data is not read again, and folds are left out if they would not fit in memory.
func Plan(ctx context.Context, d *dataset.Set, p solve.Problem, s *solve.Spectrum) (*Estimate, error) {
	f := fit{p, s, min(len(s.Values), s.Rank), s.Norm / math.Sqrt(s.Count-p.DDOF)}
	n, cols := s.Rows, len(s.Mean)
	atHand := d != nil && d.Remote() == nil && d.Again()
	switch {
	case f.k == 0:
		return Known(Residuals{Method: None}), nil
	case atHand && n <= Rows(cols) && float64(n*cols)*float64(min(n, cols)) <= foldWork:
		copied, fold := 8*float64(n*cols), f.foldMemory(n, cols)
		need := max(run.Foreseen(ctx), s.Bytes()+fold) + copied
		held, err := d.TryHold(ctx, need)
		if err != nil {
			return nil, err
		}
		if held && run.Check(ctx, "folds", need) == nil {
			all, err := copyRows(ctx, d, n)
			return &Estimate{bytes: copied, work: func(ctx context.Context) Residuals { return f.byFolds(ctx, all) }}, err
		}
	}
	switch {
	case f.independent() >= tallRatio*float64(cols):
		return &Estimate{work: func(context.Context) Residuals { return f.bySpectrum() }}, nil
	case !atHand:
		return Known(Residuals{Method: None}), nil
	}
	k := min(f.k, mostOneOut)
	probes, err := f.sample(ctx, d, k)
	return &Estimate{work: func(context.Context) Residuals { return f.byProbes(probes(), k) }}, err
}

// copyRows returns a copy of the rows that a fit used, which were n.
func copyRows(ctx context.Context, d *dataset.Set, n int) (matrix.Block, error) {
	all, err := d.Hold(ctx)
	if err != nil {
		return matrix.Block{}, err
	}
	if all.Len() == n && all.Weights == nil {
		return clone(all.Block), nil
	}
	return dataset.Select(all.Block, func(i int) bool { return counts(all.Block, i) }), nil
}

// clone copies the values and weights of a block, without a look at them.
func clone(b matrix.Block) matrix.Block {
	if x, ok := b.Values.(*matrix.Dense[float64]); ok && len(x.Data) == x.Rows*x.Cols {
		return matrix.Block{Values: matrix.NewDense(x.Rows, x.Cols, slices.Clone(x.Data)), Weights: slices.Clone(b.Weights)}
	}
	return dataset.Select(b, func(int) bool { return true })
}

// counts reports whether a row has a part in a fit.
func counts(b matrix.Block, i int) bool { return dataset.FitWeight(b, i) > 0 }

// usable returns the rows of b that have a part in a fit.
func usable(b matrix.Block) matrix.Block {
	for i := range b.Len() {
		if !counts(b, i) {
			return dataset.Select(b, func(i int) bool { return counts(b, i) })
		}
	}
	return b
}
