package power

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// Principal finds the eigenvalue of largest size of any square matrix, which
// must be real, and its vector. It ignores K and Direction. Next is the same
// value again if that has a second vector.
//
// A matrix with no negative entry, such as a stochastic one, always has such a
// value (Perron and Frobenius); say so with nonnegative, and it is found even if
// others are as large.
func Principal(ctx context.Context, a matrix.Operator, nonnegative bool, opts Options) (*Result, error) {
	opts.Direction = 0
	return refine(a, opts, func(it *iteration) (*Result, error) {
		s, err := it.runAny(ctx, it.firstStart(), nonnegative, "")
		if err != nil {
			return nil, err
		}
		start := it.randomStart()
		for i, x := range start {
			if nonnegative {
				start[i] = math.Abs(x)
			}
		}
		check, err := it.runAny(ctx, start, nonnegative, "a random start, to check that no value was missed")
		if err != nil {
			return nil, err
		}
		// To first order a value's error is yᵀr/yᵀx, where y is its left vector.
		it.multiply, it.Trace = a.MulT, nil
		checkError, err := it.valueError(ctx, check, nonnegative)
		if err != nil {
			return nil, err
		}
		r := &Result{Values: []float64{check.value}, Errors: []float64{checkError}, Vectors: matrix.NewDense(1, it.n, check.x), Next: math.NaN()}
		if !it.same(check.value, s.value) { // the start was blind to the answer
			return r, nil
		}
		if cosine := math.Abs(blas.Dot(s.x, check.x)); 1-cosine*cosine > it.Tol {
			r.Next = check.value
		}
		r.Values[0], r.Vectors.Data = s.value, s.x
		r.Errors[0], err = it.valueError(ctx, s, nonnegative)
		return r, err
	})
}

func (it *iteration) valueError(ctx context.Context, right *state, nonnegative bool) (float64, error) {
	left, err := it.runAny(ctx, slices.Clone(right.x), nonnegative, "")
	if err != nil {
		return 0, err
	}
	return 2 * (right.residual + it.rounding()) / math.Abs(blas.Dot(left.x, right.x)), nil
}

// runAny is run without what needs symmetry.
func (it *iteration) runAny(ctx context.Context, start []float64, nonnegative bool, remark string) (*state, error) {
	it.runs, it.shift = it.runs+1, 0
	s, residuals := &state{x: start}, course{}
	for step := 0; ; step++ {
		if err := it.evaluate(ctx, s); err != nil {
			return nil, err
		}
		residuals.note(s, step, it.MaxSteps)
		it.trace(step, s, remark, false)
		switch remark = ""; {
		case it.converged(s, step, residuals):
			return s, nil
		case step >= it.MaxSteps:
			return nil, it.stalled(s, residuals, "the largest values are complex or too close in size")
		case step == patience && nonnegative:
			it.shift, remark = it.growth(s)/4, "the vector may be going round a cycle, so add a multiple of I to the matrix"
		}
		it.advance(s)
	}
}
