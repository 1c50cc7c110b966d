// Package cur approximates a dense or sparse matrix by some of its own columns
// and rows:
//
//	A ≈ C U R
//
// C holds the chosen columns and R the chosen rows, and both are sparse if A
// is. U is small and dense. Every result knows its Frobenius error, and that of
// the best approximation of rank k, which is the truncated SVD.
package cur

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
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Method is a way to choose the rows and columns.
type Method string

// The methods. All but the last take U = C⁺ A R⁺, the best U for their C and R.
const (
	// MethodDEIM, the default, interpolates the singular vectors one after
	// another (Sorensen and Embree, 2016). It draws nothing at random.
	MethodDEIM Method = "deim"
	// MethodLeverage draws without replacement, by the squared lengths of the
	// rows of the k leading singular vectors (Mahoney and Drineas, 2009).
	MethodLeverage Method = "leverage"
	// MethodNorm draws without replacement, by squared length.
	MethodNorm Method = "norm"
	// MethodTextbook follows chapter 11 of Mining of Massive Datasets. It makes
	// r draws with replacement, with probabilities p by squared length, and
	// scales a row or column that is drawn d times by √(d/(r p)). Then
	// U = Y (Σ⁺)² Xᵀ, where X Σ Yᵀ is the unscaled intersection. The product
	// does not change when A is rescaled, so it reconstructs A badly.
	MethodTextbook Method = "textbook"
)

// MethodPicked is no option: it is what [Result.Method] returns if the caller
// picked both the rows and the columns, and U is C⁺ A R⁺.
const MethodPicked Method = "picked"

// Options configure a decomposition. They must give K, a count or a pick.
type Options struct {
	// K is the rank to aim at and to compare with. If 0, it is the smaller of
	// the numbers of rows and columns that are asked for.
	K      int
	Method Method

	// RowCount and ColumnCount say how many to choose; 0 for K.
	RowCount, ColumnCount int
	// PickRows and PickColumns, if not empty, are the choice itself, as indices
	// from 0. Only MethodTextbook, which takes them as its draws, allows repeats.
	PickRows, PickColumns []int
	// PickRowNames and PickColumnNames give the same choice as a person types it,
	// for a [matrix.Table]: names or indices, alone or with commas between. A
	// number that is a name is taken as one; a plus, as in +3, marks an index.
	PickRowNames, PickColumnNames []string

	Tol    float64       // the relative error allowed in a singular value, as in package svd
	Solver matrix.Solver // for the singular vectors
	Seed   uint64        // for the draws, and the Krylov engine's start

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

// Decompose chooses columns and rows of a, and joins them.
func Decompose(ctx context.Context, a matrix.Matrix, opts Options) (*Result, error) {
	table := matrix.TableOf(a)
	a, err := dataset.Values(a)
	if err != nil {
		return nil, err
	}
	if table.Weights != nil {
		return nil, &matrix.ShapeError{Problem: "rows and columns are chosen from a matrix without weights"}
	}
	picked, err := opts.pickByName(table)
	if err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	run.Bring(ctx, dataset.Bytes(a))
	byRow, byColumn, err := opts.settle(a.Dims())
	if err != nil {
		return nil, err
	}
	problem := opts.problem(byRow, byColumn)
	solving, own := memory(problem, byRow, byColumn, dataset.SchemaOf(a), dataset.Stored(a))
	run.Foresee(ctx, max(solving, own))
	if err := run.Check(ctx, task, own); err != nil {
		return nil, err
	}
	spectrum, err := solve.Solve(ctx, dataset.Of(matrix.Block{Values: a}), problem)
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		cell.Place = table.Locate(cell.Row, cell.Column)
	}
	if err != nil {
		return nil, err
	}
	byRow.vectors, byRow.lengths = spectrum.Left, dataset.Lengths(opts.Threads, a)
	byColumn.vectors, byColumn.lengths = spectrum.Right, spectrum.Norms
	r := newResult(spectrum, opts, blas.Norm(byRow.lengths))
	if r.remarks = slices.Concat(table.Remarks(), picked, spectrum.Remarks); r.norm == 0 {
		return nil, &matrix.ShapeError{Problem: "the matrix is zero, so no row or column explains anything"}
	}

	opts.Progress.Report("choosing rows and columns", 0, 0)
	var chosen [2]choice
	for i, s := range []*side{byRow, byColumn} {
		if chosen[i], err = s.choose(ctx, opts); err != nil {
			return nil, err
		}
		s.vectors = nil // as large as the bases that come next
		r.remarks = append(r.remarks, chosen[i].remarks...)
	}
	r.rowIndices, r.columnIndices = chosen[0].indices, chosen[1].indices
	r.rowNames, r.columnNames = columns.Pick(table.RowNames(), r.rowIndices), columns.Pick(table.Names, r.columnIndices)
	if err := run.Check(ctx, task, own); err != nil { // again, to make room where the vectors were
		return nil, err
	}
	r.r, r.c = takeRows(a, chosen[0]), takeColumns(opts.Threads, a, chosen[1])

	opts.Progress.Report("joining them", 0, 0)
	if err := r.join(ctx, a, opts); err != nil {
		return nil, err
	}
	run.Leave(ctx, dataset.Bytes(r.c)+dataset.Bytes(r.u)+dataset.Bytes(r.r))
	return r, nil
}

// settle checks the options against the shape, and fills in their defaults.
func (o *Options) settle(m, n int) (byRow, byColumn *side, err error) {
	if m == 0 || n == 0 {
		return nil, nil, &matrix.ShapeError{Problem: "the matrix has no rows or no columns"}
	}
	o.Method = cmp.Or(o.Method, MethodDEIM)
	byRow = &side{noun: "row", countOption: "RowCount", pickOption: "PickRows", size: m, count: o.RowCount, picks: o.PickRows, stream: 1}
	byColumn = &side{noun: "column", countOption: "ColumnCount", pickOption: "PickColumns", size: n, count: o.ColumnCount, picks: o.PickColumns, stream: 2}
	err = cmp.Or(
		convention.CheckChoice("Method", o.Method, MethodDEIM, MethodLeverage, MethodNorm, MethodTextbook),
		convention.CheckK(o.K, m, n), byRow.check(o.Method), byColumn.check(o.Method))
	if err != nil {
		return nil, nil, err
	}
	if o.K == 0 {
		o.K = min(cmp.Or(byRow.count, byColumn.count), cmp.Or(byColumn.count, byRow.count), m, n)
	}
	if o.K == 0 {
		return nil, nil, matrix.OptionErrorf("K", "say how many rows and columns to choose, from 1 to %d", min(m, n))
	}
	byRow.count, byColumn.count = cmp.Or(byRow.count, o.K), cmp.Or(byColumn.count, o.K)
	return byRow, byColumn, nil
}

// problem asks for the singular values, and the vectors that the method needs.
func (o *Options) problem(byRow, byColumn *side) solve.Problem {
	left, right := byRow.vectorsNeeded(*o), byColumn.vectorsNeeded(*o)
	return solve.Problem{
		K: min(max(o.K, left, right), byRow.size, byColumn.size), Left: left > 0, ValuesOnly: left+right == 0,
		Tol: o.Tol, Solver: o.Solver, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
}

// Result is a decomposition of an m × n matrix with c of its columns and r of
// its rows. It never changes, and is safe for concurrent use. Methods that
// return a slice return a copy; C, U and R are the result's own, which the
// caller must not write to.
type Result struct {
	c, r                      matrix.Matrix
	u                         *matrix.Dense[float64]
	rowIndices, columnIndices []int
	rowNames, columnNames     []string

	method               Method
	picked               [2]bool // the rows, and the columns
	solver               matrix.Solver
	values, errors       []float64
	norm, distance, best float64
	doubt, bestDoubt     float64 // of distance and best
	remarks              []matrix.Remark
}

func newResult(s *solve.Spectrum, opts Options, norm float64) *Result {
	k := opts.K
	best := math.Hypot(s.Distance(), blas.Norm(s.Values[k:]))
	picked := [2]bool{len(opts.PickRows) > 0, len(opts.PickColumns) > 0}
	if picked[0] && picked[1] && opts.Method != MethodTextbook {
		opts.Method = MethodPicked
	}
	return &Result{
		method: opts.Method, picked: picked, solver: s.Solver, values: s.Values[:k], errors: s.Errors[:k], norm: norm,
		best: best, bestDoubt: math.Hypot(s.TailError, blas.Norm(s.Errors[k:])),
	}
}

// K returns the rank that the result is compared with.
func (r *Result) K() int { return len(r.values) }

// Dims returns the shape of the matrix that was decomposed.
func (r *Result) Dims() (rows, cols int) {
	rows, _ = r.c.Dims()
	_, cols = r.r.Dims()
	return rows, cols
}

// C returns the chosen columns, m × c: a [*matrix.CSR] of float64 if the matrix
// was sparse, and otherwise a [*matrix.Dense]. MethodTextbook scales them.
func (r *Result) C() matrix.Matrix { return r.c }

// U returns the c × r middle matrix.
func (r *Result) U() *matrix.Dense[float64] { return r.u }

// R returns the chosen rows, r × n, in the same form as C.
func (r *Result) R() matrix.Matrix { return r.r }

// RowIndices returns where the rows of R come from, counted from 0.
func (r *Result) RowIndices() []int { return slices.Clone(r.rowIndices) }

// ColumnIndices returns where the columns of C come from, counted from 0.
func (r *Result) ColumnIndices() []int { return slices.Clone(r.columnIndices) }

// Names returns the names of the chosen rows and columns, each nil if the matrix had none.
func (r *Result) Names() (rows, cols []string) {
	return slices.Clone(r.rowNames), slices.Clone(r.columnNames)
}

// FrobeniusError returns ‖A - C U R‖.
func (r *Result) FrobeniusError() float64 { return r.distance }

// BestFrobeniusError returns the least error of any approximation of rank K.
// Only more than K rows and more than K columns can do better.
func (r *Result) BestFrobeniusError() float64 { return r.best }

// Uncertainties estimates how far FrobeniusError and BestFrobeniusError may be
// from the true distances.
func (r *Result) Uncertainties() (own, best float64) { return r.doubt, r.bestDoubt }

// Norm returns the Frobenius norm of the whole matrix.
func (r *Result) Norm() float64 { return r.norm }

// SingularValues returns the K largest values of the matrix, in descending order.
func (r *Result) SingularValues() []float64 { return slices.Clone(r.values) }

// ErrorEstimates returns a realistic absolute error for each singular value.
func (r *Result) ErrorEstimates() []float64 { return slices.Clone(r.errors) }

// Method returns the method that was used.
func (r *Result) Method() Method { return r.method }

// Picked reports whether the caller chose the rows, and the columns, in place of the method.
func (r *Result) Picked() (rows, cols bool) { return r.picked[0], r.picked[1] }

// Solver returns the engine that found the singular values.
func (r *Result) Solver() matrix.Solver { return r.solver }

// Remarks returns what the caller should know about the decomposition.
func (r *Result) Remarks() []matrix.Remark { return slices.Clone(r.remarks) }
