package main

import (
	"context"
	"errors"

	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

func init() {
	jobs["pca"], jobs["svd"], jobs["eigen"], jobs["multiply"] = fitPCA, decomposeSVD, decomposeEigen, multiply
}

func fitPCA(ctx context.Context, x matrix.Matrix, k int) (call, error) {
	var model *pca.Model
	return call{func() (err error) {
		model, err = pca.Fit(ctx, x, pca.Options{K: k})
		return err
	}, func() []float64 { return model.SingularValues() }}, nil
}

func decomposeSVD(ctx context.Context, x matrix.Matrix, k int) (call, error) {
	var result *svd.Result
	return call{func() (err error) {
		if result, err = svd.Decompose(ctx, x, svd.Options{K: k}); err == nil {
			_, _ = result.U(), result.V()
		}
		return err
	}, func() []float64 { return result.SingularValues() }}, nil
}

func decomposeEigen(ctx context.Context, x matrix.Matrix, k int) (call, error) {
	var result *eigen.Result
	return call{func() (err error) {
		if result, err = eigen.Decompose(ctx, x, eigen.Options{K: k}); err == nil {
			_ = result.Vectors()
		}
		return err
	}, func() []float64 { return result.Eigenvalues() }}, nil
}

func multiply(_ context.Context, x matrix.Matrix, _ int) (call, error) {
	if n, cols := x.Dims(); n == cols {
		switch a := x.(type) {
		case *matrix.Dense[float64]:
			return square(a.Clone()), nil
		case *matrix.Dense[float32]:
			return square(a.Clone()), nil
		}
	}
	return call{}, errors.New("multiply needs a square matrix of float32 or float64")
}

// square answers with the length of each row of a² + a.
func square[F matrix.Float](a *matrix.Dense[F]) call {
	c := matrix.NewDense[F](a.Rows, a.Cols, nil)
	return call{func() error {
		blas.Gemm(0, blas.N, blas.N, 1, a, a, 0, c)
		return nil
	}, func() []float64 {
		blas.Axpy(1, a.Data, c.Data)
		return rowLengths(c)
	}}
}

func rowLengths[F matrix.Float](x *matrix.Dense[F]) []float64 {
	lengths, row := make([]float64, x.Rows), make([]float64, x.Cols)
	for i := range lengths {
		x.CopyRow(row, i)
		lengths[i] = blas.Norm(row)
	}
	return lengths
}
