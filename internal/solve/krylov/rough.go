package krylov

import (
	"context"
	"errors"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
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

// checked returns how many vectors are checked for k values: one more, to show
// the gap, and those that the kernels would multiply anyway.
func checked(k int) int { return kernel.RoundUp(k+1, sweep.Width/2) }

// roughPays reports whether rough products are likely to save time. The check
// must be a small part of the work, and the work worth saving.
func roughPays(length, stored, k int, tol float64) bool {
	return tol >= leastTol && stored >= cachedEntries && length >= 8*padded(k+1)
}

// first finds the first stage, by rough products if they will do.
func (s *stages) first(ctx context.Context, p plan) (*ritz, verdict, error) {
	r, guesses, err := s.propose(ctx, p)
	if err != nil {
		return nil, verdict{}, err
	}
	widest := p.width
	if guesses > 0 {
		if err := s.check(ctx, r, guesses); err != nil {
			return nil, verdict{}, err
		}
		v := s.judge(r)
		if v.worst <= 1 && !v.narrow && v.count == v.wanted && v.count < guesses {
			s.checked = true
			return r, v, nil
		}
		// What rounding left is spread over all the values, so a few steps with a
		// block that holds every guess remove it. But that block would no longer
		// show that the narrow one may have missed copies of a value.
		p.k, widest = max(s.k, guesses), max(min(padded(guesses), widestBlock), s.width)
		if s.firstCluster(r, v.wanted, s.noise) != nil {
			guesses = 0
		}
	}
	s.images, s.size, s.next = nil, 0, 0
	if p, err = s.choose(p.product, p.k, widest, sweep.Width); err != nil {
		return nil, verdict{}, err
	}
	if err := s.begin(ctx, p, guesses); err != nil {
		return nil, verdict{}, err
	}
	return s.converge(ctx, s.judge, guesses)
}

// propose iterates with rough products, beside the memory of a plan. It leaves
// the best vectors as the exact basis, and returns all the pairs and the number
// of those vectors, which is 0 if there are no such products or they led nowhere.
func (s *stages) propose(ctx context.Context, p plan) (*ritz, int, error) {
	s.plan = p
	a, ok := s.a.(tunable)
	if !ok || !roughPays(p.length, s.stored(), p.k, s.opts.Tol) {
		return nil, 0, nil
	}
	fast, err := s.fallsFast(ctx, p.k)
	if fast || err != nil {
		return nil, 0, err
	}
	spare := float64(run.Free(ctx)) - max(s.need(p), s.checkBytes(p.k+1)+4*float64(p.basisRows())*float64(p.length))
	if s.rough, err = a.Rough(ctx, p.product, p.likelyProducts(), spare); s.rough == nil || err != nil {
		return nil, 0, err
	}
	rough, tol := &vectors[float32]{
		orthogonalizer: orthogonalizer[float32]{sweep.NewSingleProjector(s.threads), s.exact.source},
		multiply: func(ctx context.Context, dst, x *matrix.Dense[float32], _ int) (float64, error) {
			s.products++
			return s.rough.Apply(ctx, dst, x)
		},
	}, s.opts.Tol
	s.basis, s.opts.Tol = rough, roughAim*tol
	s.adopt(p)
	r, v, err := s.converge(ctx, s.judge, 0)
	s.basis, s.opts.Tol, s.rough = s.exact, tol, nil
	if _, final := errors.AsType[*TooManyError](err); final {
		return nil, 0, err
	}
	count := min(checked(v.wanted), s.size)
	if err != nil || !s.fits(s.checkBytes(count)+rough.bytes()) {
		return nil, 0, ctx.Err() // any other failure is for the exact products to confirm
	}
	rough.combine(0, s.size, r.vectors[:count])
	s.exact.q = sweep.NewVectors(count, s.length)
	eachFreshRow(s.threads, count, func(g int) {
		row := s.exact.q.Row(g)
		for j, v := range rough.q.Row(g) {
			row[j] = float64(v)
		}
	})
	return r, count, nil
}

// tooSteep reports whether a wanted value, or the next, is known to be beyond rough products.
func tooSteep(r *ritz, wanted int) bool {
	for i, key := range r.keys[:min(wanted+1, len(r.keys))] {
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

// checkBytes returns what check takes, with the vectors.
func (s *stages) checkBytes(count int) float64 {
	length := 2 * s.length
	if _, _, kept := s.halves(); kept {
		length += s.rows + s.cols - s.length
	}
	return 8*float64(padded(count))*float64(length) + s.workspace(s.product, padded(count))
}

// check is a step of Rayleigh-Ritz, with exact products, on the first count rows
// of Q. It replaces them, and so many pairs of r. The other pairs stay as they
// are, to show where the neighbours lie.
func (s *stages) check(ctx context.Context, r *ritz, count int) (err error) {
	x, y := s.exact.q, sweep.NewVectors(count, s.length)
	if err := s.exact.orthonormalize(x, count, rowsOf(x, 0, 0), false); err != nil {
		return err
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
	t := s.exact.Inner(rowsOf(x, 0, count), y).Slice(0, count, 0, count).Clone()
	s.restarts, s.asymmetry = min(s.restarts, 1), 0 // their rounding is gone
	for i := range count {
		for j := range i {
			s.asymmetry = max(s.asymmetry, math.Abs(t.At(i, j)-t.At(j, i)))
		}
	}
	values, vectors, err := dense.Eigen(ctx, s.threads, t, nil)
	if err != nil {
		return err
	}
	r.vectors = nil
	for g, i := range descending(count, func(i int) float64 { return values[i] }) {
		r.values[g], r.keys[g], r.vectors = values[i], values[i], append(r.vectors, vectors.Row(i))
	}
	for _, b := range []*block{x, y, s.images} {
		if b != nil {
			s.exact.Rotate(b, asColumns(r.vectors), rowsOf(b, 0, count))
		}
	}
	r.vectors, r.spanned = nil, count
	par.Do(s.threads, count, func(_, g int) {
		blas.Axpy(-r.values[g], x.Row(g), y.Row(g))
		r.residuals[g] = blas.Norm(y.Row(g))
	})
	return nil
}
