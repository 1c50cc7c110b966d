package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// Factor summarizes weighted rows by a matrix F with FᵀF = their centred
// scatter, which keeps the small singular values that the scatter itself loses.
type Factor struct {
	Rows  int
	Count float64
	// The mean is Origin + Offset, with Origin one of the rows. The sum is
	// never formed until the end, so a large mean costs no digits.
	Origin, Offset []float64
	F              *matrix.Dense[float64] // upper triangular, once merged into
	Merges         int
}

// NewFactor returns the factor of no rows.
func NewFactor(cols int) *Factor {
	return &Factor{Origin: make([]float64, cols), Offset: make([]float64, cols), F: matrix.NewDense[float64](cols, cols, nil)}
}

// Mean returns the mean of the rows.
func (f *Factor) Mean() []float64 {
	mean := append([]float64(nil), f.Origin...)
	blas.Axpy(1, f.Offset, mean)
	return mean
}

// centre turns rows x into their factor, √w (x - mean), in place.
func centre(threads int, x *matrix.Dense[float64], weights []float64) *Factor {
	f := &Factor{Rows: x.Rows, Origin: make([]float64, x.Cols), Offset: make([]float64, x.Cols), F: x}
	weight := func(i int) float64 {
		if weights == nil {
			return 1
		}
		return weights[i]
	}
	heaviest := 0
	for i := range x.Rows {
		if f.Count += weight(i); weight(i) > weight(heaviest) {
			heaviest = i
		}
	}
	if f.Count > 0 {
		copy(f.Origin, x.Row(heaviest))
		f.Offset = sumRows(threads, 0, x.Rows, x.Cols, func(i int, sums []float64) {
			blas.Axpy(-1, f.Origin, x.Row(i))
			blas.Axpy(weight(i)/f.Count, x.Row(i), sums)
		})
	}
	eachRow(threads, x, func(i int, row []float64) {
		blas.Axpy(-1, f.Offset, row)
		if weights != nil {
			blas.Scale(math.Sqrt(weights[i]), row)
		}
	})
	return f
}

// absorb adds the rows of other, whose F it destroys.
func (f *Factor) absorb(threads int, other *Factor) {
	if rows := f.join(other); rows != nil {
		dense.UpdateR(threads, f.F, rows)
	}
}

// join adds all of other but its scatter, and returns the rows, if any, with
// which f.F is still to be updated. They are other's F and one more, which is
// put in its spare capacity if it has that.
//
// The joint scatter is the sum of the two and of one outer product, that of
// √(n₁n₂/n)(mean₂ - mean₁), so one QR update takes in all three.
func (f *Factor) join(other *Factor) *matrix.Dense[float64] {
	f.Rows += other.Rows
	if other.Count == 0 {
		return nil
	}
	if f.Count == 0 {
		copy(f.Origin, other.Origin)
	}
	share := other.Count / (f.Count + other.Count)
	weight := math.Sqrt(f.Count * share)
	stack := other.F.Data[:other.F.Rows*other.F.Cols]
	for j, gap := range meanGaps(other.Origin, other.Offset, f.Origin, f.Offset) {
		f.Offset[j] += share * gap
		stack = append(stack, weight*gap)
	}
	f.Count += other.Count
	f.Merges += other.Merges + 1
	return matrix.NewDense(other.F.Rows+1, other.F.Cols, stack)
}

// Up to ownFactorCols columns, each thread first reduces a long segment to a
// triangle of its own. A wider triangle has tiles enough for all the threads to
// update it at once, each with a short segment.
const ownFactorCols = 192

// factorSegment returns the rows in a segment, and the bytes in which a worker
// holds one: as it was read, centred, and a slab at a time transposed.
func factorSegment(cols int) (rows int, bytes float64) {
	rows = householder.SlabRows - 1 // and the row that join adds
	if cols <= ownFactorCols {
		rows = 4096
	}
	return rows, 8 * float64(2*rows+householder.SlabRows) * float64(cols)
}

// accumulateFactor is the QR engine's pass: streaming TSQR (Demmel, Grigori,
// Hoemmen and Langou, 2012) that keeps only R.
func accumulateFactor(ctx context.Context, d *dataset.Set, threads int, drop *dropper) (*Factor, error) {
	cols := d.Schema().Cols
	size, each := factorSegment(cols)
	if err := run.Check(ctx, "the qr solver", 8*float64(cols)*float64(cols)+each); err != nil {
		return nil, err
	}
	workers, total := run.Workers(ctx, threads, each), NewFactor(cols)
	if rows := d.Schema().Rows; rows > 0 {
		workers = min(workers, par.Pieces(rows, size))
	}
	queue := householder.NewPlan(threads).NewQueue(total.F, workers)
	lanes := make([]struct {
		part       *Factor
		rows, slab []float64
		update     sync.WaitGroup
	}, workers)
	work := func(worker int, b matrix.Block, first int) (err error) {
		if b, err = drop.clean(b, first); err != nil {
			return err
		}
		lane := &lanes[worker]
		lane.update.Wait()
		lane.rows = kernel.Grow(lane.rows, (b.Len()+1)*cols)
		x := matrix.NewDense(b.Len(), cols, lane.rows[:b.Len()*cols])
		for i := range x.Rows {
			b.Values.CopyRow(x.Row(i), i)
		}
		part := centre(1, x, b.Weights)
		if cols <= ownFactorCols && x.Rows > cols {
			part.F = matrix.NewDense(cols, cols, make([]float64, cols*cols, (cols+1)*cols))
			dense.UpdateR(1, part.F, x)
		}
		lane.part = part
		return checkRange(part.Offset...)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A commit only takes a place in the queue, so that the updates overlap.
	commit := func(worker int) error {
		lane := &lanes[worker]
		if rows := total.join(lane.part); rows != nil {
			turn := queue.Next()
			lane.update.Go(func() {
				absorb := func() { _ = turn.Absorb(ctx, householder.Tall{Stored: rows}, &lane.slab) } // fails only if cancelled
				if err := par.Catch(absorb); err != nil {
					stop(err)
				}
			})
		}
		return nil
	}
	err := d.Each(ctx, dataset.Segments{Threads: workers, Rows: size}, work, commit)
	for i := range lanes {
		lanes[i].update.Wait()
	}
	if failure, ok := errors.AsType[*par.Panic](context.Cause(ctx)); ok {
		panic(failure)
	}
	return total, cmp.Or(err, ctx.Err())
}

// solveFactor finishes the QR engine.
func (j job) solveFactor(ctx context.Context, f *Factor) (*Spectrum, error) {
	mean, a := f.Mean(), f.F.Clone()
	c := j.describe(f.Rows, f.Count, mean, columnNorms(j.Threads, a))
	if err := checkRange(c.Norm, c.rawNorm()); err != nil {
		return nil, err
	}
	if !j.Center {
		blas.Scale(math.Sqrt(f.Count), mean)
		dense.UpdateR(j.Threads, a, matrix.NewDense(1, len(mean), mean))
	}
	if j.Scale {
		divideColumns(j.Threads, a, c.Scale)
	}
	return j.decompose(ctx, matrix.SolverQR, c, a, f.Merges)
}

// decompose takes the SVD of a, which is A or has the same AᵀA, and destroys it.
func (j job) decompose(ctx context.Context, solver matrix.Solver, c Columns, a *matrix.Dense[float64], merges int) (*Spectrum, error) {
	var gram *matrix.Dense[float64]
	if j.Covariance {
		gram = gramOf(j.Threads, a)
	}
	j.Progress.Report("decomposing", 0, 0)
	count := min(c.Rows, a.Cols)
	values, left, right, err := dense.SVD(ctx, a, dense.SVDOptions{
		Threads: j.Threads, Left: j.Left, Right: !j.ValuesOnly, Full: j.Full, Expected: j.likelyK(),
		Keep: func(values []float64) int { return j.cut(c, values[:count], j.threshold(c, values[:count], merges)) },
	})
	if err != nil {
		return nil, err
	}
	s := j.whole(solver, c, values[:count], merges)
	s.Right, s.Left, s.Gram = right, left, gram
	return s, nil
}

// gramOf returns aᵀa, both triangles.
func gramOf(threads int, a *matrix.Dense[float64]) *matrix.Dense[float64] {
	gram := matrix.NewDense[float64](a.Cols, a.Cols, nil)
	blas.Syrk(threads, blas.T, 1, a, 0, gram)
	for i := range gram.Rows {
		for c := range i {
			gram.Row(i)[c] = gram.Row(c)[i]
		}
	}
	return gram
}
