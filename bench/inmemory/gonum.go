package main

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

func init() {
	jobs["gonum-pca"], jobs["gonum-svd"], jobs["gonum-eigen"] = gonumPCA, gonumSVD, gonumEigen
}

// succeed turns one of gonum's factorizations into the run of a call.
func succeed(factorize func() bool) func() error {
	return func() error {
		if !factorize() {
			return errors.New("gonum's factorization failed")
		}
		return nil
	}
}

// gonumPCA finds every component, since stat.PC has no way to ask for fewer.
func gonumPCA(_ context.Context, x matrix.Matrix, k int) (call, error) {
	a := matrix.ToGonum(dataset.Widen(0, x))
	var pc stat.PC
	return call{succeed(func() bool { return pc.PrincipalComponents(a, nil) }), func() []float64 {
		n, _ := a.Dims()
		values := pc.VarsTo(nil)
		for i, variance := range values {
			values[i] = math.Sqrt(variance * float64(n-1))
		}
		if k > 0 {
			return values[:min(k, len(values))]
		}
		return values
	}}, nil
}

func gonumSVD(_ context.Context, x matrix.Matrix, _ int) (call, error) {
	a := matrix.ToGonum(dataset.Widen(0, x))
	var svd mat.SVD
	return call{succeed(func() bool { return svd.Factorize(a, mat.SVDThin) }), func() []float64 { return svd.Values(nil) }}, nil
}

func gonumEigen(_ context.Context, x matrix.Matrix, _ int) (call, error) {
	d := dataset.Widen(0, x)
	if d.Rows != d.Cols {
		return call{}, errors.New("gonum-eigen needs a symmetric matrix")
	}
	a := mat.NewSymDense(d.Rows, d.Data)
	var eigen mat.EigenSym
	return call{succeed(func() bool { return eigen.Factorize(a, true) }), func() []float64 {
		values := eigen.Values(nil)
		slices.Reverse(values)
		return values
	}}, nil
}
