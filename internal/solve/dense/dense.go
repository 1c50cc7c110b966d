// Package dense factors matrices that are held in memory: Householder reduction
// to triangular, tridiagonal or bidiagonal form, then divide and conquer. The
// results are backward stable, and the same bytes at any thread count.
//
// Everything is float64 and must be finite. Vectors are the rows of the results,
// and values descend.
package dense

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense/divide"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// plan holds the crossover sizes, which tests lower so that small matrices
// reach all of the code.
type plan struct {
	reduce householder.Plan
	solve  divide.Plan
	small  int // at most smallSide
}

func newPlan(threads int) plan {
	return plan{householder.NewPlan(threads), divide.NewPlan(threads), smallSide}
}

// Copy returns any matrix as one that this package may destroy.
func Copy(threads int, m matrix.Matrix) *matrix.Dense[float64] {
	if a, ok := m.(*matrix.Dense[float64]); ok && max(a.Rows, a.Cols) <= smallSide {
		return a.Clone()
	}
	return dataset.Widen(threads, m)
}

// Transpose returns the transpose of a, as a copy: vectors as columns.
func Transpose(threads int, a *matrix.Dense[float64]) *matrix.Dense[float64] {
	return householder.NewPlan(threads).Transpose(a)
}

// TransposeOwn is Transpose for an a that is no longer needed, and may reuse it.
func TransposeOwn(threads int, a *matrix.Dense[float64]) *matrix.Dense[float64] {
	if a.Rows != a.Cols || a.Rows > smallSide {
		return Transpose(threads, a)
	}
	for i := range a.Rows {
		row := a.Row(i)
		for j := range row[:i] {
			row[j], a.Data[j*a.Stride+i] = a.Data[j*a.Stride+i], row[j]
		}
	}
	return a
}

// normalize divides a, or its upper triangle, by a power of two if that is
// needed to keep products of its entries in range, and returns the exponent.
func (p plan) normalize(a *matrix.Dense[float64], upper bool) (exponent int, err error) {
	var squares float64
	if a.Rows*a.Cols <= 1<<20 {
		squares = sumSquares(a, upper, 0, a.Rows)
	} else {
		band := max(1<<20/a.Cols, 1)
		sums := make([]float64, par.Pieces(a.Rows, band))
		par.Do(p.reduce.Threads, len(sums), func(_, b int) { sums[b] = sumSquares(a, upper, b*band, min(b*band+band, a.Rows)) })
		squares = slices.Max(sums)
	}
	if 0x1p-120 < squares && squares < 0x1p120 {
		return 0, nil
	}
	var top float64
	for i := range a.Rows {
		for _, x := range part(a, upper, i) {
			top = max(top, math.Abs(x))
		}
	}
	if !(top <= math.MaxFloat64) {
		return 0, errRange
	}
	_, exponent = math.Frexp(top)
	exponent = min(max(exponent, -1000), 1000) // the factor must be a normal number too
	for i := range a.Rows {
		blas.Scale(math.Ldexp(1, -exponent), part(a, upper, i))
	}
	return exponent, nil
}

// part returns row i of a, or of its upper triangle.
func part(a *matrix.Dense[float64], upper bool, i int) []float64 {
	if upper {
		return a.Row(i)[i:]
	}
	return a.Row(i)
}

func sumSquares(a *matrix.Dense[float64], upper bool, from, to int) (sum float64) {
	for i := from; i < to; i++ {
		row := part(a, upper, i)
		if len(row) > smallSide {
			sum += blas.Dot(row, row)
			continue
		}
		for _, x := range row {
			sum += x * x
		}
	}
	return sum
}

var errRange = &matrix.ShapeError{Problem: "the result is beyond the range of float64; divide the data by a constant"}

// restore undoes normalize on the values.
func restore(values []float64, exponent int) error {
	if exponent == 0 {
		return nil
	}
	blas.Scale(math.Ldexp(1, exponent), values)
	if math.IsInf(values[0], 0) || math.IsInf(values[len(values)-1], 0) {
		return errRange
	}
	return nil
}

// Identity returns the first rows of an identity matrix.
func Identity(rows, cols int) *matrix.Dense[float64] {
	a := matrix.NewDense[float64](rows, cols, nil)
	for i := range rows {
		a.Row(i)[i] = 1
	}
	return a
}
