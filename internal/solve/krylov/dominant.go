package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Transform is a symmetric function of a matrix, such as a shifted inverse.
type Transform struct {
	Size, Entries int // its rows, and the numbers that a product reads
	// Multiply takes its vectors as rows, in multiples of [sweep.Width].
	Multiply func(ctx context.Context, dst, x *matrix.Dense[float64]) error
	// Allowed returns the residual that a pair with a value may have.
	Allowed func(value float64) float64
}

// transformed is a Transform as an [Operator], so Mul and MulT are never called.
type transformed struct {
	matrix.Operator
	Transform
}

var _ Operator = transformed{}

func (t transformed) Dims() (rows, cols int) { return t.Size, t.Size }
func (t transformed) Stored() int            { return t.Entries }
func (transformed) Workspace(int) float64    { return 0 }

func (t transformed) Apply(ctx context.Context, _ sweep.Product, dst, x *block) error {
	return t.Multiply(ctx, dst, x)
}

// Leading is the Ritz pairs of largest magnitude that have converged, and the one
// that follows them.
type Leading struct {
	Vectors            *matrix.Dense[float64] // as rows
	Next, NextResidual float64                // 0 if there is none, or if rounding hides it
	Unfinished         bool                   // the steps ran out
}

// Dominant seeks the opts.K pairs of largest magnitude, and returns what it has after
// opts.MostSteps. It may miss values; that is for the caller to find out.
func Dominant(ctx context.Context, t Transform, opts Options) (*Leading, error) {
	const visible = 1 << 20 // times the noise, for a value to be worth its pair
	l := newLanczos(ctx, transformed{Transform: t}, opts)
	if err := l.beginEigen(ctx, Magnitude); err != nil {
		return nil, err
	}
	var leading Leading
	r, v, err := l.converge(ctx, func(r *ritz) verdict {
		noise := max(l.rounding()*r.keys[0], 2*l.asymmetry)
		v := verdict{wanted: opts.K}
		// Copies of a repeated value may converge before a larger one has come into view.
		if leading = (Leading{}); l.next > 0 && (l.size < opts.K || l.products < opts.MostSteps/8) {
			v.worst = 2
		}
		for i := 0; i < min(opts.K+1, l.size) && (i == 0 || r.keys[i] > visible*noise); i++ {
			value, residual := math.Ldexp(r.values[i], -l.exponent), math.Ldexp(r.residuals[i], -l.exponent)
			excess := ratio(residual, max(t.Allowed(value), math.Ldexp(noise, -l.exponent)))
			if i < opts.K {
				v.tally(excess)
			}
			if i == v.count && i < opts.K && excess <= 1 {
				v.count++
			} else if i == v.count {
				leading.Next, leading.NextResidual = value, residual
			}
		}
		if v.worst > 1 && l.products >= opts.MostSteps {
			v.worst, leading.Unfinished = 0, true
		}
		return v
	}, 0)
	if err != nil {
		return nil, err
	}
	if v.count > 0 {
		l.extract(r, v.count)
	}
	leading.Vectors = gather(l.threads, l.exact.q, descending(v.count, func(i int) float64 { return r.keys[i] }))
	return &leading, nil
}
