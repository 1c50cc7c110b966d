package scaling

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

// DefaultK is how many axes a fit keeps, if it is not told and there are so many.
const DefaultK = 10

// Options are those that both methods have.
type Options struct {
	pairwise.Problem
	Preprocess matrix.Preprocess
	Scale      bool
	Missing    matrix.Missing
	Matrix     string // "rows" if they are observations, whatever they look like
}

// Check reports an option that is out of range.
func (o Options) Check() error {
	switch {
	case o.K < 0:
		return matrix.OptionErrorf("K", "%d is negative", o.K)
	case o.Landmarks < 0 || o.Landmarks > 0 && o.Landmarks <= max(o.K, 1):
		return matrix.OptionErrorf("Landmarks", "%d is too few; give more than the axes that are wanted, and better a few hundred", o.Landmarks)
	case o.Missing == matrix.MissingZero: // no gap is left for a policy
		o.Missing = ""
	}
	return cmp.Or(convention.CheckChoice("Matrix", o.Matrix, "rows"), convention.CheckTolerance("Tol", o.Tol), fitted.CheckUnfilled(o.Missing), steps.CheckPortable(o.Preprocess))
}

// Need returns about the least memory of a fit to such rows, beside the rows
// themselves. They are either given distances, or rows to be copied.
func (o Options) Need(schema matrix.Schema, given bool) float64 {
	o.K = min(cmp.Or(o.K, DefaultK), schema.Rows)
	if !given && schema.Sparse && schema.Stored > 0 && pairwise.WorthSparse(schema.Rows, schema.Cols, schema.Stored) {
		const copies = 3 // after the steps, as points, and for placing rows
		return o.Problem.Need(schema.Rows, schema.Cols, schema.Stored) + copies*sparseBytes(schema.Rows, schema.Stored) +
			pairwise.SparsePanelBytes(schema.Rows, schema.Cols, 0) + 8*float64(schema.Cols)*float64(3*o.K+10)
	}
	copies := 0
	if !given {
		copies = 2
		if o.Preprocess != (matrix.Preprocess{}) {
			copies++
		}
	}
	return o.Problem.Need(schema.Rows, schema.Cols, 0) + 8*float64(schema.Cols+2)*float64(copies*schema.Rows+o.K+6)
}

// ErrWeights refuses rows that have weights.
var ErrWeights = &matrix.ShapeError{Problem: "the rows have weights, which a function of pairs of rows cannot use; repeat the rows instead"}

// solve finds the axes of a matrix, and returns the objects that are their references.
func (m *Model) solve(ctx context.Context, a pairwise.Matrix, element matrix.Element, o Options) ([]int, error) {
	n, p := a.Len(), o.Problem
	if o.K > n {
		return nil, matrix.OptionErrorf("K", "%d is out of range; %s have at most %d axes", o.K, run.Counted(n, "row"), n-1)
	}
	p.K, p.Tol = min(cmp.Or(o.K, DefaultK), n-1), convention.Tolerance(o.Tol, element)
	r, err := pairwise.Solve(ctx, a, p)
	if err != nil {
		return nil, err
	}
	m.Rows, m.K, m.References, m.Solver, m.Trace, m.Negative = n, len(r.Values), len(r.Reference), r.Solver, r.Trace, r.Negative
	m.Values, m.Errors, m.Weights, m.Scores, m.offset = r.Values, r.Errors, r.Weights, r.Scores, r.Offset
	if !(m.Trace > 0) {
		return nil, &matrix.ShapeError{Problem: "the eigenvalues do not add up to a positive total, so the function does not measure how alike the rows are"}
	}
	if m.Below = r.Below; !p.Indefinite {
		m.Negative, m.Below = pairwise.Negative{}, nil
	}
	if m.K < o.K {
		m.Add(matrix.Decision.Remark("fewer-axes", "kept %d of the %d axes asked for, since only so many eigenvalues are positive", m.K, o.K))
	}
	if r.Approximate {
		m.Landmarks = o.Landmarks
		m.Add(m.landmarkRemark())
		return r.Reference, nil
	}
	if o.Landmarks > 0 {
		m.Add(matrix.Note.Remark("landmarks-unused", "the exact axes cost no more than those from %d landmarks, so these are exact", o.Landmarks))
	}
	if last := m.K - 1; m.K == p.K {
		m.Add(convention.Tie(m.K, m.Values[last], r.Next, p.Tol, m.Errors[last])...)
	}
	m.Add(convention.Doubt(m.Values, m.Errors)...)
	return r.Reference, nil
}

func (m *Model) landmarkRemark() matrix.Remark {
	const poor = 0.1
	worst, axis := 0.0, 0
	for i, value := range m.Values {
		if share := m.Errors[i] / value; share > worst {
			worst, axis = share, i
		}
	}
	remark := matrix.Decision.Remark("landmarks", "the axes are approximate, from %d of the %d rows; measured on a sample of the exact matrix, the error is %s for axis 1 and at worst %s, for axis %d",
		m.Landmarks, m.Rows, run.Percent(m.Errors[0]/m.Values[0]), run.Percent(worst), axis+1).See("Landmarks")
	if worst > poor {
		remark.Level = matrix.Warning
	}
	return remark
}

// eachBlock calls use with float64 copies of the rows, which it may change.
func eachBlock(ctx context.Context, rows matrix.Index, cols int, use func(x *block, first int) error) error {
	var scratch []byte
	n := rows.Len()
	room := matrix.NewDense[float64](min(n, dataset.SegmentRows(cols)), cols, nil)
	for first := 0; first < n; first += room.Rows {
		x := room.Slice(0, min(room.Rows, n-first), 0, cols)
		b, err := rows.ReadRows(first, first+x.Rows, &scratch)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i := range x.Rows {
			b.Values.CopyRow(x.Row(i), i)
		}
		if err := use(x, first); err != nil {
			return err
		}
	}
	return nil
}

// eachRow calls use with what each row stores, as [dataset.StoredRow] gives it.
func eachRow(ctx context.Context, rows matrix.Index, cols int, use func(i int, indices []int32, values []float64) error) error {
	var scratch []byte
	var indices []int32
	var values []float64
	for first, n, step := 0, rows.Len(), dataset.SegmentRows(cols); first < n; first += step {
		b, err := rows.ReadRows(first, min(first+step, n), &scratch)
		err = cmp.Or(err, ctx.Err())
		for i := 0; err == nil && i < b.Len(); i++ {
			indices, values = dataset.StoredRow(values, b.Values, i)
			err = use(first+i, indices, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// describe sets the means and the lengths of the centred columns, and leaves the
// rows uncentred and unscaled. Sums are about the first row, so that a constant
// has a length of exactly 0. It returns how many values are not 0.
func (m *Model) describe(ctx context.Context, rows matrix.Index) (entries int, err error) {
	if err := run.Take(ctx, "the columns' statistics", 8*7*float64(m.Cols)); err != nil {
		return 0, err
	}
	m.centre, m.scale, m.lengths = make([]float64, m.Cols), slices.Repeat([]float64{1}, m.Cols), make([]float64, m.Cols)
	m.mean = make([]float64, m.Cols)
	sums, stored, n := make([]float64, m.Cols), make([]int, m.Cols), float64(rows.Len())
	err = eachRow(ctx, rows, m.Cols, func(i int, indices []int32, values []float64) error {
		for e, v := range values {
			j := dataset.ColumnOf(indices, e)
			if stored[j]++; i == 0 {
				m.mean[j] = v
			}
			if v != 0 {
				entries++
			}
			v -= m.mean[j]
			sums[j], m.lengths[j] = sums[j]+v, m.lengths[j]+v*v
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	for j, sum := range sums {
		zeros := n - float64(stored[j])
		sum, m.lengths[j] = sum-zeros*m.mean[j], m.lengths[j]+zeros*m.mean[j]*m.mean[j]
		if squares := m.lengths[j]; !(squares < 1e290) || sum != 0 && squares < 1e-290 {
			return 0, &matrix.ShapeError{Problem: "the squares of the values are beyond the range of float64; multiply the data by a constant"}
		}
		m.mean[j], m.lengths[j] = m.mean[j]+sum/n, math.Sqrt(max(m.lengths[j]-sum*(sum/n), 0))
	}
	return entries, nil
}

// finish fits each column on the scores, whose axes are orthogonal.
func (m *Model) finish(ctx context.Context, rows matrix.Index, mostlyZeros bool, threads int) (*Model, error) {
	if err := run.Check(ctx, "the model", 8*float64(m.K)*float64(m.Cols)); err != nil {
		return nil, err
	}
	m.slopes = matrix.NewDense[float64](m.K, m.Cols, nil)
	var err error
	if mostlyZeros { // the scores add up to 0, so centring would change only the rounding
		err = eachRow(ctx, rows, m.Cols, func(i int, indices []int32, values []float64) error {
			for c := range m.K {
				slopes, score := m.slopes.Row(c), m.Scores.At(c, i)
				for e, v := range values {
					slopes[dataset.ColumnOf(indices, e)] += score * v
				}
			}
			return nil
		})
	} else {
		err = eachBlock(ctx, rows, m.Cols, func(x *block, first int) error {
			for i := range x.Rows {
				blas.Axpy(-1, m.mean, x.Row(i))
			}
			blas.Gemm(threads, blas.N, blas.N, 1, m.Scores.Slice(0, m.K, first, first+x.Rows), x, 1, m.slopes)
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	for i, value := range m.Values {
		blas.Scale(1/value, m.slopes.Row(i))
	}
	run.Leave(ctx, m.bytes()+dataset.Bytes(m.Scores))
	return m.ready(), nil
}
