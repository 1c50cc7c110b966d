package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Which says which eigenvalues are wanted.
type Which int

// The choices.
const (
	Largest   Which = iota // by algebraic value
	Smallest               // by algebraic value
	Magnitude              // the largest by absolute value
)

func (w Which) key(value float64) float64 {
	switch w {
	case Smallest:
		return -value
	case Magnitude:
		return math.Abs(value)
	}
	return value
}

// Eigen finds opts.K eigenpairs of a symmetric operator, through its Mul alone.
// Whichever are chosen, they come in descending algebraic order.
func Eigen(ctx context.Context, a matrix.Operator, which Which, opts Options) (*Result, error) {
	opts.Share, opts.Left = 0, false
	if err := opts.check(a); err != nil {
		return nil, err
	}
	l := newLanczos(ctx, a, opts)
	if l.rows != l.cols {
		return nil, matrix.ShapeErrorf("a %d × %d operator is not square", l.rows, l.cols)
	}
	if err := l.beginEigen(ctx, which); err != nil {
		return nil, err
	}
	var norm float64
	var past history
	r, v, err := l.converge(ctx, func(r *ritz) verdict {
		for _, value := range r.values {
			norm = max(norm, math.Abs(value))
		}
		v := l.judgeEigen(r, norm)
		v.hopeless = l.hopeless(&past, r, v)
		return v
	}, 0)
	if err != nil {
		return nil, err
	}
	l.extract(r, opts.K)
	order := descending(opts.K, func(i int) float64 { return r.values[i] })
	result := &Result{Right: gather(l.threads, l.exact.q, order), Products: l.products}
	for _, i := range order {
		result.Values = append(result.Values, math.Ldexp(r.values[i], -l.exponent))
		result.Errors = append(result.Errors, math.Ldexp(v.errors[i], -l.exponent))
	}
	if opts.K < len(v.errors) {
		result.Next, result.NextError = math.Ldexp(r.values[opts.K], -l.exponent), math.Ldexp(v.errors[opts.K], -l.exponent)
	}
	return result, nil
}

func (l *lanczos) beginEigen(ctx context.Context, which Which) error {
	l.which = which
	p, err := l.firstPlan(sweep.Forward)
	if err != nil {
		return err
	}
	return l.begin(ctx, p, 0)
}

func (l *lanczos) judgeEigen(r *ritz, norm float64) verdict {
	unit := l.rounding() * norm
	c := criteria{
		noise: max(unit, 2*l.asymmetry),
		value: func(i int) float64 { return math.Abs(r.values[i]) },
		error: func(_ int, of float64) float64 { return of },
		floor: roundingSlack * unit,
		top:   norm,
	}
	v := verdict{wanted: l.opts.K, count: min(l.opts.K, l.size)}
	l.assess(r, &v, c)
	for i := range v.count {
		if c.noise > c.allowed(i, l.opts.Tol) && (r.residuals[i] <= c.noise || c.noise > l.opts.Tol*norm) {
			v.noisy, v.worst = true, max(v.worst, c.noise/c.allowed(i, l.opts.Tol))
		}
	}
	if l.which != Magnitude {
		return v
	}
	// The two ends converge apart, so the first value left out at one end may
	// yet pass those taken from the other.
	var seen [2]bool
	for j := v.count; j < len(r.keys); j++ {
		end := 0
		if r.values[j] < 0 {
			end = 1
		}
		if seen[end] {
			continue
		}
		seen[end] = true
		for i := range v.count {
			if (r.values[i] < 0) != (r.values[j] < 0) {
				v.errors[i] = max(v.errors[i], r.keys[j]+r.residuals[j]-r.keys[i])
				v.worst = max(v.worst, ratio(v.errors[i], c.allowed(i, l.opts.Tol)))
			}
		}
	}
	return v
}
