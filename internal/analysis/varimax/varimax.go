// Package varimax rotates loadings so that each variable loads on few factors.
package varimax

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// maxSweeps bounds the iteration; a few dozen are usual.
const maxSweeps = 1000

// Rotate turns the rows of factors (factors × variables) in place to maximize
// the variance of their squares, with every variable counting alike (Kaiser,
// 1958), and orders them by descending sum of squares. It reports whether the
// iteration settled.
func Rotate(ctx context.Context, factors *matrix.Dense[float64]) (settled bool, err error) {
	lengths := make([]float64, factors.Cols)
	for i := range factors.Rows {
		for j, v := range factors.Row(i) {
			lengths[j] = math.Hypot(lengths[j], v)
		}
	}
	// A variable with no loadings but rounding has no direction to count.
	floor, used := 1e-12*slices.Max(lengths), 0.0
	unit := matrix.NewDense[float64](factors.Rows, factors.Cols, nil)
	for j, length := range lengths {
		if length > floor {
			used++
			for i := range unit.Rows {
				unit.Row(i)[j] = factors.Row(i)[j] / length
			}
		}
	}
	for sweep := 0; sweep < maxSweeps && !settled; sweep++ {
		settled = true
		for a := range unit.Rows {
			if err := ctx.Err(); err != nil {
				return false, err
			}
			for b := range a {
				if angle := bestAngle(unit.Row(b), unit.Row(a), used); math.Abs(angle) > 1e-10 {
					turn(unit.Row(b), unit.Row(a), angle)
					turn(factors.Row(b), factors.Row(a), angle)
					settled = false
				}
			}
		}
	}
	turned := factors.Clone()
	order := make([][]float64, turned.Rows)
	for i := range order {
		order[i] = turned.Row(i)
	}
	slices.SortStableFunc(order, func(x, y []float64) int { return cmp.Compare(blas.Norm(y), blas.Norm(x)) })
	for i, row := range order {
		copy(factors.Row(i), row)
	}
	return settled, nil
}

// bestAngle returns the plane rotation that is best for two factors over n
// variables: a quarter of the argument of Σw² - (Σw)²/n, where w = (x + iy)².
func bestAngle(x, y []float64, n float64) float64 {
	var sum, squares complex128
	for j := range x {
		w := complex(x[j], y[j]) * complex(x[j], y[j])
		sum, squares = sum+w, squares+w*w
	}
	spread := squares - sum*sum/complex(n, 0)
	if !(math.Hypot(real(spread), imag(spread)) > 1e-13*n) { // every angle is as good
		return 0
	}
	return math.Atan2(imag(spread), real(spread)) / 4
}

func turn(x, y []float64, angle float64) {
	sin, cos := math.Sincos(angle)
	for j := range x {
		x[j], y[j] = cos*x[j]+sin*y[j], cos*y[j]-sin*x[j]
	}
}
