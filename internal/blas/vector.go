package blas

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Dot returns the sum of x[i] y[i] over x.
func Dot[F matrix.Float](x, y []F) F { return kernel.For[F](kernel.Active).Dot(x, y) }

// Axpy adds alpha x[i] to y[i] over x.
func Axpy[F matrix.Float](alpha F, x, y []F) { kernel.For[F](kernel.Active).Axpy(alpha, x, y) }

// Scale multiplies x by alpha.
func Scale[F matrix.Float](alpha F, x []F) { kernel.For[F](kernel.Active).Scale(alpha, x) }

// rescale multiplies an output by beta, where 0 also wipes out a NaN.
func rescale[F matrix.Float](beta F, y []F) {
	if beta == 0 {
		clear(y)
	} else if beta != 1 {
		Scale(beta, y)
	}
}

// Gemv sets y = alpha op(a) x + beta y on one thread, and allocates nothing.
// If beta is 0, y is not read.
func Gemv[F matrix.Float](ta Op, alpha F, a *matrix.Dense[F], x []F, beta F, y []F) {
	perRow, perColumn := y, x
	if ta == T {
		perRow, perColumn = x, y
	}
	if len(perRow) < a.Rows || len(perColumn) < a.Cols {
		panic(mismatch)
	}
	t := kernel.For[F](kernel.Active)
	if ta == T {
		rescale(beta, y[:a.Cols])
		addRows(t, alpha, a, x, y[:a.Cols])
	} else {
		rescale(beta, y[:a.Rows])
		addDots(t, alpha, a, x[:a.Cols], y)
	}
}

func addRows[F matrix.Float](t *kernel.Products[F], alpha F, a *matrix.Dense[F], x, y []F) {
	i := 0
	for ; i+4 <= a.Rows && a.Cols > 0; i += 4 {
		t.Axpy4(alpha*x[i], alpha*x[i+1], alpha*x[i+2], alpha*x[i+3], a.Data[i*a.Stride:], a.Stride, y)
	}
	for ; i < a.Rows; i++ {
		t.Axpy(alpha*x[i], a.Row(i), y)
	}
}

func addDots[F matrix.Float](t *kernel.Products[F], alpha F, a *matrix.Dense[F], x, y []F) {
	i := 0
	for ; i+4 <= a.Rows && a.Cols > 0; i += 4 {
		s0, s1, s2, s3 := t.Dot4(a.Data[i*a.Stride:], a.Stride, x)
		out := y[i : i+4 : i+4]
		out[0] += alpha * s0
		out[1] += alpha * s1
		out[2] += alpha * s2
		out[3] += alpha * s3
	}
	// The same kernel takes the last rows, so that equal rows tie exactly.
	for ; i < a.Rows; i++ {
		s, _, _, _ := t.Dot4(a.Row(i), 0, x)
		y[i] += alpha * s
	}
}

// Norm returns the length of x, even if its squares overflow or underflow.
func Norm(x []float64) float64 {
	// Above this, what underflowed is far below the rounding of the sum.
	const safe = 0x1p-900
	if sum := Dot(x, x); sum > safe && sum <= math.MaxFloat64 {
		return math.Sqrt(sum)
	}
	largest := 0.0
	for _, v := range x {
		largest = max(largest, math.Abs(v))
	}
	if largest == 0 || !(largest <= math.MaxFloat64) {
		return largest
	}
	sum := 0.0
	for _, v := range x {
		v /= largest
		sum += v * v
	}
	return largest * math.Sqrt(sum)
}
