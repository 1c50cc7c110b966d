package solve

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// addLeft finds the left vectors that go with the covariance engine's right
// ones, in another pass.
func (j job) addLeft(ctx context.Context, d *dataset.Set, s *Spectrum) error {
	k := len(s.Values)
	if err := run.Check(ctx, "the left singular vectors", leftMemory(s.Rows, k)); err != nil {
		return err
	}
	product, v := matrix.NewDense[float64](s.Rows, k, nil), s.Right.Transpose()
	err := d.Each(ctx, dataset.Segments{Threads: j.Threads, Rows: 1024}, func(_ int, b matrix.Block, first int) error {
		if first+b.Len() > s.Rows {
			return &matrix.ShapeError{Problem: "the data changed while it was being read"}
		}
		sweep.Multiply(1, product.Slice(first, first+b.Len(), 0, k), b.Values, v)
		for i, weight := range b.Weights {
			blas.Scale(math.Sqrt(weight), product.Row(first+i))
		}
		return nil
	}, nil)
	if err != nil {
		return err
	}
	s.Left = leftVectors(j.Threads, product)
	return nil
}

// leftMemory is what addLeft needs: the product, and its QR factorization as
// that of a tall matrix does, with one more copy.
func leftMemory(rows, k int) float64 {
	return dense.SVDMemory(max(rows, k), k, k, dense.SVDOptions{Left: true}) + 8*float64(rows)*float64(k)
}

// leftVectors returns the columns of A V at length 1, as rows. A QR
// factorization also keeps them orthogonal to working precision.
func leftVectors(threads int, product *matrix.Dense[float64]) *matrix.Dense[float64] {
	q, r := dense.QR(threads, product)
	left := q.Transpose()
	for i := range left.Rows {
		if r.At(i, i) < 0 {
			convention.Negate(left.Row(i))
		}
	}
	return left
}
