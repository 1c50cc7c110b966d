package svd

import (
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// Result is the decomposition of an m × n matrix, with k values. It never
// changes, and is safe for concurrent use. Methods that return a slice return a
// copy; U and V are the result's own, which the caller must not write to.
type Result struct {
	spectrum *solve.Spectrum
	input    *matrix.Contract // nil for a bare matrix or an operator
	steps    steps.List
	reading  []matrix.Remark
	opts     Options
	u, v     columns
}

func newResult(s *solve.Spectrum, opts Options) *Result {
	if opts.NoU {
		s.Left = nil
	}
	if opts.NoV {
		s.Right = nil
	}
	return &Result{spectrum: s, opts: opts}
}

// columns puts off the transposition of vectors until someone asks for them.
type columns struct {
	once    sync.Once
	vectors *matrix.Dense[float64]
}

func (c *columns) of(threads int, rows *matrix.Dense[float64]) *matrix.Dense[float64] {
	c.once.Do(func() {
		if rows != nil {
			c.vectors = dense.Transpose(threads, rows)
		}
	})
	return c.vectors
}

// K returns the number of singular values.
func (r *Result) K() int { return len(r.spectrum.Values) }

// Dims returns the shape of the matrix that was decomposed.
func (r *Result) Dims() (rows, cols int) { return r.spectrum.Rows, len(r.spectrum.Mean) }

// SingularValues returns the k values, in descending order.
func (r *Result) SingularValues() []float64 { return append([]float64{}, r.spectrum.Values...) }

// ErrorEstimates returns a realistic absolute error for each singular value.
func (r *Result) ErrorEstimates() []float64 { return append([]float64{}, r.spectrum.Errors...) }

// U returns the left vectors as the columns of an m × k matrix, m × m under
// Full, or nil under NoU.
func (r *Result) U() *matrix.Dense[float64] { return r.u.of(r.opts.Threads, r.spectrum.Left) }

// URows returns a copy of the rows of U from from to to, the end excluded, without
// the copy of the whole that U makes.
func (r *Result) URows(from, to int) (*matrix.Dense[float64], error) {
	left := r.spectrum.Left
	if left == nil {
		return nil, r.checkVectors()
	}
	if from < 0 || from > to || to > left.Cols {
		return nil, matrix.ShapeErrorf("U has %d rows, so not those from %d to %d", left.Cols, from, to)
	}
	return left.Slice(0, left.Rows, from, to).Transpose(), nil
}

// V returns the right vectors as the columns of an n × k matrix, n × n under
// Full, or nil under NoV.
func (r *Result) V() *matrix.Dense[float64] { return r.v.of(r.opts.Threads, r.spectrum.Right) }

// Norm returns the Frobenius norm of the whole matrix: a value's share of the
// energy is the square of its ratio to that. It is NaN if an operator gave none.
func (r *Result) Norm() float64 { return r.spectrum.Norm }

// FrobeniusError returns the Frobenius distance from the matrix to its best
// approximation of rank k: the root of the discarded values' squares.
func (r *Result) FrobeniusError() float64 { return r.spectrum.Distance() }

// SpectralError returns the same distance in the 2-norm: singular value k+1.
func (r *Result) SpectralError() float64 { return r.spectrum.Next }

// Uncertainties estimates how far FrobeniusError and SpectralError may be from
// the true distances. The tolerance applies to the kept values, and not to these.
func (r *Result) Uncertainties() (frobenius, spectral float64) {
	if math.IsNaN(r.spectrum.Norm) {
		return math.NaN(), r.spectrum.NextError
	}
	return r.spectrum.TailError, r.spectrum.NextError
}

// Rank returns the numerical rank. If the decomposition did not need to find
// it, exact is false and rank is a lower bound.
func (r *Result) Rank() (rank int, exact bool) { return r.spectrum.Rank, r.spectrum.RankKnown }

// Condition returns the largest singular value over the smallest: infinity if
// the matrix is numerically rank-deficient, and NaN if the smallest value was
// not found.
func (r *Result) Condition() float64 {
	all, count := slices.Concat(r.spectrum.Values, r.spectrum.Rest), min(r.Dims())
	switch {
	case r.spectrum.RankKnown && r.spectrum.Rank < count:
		return math.Inf(1)
	case count == 0 || len(all) < count || r.spectrum.Solver == matrix.SolverCovariance && r.K() < count:
		return math.NaN()
	}
	return all[0] / all[count-1]
}

// Solver returns the engine that produced the result.
func (r *Result) Solver() matrix.Solver { return r.spectrum.Solver }

// Remarks returns what the caller should know about the decomposition.
func (r *Result) Remarks() []matrix.Remark { return slices.Concat(r.reading, r.spectrum.Remarks) }
