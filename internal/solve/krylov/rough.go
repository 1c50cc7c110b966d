package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
)

// Rough products only propose vectors. One exact product then gives their
// values and true residuals, which face the same judge as any others. Rounding
// to float32 leaves a residual of some 1e-7 σ₁σ in G, unless the values fall
// so steeply that the rounding of the first ones drowns the last.
const (
	roughness = 0x1p-24
	leastTol  = 8 * roughness // that is worth a rough attempt
	roughAim  = 0.8           // of the tolerance; the rounding adds in quadrature
	steepest  = 1e-3          // σ/σ₁
)

// rougher is an operator that may have a rough product.
type rougher interface {
	Rough(ctx context.Context, p sweep.Product, spare float64) (sweep.Rough, error)
}

// roughPays reports whether rough products are likely to save time. The check
// must be a small part of the work, and the work worth saving.
func roughPays(length, stored, k int, tol float64) bool {
	return tol >= leastTol && stored >= cachedEntries && length >= 8*padded(k+1)
}

// first finds the first stage, by rough products if they will do.
func (s *stages) first(ctx context.Context, p plan) (*ritz, verdict, error) {
	r, v, err := s.propose(ctx, p)
	if err != nil {
		return nil, verdict{}, err
	}
	if r == nil {
		return s.converge(ctx, s.judge, 0)
	}
	count := min(padded(v.wanted+1), s.size)
	s.extract(r, count)
	if s.afford(s.need(s.plan)+s.checkBytes(count)-s.held()) == nil {
		if err := s.check(ctx, r, count); err != nil {
			return nil, verdict{}, err
		}
		if v = s.judge(r); v.worst <= 1 && !v.narrow && v.count == v.wanted && v.count < count {
			return r, v, nil
		}
	}
	s.images = nil
	return s.converge(ctx, s.judge, count)
}

// propose adopts a plan, which is p unless rough products want another, and
// iterates with those. It returns nil if there are none, or they led nowhere.
func (s *stages) propose(ctx context.Context, p plan) (r *ritz, v verdict, err error) {
	if a, ok := s.a.(rougher); ok && roughPays(p.length, s.stored(), p.k, s.opts.Tol) {
		if s.rough, err = a.Rough(ctx, p.product, float64(run.Free(ctx))-s.need(p)); err != nil {
			return nil, v, err
		}
	}
	if s.rough == nil {
		s.adopt(p)
		return nil, v, nil
	}
	if wider, err := s.choose(p.product, p.k, s.rough.Width(), p.width); err == nil {
		p = wider
	}
	s.adopt(p)
	tol := s.opts.Tol
	s.opts.Tol *= roughAim
	r, v, err = s.converge(ctx, s.judge, 0)
	s.opts.Tol, s.rough = tol, nil
	if _, final := err.(*TooManyError); final {
		return nil, v, err
	}
	return r, v, ctx.Err() // any other failure is for the exact products to confirm
}

// tooSteep reports whether a wanted value is known to be beyond rough products.
func tooSteep(r *ritz, wanted int) bool {
	for i, key := range r.keys[:min(wanted, len(r.keys))] {
		if key+r.residuals[i] < steepest*steepest*r.keys[0] {
			return true
		}
	}
	return false
}

// halves returns the two products that make up G, in their order, and whether
// the result needs the vectors between them.
func (s *stages) halves() (first, second sweep.Product, kept bool) {
	if s.product == sweep.Outer {
		return sweep.Backward, sweep.Forward, true
	}
	return sweep.Forward, sweep.Backward, s.opts.Left
}

// checkBytes returns what check takes beyond the plan.
func (s *stages) checkBytes(count int) float64 {
	bytes := s.workspace(s.product, padded(count)) - s.workspace(s.product, s.width)
	if 2*padded(count) > s.q.Rows {
		bytes += 8 * float64(padded(count)) * float64(s.length)
	}
	if _, _, kept := s.halves(); kept {
		bytes += 8 * float64(padded(count)-padded(s.k)) * float64(s.rows+s.cols-s.length)
	}
	return max(bytes, 0)
}

// check is a step of Rayleigh-Ritz, with exact products, on the first count rows
// of Q. It replaces them, and so many pairs of r. The other pairs stay as they
// are, to show where the neighbours lie.
func (s *stages) check(ctx context.Context, r *ritz, count int) (err error) {
	x := rowsOf(s.q, 0, padded(count))
	clearRows(x, count)
	var y *block
	if 2*x.Rows <= s.q.Rows {
		y = rowsOf(s.q, x.Rows, x.Rows)
	} else {
		y = sweep.NewVectors(count, s.length)
	}
	if first, second, kept := s.halves(); kept {
		s.images = sweep.NewVectors(count, s.rows+s.cols-s.length)
		if err = s.apply(ctx, first, s.images, x, count); err == nil {
			err = s.apply(ctx, second, y, s.images, count)
		}
	} else {
		err = s.apply(ctx, s.product, y, x, count)
	}
	if err != nil {
		return err
	}
	t := s.Inner(rowsOf(x, 0, count), y).Slice(0, count, 0, count).Clone()
	s.asymmetry = 0
	for i := range count {
		for j := range i {
			s.asymmetry = max(s.asymmetry, math.Abs(t.At(i, j)-t.At(j, i)))
		}
	}
	values, vectors, err := dense.Eigen(ctx, s.multiplier.threads, t, nil)
	if err != nil {
		return err
	}
	r.vectors = nil
	for g, i := range descending(count, func(i int) float64 { return values[i] }) {
		r.values[g], r.keys[g], r.vectors = values[i], values[i], append(r.vectors, vectors.Row(i))
	}
	for _, b := range []*block{x, y, s.images} {
		if b != nil {
			s.combine(rowsOf(b, 0, count), r.vectors)
		}
	}
	r.vectors = nil
	par.Do(s.multiplier.threads, count, func(_, g int) {
		blas.Axpy(-r.values[g], x.Row(g), y.Row(g))
		r.residuals[g] = blas.Norm(y.Row(g))
	})
	return nil
}
