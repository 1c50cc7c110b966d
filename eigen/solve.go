package eigen

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/matrix"
)

// smallSparse is the size up to which a sparse matrix may be made dense to find
// some of its pairs.
const smallSparse = 3000

// solve may put its answer in space. So neither that nor p need be on the heap,
// which for a small matrix costs as much as the arithmetic.
func (p *problem) solve(ctx context.Context, space *pairs) (*pairs, error) {
	solver := p.Solver
	if solver == matrix.SolverAuto {
		solver = p.choose(ctx)
	}
	if solver == matrix.SolverDense && p.symmetric && p.n > 0 {
		if err := p.solveDense(ctx, space); err != nil || !p.drowned(space) {
			return space, err
		}
		kept := *p
		if found, err := kept.solveShifted(ctx); !missed(err) && !run.Refused(err) && (err != nil || slices.Max(found.errors) < space.errors[0]) {
			return found, err
		}
		return space, nil
	}
	kept := *p
	found, err := kept.solveOtherwise(ctx, solver)
	*p = kept
	return found, err
}

// drowned reports whether the dense solver, chosen for some values of a sparse matrix,
// missed the tolerance because a few entries dwarf the rest. A factor does not mind those.
func (p *problem) drowned(found *pairs) bool {
	const dwarfs = 1e4
	doubt := found.errors[0]
	if p.Solver != matrix.SolverAuto || p.K == p.n || !p.sparse() ||
		!slices.ContainsFunc(found.values, func(v float64) bool { return doubt > p.Tol*math.Abs(v) }) {
		return false
	}
	for i := range p.n {
		if x := math.Abs(p.a.At(i, i)); x > 0 && doubt > dwarfs*denseRounding(p.n)*x {
			return true
		}
	}
	return false
}

func (p *problem) solveOtherwise(ctx context.Context, solver matrix.Solver) (*pairs, error) {
	switch {
	case p.n == 0:
		return &pairs{solver: solver, vectors: &matrix.Dense[float64]{}}, ctx.Err()
	case solver == matrix.SolverPower:
	case solver == matrix.SolverDense:
		return p.solveGeneral(ctx)
	case !p.symmetric && p.Solver == matrix.SolverAuto:
		return nil, &matrix.OptionError{Option: "K", Problem: "this large sparse matrix is not symmetric, so iteration finds its principal pair alone; " +
			"for that use Options.Solver power Options.K 1 Options.Which magnitude, or if it may be made dense, Options.Solver dense"}
	case !p.symmetric:
		return nil, matrix.OptionErrorf("Solver", "the %s solver needs a symmetric matrix, and this one is not; leave the solver out", solver)
	}
	asked := p.Options
	found, err := p.attempt(ctx, solver)
	// A limit on the steps is the caller's wish to stop there.
	if !missed(err) || p.MaxSteps > 0 {
		return found, err
	}
	p.Options = asked
	for _, other := range p.successors(ctx, solver) {
		found, failure := p.attempt(ctx, other)
		if missed(failure) || run.Refused(failure) {
			continue
		}
		if failure == nil && p.Solver != matrix.SolverAuto && p.Solver != found.solver {
			found.remarks = append(found.remarks, convention.Replaced(p.Solver, found.solver))
		}
		return found, failure
	}
	return nil, err
}

// attempt runs a solver. SolverAuto stands for the better way to iterate, as does the
// Krylov solver if it was not named.
func (p *problem) attempt(ctx context.Context, solver matrix.Solver) (*pairs, error) {
	switch {
	case solver == matrix.SolverPower:
		return p.solvePower(ctx)
	case solver == matrix.SolverDense && !p.symmetric:
		return p.solveGeneral(ctx)
	case solver == matrix.SolverDense:
		found := new(pairs)
		return found, p.solveDense(ctx, found)
	case solver == matrix.SolverShiftInvert || p.Which == Nearest:
		return p.solveShifted(ctx)
	case p.Solver == matrix.SolverAuto || solver == matrix.SolverAuto:
		return p.iterate(ctx)
	case p.Solver == matrix.SolverKrylov && p.sparse():
		return p.solveKrylov(ctx, patientSteps)
	}
	return p.solveKrylov(ctx, 0)
}

// successors returns the solvers that may take over from one that missed the tolerance.
func (p *problem) successors(ctx context.Context, failed matrix.Solver) (solvers []matrix.Solver) {
	switch {
	case !p.symmetric || p.Which == Nearest:
	case failed == matrix.SolverShiftInvert:
		solvers = append(solvers, matrix.SolverKrylov)
	case failed == matrix.SolverPower, p.Solver == matrix.SolverKrylov && p.sparse():
		solvers = append(solvers, matrix.SolverAuto)
	}
	if p.a != nil && p.denseSuits(ctx) {
		if p.K == p.n {
			return []matrix.Solver{matrix.SolverDense}
		}
		solvers = append(solvers, matrix.SolverDense)
	}
	return solvers
}

// choose returns the solver of least estimated cost.
func (p *problem) choose(ctx context.Context) matrix.Solver {
	switch {
	case p.K == p.n || !p.symmetric && !p.largeSparse():
		return matrix.SolverDense
	case p.Which == Nearest && !p.sparse():
		return matrix.SolverDense
	case !p.symmetric && p.K == 1 && (p.Which == Largest || p.Which == Magnitude) && nonnegative(p.a):
		return matrix.SolverPower
	case !p.denseSuits(ctx):
		return matrix.SolverKrylov
	}
	// Seconds on the two cores that krylov.Cost assumes. The reduction slows
	// down once the matrix outgrows the cache.
	n, rate := float64(p.n), 60e9
	if p.n > 2500 {
		rate = 50e9
	}
	// The ends of an unknown spectrum are often flat, and the low end most.
	caution := 3.0
	if p.Which == Smallest || p.Which == Nearest {
		caution = 10
	}
	if caution*krylov.Cost(p.n, p.n, dataset.Stored(p.a), p.K) < 4.0/3*n*n*n/rate+6*n*n*float64(p.K)/150e9 {
		return matrix.SolverKrylov
	}
	return matrix.SolverDense
}

func (p *problem) sparse() bool { return p.a != nil && dataset.SchemaOf(p.a).Sparse }

func (p *problem) largeSparse() bool { return p.n > smallSparse && p.sparse() }

func (p *problem) denseSuits(ctx context.Context) bool {
	return !p.largeSparse() && p.denseFits(ctx) == nil
}

// denseWouldDo reports whether the dense solver is worth advising.
func (p *problem) denseWouldDo(ctx context.Context) bool {
	return p.a != nil && p.denseFits(ctx) == nil
}

func (p *problem) denseFits(ctx context.Context) error {
	switch {
	case p.n <= tiny && p.Memory <= 0:
		return nil
	case !p.symmetric:
		return run.Check(ctx, "decomposing a matrix that is not symmetric", generalMemory(p.n))
	}
	return run.Check(ctx, "the dense eigen-decomposition", p.denseMemory(p.n))
}
