package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Remote is rows that lie in shards elsewhere. It runs a pass on every shard,
// with [Pass.Run], and returns what [MergeParts] makes of the results. Again
// says that more passes over the same rows are sure to follow.
type Remote func(ctx context.Context, pass Pass, again bool) (*Part, error)

// Up to these numbers of columns, one pass that brings back a square matrix
// costs less than the ten or more passes of the Krylov engine. Sparse rows are
// made dense for it, and are far cheaper to read again.
const remoteDenseCols, remoteSparseCols = 4096, 512

// CheckRemoteSolver reports an engine that needs all the rows in one place.
func CheckRemoteSolver(solver matrix.Solver) error {
	return convention.CheckChoice("Solver", solver, matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov)
}

// SolveRemote is [Solve] for rows elsewhere. It finds no left vectors.
func SolveRemote(ctx context.Context, remote Remote, schema matrix.Schema, p Problem) (*Spectrum, error) {
	if err := cmp.Or(p.Check(), CheckRemoteSolver(p.Solver)); err != nil {
		return nil, err
	}
	j := remoteJob{newJob(p, schema), remote}
	solver := cmp.Or(j.Solver, j.firstSolver())
	s, err := j.run(ctx, solver)
	if _, missed := errors.AsType[*matrix.AccuracyError](err); missed && solver != matrix.SolverQR && j.checkOnePass(matrix.SolverQR) == nil {
		if s, err = j.run(ctx, matrix.SolverQR); err == nil && j.Solver != matrix.SolverAuto {
			s.Warnings = append(s.Warnings, matrix.Warning{
				Text: fmt.Sprintf("the %s solver could not reach the tolerance, so the qr solver took over", j.Solver), Option: "Solver",
			})
		}
	}
	if err != nil {
		return nil, err
	}
	return j.finish(s), nil
}

type remoteJob struct {
	job
	remote Remote
}

func (j remoteJob) firstSolver() matrix.Solver {
	limit := remoteDenseCols
	if j.schema.Sparse {
		limit = remoteSparseCols
	}
	switch {
	case j.schema.Cols > limit || j.checkOnePass(matrix.SolverCovariance) != nil:
		return matrix.SolverKrylov
	case !j.Statistical && j.K == 0 && j.Share == 0: // a whole SVD must be backward stable
		return matrix.SolverQR
	}
	return matrix.SolverCovariance
}

func (j remoteJob) checkOnePass(solver matrix.Solver) error {
	// A summary travels as one value, and Arrow's lengths have 31 bits.
	const mostCols = 15000
	if j.schema.Cols > mostCols {
		return &matrix.OptionError{Option: "Solver", Problem: fmt.Sprintf(
			"on a cluster %s takes at most %d columns, not %d; use krylov", solver, mostCols, j.schema.Cols)}
	}
	return budget.Check("the "+string(solver)+" solver", onePassMemory(solver, j.schema.Cols, j.K), j.Memory)
}

func (j remoteJob) run(ctx context.Context, solver matrix.Solver) (*Spectrum, error) {
	if solver == matrix.SolverKrylov {
		return j.krylov(ctx)
	}
	if err := j.checkOnePass(solver); err != nil {
		return nil, err
	}
	s, err := j.onePass(ctx, solver, j.K == 0 && j.Share == 0)
	if missed, ok := errors.AsType[*shortfall](err); ok && missed.exactWillDo {
		return j.onePass(ctx, solver, true)
	}
	return s, err
}

func (j remoteJob) onePass(ctx context.Context, solver matrix.Solver, exact bool) (*Spectrum, error) {
	j.report("summarizing", 0, 0)
	part, err := j.remote(ctx, Pass{Solver: solver, Exact: exact, Missing: j.Missing}, false)
	if err != nil {
		return nil, err
	}
	return j.solveSummary(ctx, part.Summary)
}

func (j remoteJob) krylov(ctx context.Context) (*Spectrum, error) {
	j.report("measuring", 0, 0)
	pass := Pass{Solver: matrix.SolverKrylov, Missing: j.Missing}
	part, err := j.remote(ctx, pass, true)
	if err != nil {
		return nil, err
	}
	spread := part.Spread
	if err := cmp.Or(spread.Dropped.check(j.Missing, spread.Rows), j.checkSize(spread.Rows, j.schema.Cols, spread.Count)); err != nil {
		return nil, err
	}
	if j.Center {
		pass.Origin, pass.Offset = spread.Origin, spread.Offset
	}
	c := j.describe(spread.Rows, spread.Count, spread.Mean(), spread.Length)
	a := Operator{Operator: remoteOperator{j.remote, pass, c}, Columns: c, Schema: j.schema, FewPasses: true}
	s, err := j.iterate(ctx, a, matrix.SolverKrylov, j.Memory)
	if err == nil {
		spread.Dropped.note(s)
	}
	return s, err
}

// remoteOperator is the [matrix.GramOperator] of remote rows. The shards weight
// and centre; the scaling is done here.
type remoteOperator struct {
	remote  Remote
	pass    Pass
	columns Columns
}

func (o remoteOperator) Dims() (rows, cols int) { return o.columns.Rows, len(o.columns.Mean) }

func (o remoteOperator) MulGram(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	o.pass.X = x.Clone()
	o.unscale(o.pass.X, x)
	part, err := o.remote(ctx, o.pass, true)
	if err != nil {
		return err
	}
	if part.Product.Rows != o.columns.Rows {
		return &matrix.ShapeError{Problem: fmt.Sprintf(
			"the data changed between passes, from %d rows to %d; write it out first", o.columns.Rows, part.Product.Rows)}
	}
	o.unscale(dst, part.Product.Y)
	return nil
}

func (o remoteOperator) unscale(dst, x *matrix.Dense[float64]) {
	for i, scale := range o.columns.Scale {
		to := dst.Row(i)
		for g, v := range x.Row(i) {
			to[g] = v / scale
		}
	}
}

// errShortSide answers the solver when it turns to vectors with an entry for
// each row, which it does only if those with one for each column do not fit.
var errShortSide = &matrix.OptionError{Option: "Memory", Problem: "the Krylov basis for so many columns does not fit; allow more, or ask for fewer components"}

func (remoteOperator) Mul(_ context.Context, _, _ *matrix.Dense[float64]) error  { return errShortSide }
func (remoteOperator) MulT(_ context.Context, _, _ *matrix.Dense[float64]) error { return errShortSide }
