package dense

import (
	"context"

	"github.com/eckart-go/eckart/internal/solve/dense/divide"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// Keep sees all the eigenvalues and says which vectors to compute: those from
// from up to to. An empty range asks for none.
type Keep func(values []float64) (from, to int)

// Eigen returns all the eigenvalues of the symmetric a and the vectors that
// keep asks for, or all if it is nil. It reads the upper triangle and destroys a.
// Its method suits a keep that asks for few; for many, see NewSpectrum.
func Eigen(ctx context.Context, threads int, a *matrix.Dense[float64], keep Keep) (values []float64, vectors *matrix.Dense[float64], err error) {
	return newPlan(threads).eigen(ctx, a, keep)
}

func (p plan) eigen(ctx context.Context, a *matrix.Dense[float64], keep Keep) ([]float64, *matrix.Dense[float64], error) {
	expected := 0
	if keep == nil {
		expected = a.Rows
	}
	s, err := p.spectrum(ctx, a, expected)
	if err != nil {
		return nil, nil, err
	}
	wanted := Range{0, a.Rows}
	if keep != nil {
		wanted.From, wanted.To = keep(s.Values)
	}
	vectors, err := s.Vectors(ctx, wanted)
	return s.Values, vectors, err
}

// Spectrum is the eigenvalues of a symmetric matrix, and the means to compute
// any of its vectors.
type Spectrum struct {
	Values []float64
	small  []float64 // the vectors of a small matrix, which are found with its values
	plan   householder.Plan
	q      householder.Reflectors
	tree   divide.Tree
}

// NewSpectrum is the first half of Eigen. The result goes on using a's storage.
// Its method is the fastest for about as many vectors as expected.
func NewSpectrum(ctx context.Context, threads int, a *matrix.Dense[float64], expected int) (Spectrum, error) {
	return newPlan(threads).spectrum(ctx, a, expected)
}

func (p plan) spectrum(ctx context.Context, a *matrix.Dense[float64], expected int) (s Spectrum, err error) {
	if a.Rows == 0 {
		return s, ctx.Err()
	}
	exponent, err := p.normalize(a, true)
	if err != nil {
		return s, err
	}
	if a.Rows <= p.small {
		if s.Values, s.small, err = smallEigen(a); err == nil {
			err = restore(s.Values, exponent)
		}
		if err == nil {
			err = ctx.Err()
		}
		return s, err
	}
	d, e, q, err := p.reduce.Tridiagonalize(ctx, p.reduce.Pad(a, false), expected)
	if err != nil {
		return s, err
	}
	tree, err := p.solve.Tridiagonal(ctx, d, e)
	if err != nil {
		return s, err
	}
	return Spectrum{Values: tree.Values, plan: p.reduce, q: q, tree: tree}, restore(tree.Values, exponent)
}

// Range is the positions from From up to To.
type Range struct{ From, To int }

// Vectors returns the vectors of the values in the ranges, in that order. All
// the vectors, asked for as one range, may be in s's own storage.
func (s *Spectrum) Vectors(ctx context.Context, ranges ...Range) (*matrix.Dense[float64], error) {
	n, count := len(s.Values), 0
	for _, r := range ranges {
		count += max(r.To-r.From, 0)
	}
	if count == 0 {
		return matrix.NewDense[float64](0, n, nil), nil
	}
	if s.small != nil && count == n && ranges[0] == (Range{0, n}) {
		return matrix.NewDense(n, n, s.small), nil
	}
	if s.small != nil {
		rows := make([]float64, 0, count*n)
		for _, r := range ranges {
			rows = append(rows, s.small[r.From*n:max(r.From, r.To)*n]...)
		}
		return matrix.NewDense(count, n, rows), nil
	}
	z, row := householder.Padded(count, n), 0
	for _, r := range ranges {
		end := row + max(r.To-r.From, 0)
		if err := s.tree.Vectors(ctx, z.Slice(row, end, 0, n), divide.Right, r.From); err != nil {
			return nil, err
		}
		row = end
	}
	if err := s.q.Apply(ctx, s.plan, z); err != nil {
		return nil, err
	}
	return householder.Unpad(z), nil
}
