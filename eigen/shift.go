package eigen

import (
	"context"
	"errors"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/shift"
	"github.com/eckart-go/eckart/matrix"
)

// Numbers of steps of plain iteration.
const (
	quickSteps   = 100  // too few to be worth a factor
	patientSteps = 2000 // what it is given before it hands over, if it was named
)

// iterate finds some pairs of a symmetric matrix, by plain iteration or by
// shift-and-invert, whichever promises to be done first.
func (p *problem) iterate(ctx context.Context) (*pairs, error) {
	if !p.sparse() {
		return p.solveKrylov(ctx, 0)
	}
	// The values at the top often stand apart. Those at the bottom seldom do.
	if p.Which != Smallest {
		if found, err := p.solveKrylov(ctx, quickSteps); !missed(err) {
			return found, err
		}
	}
	found, err := p.withFactor(ctx, false, func(ctx context.Context, s *shift.Solver) (*pairs, error) {
		if steps := s.Steps(); steps > 2*quickSteps {
			if found, err := p.solveKrylov(ctx, steps); !missed(err) && !run.Refused(err) {
				return found, err
			}
		}
		return p.invert(ctx, s)
	})
	if !missed(err) && !run.Refused(err) {
		return found, err
	}
	tooLarge := run.Refused(err)
	found, err = p.solveKrylov(ctx, 0)
	if slow, ok := errors.AsType[*matrix.AccuracyError](err); ok && tooLarge {
		slow.Advice += "; shift-and-invert would part them, but its factor does not fit in Options.Memory"
	}
	return found, err
}

func missed(err error) bool {
	_, is := errors.AsType[*matrix.AccuracyError](err)
	return is
}

// solveShifted is shift-and-invert alone.
func (p *problem) solveShifted(ctx context.Context) (*pairs, error) {
	return p.withFactor(ctx, p.Which == Nearest || p.Solver == matrix.SolverShiftInvert, p.invert)
}

// withFactor analyses the matrix for a factor, and gives the memory back after use.
func (p *problem) withFactor(ctx context.Context, needed bool, use func(context.Context, *shift.Solver) (*pairs, error)) (*pairs, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	stored := dataset.Stored(p.a)
	if p.largest > 0 { // each entry is copied to its mirror image too
		stored *= 2
	}
	if least := shiftMemory(p.n, stored, p.K); least > float64(run.Free(ctx)) {
		return nil, run.Check(ctx, "shift-and-invert", least+likelyFactor(p.n, stored))
	}
	p.Progress.Report("ordering", 0, 1)
	a, err := p.sparseCopy(ctx, stored)
	if err != nil {
		return nil, err
	}
	which := map[Which]shift.Which{Largest: shift.Largest, Smallest: shift.Smallest, Magnitude: shift.Magnitude, Nearest: shift.Nearest}[p.Which]
	s, err := shift.New(ctx, a, shift.Options{
		K: p.K, Which: which, Near: p.Near, Tol: p.Tol, Seed: p.Seed, Threads: p.Threads, Needed: needed, Progress: p.Progress,
	})
	if err != nil {
		return nil, err
	}
	return use(ctx, s)
}

func (p *problem) invert(ctx context.Context, s *shift.Solver) (*pairs, error) {
	r, err := s.Solve(ctx)
	if err != nil {
		return nil, err
	}
	found := &pairs{solver: matrix.SolverShiftInvert, values: r.Values, errors: r.Errors, vectors: r.Vectors, repeated: r.Tied && p.K == 1}
	if r.Tied {
		found.remarks = convention.Tie(p.K, 0, 0, 0, 0)
	}
	return found, nil
}

// sparseCopy returns the matrix as it is analysed, in which an entry is stored just
// if its mirror image is.
func (p *problem) sparseCopy(ctx context.Context, stored int) (*matrix.CSR[float64], error) {
	if err := run.Take(ctx, "shift-and-invert", sparseMemory(p.n, stored)); err != nil {
		return nil, err
	}
	if c, ok := p.a.(*matrix.CSR[float64]); ok && p.largest == 0 && len(c.Values) == stored && !slices.Contains(c.Values, 0) {
		return &matrix.CSR[float64]{Rows: p.n, Cols: p.n, Offsets: slices.Clone(c.Offsets), Indices: slices.Clone(c.Indices), Values: slices.Clone(c.Values)}, nil
	}
	a := &matrix.CSR[float64]{Rows: p.n, Cols: p.n, Offsets: make([]int, p.n+1), Indices: make([]int32, 0, stored), Values: make([]float64, 0, stored)}
	var rows []int32
	for i := range p.n {
		for j, x := range nonzeros(p.a, i) {
			if p.largest > 0 {
				rows = append(rows, int32(i), int32(j))
				a.Indices, a.Values = append(a.Indices, int32(j), int32(i)), append(a.Values, x/2, x/2)
			} else {
				a.Indices, a.Values = append(a.Indices, int32(j)), append(a.Values, x)
			}
		}
		a.Offsets[i+1] = len(a.Values)
	}
	if p.largest > 0 {
		return matrix.FromTriplets(p.n, p.n, rows, a.Indices, a.Values)
	}
	return a, nil
}
