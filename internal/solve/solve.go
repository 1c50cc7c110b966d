package solve

import (
	"cmp"
	"context"
	"errors"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// Solve answers a problem from a data set, on this machine or elsewhere.
func Solve(ctx context.Context, d *dataset.Set, p Problem) (*Spectrum, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	j := newJob(p, d.Schema())
	beyond := run.Foreseen(ctx)
	defer run.Foresee(ctx, beyond)
	run.Foresee(ctx, max(beyond, Memory(p, j.schema)))
	if cols := float64(j.schema.Cols); p.Covariance {
		if err := run.Take(ctx, "the covariance matrix", 8*cols*cols); err != nil {
			return nil, err
		}
	}
	if j.schema.Sparse && d.Remote() == nil {
		var err error
		if d, err = d.Unlabelled(ctx, j.Threads); err != nil {
			return nil, err
		}
	}
	if err := j.survey(ctx, d); err != nil {
		return nil, err
	}
	j.schema = d.Schema()
	run.Foresee(ctx, max(beyond, j.resultMemory()))
	s, err := j.solve(ctx, d)
	if err != nil {
		return nil, dataset.Locate(d, err)
	}
	return j.finish(s), nil
}

// survey learns enough of the number of rows to choose an engine.
func (j job) survey(ctx context.Context, d *dataset.Set) (err error) {
	auto, onePass := j.Solver == matrix.SolverAuto, j.Solver == matrix.SolverCovariance || j.Solver == matrix.SolverQR
	switch {
	case d.Remote() != nil:
		return convention.CheckChoice("Solver", j.Solver, matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov)
	case j.schema.Sparse, j.schema.Rows > 0 && (!j.Left || d.Again()), onePass && !j.Left:
	case auto && !j.Left && j.schema.Cols <= wholeLimit:
		// Either the rows end here, or the data is tall and not tiny.
		err = d.Peek(ctx, max(j.schema.Cols, dataset.SegmentRows(j.schema.Cols)/2))
	default:
		var held bool
		if held, err = d.TryHold(ctx, j.krylovMemory()); !held && err == nil {
			_, err = d.Index(ctx)
		}
	}
	if run.Refused(err) {
		_, err = d.Index(ctx)
	}
	switch rows := d.Schema().Rows; {
	case err != nil:
		return err
	case rows > 0:
		return convention.CheckK(j.K, rows, j.schema.Cols)
	case d.Held() != nil, j.schema.Sparse:
		return j.checkSize(0, j.schema.Cols, 0)
	}
	return nil
}

const smallWork = 2e7

func (j job) situation(ctx context.Context, d *dataset.Set) situation {
	rows, cols := j.schema.Rows, j.schema.Cols
	s := situation{
		rows: rows, cols: cols, stored: rows * cols, sparse: j.schema.Sparse, element: j.schema.Element,
		k: j.fixedK(j.schema.Sparse, cmp.Or(rows, cols), cols), share: j.Share > 0, left: j.Left, tail: j.Tail, gram: j.Covariance,
		rewinds: d.Again(), inMemory: d.Held() != nil, remote: d.Remote() != nil, onDisk: j.onDisk(ctx, d),
	}
	// A small SVD is instant anyway, and then also gives the rank and the condition number.
	small := !s.sparse && rows > 0 && float64(s.stored)*float64(min(rows, cols)) <= smallWork && j.checkDense(ctx, d) == nil
	s.stable = !j.Statistical && (s.k == 0 && !s.share || small)
	s.narrow = rows > 0 && j.samples() && j.pilotVectors(rows) > 0
	if s.sparse && !s.remote {
		s.stored = j.schema.Stored
	}
	s.fits = func(solver matrix.Solver) bool {
		switch solver {
		case matrix.SolverDense:
			return j.checkDense(ctx, d) == nil
		case matrix.SolverKrylov:
			return true // it sizes itself, and sweeps from disk what memory cannot hold
		}
		return checkOnePass(ctx, solver, cols, s.k, s.remote) == nil && (!j.Left || leftMemory(rows, j.likelyK()) <= float64(run.Free(ctx)))
	}
	return s
}

// solve runs engines until one reaches the tolerance.
func (j job) solve(ctx context.Context, d *dataset.Set) (*Spectrum, error) {
	situation := j.situation(ctx, d)
	solver, otherwise := j.Solver, matrix.SolverAuto
	switch {
	case solver == matrix.SolverAuto && j.All && j.schema.Sparse && !j.Statistical:
		solver = matrix.SolverDense // the vectors asked for are as large as the dense matrix
	case solver == matrix.SolverAuto:
		if j.mostK, otherwise = situation.breakEven(); j.mostK > 0 {
			solver = matrix.SolverKrylov
		} else {
			solver = cmp.Or(otherwise, choose(situation))
		}
	case solver == matrix.SolverQR && j.Left:
		solver = matrix.SolverDense // which starts with a QR that keeps Q
	}
	for {
		s, err := j.run(ctx, d, solver)
		if _, tooMany := errors.AsType[*krylov.TooManyError](err); tooMany {
			if j.mostK = 0; situation.fits(otherwise) { // beside the rows, which may now be held
				solver = otherwise
			}
			continue
		}
		if err == nil && len(situation.tried) > 0 && j.Solver != matrix.SolverAuto {
			s.Remarks = append(s.Remarks, convention.Replaced(j.Solver, solver))
		}
		missed, ok := errors.AsType[*matrix.AccuracyError](err)
		if !ok {
			return s, err
		}
		situation.tried = append(situation.tried, solver)
		if solver = choose(situation); solver == matrix.SolverAuto || !situation.fits(solver) || !d.Again() {
			return nil, missed
		}
	}
}

func (j job) run(ctx context.Context, d *dataset.Set, solver matrix.Solver) (*Spectrum, error) {
	switch solver {
	case matrix.SolverKrylov, matrix.SolverPower:
		return j.solveByProducts(ctx, d, solver)
	case matrix.SolverDense:
		return j.solveDense(ctx, d)
	}
	if j.Left {
		run.Foresee(ctx, max(run.Foreseen(ctx), leftMemory(j.schema.Rows, j.likelyK())))
	}
	var narrowing moments.Narrowing
	if solver == matrix.SolverCovariance && d.Again() { // rows that come once give no second chance
		narrowing = j.narrowing(ctx, d.Abilities().Index)
	}
	s, err := j.onePass(ctx, d, solver, narrowing)
	for missed := new(shortfall); errors.As(err, &missed) && missed.wider != nil; {
		s, err = j.onePass(ctx, d, solver, *missed.wider)
	}
	if err == nil && j.Left {
		err = j.addLeft(ctx, d, s)
	}
	return s, err
}

func (j job) onePass(ctx context.Context, d *dataset.Set, solver matrix.Solver, narrowing moments.Narrowing) (*Spectrum, error) {
	summary, err := j.summarize(ctx, d, solver, narrowing)
	if err != nil {
		return nil, err
	}
	if d.Remote() != nil {
		d = nil
	}
	return j.solveSummary(ctx, summary, d)
}
