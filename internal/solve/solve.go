package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Solve answers a problem from a stream that has not been read yet.
func Solve(ctx context.Context, stream matrix.Stream, p Problem) (*Spectrum, error) {
	if err := cmp.Or(p.Check(), dataset.CheckSchema(stream)); err != nil {
		return nil, err
	}
	j := newJob(p, stream.Schema())
	if cols := float64(j.schema.Cols); p.Covariance {
		if err := budget.Check("the covariance matrix", 8*cols*cols, p.Memory); err != nil {
			return nil, err
		}
	}
	d, err := j.survey(ctx, stream)
	if err != nil {
		return nil, err
	}
	s, err := j.solve(ctx, d)
	if err != nil {
		return nil, dataset.Locate(d.stream, err)
	}
	return j.finish(s), nil
}

// WantsSpool reports whether solving may take many passes over data that is
// too large for memory, so that a stream that parses should keep what it parsed.
func WantsSpool(cols int, solver matrix.Solver) bool {
	return solver == matrix.SolverKrylov || solver == matrix.SolverAuto && cols > wholeLimit
}

// data is a stream and what is known of it.
type data struct {
	stream matrix.Stream
	rows   int          // 0 if unknown
	all    matrix.Block // every row, once they are in memory
	used   bool         // whether the stream must be rewound before a pass
}

// start returns the stream at its first row.
func (d *data) start() (matrix.Stream, error) {
	if d.used {
		return d.stream, dataset.Rewind(d.stream)
	}
	d.used = true
	return d.stream, nil
}

// load brings every row into memory.
func (d *data) load(ctx context.Context, memory int64) error {
	if d.all.Values != nil {
		return nil
	}
	stream, err := d.start()
	if err != nil {
		return err
	}
	all, err := dataset.Collect(ctx, stream, memory)
	if err == nil {
		d.stream, d.rows, d.all = dataset.InMemory(stream, all), all.Len(), all
	}
	return err
}

// survey learns enough of the number of rows to choose an engine.
func (j job) survey(ctx context.Context, stream matrix.Stream) (d *data, err error) {
	d = &data{stream: stream, rows: j.schema.Rows}
	if index := dataset.IndexOf(stream); index != nil {
		d.rows = index.Len()
	}
	auto, onePass := j.Solver == matrix.SolverAuto, j.Solver == matrix.SolverCovariance || j.Solver == matrix.SolverQR
	switch {
	case j.schema.Sparse || j.Left && !dataset.CanRewind(stream):
		err = d.load(ctx, j.Memory)
	case d.rows > 0 || onePass && !j.Left:
	case auto && !j.Left && j.schema.Cols <= wholeLimit:
		// Either the rows end here, or the data is tall and not tiny.
		if d.stream, err = dataset.Peek(ctx, stream, max(j.schema.Cols, dataset.SegmentRows(j.schema.Cols)/2)); err == nil {
			d.rows = d.stream.Schema().Rows
		}
	default:
		err = d.load(ctx, j.Memory)
		if _, tooLarge := errors.AsType[*matrix.MemoryError](err); tooLarge && dataset.CanRewind(stream) {
			err = d.index(ctx, err)
		}
	}
	if err == nil && d.rows > 0 {
		err = convention.CheckK(j.K, d.rows, j.schema.Cols)
	}
	if err == nil && d.rows == 0 && d.all.Values != nil {
		err = j.checkSize(0, j.schema.Cols, 0)
	}
	return d, err
}

// index gives a stream that spools the chance to offer an index, which takes
// reading it to the end. Without one, it returns the refusal that came before.
func (d *data) index(ctx context.Context, refusal error) error {
	if _, err := dataset.Drain(ctx, d.stream); err != nil {
		return err
	}
	if err := dataset.Rewind(d.stream); err != nil {
		return err
	}
	index := dataset.IndexOf(d.stream)
	if index == nil {
		return refusal
	}
	d.rows = index.Len()
	return nil
}

const smallWork = 2e7

func (j job) situation(d *data) situation {
	s := situation{
		rows: d.rows, cols: j.schema.Cols, stored: d.rows * j.schema.Cols, sparse: j.schema.Sparse, element: j.schema.Element,
		k: j.fixedK(j.schema.Sparse, cmp.Or(d.rows, j.schema.Cols), j.schema.Cols), share: j.Share > 0,
		left: j.Left, tail: j.Tail, gram: j.Covariance, rewinds: dataset.CanRewind(d.stream), inMemory: dataset.IsInMemory(d.stream),
	}
	// A small SVD is instant anyway, and then also gives the rank and the condition number.
	small := !s.sparse && d.rows > 0 && float64(s.stored)*float64(min(s.rows, s.cols)) <= smallWork
	s.stable = !j.Statistical && (s.k == 0 && !s.share || small)
	size := dataset.DenseBytes(j.schema, d.rows)
	if s.sparse {
		s.stored, size = dataset.Stored(d.all.Values), dataset.Bytes(d.all.Values)
	}
	limit := float64(budget.Limit(j.Memory))
	_, indexes := d.stream.(matrix.Indexer)
	s.onDisk = d.all.Values == nil && size*krylovHeadroom > limit
	s.fits = func(solver matrix.Solver) bool {
		switch solver {
		case matrix.SolverDense:
			return size+j.denseMemory(d.rows) <= limit
		case matrix.SolverKrylov:
			return !s.onDisk || indexes
		}
		return onePassMemory(solver, s.cols, s.k) <= limit
	}
	return s
}

// solve runs engines until one reaches the tolerance.
func (j job) solve(ctx context.Context, d *data) (*Spectrum, error) {
	situation := j.situation(d)
	solver := j.Solver
	switch {
	case solver == matrix.SolverAuto && j.All && j.schema.Sparse && !j.Statistical:
		solver = matrix.SolverDense // the vectors asked for are as large as the dense matrix
	case solver == matrix.SolverAuto:
		solver = choose(situation)
	case solver == matrix.SolverQR && j.Left:
		solver = matrix.SolverDense // which starts with a QR that keeps Q
	}
	for {
		s, err := j.run(ctx, d, solver)
		if err == nil && len(situation.tried) > 0 && j.Solver != matrix.SolverAuto {
			s.Warnings = append(s.Warnings, matrix.Warning{
				Text:   fmt.Sprintf("the %s solver could not reach the tolerance, so the %s solver took over", j.Solver, solver),
				Option: "Solver",
			})
		}
		missed, ok := errors.AsType[*matrix.AccuracyError](err)
		if !ok {
			return s, err
		}
		situation.tried = append(situation.tried, solver)
		if solver = choose(situation); solver == matrix.SolverAuto || !situation.fits(solver) || !dataset.CanRewind(d.stream) {
			return nil, missed
		}
	}
}

func (j job) run(ctx context.Context, d *data, solver matrix.Solver) (*Spectrum, error) {
	switch solver {
	case matrix.SolverKrylov, matrix.SolverPower:
		return j.solveByProducts(ctx, d, solver)
	case matrix.SolverDense:
		if err := budget.Check("the dense solver", j.denseMemory(d.rows), j.Memory); err != nil {
			return nil, err
		}
		if err := d.load(ctx, j.Memory); err != nil {
			return nil, err
		}
		return j.solveDense(ctx, d.stream, d.all)
	}
	// The rank cannot be told from float32 products.
	exact := j.K == 0 && j.Share == 0
	s, err := j.onePass(ctx, d, solver, exact)
	if missed, ok := errors.AsType[*shortfall](err); ok && missed.exactWillDo && dataset.CanRewind(d.stream) {
		s, err = j.onePass(ctx, d, solver, true)
	}
	if err == nil && j.Left {
		err = j.addLeft(ctx, d, s)
	}
	return s, err
}

func (j job) onePass(ctx context.Context, d *data, solver matrix.Solver, exact bool) (*Spectrum, error) {
	stream, err := d.start()
	if err != nil {
		return nil, err
	}
	summary, err := j.summarize(ctx, stream, solver, exact || !dataset.CanRewind(stream))
	if err != nil {
		return nil, err
	}
	return j.solveSummary(ctx, summary)
}
