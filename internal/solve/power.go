package solve

import (
	"cmp"
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/internal/solve/power"
	"github.com/eckart-go/eckart/matrix"
)

// shares is AᵀA/‖A‖², whose eigenvalues are the shares of the energy.
type shares struct{ a Operator }

func (s shares) Dims() (rows, cols int) { return len(s.a.Mean), len(s.a.Mean) }

func (s shares) Mul(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	after := 1 / s.a.Norm / s.a.Norm
	if s.a.Norm > 1e100 || s.a.Norm < 1e-100 { // the square would be out of range
		after, x = 1/s.a.Norm, x.Clone()
		blas.Scale(after, x.Data)
	}
	var err error
	if gram, ok := s.a.Operator.(matrix.GramOperator); ok {
		err = gram.MulGram(ctx, dst, x)
	} else {
		n, _ := s.a.Dims()
		between := matrix.NewDense[float64](n, x.Cols, nil)
		if err = s.a.Mul(ctx, between, x); err == nil {
			err = s.a.MulT(ctx, dst, between)
		}
	}
	for i := range dst.Rows {
		blas.Scale(after, dst.Row(i))
	}
	return err
}

func (s shares) MulT(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return s.Mul(ctx, dst, x)
}

// powerIterate finds k values, or all if k is 0, by power iteration on AᵀA. That
// squares the condition number, so it fails on values far below the largest.
func (j job) powerIterate(ctx context.Context, a Operator, k int) (*krylov.Result, error) {
	size, cols := min(a.Rows, j.schema.Cols), j.schema.Cols
	k = cmp.Or(k, size)
	missed := &matrix.AccuracyError{Solver: matrix.SolverPower, Tolerance: j.Tol, Reached: 1, Advice: "use the krylov solver"}
	if a.Norm == 0 {
		return nil, missed
	}
	if err := run.Check(ctx, "power iteration", 2*8*float64(k+1)*float64(cols)); err != nil {
		return nil, err
	}
	pairs, err := power.Symmetric(ctx, shares{a}, power.Options{K: min(k+1, size), Direction: 1, Tol: j.Tol, Seed: j.Seed, Progress: j.Progress})
	if err != nil {
		return nil, err
	}
	r := &krylov.Result{Right: pairs.Vectors.Slice(0, k, 0, cols)}
	for i, share := range pairs.Values {
		doubt := pairs.Errors[i] + 4*eps*math.Sqrt(float64(a.Rows+cols))
		if !(doubt <= 2*j.Tol*share) && (i < k || !j.Statistical) {
			return nil, missed
		}
		if i == k {
			r.Next = a.Norm * math.Sqrt(max(share, 0))
			r.NextError = a.Norm * min(math.Sqrt(doubt), doubt/math.Sqrt(max(share, 0)))
			break
		}
		r.Values, r.Errors = append(r.Values, a.Norm*math.Sqrt(share)), append(r.Errors, a.Norm*doubt/(2*math.Sqrt(share)))
	}
	if j.Left {
		product := matrix.NewDense[float64](a.Rows, k, nil)
		if err := a.Mul(ctx, product, r.Right.Transpose()); err != nil {
			return nil, err
		}
		r.Left = leftVectors(j.Threads, product)
	}
	return r, nil
}
