package krylov

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
)

// A small sample of dense data shows how its values fall, before any product.
// It decides only how the answer is found, never what it is.

// sampleSquares returns the squared values of a sample, in descending order and as
// shares of the whole matrix. It returns nil unless there are more than least.
func (s *stages) sampleSquares(ctx context.Context, rows, cols, least int) ([]float64, error) {
	a, ok := s.a.(tunable)
	if !ok {
		return nil, nil
	}
	sample := a.Sample(rows, cols)
	if sample == nil || sample.Rows <= least {
		return nil, nil
	}
	squares, _, err := dense.Eigen(ctx, s.threads, blas.Product(s.threads, blas.N, blas.T, sample, sample), func([]float64) (from, to int) { return 0, 0 })
	slices.SortFunc(squares, func(x, y float64) int { return cmp.Compare(y, x) })
	return squares, err
}

// fallsFast reports whether the values fall too steeply for rough products, or so
// fast after the k-th that a few exact ones will do.
func (s *stages) fallsFast(ctx context.Context, k int) (bool, error) {
	const (
		largestK = 128  // beyond which a wrong guess costs less than the sample
		cliff    = 1e-2 // between squares; each step then gains over two digits
	)
	if k > largestK {
		return false, nil
	}
	beyond := 3*k/2 + sweep.Width
	squares, err := s.sampleSquares(ctx, 2*beyond, 4*beyond, beyond)
	if squares == nil || err != nil {
		return false, err
	}
	return squares[k] < steepest*steepest || squares[beyond] < cliff*squares[k-1], nil
}

// foreseeTooMany returns a [*TooManyError] if Options.MostK values leave out too much
// of a sample. On average they leave out more of the matrix, because the best
// approximation of that is only one of those of the sample.
func (s *stages) foreseeTooMany(ctx context.Context) error {
	const largestK = 32 // beyond which the first products cost little beside the other engine
	k := s.opts.MostK
	if s.opts.K > 0 || k == 0 || k > largestK {
		return nil
	}
	squares, err := s.sampleSquares(ctx, 6*k, 12*k, k)
	if squares == nil || err != nil {
		return err
	}
	var rest float64
	for _, square := range squares[k:] {
		rest += square
	}
	if rest > 1-s.opts.Share {
		return &TooManyError{K: k + 1}
	}
	return nil
}
