package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// krylovHeadroom is the memory, as a multiple of the data's size, below which
// the Krylov engine sweeps a file from disk instead of loading it.
const krylovHeadroom = 1.4

// Operator is the matrix A of a problem, known by its products.
type Operator struct {
	matrix.Operator
	Columns
	Schema    matrix.Schema // the names, element type and sparsity of the data
	Stored    int           // how many entries a product reads; 0 if unknown
	FewPasses bool          // a product is a pass over a disk or a cluster
}

// FromOperator answers a problem with the Krylov engine, for a caller that
// has done the centring and scaling itself.
func FromOperator(ctx context.Context, a Operator, p Problem) (*Spectrum, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	j := newJob(p, a.Schema)
	s, err := j.iterate(ctx, a, matrix.SolverKrylov)
	if err != nil {
		return nil, err
	}
	return j.finish(s), nil
}

// onDisk reports whether the rows are too large for the Krylov engine to hold.
func (j job) onDisk(ctx context.Context, d *dataset.Set) bool {
	size := d.HeldBytes()
	if j.schema.Sparse {
		return d.Held() == nil && !j.holdsSparse(ctx, size)
	}
	return d.Held() == nil && max(size*krylovHeadroom, size+j.krylovMemory()) > float64(run.Free(ctx))
}

// solveByProducts runs the Krylov engine or power iteration.
func (j job) solveByProducts(ctx context.Context, d *dataset.Set, solver matrix.Solver) (*Spectrum, error) {
	enough, onDisk := j.krylovMemory(), j.onDisk(ctx, d)
	if onDisk && !j.schema.Sparse { // a quarter of what is free goes to the rows being read
		enough = min(enough*4/3, enough+dataset.DenseBytes(j.schema, j.schema.Rows))
	}
	run.Foresee(ctx, max(run.Foreseen(ctx), enough))
	// The statistics come first, but are of no use without room for the results and one block of vectors.
	if err := run.Check(ctx, "the "+string(solver)+" solver", (statisticsBytes+8*float64(sweep.Width+j.K))*float64(j.schema.Cols)); err != nil {
		return nil, err
	}
	if j.Covariance { // refuse now, and not after the iteration
		if err := checkOnePass(ctx, matrix.SolverCovariance, j.schema.Cols, j.K, d.Remote() != nil); err != nil {
			return nil, err
		}
	}
	operator := j.memoryOperator
	switch {
	case d.Remote() != nil:
		operator = j.remoteOperator
	case onDisk && j.schema.Sparse:
		operator = j.sparseDiskOperator
	case onDisk:
		operator = j.diskOperator
	}
	a, dropped, err := operator(ctx, d)
	if err != nil {
		return nil, err
	}
	s, err := j.iterate(ctx, a, solver)
	if err != nil {
		return nil, err
	}
	dropped.note(s)
	if j.Covariance {
		err = j.addGram(ctx, d, s)
	}
	return s, err
}

func (j job) sweepOptions() sweep.Options {
	return sweep.Options{Threads: j.Threads, Center: j.Center, Scale: j.Scale, DDOF: j.DDOF}
}

// droppable reports whether err is about a missing value that the policy excuses.
func (j job) droppable(err error) bool {
	cell, ok := errors.AsType[*matrix.CellError](err)
	return ok && j.Missing != MissingError && cell.Column >= 0 && math.IsNaN(cell.Value)
}

func (j job) memoryOperator(ctx context.Context, d *dataset.Set) (Operator, Dropped, error) {
	table, err := d.Hold(ctx)
	if err != nil {
		return Operator{}, Dropped{}, err
	}
	all, drop := table.Block, &dropper{policy: j.Missing}
	op, err := sweep.New(ctx, all, j.sweepOptions())
	if j.droppable(err) {
		if err = run.Take(ctx, "a copy of the complete rows", dataset.Bytes(all.Values)); err == nil {
			all, err = drop.clean(all, 0)
		}
		if err == nil {
			err = drop.result(d).check(j.Missing, all.Len())
		}
		if err == nil {
			op, err = sweep.New(ctx, all, j.sweepOptions())
		}
	}
	if err != nil {
		return Operator{}, Dropped{}, err
	}
	a := j.operator(op, all.Len())
	a.Stored = dataset.Stored(all.Values)
	return a, drop.result(d), nil
}

func (j job) diskOperator(ctx context.Context, d *dataset.Set) (Operator, Dropped, error) {
	var dropped Dropped
	index, err := d.Index(ctx)
	if err != nil {
		return Operator{}, dropped, err
	}
	op, err := sweep.NewIndexed(ctx, index, j.schema.Cols, j.sweepOptions())
	if j.droppable(err) {
		drop := &dropper{policy: j.Missing}
		err = d.Each(ctx, dataset.Segments{Threads: j.Threads}, func(_ int, b matrix.Block, first int) error {
			_, err := drop.incomplete(b, first)
			return err
		}, nil)
		dropped = drop.result(d)
		if err = cmp.Or(err, dropped.check(j.Missing, index.Len()-dropped.Count)); err == nil {
			masked := d.Map(dataset.ChangeFunc(drop.mask)).Abilities().Index
			op, err = sweep.NewIndexed(ctx, masked, j.schema.Cols, j.sweepOptions())
		}
	}
	if err != nil {
		return Operator{}, Dropped{}, err
	}
	a := j.operator(op, index.Len()-dropped.Count)
	a.FewPasses = true
	return a, dropped, nil
}

func (j job) operator(op *sweep.Operator, n int) Operator {
	return Operator{Operator: op, Columns: Columns{n, op.Statistics}, Schema: j.schema}
}

// iterate runs an iterative solver.
func (j job) iterate(ctx context.Context, a Operator, solver matrix.Solver) (*Spectrum, error) {
	cols := j.schema.Cols
	if err := cmp.Or(j.checkSize(a.Rows, cols, a.Count), checkRange(a.Norm, a.rawNorm())); err != nil {
		return nil, err
	}
	opts := krylov.Options{
		K: j.fixedK(j.schema.Sparse, a.Rows, cols), Share: j.Share, MostK: j.mostK, Norm: a.Norm, Tol: j.Tol, Seed: j.Seed,
		Threads: j.Threads, Left: j.Left, FewPasses: a.FewPasses,
		Progress: func(_, converged, wanted int) { j.Progress.Report("converging", converged, wanted) },
	}
	if opts.K == 0 && opts.Share == 0 {
		opts.K = min(a.Rows, cols)
	}
	var result *krylov.Result
	var err error
	if solver == matrix.SolverPower {
		result, err = j.powerIterate(ctx, a, opts.K)
	} else {
		result, err = krylov.SVD(ctx, a.Operator, opts)
		// An SVD reports the next value, and one far below the rest shows as 0
		// unless it is asked for.
		if err == nil && !j.Statistical && result.Next == 0 && len(result.Values) < min(a.Rows, cols) && slices.Min(result.Values) > a.rounding(result.Values[0], 0) {
			opts.K, opts.Share = len(result.Values)+1, 0
			result, err = krylov.SVD(ctx, a.Operator, opts)
		}
	}
	if err != nil {
		return nil, err
	}
	values := result.Values
	s := &Spectrum{Columns: a.Columns, Solver: solver, Threshold: j.threshold(a.Columns, values, 0), Next: result.Next, NextError: result.NextError}
	k := j.cut(a.Columns, values, s.Threshold)
	s.Values, s.Errors, s.Right = values[:k:k], result.Errors[:k:k], result.Right.Slice(0, k, 0, cols)
	if j.Left {
		s.Left = result.Left.Slice(0, k, 0, result.Left.Cols)
	}
	if k < len(values) {
		s.Next, s.NextError = values[k], result.Errors[k]
	}
	s.TailError = blas.Norm(result.Errors[k:])
	s.Rank = countAbove(s.Values, s.Threshold)
	if len(values) == min(a.Rows, cols) {
		s.Rest, s.Rank, s.RankKnown = values[k:], countAbove(values, s.Threshold), true
		s.Tail = PowerSums(s.Rest, s.Norm)
		return s, nil
	}
	if rank := countAbove(values, s.Threshold); rank < len(values) {
		s.Rank, s.RankKnown = rank, true
	}
	if values[len(values)-1] <= a.rounding(values[0], 0) { // nothing is left beyond these
		last, unseen := len(values)-1, float64(min(a.Rows, cols)-len(values))
		s.Tail = PowerSums(values[k:], s.Norm)
		s.TailError = math.Hypot(s.TailError, (values[last]+result.Errors[last])*math.Sqrt(unseen))
		return s, nil
	}
	s.Tail[0] = max(0, 1-PowerSums(s.Values, s.Norm)[0])
	// What is left by subtraction is known only to the error of what was kept.
	doubt := 16 * eps
	for i, v := range s.Values {
		doubt += 2 * (v / s.Norm) * (s.Errors[i] / s.Norm)
	}
	lost := s.Norm > 0 && s.Tail[0] < 4*doubt
	rest, probes := s.Tail[0], 0
	if lost {
		probes = tailProbes(a.Stored, cols, k)
	}
	switch s.TailEstimated = true; {
	case j.Tail && !lost && k == len(values) && result.Tail[0] > 0 && tailProbes(a.Stored, cols, k) == sweep.Width:
		// The three estimates err together, so the known one corrects the others.
		top := (values[0] / s.Norm) * (values[0] / s.Norm)
		s.Tail[1], s.Tail[2] = s.Tail[0]*top*result.Tail[1]/result.Tail[0], s.Tail[0]*top*top*result.Tail[2]/result.Tail[0]
	case j.Tail || lost:
		err = j.estimateTail(ctx, a, s, lost)
	}
	s.boundTail(rest, doubt, probes)
	return s, err
}

// addGram computes AᵀA in a pass of its own.
func (j job) addGram(ctx context.Context, d *dataset.Set, s *Spectrum) error {
	summary, err := j.summarize(ctx, d, matrix.SolverCovariance, moments.Narrowing{})
	if err != nil {
		return err
	}
	s.Gram = j.gram(summary.Moments, s.Columns, columns.Count(j.schema.Cols))
	return checkRange(s.Gram.Data...)
}
