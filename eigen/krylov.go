package eigen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/matrix"
)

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
