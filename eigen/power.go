package eigen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

func nonnegative(a matrix.Matrix) bool {
	n, _ := a.Dims()
	for i := range n {
		for _, x := range nonzeros(a, i) {
			if x < 0 {
				return false
			}
		}
	}
	return true
}

// addDistribution reads the first vector of a stochastic matrix as probabilities.
func (p *problem) addDistribution(r *Result, found *pairs) {
	isOne := func(x float64) bool { return math.Abs(x-1) <= 2*p.Tol }
	if p.n < 2 || !isOne(found.values[0]) || !nonnegative(p.a) {
		return
	}
	byRow, byColumn := make([]float64, p.n), make([]float64, p.n)
	for i := range p.n {
		for j, x := range nonzeros(p.a, i) {
			byRow[i] += x
			byColumn[j] += x
		}
	}
	sumToOne := func(sums []float64) bool { return isOne(slices.Min(sums)) && isOne(slices.Max(sums)) }
	switch {
	case !sumToOne(byColumn) && sumToOne(byRow):
		r.remarks = append(r.remarks, matrix.Warning.Remark("rows-sum-to-one",
			"the rows sum to 1, so the first vector is constant; transpose the matrix for its stationary distribution"))
	case !sumToOne(byColumn):
	case found.repeated || p.K > 1 && found.values[0]-found.values[1] <= found.errors[0]+found.errors[1]:
		r.remarks = append(r.remarks, matrix.Warning.Remark("several-distributions", "the value 1 is repeated, so the matrix has more than one stationary distribution"))
	default:
		r.distribution = slices.Clone(found.vectors.Row(0))
		sign := math.Copysign(1, floats.Sum(r.distribution))
		for i, x := range r.distribution {
			r.distribution[i] = max(sign*x, 0) // a zero may have been rounded either way
		}
		floats.Scale(1/floats.Sum(r.distribution), r.distribution)
	}
}
