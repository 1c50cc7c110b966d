package eigen

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// asOperator returns the products with the matrix as it is analysed.
func (p *problem) asOperator(ctx context.Context) (matrix.Operator, error) {
	if p.a == nil {
		return p.operator, nil
	}
	if p.largest > 0 {
		if err := run.Take(ctx, "averaging the mirror entries", symmetricPartMemory(p.n)); err != nil {
			return nil, err
		}
	}
	if err := run.Check(ctx, "the products with the matrix", 8*10*float64(p.n)); err != nil {
		return nil, err
	}
	a, err := sweep.New(ctx, matrix.Block{Values: p.a}, sweep.Options{Threads: p.Threads})
	if p.largest > 0 {
		return symmetricPart{a}, err
	}
	return a, err
}

// symmetricPart is (A + Aᵀ)/2.
type symmetricPart struct{ matrix.Operator }

func (s symmetricPart) Mul(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	other := matrix.NewDense[float64](dst.Rows, dst.Cols, nil)
	if err := s.Operator.Mul(ctx, dst, x); err != nil {
		return err
	}
	if err := s.Operator.MulT(ctx, other, x); err != nil {
		return err
	}
	for i := range dst.Rows {
		blas.Scale(0.5, dst.Row(i))
		blas.Axpy(0.5, other.Row(i), dst.Row(i))
	}
	return nil
}

func (s symmetricPart) MulT(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return s.Mul(ctx, dst, x)
}

// adopt takes a caller's operator, and judges its symmetry by whether A x = Aᵀx
// for a random x.
func (p *problem) adopt(ctx context.Context, a matrix.Operator) error {
	if err := run.Check(ctx, "iterating", 8*4*float64(p.n)); err != nil {
		return err
	}
	if p.operator = a; p.Symmetry == SymmetryYes || p.n == 0 {
		p.operator, p.symmetric = symmetricPart{a}, true
		return nil
	}
	x, ax, atx := matrix.NewDense[float64](p.n, 1, nil), matrix.NewDense[float64](p.n, 1, nil), matrix.NewDense[float64](p.n, 1, nil)
	random := rand.New(rand.NewPCG(p.Seed, 1))
	for i := range x.Data {
		x.Data[i] = random.NormFloat64() / math.Sqrt(float64(p.n))
	}
	if err := a.Mul(ctx, ax, x); err != nil {
		return err
	}
	if err := a.MulT(ctx, atx, x); err != nil {
		return err
	}
	blas.Axpy(-1, ax.Data, atx.Data)
	size, difference := blas.Norm(ax.Data), blas.Norm(atx.Data)
	if !(size+difference <= math.MaxFloat64) {
		return &matrix.ShapeError{Problem: "a product with the operator is not finite"}
	}
	// The products may be rounded more coarsely than float64 is.
	if p.symmetric = difference <= max(p.Tol/4, denseRounding(p.n))*size; p.symmetric {
		p.effect = difference
	}
	return nil
}
