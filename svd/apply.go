package svd

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Approximation returns U diag(s) Vᵀ, the matrix of rank k that is nearest to
// the one decomposed, in the Frobenius norm and in the 2-norm.
func (r *Result) Approximation(ctx context.Context) (*matrix.Dense[float64], error) {
	m, n := r.Dims()
	if err := cmp.Or(ctx.Err(), r.checkVectors(), r.checkSize(ctx, "the approximation", m+r.K(), n)); err != nil {
		return nil, err
	}
	right := r.spectrum.Right.Slice(0, r.K(), 0, n).Clone()
	for i, value := range r.spectrum.Values {
		blas.Scale(value, right.Row(i))
	}
	return r.product(r.spectrum.Left, right), nil
}

// Rows returns the data that was decomposed, as [Result.Project] takes it. Where genes
// were picked from a file of cells, it has all that a cell's total is over.
func (r *Result) Rows(data matrix.Dataset) matrix.Dataset {
	if r.steps.Kept() != nil && data.Abilities().Whole != nil {
		return data.Abilities().Whole
	}
	return data
}

// Project returns x V Vᵀ, after the preprocessing. For rows of the matrix that was
// decomposed, these are their rows of the Approximation, which can so be had a
// block at a time and without U. If genes were picked, x is from [Result.Rows].
func (r *Result) Project(ctx context.Context, x matrix.Matrix) (*matrix.Dense[float64], error) {
	_, n := r.Dims()
	input := matrix.Contract{Cols: n}
	if r.input != nil {
		input.Cols = r.input.Cols
	}
	if err := cmp.Or(ctx.Err(), r.checkRight(), fitted.CheckBare(input, x)); err != nil {
		return nil, err
	}
	x = matrix.TableOf(x).Values
	m, _ := x.Dims()
	if err := cmp.Or(dataset.CheckFinite(x, 0), r.checkSize(ctx, "the approximation", m, 2*n+r.K())); err != nil {
		return nil, err
	}
	x, err := r.steps.Apply(r.opts.Threads, x, 0)
	if err != nil {
		return nil, err
	}
	right := r.spectrum.Right.Slice(0, r.K(), 0, n)
	scores := blas.Product(r.opts.Threads, blas.N, blas.T, dataset.Widen(r.opts.Threads, x), right)
	return blas.Product(r.opts.Threads, blas.N, blas.N, scores, right), nil
}

// Pseudoinverse returns the n × m Moore-Penrose inverse V diag(1/s) Uᵀ, over the
// values within the numerical rank. After K or Energy it is that of the
// approximation.
func (r *Result) Pseudoinverse(ctx context.Context) (*matrix.Dense[float64], error) {
	_, n := r.Dims()
	return r.PseudoinverseRows(ctx, 0, n)
}

// PseudoinverseRows returns its rows from to to, the end excluded.
func (r *Result) PseudoinverseRows(ctx context.Context, from, to int) (*matrix.Dense[float64], error) {
	m, n := r.Dims()
	if from < 0 || from > to || to > n {
		return nil, matrix.ShapeErrorf("the pseudoinverse has %d rows, so not those from %d to %d", n, from, to)
	}
	rank, err := r.invertible()
	if err = cmp.Or(ctx.Err(), err, r.checkSize(ctx, "the pseudoinverse", to-from, m+rank)); err != nil {
		return nil, err
	}
	right := r.divide(r.spectrum.Right.Slice(0, rank, from, to).Clone())
	return r.product(right, r.spectrum.Left.Slice(0, rank, 0, m)), nil
}

// Solve returns the x of least norm among those that minimize ‖A x - b‖, for
// each column of the m-row b. It is the Pseudoinverse times b. Rows go by position;
// [CheckOrder] compares their labels.
func (r *Result) Solve(ctx context.Context, b matrix.Matrix) (*matrix.Dense[float64], error) {
	rank, err := r.invertible()
	table := matrix.TableOf(b)
	b, invalid := dataset.Values(b)
	if err = cmp.Or(ctx.Err(), err, invalid); err != nil {
		return nil, err
	}
	m, n := r.Dims()
	given, sides := b.Dims()
	if given != m {
		cure := ""
		if sides == m {
			cure = "; give each right-hand side as a column"
		}
		return nil, matrix.ShapeErrorf("the right-hand side has %s, but the matrix has %d%s", run.Counted(given, "row"), m, cure)
	}
	if err := cmp.Or(dataset.Locate(table, dataset.CheckFinite(b, 0)), r.checkSize(ctx, "the solution", m+n, sides)); err != nil {
		return nil, err
	}
	projected := blas.Product(r.opts.Threads, blas.N, blas.N, r.spectrum.Left.Slice(0, rank, 0, m), dataset.Widen(r.opts.Threads, b))
	return r.product(r.spectrum.Right, r.divide(projected)), nil
}

// CheckOrder reports right-hand sides whose rows are labelled otherwise than those
// of the matrix, whose label columns are given. Without labels on both, there is no fault.
func CheckOrder(labels [][]string, b matrix.Table) error {
	if len(labels) == 0 || len(b.Labels) == 0 || len(labels[0]) != b.Len() ||
		slices.ContainsFunc(labels, func(column []string) bool { return slices.Equal(column, b.Labels[0]) }) {
		return nil
	}
	return &matrix.ShapeError{Problem: "its rows are not labelled as the matrix's are; put them in the same order, or remove the labels"}
}

// divide replaces y by diag(1/s) y.
func (r *Result) divide(y *matrix.Dense[float64]) *matrix.Dense[float64] {
	for i := range y.Rows {
		row := y.Row(i)
		for j := range row {
			row[j] /= r.spectrum.Values[i]
		}
	}
	return y
}

// product returns the transpose of the leading rows of vectors, times y.
func (r *Result) product(vectors, y *matrix.Dense[float64]) *matrix.Dense[float64] {
	return blas.Product(r.opts.Threads, blas.T, blas.N, vectors.Slice(0, y.Rows, 0, vectors.Cols), y)
}

// invertible returns how many values to invert. It refuses a result that was
// cut short by the default and not by the caller.
func (r *Result) invertible() (int, error) {
	rank, exact := r.Rank()
	if r.opts.K == 0 && r.opts.Energy == 0 && (!exact || rank > r.K()) {
		return 0, matrix.OptionErrorf("Compact", "only the %d largest values were kept; set it to invert the whole matrix", r.K())
	}
	return min(rank, r.K()), r.checkVectors()
}

func (r *Result) checkVectors() error {
	if r.opts.NoU {
		return &matrix.OptionError{Option: "NoU", Problem: "this needs U, which was skipped"}
	}
	return r.checkRight()
}

func (r *Result) checkRight() error {
	if r.opts.NoV {
		return &matrix.OptionError{Option: "NoV", Problem: "this needs V, which was skipped"}
	}
	return nil
}

func (r *Result) checkSize(ctx context.Context, what string, m, n int) error {
	ctx = run.Begin(ctx, r.opts.Memory)
	defer run.End(ctx)
	return run.Check(ctx, what, 8*float64(m)*float64(n))
}
