package eigen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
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

// denseRounding is the error of a dense solver, relative to the norm. Rounding
// errors add up at random, so it grows as the root of the size.
func denseRounding(n int) float64 { return (8 + 2*math.Sqrt(float64(n))) * convention.Eps }

func (p *problem) solveDense(ctx context.Context, found *pairs) error {
	if err := p.denseFits(ctx); err != nil {
		return err
	}
	work := dense.Copy(p.Threads, p.a)
	if p.largest > 0 {
		for m := range mismatches(p.a, 0, p.n) {
			work.Row(min(m.i, m.j))[max(m.i, m.j)] = m.entry/2 + m.mirror/2
		}
	}
	p.Progress.Report("decomposing", 0, 2)
	expected := p.K
	if p.NoVectors {
		expected = 0
	}
	s, err := dense.NewSpectrum(ctx, p.Threads, work, expected)
	if err != nil {
		return err
	}
	p.Progress.Report("decomposing", 1, 2)
	wanted, last, next := p.ranges(s.Values)
	doubt := denseRounding(p.n) * max(s.Values[0], -s.Values[p.n-1])
	*found = pairs{
		solver: matrix.SolverDense, spectrum: s.Values,
		values: s.Values, errors: slices.Repeat([]float64{doubt}, p.K),
	}
	if p.K < p.n {
		found.values = slices.Concat(s.Values[wanted[0].From:wanted[0].To], s.Values[wanted[1].From:wanted[1].To])
		found.remarks = convention.Tie(p.K, last, next, p.Tol, 2*doubt)
	}
	if !p.NoVectors {
		found.vectors, err = s.Vectors(ctx, wanted[:]...)
	}
	return err
}

// ranges returns where the wanted ones are among all the values, which descend, with
// the merits of the worst of them and of the best of the others.
func (p *problem) ranges(values []float64) (wanted [2]dense.Range, last, next float64) {
	if p.K == p.n {
		return [2]dense.Range{{To: p.n}, {From: p.n, To: p.n}}, 0, 0
	}
	o := p.Options
	o.Near = min(max(o.Near, values[p.n-1]), values[0]) // or a far target would round the distances
	merit := func(i int) float64 { return o.merit(values[i], 0) }
	top, bottom := 0, p.n
	if p.Which == Nearest { // they are what is left between top and bottom
		for bottom-top > p.K {
			if next = min(merit(top), merit(bottom-1)); merit(bottom-1) == next {
				bottom--
			} else {
				top++
			}
		}
		return [2]dense.Range{{From: top, To: bottom}, {From: p.n, To: p.n}}, min(merit(top), merit(bottom-1)), next
	}
	for top+p.n-bottom < p.K { // they lie before top, and from bottom on
		if last = max(merit(top), merit(bottom-1)); merit(top) == last {
			top++
		} else {
			bottom--
		}
	}
	return [2]dense.Range{{To: top}, {From: bottom, To: p.n}}, last, max(merit(top), merit(bottom-1))
}

// solveKrylov gives up when it foresees more than so many steps, unless that is 0.
func (p *problem) solveKrylov(ctx context.Context, steps int) (*pairs, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	run.Foresee(ctx, Options{K: p.K, Solver: matrix.SolverKrylov}.Need(matrix.Schema{Cols: p.n}, 0))
	a, err := p.asOperator(ctx)
	if err != nil {
		return nil, err
	}
	which := map[Which]krylov.Which{Largest: krylov.Largest, Smallest: krylov.Smallest, Magnitude: krylov.Magnitude}[p.Which]
	r, err := krylov.Eigen(ctx, a, which, krylov.Options{
		K: p.K, Tol: p.Tol, Seed: p.Seed, Threads: p.Threads, MostSteps: steps,
		Progress: func(_, converged, wanted int) { p.Progress.Report("converging", converged, wanted) },
	})
	if slow, ok := errors.AsType[*matrix.AccuracyError](err); ok && p.denseWouldDo(ctx) {
		slow.Advice += ", or use Options.Solver dense"
	}
	if err != nil {
		return nil, err
	}
	found := &pairs{solver: matrix.SolverKrylov, values: r.Values, errors: r.Errors, vectors: r.Right}
	p.noteTie(found, r.Next)
	return found, nil
}

// noteTie warns if the value that an iterative solver left out, which may be
// NaN for none, is tied with the worst that it kept.
func (p *problem) noteTie(found *pairs, next float64) {
	if p.K == p.n || math.IsNaN(next) {
		return
	}
	merit := func(i int) float64 { return p.merit(found.values[i], 0) }
	last := slices.MinFunc(columns.Count(p.K), func(i, j int) int { return cmp.Compare(merit(i), merit(j)) })
	found.remarks = append(found.remarks, convention.Tie(p.K, merit(last), p.merit(next, 0), p.Tol, 2*found.errors[last])...)
	found.repeated = p.K == 1 && math.Abs(next-found.values[0]) <= p.Tol*math.Abs(next)
}
