// Package svd computes the singular value decomposition
//
//	A = U diag(s) Vᵀ
//
// of a dense or sparse matrix, a stream of rows or a matrix-free operator: in
// full, to its numerical rank, or for its k largest values. U and V have
// orthonormal columns, and s descends. Each value is within the tolerance of the
// true one, relatively, or within rounding of the largest.
package svd

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a decomposition. With the zero value, a dense matrix with
// at most 2,000 rows or columns is decomposed to its numerical rank, and any
// other to its 50 largest values.
type Options struct {
	// At most one of these says how many values to keep.
	K       int
	Energy  float64 // the fewest whose squares reach this share of ‖A‖²
	Compact bool    // the numerical rank, whatever the size
	Full    bool    // all, with square U and V

	NoU bool // skip U, which saves time and memory
	NoV bool // skip V; it saves most together with NoU
	// VectorsUpTo overrides those two for a matrix with at most so many rows and
	// columns. It is for a stream, whose size may not be known beforehand.
	VectorsUpTo int

	Preprocess matrix.Preprocess
	Sign       matrix.Sign // applies to the columns of V; those of U follow

	// Tol is the relative error allowed in a singular value. The default is
	// 1e-6, or 1e-4 for float32 and float16 data.
	Tol float64
	// RankTol, if not 0, makes the numerical rank count the singular values
	// above RankTol times the largest.
	RankTol float64
	Solver  matrix.Solver
	Seed    uint64 // for the Krylov engine's start

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) problem() (solve.Problem, error) {
	p := solve.Problem{
		K: o.K, Share: o.Energy, ShareOption: "Energy", All: o.Compact, Full: o.Full,
		Left: !o.NoU, ValuesOnly: o.NoU && o.NoV,
		Tol: o.Tol, RankTol: o.RankTol, Solver: o.Solver, Sign: o.Sign,
		Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
	const settled = "it keeps every value, so the number to keep cannot be chosen as well"
	switch truncated := o.K != 0 || o.Energy != 0; {
	case o.Full && (truncated || o.Compact):
		return p, &matrix.OptionError{Option: "Full", Problem: settled}
	case o.Compact && truncated:
		return p, &matrix.OptionError{Option: "Compact", Problem: settled}
	case o.Full && cmp.Or(o.Solver, matrix.SolverDense) != matrix.SolverDense:
		return p, &matrix.OptionError{Option: "Solver", Problem: "only the dense solver gives the full decomposition"}
	case o.Full:
		p.Solver = matrix.SolverDense
	}
	return p, cmp.Or(p.Check(), steps.CheckPortable(o.Preprocess))
}

// Need returns about how many bytes the SVD of such rows needs beside those that it
// holds, if they store so many entries. It errs on the high side.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	problem, _ := o.problem() // whose fault the call itself reports
	return steps.Memory(o.Preprocess, schema, stored) + solve.Memory(problem, schema)
}

// Decompose computes the SVD of a. If a is a [matrix.Table], the result's model
// keeps its names.
func Decompose(ctx context.Context, a matrix.Matrix, opts Options) (*Result, error) {
	problem, err := opts.problem()
	values, invalid := dataset.Values(a)
	if err = cmp.Or(invalid, err); err != nil {
		return nil, err
	}
	if m, n := a.Dims(); m == 0 || n == 0 {
		return decomposeEmpty(m, n, opts)
	}
	if values == a && opts.Preprocess == (matrix.Preprocess{}) && opts.Memory == 0 && opts.VectorsUpTo == 0 {
		if spectrum, err := solve.Small(ctx, a, problem); err != nil {
			return nil, err
		} else if spectrum != nil {
			return newResult(spectrum, opts), nil
		}
	}
	return DecomposeStream(ctx, matrix.TableOf(a).Stream(), opts)
}

// DecomposeStream is [Decompose] for a stream of rows. A row with a weight
// counts as multiplied by the weight's square root.
func DecomposeStream(ctx context.Context, stream matrix.Stream, opts Options) (*Result, error) {
	problem, err := opts.problem()
	if err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	return dataset.Use(ctx, steps.Whole(opts.Preprocess, stream), func(data *dataset.Set) (*Result, error) { return decomposeSet(ctx, data, opts, problem) })
}

func decomposeSet(ctx context.Context, data *dataset.Set, opts Options, problem solve.Problem) (*Result, error) {
	schema := data.Schema()
	if schema.Sparse { // it is held, and perhaps copied, before the solver speaks for itself
		run.Foresee(ctx, solve.Memory(problem, schema))
	}
	fit, err := steps.Fit(ctx, data, steps.Options{Preprocess: opts.Preprocess, Threads: opts.Threads})
	if err != nil {
		return nil, err
	}
	if small, err := opts.small(ctx, fit.Rows); err != nil {
		return nil, err
	} else if small {
		opts.NoU, opts.NoV, problem.Left, problem.ValuesOnly = false, false, true, false
	}
	spectrum, err := solve.Solve(ctx, fit.Rows, problem)
	if err != nil {
		return nil, err
	}
	r := newResult(spectrum, opts)
	run.Leave(ctx, spectrum.Bytes())
	r.input, r.steps, r.reading = new(fitted.ContractOf(schema, fit.List)), fit.List, append(data.Remarks(), fit.Remarks()...)
	r.input.Values, r.input.Counts = opts.Preprocess.Values, schema.Counts
	return r, nil
}

// small reports whether rows are within VectorsUpTo, for which it may read a few ahead.
func (o Options) small(ctx context.Context, rows *dataset.Set) (bool, error) {
	if rows.Schema().Cols > o.VectorsUpTo || rows.Remote() != nil {
		return false, nil
	}
	if rows.Schema().Rows == 0 {
		if err := rows.Peek(ctx, o.VectorsUpTo+1); err != nil && !run.Refused(err) {
			return false, err
		}
	}
	n := rows.Schema().Rows
	return n > 0 && n <= o.VectorsUpTo, nil
}

// DecomposeOperator computes the largest values of a matrix that is known only
// by its products, with the Krylov engine. Energy, and the result's shares and
// Frobenius error, need the operator to have a method Norm() float64 that gives
// its Frobenius norm.
func DecomposeOperator(ctx context.Context, a matrix.Operator, opts Options) (*Result, error) {
	problem, err := opts.problem()
	switch {
	case err != nil:
		return nil, err
	case a == nil:
		return nil, &matrix.ShapeError{Problem: "the operator is nil"}
	case cmp.Or(problem.Solver, matrix.SolverKrylov) != matrix.SolverKrylov:
		return nil, &matrix.OptionError{Option: "Solver", Problem: "an operator is decomposed by the krylov solver, and not in full"}
	case opts.Preprocess != matrix.Preprocess{}:
		return nil, &matrix.OptionError{Option: "Preprocess", Problem: "an operator has no rows to change"}
	}
	m, n := a.Dims()
	if m <= 0 || n <= 0 {
		return nil, &matrix.ShapeError{Problem: "the operator has no rows or no columns"}
	}
	plain := plainColumns(m, n)
	normed, hasNorm := a.(interface{ Norm() float64 })
	if hasNorm {
		plain.Norm = normed.Norm()
	} else if opts.Energy != 0 {
		return nil, &matrix.OptionError{Option: "Energy", Problem: "the operator has no Norm method, so its total energy is unknown; give K"}
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	spectrum, err := solve.FromOperator(ctx, solve.Operator{Operator: a, Columns: plain, Schema: matrix.Schema{Cols: n, Sparse: true}}, problem)
	if err != nil {
		return nil, err
	}
	if !hasNorm {
		spectrum.Norm = math.NaN()
	}
	return newResult(spectrum, opts), nil
}

func plainColumns(m, n int) solve.Columns {
	return solve.Columns{Rows: m, Statistics: sweep.Statistics{Count: float64(m), Mean: make([]float64, n), Scale: slices.Repeat([]float64{1}, n)}}
}

// decomposeEmpty answers for a matrix with no entries, which has no values.
func decomposeEmpty(m, n int, opts Options) (*Result, error) {
	if opts.K > 0 {
		return nil, &matrix.OptionError{Option: "K", Problem: "an empty matrix has no singular values"}
	}
	vectors := func(size int) *matrix.Dense[float64] {
		if !opts.Full {
			return matrix.NewDense[float64](0, size, nil)
		}
		return dense.Identity(size, size)
	}
	spectrum := &solve.Spectrum{Columns: plainColumns(m, n), Solver: matrix.SolverDense, RankKnown: true, Left: vectors(m), Right: vectors(n)}
	return newResult(spectrum, opts), nil
}
