package eigen

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/power"
	"github.com/eckart-go/eckart/matrix"
)

func (p *problem) solvePower(ctx context.Context) (*pairs, error) {
	var remarks []matrix.Remark
	switch {
	case p.symmetric:
	case p.all:
		p.K, p.Which = 1, Magnitude
		remarks = []matrix.Remark{matrix.Decision.Remark("principal-pair-only", "the matrix is not symmetric, so power iteration finds its principal pair alone").See("Solver")}
	case p.K > 1:
		return nil, &matrix.OptionError{Option: "K", Problem: "the matrix is not symmetric, so power iteration finds one pair alone; use Options.Solver dense for more"}
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	run.Foresee(ctx, powerMemory(p.n, p.K))
	a, err := p.asOperator(ctx)
	if err == nil {
		err = run.Check(ctx, "power iteration", powerMemory(p.n, p.K))
	}
	if err != nil {
		return nil, err
	}
	opts := power.Options{
		K: p.K, Direction: map[Which]float64{Largest: 1, Smallest: -1}[p.Which],
		Tol: p.Tol, Start: p.Start, Seed: p.Seed, MaxSteps: p.MaxSteps, Progress: p.Progress, MoreSteps: "raise Options.MaxSteps",
	}
	if p.Solver == matrix.SolverAuto {
		opts.MoreSteps += " with Options.Solver power"
	}
	if p.denseWouldDo(ctx) {
		opts.Other = matrix.SolverDense
	} else if p.symmetric {
		opts.Other = matrix.SolverKrylov
	}
	if p.Trace != nil {
		opts.Trace = func(s power.Step) { p.Trace(Step(s)) }
	}
	var r *power.Result
	if p.symmetric {
		r, err = power.Symmetric(ctx, a, opts)
	} else if r, err = power.Principal(ctx, a, p.a != nil && nonnegative(p.a), opts); err == nil && opts.Direction*r.Values[0] < 0 {
		err = matrix.OptionErrorf("Which", "the matrix is not symmetric, so power iteration finds the value of "+
			"largest magnitude, %.7g, and that is not the %s; ask for magnitude, or use Options.Solver dense", r.Values[0], p.Which)
	}
	if err != nil {
		return nil, err
	}
	found := &pairs{solver: matrix.SolverPower, vectors: matrix.NewDense[float64](p.K, p.n, nil), remarks: remarks}
	order := columns.Count(p.K)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(r.Values[j], r.Values[i]) })
	for row, i := range order {
		found.values, found.errors = append(found.values, r.Values[i]), append(found.errors, r.Errors[i])
		copy(found.vectors.Row(row), r.Vectors.Row(i))
	}
	p.noteTie(found, r.Next)
	return found, nil
}
