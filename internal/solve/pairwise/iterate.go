package pairwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// multiplier multiplies K by vectors, which are rows and fill whole blocks of [sweep.Width].
type multiplier interface {
	multiply(ctx context.Context, dst, x *block) error
	workspace(width int) float64
	// costly reports whether a product takes about as long for many vectors as for few.
	costly() bool
}

// factored is a K that is X Xᵀ, and so need not be made.
type factored struct {
	x       *Points
	threads int
}

func (f factored) multiply(_ context.Context, dst, v *block) error {
	f.x.project(f.threads, dst, f.x.Combine(f.threads, v))
	return nil
}

func (f factored) workspace(width int) float64 { return 8 * float64(width) * float64(f.x.cols) }

func (factored) costly() bool { return false }

// centred is the operator H K H - shift I.
type centred struct {
	k     multiplier
	n     int
	shift float64
	in    *block
}

var _ krylov.Operator = (*centred)(nil)

func (c *centred) Dims() (rows, cols int) { return c.n, c.n }

func (c *centred) Stored() int { return c.n * c.n }

func (c *centred) Workspace(width int) float64 {
	return 8*float64(width)*float64(c.n) + c.k.workspace(width)
}

func (c *centred) Apply(ctx context.Context, _ sweep.Product, dst, x *block) error {
	if c.in == nil || c.in.Rows != x.Rows {
		c.in = sweep.NewVectors(x.Rows, c.n)
	}
	for g := range x.Rows {
		copy(c.in.Row(g), x.Row(g))
		centre(c.in.Row(g))
	}
	err := c.k.multiply(ctx, dst, c.in.Slice(0, x.Rows, 0, c.n))
	for g := range x.Rows {
		centre(dst.Row(g))
		blas.Axpy(-c.shift, x.Row(g), dst.Row(g))
	}
	return err
}

func (c *centred) Mul(ctx context.Context, dst, x *block) error {
	in, out := sweep.NewVectors(x.Cols, c.n), sweep.NewVectors(x.Cols, c.n)
	sweep.Transpose(1, in.Slice(0, x.Cols, 0, c.n), x)
	err := c.Apply(ctx, sweep.Forward, out, in)
	sweep.Transpose(1, dst, out.Slice(0, x.Cols, 0, c.n))
	return err
}

func (c *centred) MulT(ctx context.Context, dst, x *block) error { return c.Mul(ctx, dst, x) }

// iterate finds the axes by block Lanczos.
func iterate(ctx context.Context, a Matrix, k multiplier, p Problem) (*Result, error) {
	n := a.Len()
	op := &centred{k: k, n: n}
	if err := run.Check(ctx, "the Krylov basis", op.Workspace(sweep.Width)+8*2*sweep.Width*float64(n)); err != nil {
		return nil, err
	}
	p.Progress.Report("comparing every pair of rows", 0, 0)
	ones, sums := sweep.NewVectors(1, n), sweep.NewVectors(1, n)
	floats.AddConst(1/float64(n), ones.Row(0))
	if err := k.multiply(ctx, sums, ones); err != nil {
		return nil, err
	}
	means := slices.Clone(sums.Row(0))
	trace, noise := a.Trace()
	if noise += 8 * convention.Eps * math.Sqrt(float64(n)) * blas.Norm(means); !(noise <= math.MaxFloat64) {
		return nil, errOverflow
	}
	opts := krylov.Options{K: p.K, Tol: p.Tol, Seed: p.Seed, Threads: p.Threads, FewPasses: k.costly(),
		Progress: func(_, converged, wanted int) { p.Progress.Report("finding the axes", converged, wanted) }}
	top, err := krylov.Eigen(ctx, op, krylov.Largest, opts)
	if err != nil {
		return nil, err
	}
	r := &Result{Reference: columns.Count(n), Trace: trace - floats.Sum(means), Next: top.Next, Solver: matrix.SolverKrylov}
	noise += 64 * convention.Eps * math.Abs(top.Values[0])
	if err := r.setAxes(top.Values, top.Errors, top.Right, means, noise, p.Tol); err != nil || !p.Indefinite {
		return r, err
	}
	// The least value may be 0, or one of a crowd. With the shift, the tolerance
	// is a share of the largest, beside which it is to be judged.
	const leastTol = 1e-4
	op.shift, opts.K, opts.Tol = r.Values[0], 1, leastTol
	bottom, err := krylov.Eigen(ctx, op, krylov.Smallest, opts)
	if err != nil {
		return nil, err
	}
	if r.Negative.Error = bottom.Errors[0] + noise; bottom.Values[0]+op.shift < -noise {
		r.Negative.Least = bottom.Values[0] + op.shift
	}
	return r, nil
}
