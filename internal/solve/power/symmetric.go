package power

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// Symmetric finds K pairs of a symmetric matrix, one after another. A start
// may be orthogonal to the vector that is wanted, so it goes on from random
// starts until what is left of the matrix is shown to have no better value.
func Symmetric(ctx context.Context, a matrix.Operator, opts Options) (*Result, error) {
	if n, _ := a.Dims(); opts.K == n { // any order will do, and this one needs no shift
		opts.Direction = 0
	}
	return refine(a, opts, func(it *iteration) (*Result, error) {
		var merits []float64 // of the found pairs, ascending
		for start, remark := it.firstStart(), ""; len(it.found) < it.n; start, remark = it.randomStart(), "a random start" {
			cut := math.Inf(-1)
			if len(merits) >= it.K {
				cut, remark = merits[len(merits)-it.K], "a random start, to check that no value was missed"
			}
			s, err := it.run(ctx, start, cut, remark)
			if err != nil {
				return nil, err
			}
			if s == nil {
				break
			}
			it.found, merits = append(it.found, s.x), append(merits, it.merit(s.value))
			slices.Sort(merits)
			it.Progress.Report("converging", min(len(merits), it.K), it.K)
			if merit := it.merit(s.value); merit < cut || it.same(merit, cut) {
				break
			}
		}
		return it.rayleighRitz(ctx)
	})
}

// merit is the larger for the values that are wanted more.
func (it *iteration) merit(value float64) float64 {
	if it.Direction == 0 {
		return math.Abs(value)
	}
	return it.Direction * value
}

// run iterates to the best pair that is left. It returns nil if it shows first
// that none has a merit of cut or more.
//
// If a value that large were left, and c were the start's part along its
// vector, then t steps would multiply the length by at least |c| cutᵗ. And |c| is
// below 1e-8/√n for about one random start in 1e8.
func (it *iteration) run(ctx context.Context, start []float64, cut float64, remark string) (*state, error) {
	it.runs++
	s, shrinkage, residuals := &state{x: start}, 1.0, course{}
	for step := 0; ; step++ {
		if err := it.evaluate(ctx, s); err != nil {
			return nil, err
		}
		residuals.note(s, step, it.MaxSteps)
		stuck := step > 0 && step%patience == 0
		if stuck && !it.converged(s, step, residuals) {
			better, err := it.bestInPlane(ctx, s)
			if err != nil {
				return nil, err
			}
			if better != nil {
				s, shrinkage, remark = better, math.Inf(1), "two values are close in size, so take the best vector in the plane of x and Ax"
			}
		}
		wrongEnd := it.Direction != 0 && it.shifted(s.value) < -it.rounding()
		// A run below the cut is a check, which a low limit on the steps must not cut short.
		checking := it.growth(s) < (cut+it.shift)*(1-it.Tol)
		done := it.converged(s, step, residuals) && !wrongEnd
		it.trace(step, s, remark, done)
		switch remark = ""; {
		case done:
			return s, nil
		case checking && step >= max(it.MaxSteps, DefaultSteps):
			return nil, nil // that many steps would have brought out a better value
		case !checking && step >= it.MaxSteps:
			return nil, it.stalled(s, residuals, "several values are too close in size")
		case wrongEnd && (stuck || it.converged(s, step, residuals)):
			it.shift += it.growth(s)
			s.x, shrinkage, remark = it.randomStart(), 1, "that leads to the wrong end of the spectrum, so add a multiple of I and start again"
			continue
		case cut+it.shift > 0:
			if shrinkage *= it.growth(s) / (cut + it.shift); shrinkage*math.Sqrt(float64(it.n)) < 1e-8 {
				return nil, nil
			}
		}
		it.advance(s)
	}
}

// bestInPlane returns the Ritz vector of larger value in the plane of x and A x,
// if it is much better than x. That separates two values of like size, between
// which the plain steps swing or creep.
func (it *iteration) bestInPlane(ctx context.Context, s *state) (*state, error) {
	other := &state{x: slices.Clone(s.r)}
	if err := it.evaluate(ctx, other); err != nil {
		return nil, err
	}
	angle := math.Atan2(s.residual, (s.value-other.value)/2) / 2 // of the vector of the upper value
	if middle := (s.value + other.value) / 2; it.sign*it.shifted(middle) < 0 {
		angle += math.Pi / 2
	}
	blas.Scale(math.Sin(angle), other.x)
	blas.Axpy(math.Cos(angle), s.x, other.x)
	if err := it.evaluate(ctx, other); err != nil || other.residual > s.residual/8 {
		return nil, err
	}
	return other, nil
}

// rayleighRitz returns the best pairs in the span of the found vectors, which
// undoes most of the error that deflation passed from each to the next. What is
// left shows in the residuals with A itself, and those bound the values' errors.
func (it *iteration) rayleighRitz(ctx context.Context) (*Result, error) {
	basis, _ := matrix.FromRows(it.found) // the rows have one length
	count := basis.Rows
	products, small := matrix.NewDense[float64](count, it.n, nil), matrix.NewDense[float64](count, count, nil)
	for i := range count {
		if err := it.product(ctx, products.Row(i), basis.Row(i)); err != nil {
			return nil, err
		}
	}
	blas.Gemm(1, blas.N, blas.T, 1, basis, products, 0, small)
	values, mix, err := dense.Eigen(ctx, 1, small, nil)
	if err != nil {
		return nil, err
	}
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(it.merit(values[j]), it.merit(values[i])) })
	r := &Result{Vectors: matrix.NewDense[float64](it.K, it.n, nil), Next: math.NaN()}
	residual := make([]float64, it.n)
	for row, i := range order[:it.K] {
		blas.Gemv(blas.T, 1, basis, mix.Row(i), 0, r.Vectors.Row(row))
		blas.Gemv(blas.T, 1, products, mix.Row(i), 0, residual)
		blas.Axpy(-values[i], r.Vectors.Row(row), residual)
		r.Values, r.Errors = append(r.Values, values[i]), append(r.Errors, blas.Norm(residual)+it.rounding())
	}
	if count > it.K {
		r.Next = values[order[it.K]]
	}
	return r, nil
}
