package parts

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// leastSquares minimizes ‖A - W H‖. It iterates in float32 if that pays, and always
// ends in float64, which alone judges the result.
func (p Problem) leastSquares(ctx context.Context, a *sweep.Operator, svd *solve.Spectrum, r *Result) error {
	rows, cols := a.Dims()
	over := func(length int) *factor[float64] {
		return newFactor(p, sweep.NewVectors(p.K, length), sweep.NewVectors(p.K, length), a.Stored())
	}
	s := &squares[float64]{Problem: p, norm: a.Norm, products: a.Halves(), last: sweep.NewVectors(p.K, cols), scores: over(rows), parts: over(cols)}
	rough, err := p.roughProducts(ctx, a)
	if err == nil && rough != nil {
		err = roughly(ctx, a, rough, svd, s, r)
	} else if err == nil {
		err = start(ctx, p.Threads, s.products, svd, s.scores.x, s.parts.x)
	}
	if err != nil {
		return err
	}
	loss, err := s.iterate(ctx, r, p.Iterations, 0)
	r.Parts, r.Error, r.Shares = s.parts.x, a.Norm*math.Sqrt(max(loss, 0)), make([]float64, p.K)
	for c := range r.Shares { // the part's inner product with W H
		r.Shares[c] = blas.Dot(s.scores.gram.Row(c), s.parts.gram.Row(c))
	}
	return err
}

// roughProducts returns nil if the matrix is too small to gain by float32, or there is no room.
func (p Problem) roughProducts(ctx context.Context, a *sweep.Operator) (sweep.Halves[float32], error) {
	const smallest = 1 << 17 // entries
	if a.Stored() < smallest {
		return nil, nil
	}
	return a.RoughHalves(ctx, p.likelyProducts(), float64(run.Free(ctx)))
}

// roughly finds the factors of exact in float32. It works in the memory of the exact
// products, which are not needed yet, and each have room for a factor and its product.
func roughly(ctx context.Context, a *sweep.Operator, products sweep.Halves[float32], svd *solve.Spectrum, exact *squares[float64], r *Result) error {
	w, wTarget := sweep.Split(exact.scores.target)
	h, hTarget := sweep.Split(exact.parts.target)
	last, _ := sweep.Split(exact.last)
	p := exact.Problem
	s := &squares[float32]{Problem: p, norm: a.Norm, products: products, last: last, scores: newFactor(p, w, wTarget, a.Stored()), parts: newFactor(p, h, hTarget, a.Stored())}
	if err := start(ctx, p.Threads, products, svd, w, h); err != nil {
		return err
	}
	// Steps shorter than this, beside ‖A‖, may be the rounding of float32.
	const noise = 0x1p-19
	_, err := s.iterate(ctx, r, p.Iterations-1, noise)
	convert(p.Threads, exact.scores.x, w)
	convert(p.Threads, exact.parts.x, h)
	clear(exact.last.Data) // the products will overwrite the rest
	return err
}

func convert[To, From matrix.Float](threads int, dst *matrix.Dense[To], src *matrix.Dense[From]) {
	par.Do(threads, src.Rows, func(_, c int) {
		row := dst.Row(c)
		for i, v := range src.Row(c) {
			row[i] = To(v)
		}
	})
}

// squares is alternating least squares for A/‖A‖. Each half takes a few sweeps of
// coordinate descent for one product (Gillis and Glineur, "Accelerated multiplicative
// updates and hierarchical ALS algorithms for nonnegative matrix factorization", 2012).
// The scores then nearly solve their problem, so an iteration is a step in the parts
// alone, and these are carried on by their momentum.
type squares[F matrix.Float] struct {
	Problem
	norm          float64
	products      sweep.Halves[F]
	scores, parts *factor[F]
	last          *matrix.Dense[F] // the parts after the last descent, without momentum
	steps         int              // since the momentum was restarted
}

// iterate goes on until the residual meets the tolerance or is noise, or r has counted
// so many iterations. It returns the squared error of the factors that it leaves.
func (s *squares[F]) iterate(ctx context.Context, r *Result, most int, noise float64) (loss float64, err error) {
	const deepenEvery = 100 // iterations
	for before := math.Inf(1); r.Iterations < most; before = loss {
		if r.Iterations++; r.Iterations%deepenEvery == 0 {
			s.scores.deepen()
			s.parts.deepen()
		}
		s.parts.square()
		if err := s.pose(ctx, sweep.Forward, s.scores, s.parts); err != nil {
			return 0, err
		}
		s.scores.descend(nil)
		s.scores.square()
		if err := s.pose(ctx, sweep.Backward, s.parts, s.scores); err != nil {
			return 0, err
		}
		// Both products now belong to the same pair of factors, so it can be judged.
		loss = 1 - 2*s.parts.explained() + blas.Dot(s.scores.gram.Data, s.parts.gram.Data)
		met := func(square float64) bool {
			return relative(square, loss) <= s.Tol || square <= noise*noise || r.Iterations == most
		}
		if square := s.parts.residual(); met(square) {
			if square += s.scores.residual(); met(square) {
				r.Residual = relative(square, loss)
				break
			}
		}
		s.Progress.Report("iteration", r.Iterations, 0)
		s.advance(loss > before+max(noise, 0x1p-48))
	}
	return loss, nil
}

// pose sets the problem of one factor, given the other.
func (s *squares[F]) pose(ctx context.Context, p sweep.Product, own, other *factor[F]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	unit, err := s.products(ctx, p, own.target, other.x)
	own.pose(other.gram, unit/s.norm)
	return err
}

// advance improves the parts and adds their momentum. That starts anew if the
// loss has risen, or if the descent went against it.
func (s *squares[F]) advance(risen bool) {
	h, last := s.parts, s.last
	along := h.descend(func(from int, before, after *matrix.Dense[F]) (along float64) {
		for c := range s.K {
			step, move := before.Row(c), last.Row(c)[from:][:after.Cols]
			blas.Axpy(-1, after.Row(c), step)
			blas.Axpy(-1, after.Row(c), move)
			along += s.scores.gram.At(c, c) * float64(blas.Dot(step, move))
		}
		return along
	})
	if risen || along < 0 {
		s.steps = 0
	}
	weight := F(momentum(s.steps))
	s.steps++
	par.Do(h.threads(), s.K, func(_, c int) {
		part, move := h.x.Row(c), last.Row(c) // the latter holds last - part
		for j, v := range part {
			part[j], move[j] = v-weight*move[j], v
		}
		kernel.Rectify(part)
		// Only the product of a part and its scores is determined; keep both in range.
		if square := float64(blas.Dot(part, part)); square > 0 && math.Abs(math.Logb(square)) > 8 {
			power := F(math.Ldexp(1, math.Ilogb(square)/2))
			blas.Scale(1/power, part)
			blas.Scale(1/power, move)
			blas.Scale(power, s.scores.x.Row(c))
		}
	})
}
