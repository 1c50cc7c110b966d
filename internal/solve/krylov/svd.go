package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// SVD finds the largest singular values and their vectors.
//
// It works on G = AᵀA, or AAᵀ if A is wide. A product with G has an error of
// ε σ₁², which drowns the small values. But for x orthogonal to the leading
// vectors, with τ the largest value that remains, the error is ε σ₁ τ once
// those vectors are projected out again. So the values are found in stages: each
// takes those that it can resolve and locks their vectors. Nearly all problems
// need one stage, and the last is as accurate as a two-sided method.
func SVD(ctx context.Context, a matrix.Operator, opts Options) (*Result, error) {
	if err := opts.check(a); err != nil {
		return nil, err
	}
	s := &stages{lanczos: newLanczos(ctx, a, opts)}
	if err := s.foreseeTooMany(ctx); err != nil {
		return nil, err
	}
	p, err := s.firstPlan(s.side())
	if err != nil {
		return nil, err
	}
	r, v, err := s.first(ctx, p)
	for err == nil && v.count < v.wanted {
		from := s.locked
		s.lock(r, v)
		if err = s.polish(ctx, from); err == nil {
			r, v, err = s.converge(ctx, s.judge, 0)
		}
	}
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if len(v.errors) > v.count && s.locked+v.count < min(s.rows, s.cols) {
		if r.keys[v.count] > s.noise {
			result.Next = math.Ldexp(math.Sqrt(r.keys[v.count]), -s.exponent)
		}
		result.NextError = math.Ldexp(s.nextError(r, v), -s.exponent)
	}
	if top := r.keys[0]; v.count < len(r.keys) && r.keys[v.count] > steepest*steepest*top {
		for p, sum := range s.tail.sums {
			result.Tail[p] = sum / math.Pow(top, float64(p+1))
		}
	}
	s.lock(r, v)
	if err := s.finish(ctx, result); err != nil {
		return nil, err
	}
	return result, nil
}

// nextError estimates the error of the first value that is left out. Until its
// pair has converged, a larger value may still be hidden in the vector, the more
// easily the longer that is; but none is larger than the last that is kept.
func (s *stages) nextError(r *ritz, v verdict) float64 {
	i := v.count
	own, value := v.errors[i], math.Sqrt(max(r.keys[i], 0))
	hidden := math.Sqrt(max(r.keys[i], 0)+math.Log(float64(s.length))*r.residuals[i]) - value
	if i > 0 {
		ceiling := math.Sqrt(max(r.keys[i-1], 0)) + v.errors[i-1] - value
		own, hidden = min(own, ceiling), min(hidden, ceiling)
	}
	return max(own, hidden, valueError(r.keys[i], s.noise))
}

// triplet describes a locked vector.
type triplet struct {
	square, error float64 // its value squared, and the error of the value
	residual      float64 // in G, rounding included
}

type stages struct {
	*lanczos
	found   []triplet
	largest float64 // σ₁, once it is locked
	noise   float64 // in G, at the last verdict

	checked bool   // rough vectors have passed the check
	images  *block // their products with the first half of G, if those are needed
}

// valueError is the error of a singular value, given that of its square.
func valueError(square, of float64) float64 {
	return min(ratio(of, math.Sqrt(max(square, 0))), math.Sqrt(of))
}

func (s *stages) judge(r *ritz) verdict {
	top := math.Sqrt(max(r.keys[0], 0))
	largest := max(s.largest, top)
	unit := s.rounding() * largest
	if s.noise = unit * max(top, unit); s.rough == nil { // rough products answer for theirs later
		s.noise = max(s.noise, 2*s.asymmetry)
	}
	c := criteria{
		noise: s.noise,
		value: func(i int) float64 { return math.Sqrt(max(r.keys[i], 0)) },
		error: func(i int, of float64) float64 { return valueError(r.keys[i], of) },
		floor: roundingSlack * unit,
		top:   largest,
	}
	resolved := func(square float64) bool {
		return valueError(square, s.noise) <= max(s.opts.Tol*math.Sqrt(max(square, 0)), c.floor)/2
	}
	var v verdict
	v.wanted, v.expected = s.wanted(r)
	for v.count < min(v.wanted, s.size) && resolved(r.keys[v.count]) {
		v.count++
	}
	s.assess(r, &v, c)
	switch {
	case s.rough != nil && tooSteep(r, v.wanted):
		v.noisy = true
	case v.count == v.wanted:
	case v.count == s.size || resolved(r.keys[v.count]+r.residuals[v.count]):
		v.worst = max(v.worst, 10)
	case v.count == 0:
		v.noisy, v.worst = true, valueError(r.keys[0], s.noise)/c.allowed(0, s.opts.Tol)
	default:
		// The residual of a locked vector passes into the next stage's values.
		for i := range v.count {
			v.worst = max(v.worst, 8*ratio(c.error(i, r.residuals[i]), c.allowed(i, s.opts.Tol)))
		}
	}
	return v
}

// wanted returns how many values this stage is to find. Ritz values rise to the
// true ones, so the number that reach a share only falls. It also returns the
// fewest that can be needed in all: none is larger than one that has settled.
func (s *stages) wanted(r *ritz) (wanted, expected int) {
	const settled = 1.0 / 64 // a residual, relative to its value
	if s.opts.K > 0 {
		return s.opts.K - s.locked, 0
	}
	norm := math.Ldexp(s.opts.Norm, s.exponent)
	missing := (s.opts.Share - roundingSlack*s.rounding()) * norm * norm
	for _, t := range s.found {
		missing -= t.square
	}
	most := min(s.rows, s.cols) - s.locked
	sure := true
	for i, square := range r.keys {
		if sure = sure && r.residuals[i] < settled*square; sure {
			expected = s.locked + int(min(float64(i)+math.Ceil(missing/(square+r.residuals[i])), float64(most)))
		}
		if missing -= square; missing <= 0 || i+1 == most {
			return i + 1, 0 // too near the end to give up
		}
	}
	return min(s.size+1, most), expected
}

// lock moves the verdict's pairs out of the iteration.
func (s *stages) lock(r *ritz, v verdict) {
	earlier := s.found
	for i, square := range r.keys[:v.count] {
		t := triplet{max(square, 0), v.errors[i], r.residuals[i] + s.noise}
		for _, e := range earlier {
			leak := e.residual * min(1, ratio(e.residual, math.Abs(e.square-t.square))) * min(1, ratio(t.square, e.square))
			t.error = max(t.error, valueError(t.square, leak))
		}
		s.found = append(s.found, t)
		s.largest = max(s.largest, math.Sqrt(t.square))
	}
	s.extract(r, v.count)
	s.locked, s.size, s.next = s.locked+v.count, 0, 0
}

// polish multiplies the locked vectors from one on. That damps each one's error
// along a smaller value by the ratio of their squares, so that it cannot pass
// for that value.
func (s *stages) polish(ctx context.Context, from int) error {
	for ; from < s.locked; from += s.width {
		count := min(s.width, s.locked-from)
		x, z := rowsOf(s.exact.q, from, padded(count)), rowsOf(s.exact.z, 0, padded(count))
		clearRows(x, count)
		if err := s.apply(ctx, s.product, z, x, count); err != nil {
			return err
		}
		if err := s.exact.orthonormalize(z, count, rowsOf(s.exact.q, 0, from), false); err != nil {
			return err
		}
		for g := range count {
			copy(x.Row(g), z.Row(g))
		}
	}
	return nil
}

// finish fills in the values and the vectors.
func (s *stages) finish(ctx context.Context, result *Result) (err error) {
	order := descending(len(s.found), func(i int) float64 { return s.found[i].square })
	for _, i := range order {
		result.Values = append(result.Values, math.Ldexp(math.Sqrt(s.found[i].square), -s.exponent))
		result.Errors = append(result.Errors, math.Ldexp(s.found[i].error, -s.exponent))
	}
	var own, others *block
	if s.checked { // the basis is little more than the result
		own = closeGaps(s.exact.q, len(order))
	} else {
		own = gather(s.threads, s.exact.q, order)
	}
	if first, _, kept := s.halves(); kept {
		others, err = s.partners(ctx, first, own)
	}
	if result.Right, result.Left = own, others; s.product == sweep.Outer {
		if result.Right, result.Left = others, nil; s.opts.Left {
			result.Left = own
		}
	}
	result.Products = s.products
	return err
}

// partners returns the vectors of the other side. Made orthonormal in order,
// they lose what rounding gave them of the larger ones, and those of zero values
// become any completion.
func (s *stages) partners(ctx context.Context, p sweep.Product, own *block) (*block, error) {
	length, _ := p.Sides(s.rows, s.cols)
	k, step, others := own.Rows, s.finalWidth(own.Rows), s.images
	if others == nil {
		others = sweep.NewVectors(k, length)
	}
	clearRows(rowsOf(others, 0, padded(k)), k)
	for from := 0; from < k; from += step {
		count := min(step, k-from)
		z := rowsOf(others, from, padded(count))
		if s.images == nil {
			x := rowsOf(s.exact.q, 0, z.Rows)
			for g := range count {
				copy(x.Row(g), own.Row(from+g))
			}
			clearRows(x, count)
			if err := s.apply(ctx, p, z, x, count); err != nil {
				return nil, err
			}
		}
		if err := s.exact.orthonormalize(z, count, rowsOf(others, 0, from), false); err != nil {
			return nil, err
		}
	}
	return closeGaps(others, k), nil
}
