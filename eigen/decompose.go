// Package eigen computes the eigen-decomposition
//
//	A Q = Q diag(λ)
//
// of a square matrix, dense or sparse, or of a matrix-free operator: all of it,
// or k pairs. For a symmetric A the values are real and Q has orthonormal
// columns. Each value comes with an estimate of its error.
package eigen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Decompose computes eigenpairs of a.
//
// Unless the options name a solver, a large sparse matrix is made dense only if
// all its pairs are asked for.
func Decompose(ctx context.Context, a matrix.Matrix, opts Options) (*Result, error) {
	values, err := dataset.Values(a)
	if err = cmp.Or(opts.check(), err); err != nil {
		return nil, err
	}
	if values != a {
		return DecomposeStream(ctx, matrix.TableOf(a).Stream(), opts)
	}
	if n, _ := a.Dims(); n > tiny || opts.Memory > 0 {
		ctx = run.Begin(ctx, opts.Memory)
		defer run.End(ctx)
		run.Bring(ctx, dataset.Bytes(a))
	}
	return decompose(ctx, a, dataset.SchemaOf(a).Element, opts)
}

// A matrix of up to tiny rows needs under 100 kB, and accounting for that would be felt.
const tiny = 32

// DecomposeStream is [Decompose] for a stream of rows, which it reads into memory.
func DecomposeStream(ctx context.Context, stream matrix.Stream, opts Options) (*Result, error) {
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err = cmp.Or(opts.check(), err); err != nil {
		return nil, err
	}
	schema := data.Schema()
	if schema.Rows > 0 {
		if err := opts.checkShape(schema.Rows, schema.Cols); err != nil {
			return nil, err
		}
	}
	all, err := data.Hold(ctx)
	if err != nil {
		return nil, run.Then(err, schema, opts.Need)
	}
	if all.Weights != nil {
		return nil, &matrix.ShapeError{Problem: "the rows have weights, which mean nothing to an eigen-decomposition"}
	}
	result, err := decompose(ctx, all.Values, schema.Element, opts)
	if err == nil {
		result.remarks = slices.Concat(data.Remarks(), result.remarks)
	}
	return result, dataset.Locate(data, err)
}

// DecomposeOperator computes eigenpairs of a matrix that is known only by its
// products, with the Krylov solver or by power iteration. The matrix must be
// symmetric, which is tested with a random vector; but power iteration also
// finds the principal pair of any other.
func DecomposeOperator(ctx context.Context, a matrix.Operator, opts Options) (*Result, error) {
	if a == nil {
		return nil, &matrix.ShapeError{Problem: "the operator is nil"}
	}
	m, n := a.Dims()
	if err := cmp.Or(opts.check(), opts.checkShape(m, n)); err != nil {
		return nil, err
	}
	if opts.which() == Nearest {
		return nil, &matrix.OptionError{Option: "Near", Problem: "the values near a target need the entries of the matrix, which an operator does not give"}
	}
	if opts.Solver == matrix.SolverDense || opts.Solver == matrix.SolverShiftInvert {
		return nil, &matrix.OptionError{Option: "Solver", Problem: "an operator is decomposed by the krylov or the power solver"}
	}
	opts.Solver = cmp.Or(opts.Solver, matrix.SolverKrylov)
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	p := newProblem(n, matrix.Float64, opts)
	if err := p.adopt(ctx, a); err != nil {
		return nil, err
	}
	return p.answer(ctx)
}

// problem is a square matrix and what is asked of it, with the defaults filled in.
type problem struct {
	Options
	symmetry
	n        int
	all      bool // K was left at 0
	required bool // Symmetry was SymmetryRequired
	element  matrix.Element
	a        matrix.Matrix   // nil for an operator
	operator matrix.Operator // nil for a matrix, until a solver needs it
}

func newProblem(n int, element matrix.Element, opts Options) problem {
	all, required := opts.K == 0, opts.Symmetry == SymmetryRequired
	if required {
		opts.Symmetry = SymmetryAuto
	}
	opts.K, opts.Tol, opts.Which = cmp.Or(opts.K, n), convention.Tolerance(opts.Tol, element), opts.which()
	return problem{Options: opts, n: n, all: all, required: required, element: element}
}

func decompose(ctx context.Context, a matrix.Matrix, element matrix.Element, opts Options) (*Result, error) {
	m, n := a.Dims()
	if err := opts.checkShape(m, n); err != nil {
		return nil, err
	}
	if err := dataset.CheckFinite(a, 0); err != nil {
		return nil, err
	}
	p := newProblem(n, element, opts)
	p.a, p.symmetry = a, judgeSymmetry(opts.Threads, a, element, p.Symmetry)
	return p.answer(ctx)
}

// pairs is what a solver found, by descending real part, with vectors as rows.
type pairs struct {
	solver               matrix.Solver
	values, imag, errors []float64
	vectors, vectorsImag *matrix.Dense[float64]
	spectrum             []float64 // every value of a symmetric matrix, if known
	repeated             bool      // an iterative solver could not part the first value from the next
	remarks              []matrix.Remark
}

// sizes returns the values, with the modulus in place of a complex one.
func (p *pairs) sizes() []float64 {
	if p.imag == nil {
		return p.values
	}
	sizes := slices.Clone(p.values)
	for i, im := range p.imag {
		if im != 0 {
			sizes[i] = math.Hypot(sizes[i], im)
		}
	}
	return sizes
}

func (p *problem) answer(ctx context.Context) (*Result, error) {
	if p.required && !p.symmetric {
		return nil, matrix.ShapeErrorf("the matrix is not symmetric; Options.Symmetry yes takes the mean of it and its transpose")
	}
	found, err := p.solve(ctx, new(pairs))
	if err != nil {
		return nil, err
	}
	if p.NoVectors {
		found.vectors = nil
	}
	if found.vectors != nil && found.vectorsImag == nil {
		convention.FixSigns(p.Threads, found.vectors, nil, p.Sign, p.Tol)
	}
	for i := range found.errors {
		found.errors[i] += p.effect
	}
	r := &Result{
		n: p.n, threads: p.Threads, values: found.values, imag: found.imag, errors: found.errors,
		vectors: transposed{vectors: found.vectors}, vectorsImag: transposed{vectors: found.vectorsImag},
		symmetric: p.symmetric, asymmetry: p.largest, solver: found.solver, remarks: found.remarks,
	}
	if p.largest > 0 && p.Symmetry == SymmetryAuto {
		r.remarks = append(r.remarks, matrix.Decision.Remark("symmetrized",
			"the matrix is symmetric up to its rounding, so mirror entries, which differ by up to %.1e, were averaged", p.largest).See("Symmetry"))
	}
	r.remarks = append(r.remarks, convention.Doubt(found.sizes(), found.errors)...)
	if p.symmetric && p.n > 0 {
		r.definiteness = p.classify(found)
	}
	if p.a != nil && found.vectors != nil {
		if err := p.addDistribution(ctx, r, found); err != nil {
			return nil, err
		}
	}
	return r, nil
}
