package general

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// Defective is the condition number past which the vectors are no basis to rely
// on. A defective pair that rounding has split has about 1/√ε, or 7e7.
const Defective = 1e6

// parts returns the real and imaginary parts of the vector at row i, which is
// not the second of a pair. A real vector has no second part.
func (g *Pairs) parts(rows *dense, i, first int) (re, im []float64) {
	if g.Im[i] == 0 {
		return rows.Row(i - first), nil
	}
	return rows.Row(i - first), rows.Row(i + 1 - first)
}

func entry(re, im []float64, j int) complex128 {
	if im == nil {
		return complex(re[j], 0)
	}
	return complex(re[j], im[j])
}

// Modulus is cmplx.Abs, but several times as fast where no square leaves the range.
func Modulus(z complex128) float64 {
	if squares := real(z)*real(z) + imag(z)*imag(z); 0x1p-900 < squares && squares < 0x1p900 {
		return math.Sqrt(squares)
	}
	return cmplx.Abs(z)
}

// condition sets the condition numbers, 1/|yᴴx|.
func (g *Pairs) condition(left, right *dense) {
	for i, im := range g.Im {
		if im < 0 {
			g.Conditions[i] = g.Conditions[i-1]
			continue
		}
		xRe, xIm := g.parts(right, i, 0)
		yRe, yIm := g.parts(left, i, 0)
		overlap := complex(blas.Dot(yRe, xRe), 0)
		if im > 0 {
			overlap += complex(blas.Dot(yIm, xIm), blas.Dot(yRe, xIm)-blas.Dot(yIm, xRe))
		}
		g.Conditions[i] = 1 / Modulus(overlap)
	}
}

// estimate sets the errors for magnify, destroys a, and returns each vector's residual relative to
// the norm. To first order an error is yᴴr/yᴴx, with r the residual of the right
// vector x, and y the left one. Bounding r entry by entry keeps the estimate
// realistic for a matrix whose rows differ in scale.
func (p Plan) estimate(ctx context.Context, g *Pairs, a, left *dense, rounding float64) ([]float64, error) {
	n, exponent, right := a.Rows, exponentOf(a), g.Vectors
	unit := math.Ldexp(1, min(exponent, 0)+max(exponent-960, 0)) // scaling down loses the smallest entries
	blas.Scale(1/unit, a.Data)
	norm, sizes, lengths := blas.Norm(a.Data), a.Clone(), make([]float64, n)
	for i, x := range sizes.Data {
		sizes.Data[i] = math.Abs(x)
	}
	err := p.eachGroup(ctx, n, 2, func(i int) bool { return g.Im[i] < 0 }, func(from, to int, space []float64) {
		half := (to - from) * n
		products, moduli, count := matrix.NewDense(to-from, n, space[:half]), matrix.NewDense(to-from, n, space[half:2*half]), 0
		blas.Gemm(1, blas.N, blas.T, 1, right.Slice(from, to, 0, n), a, 0, products)
		for i := from; i < to; i++ {
			if g.Im[i] < 0 {
				continue
			}
			xRe, xIm := g.parts(right, i, 0)
			axRe, axIm := g.parts(products, i, from)
			value, row := complex(g.Re[i]/unit, g.Im[i]/unit), moduli.Row(count)
			for j := range row {
				x := entry(xRe, xIm, j)
				row[j], axRe[j] = Modulus(x), Modulus(entry(axRe, axIm, j)-value*x)
			}
			// The left vector is needed no more, but for its moduli.
			yRe, yIm := g.parts(left, i, 0)
			for j := range yRe {
				yRe[j] = Modulus(entry(yRe, yIm, j))
			}
			g.Errors[i], lengths[i], count = 2*blas.Dot(yRe, axRe), blas.Norm(axRe)/norm, count+1
		}
		blas.Gemm(1, blas.N, blas.T, 1, moduli.Slice(0, count, 0, n), sizes, 0, products.Slice(0, count, 0, n))
		for i, row := from, 0; i < to; i++ {
			if g.Im[i] < 0 {
				g.Errors[i] = g.Errors[i-1]
			} else {
				g.Errors[i], row = unit*(g.Errors[i]+rounding*blas.Dot(left.Row(i), products.Row(row))), row+1
			}
		}
	})
	return lengths, err
}

// radiusOf bounds the moduli of the values by the largest absolute sum of a row, or of a column.
func radiusOf(a *dense) float64 {
	byRow, byColumn := 0.0, make([]float64, a.Cols)
	for i := range a.Rows {
		var sum float64
		for j, x := range a.Row(i) {
			sum += math.Abs(x)
			byColumn[j] += math.Abs(x)
		}
		byRow = max(byRow, sum)
	}
	return min(byRow, slices.Max(byColumn))
}

// magnify turns the errors from changes in the matrix into changes in its values,
// which lie within radius of 0. The overlaps are those in the balanced matrix, and
// change is the norm of its rounding errors.
func (g *Pairs) magnify(overlaps []float64, change, radius float64) {
	defective := 0.0
	for _, condition := range g.Conditions {
		if condition > Defective {
			defective++
		}
	}
	for i, condition := range g.Conditions {
		// A value of a Jordan block of size m moves as the m-th root of a change,
		// which is m times what its slope says.
		if condition > Defective {
			condition *= defective
		}
		if g.Errors[i] != 0 {
			g.Errors[i] *= condition
		}
		// Where two vectors hardly meet, their entries are mostly rounding errors,
		// and a bound that is taken entry by entry means nothing.
		if overlaps[i] < 1/Defective {
			g.Errors[i] = max(g.Errors[i], change*max(defective, 1)/overlaps[i])
		}
		if limit := min(Modulus(complex(g.Re[i], g.Im[i]))+radius, math.MaxFloat64); !(g.Errors[i] <= limit) {
			g.Errors[i] = limit
		}
	}
}
