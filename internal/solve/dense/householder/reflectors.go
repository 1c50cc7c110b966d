package householder

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// reflector finds H = I - tau v vᵀ, with v[0] = 1, that takes x to beta times
// the first axis. It overwrites x with v, whose tail is scale times that of x.
// A tail no longer than negligible counts as zero, and then H = I.
func reflector(x []float64, negligible float64) (beta, tau, scale float64) {
	head, tail := x[0], x[1:]
	norm := blas.Norm(tail)
	if norm <= negligible {
		clear(tail)
		x[0] = 1
		return head, 0, 0
	}
	if max(norm, math.Abs(head)) < nearUnderflow {
		blas.Scale(0x1p500, x)
		beta, tau, scale = reflector(x, 0)
		return beta * 0x1p-500, tau, scale * 0x1p500
	}
	beta, tau, scale = reflection(head, norm)
	x[0] = 1
	blas.Scale(scale, tail)
	return beta, tau, scale
}

// nearUnderflow is the length below which a norm has too few digits.
const nearUnderflow = 0x1p-900

// reflection returns the results of reflector for a head and the norm of its tail.
func reflection(head, norm float64) (beta, tau, scale float64) {
	beta = -math.Copysign(math.Hypot(head, norm), head)
	return beta, (beta - head) / beta, 1 / (head - beta)
}

// Reflectors is the orthogonal matrix Q = H₀ H₁ …, where Hⱼ = I - τⱼ vⱼ vⱼᵀ.
type Reflectors struct {
	v     *dense // padded; row j is vⱼ, which is zero before column j + shift
	tau   []float64
	shift int
	chase *bulges // of a second stage, if any, which come last in the product
}

// identity reports whether reflectors with these taus do nothing.
func identity(taus []float64) bool {
	return !slices.ContainsFunc(taus, func(tau float64) bool { return tau != 0 })
}

// Apply multiplies each row of the padded z, as a vector, by Q.
func (q Reflectors) Apply(ctx context.Context, p Plan, z *matrix.Dense[float64]) error {
	if q.chase != nil {
		if err := q.chase.apply(ctx, p, z); err != nil {
			return err
		}
	}
	if identity(q.tau) {
		return nil
	}
	short := p.Short
	switch {
	case z.Rows < p.Bundle/4: // too few to repay the triangular factors
		short = q.v.Cols
	case z.Rows >= p.Bundle:
		short /= 4
	}
	long := min(max(q.v.Cols-short, 0), len(q.tau))
	if err := q.chain(ctx, p, z, long, len(q.tau), true); err != nil || long == 0 {
		return err
	}
	return q.bundled(ctx, p, z, long)
}

// bundled applies the first reflectors in reverse, by matrix products.
func (q Reflectors) bundled(ctx context.Context, p Plan, z *dense, long int) error {
	size := min(p.Bundle, roundUp(max(z.Rows/8, p.Panel)))
	bundles := make([]bundle, par.Pieces(long, size))
	par.Do(p.Threads, len(bundles), func(_, b int) {
		bundles[b] = q.bundle(1, b*size, min(b*size+size, long))
	})
	if z.Rows >= 4*p.Bundle && z.Cols <= 2*len(q.tau) { // the copies of longer reflectors would take much memory
		return p.inBands(ctx, bundles, z)
	}
	work := make([]float64, 2*z.Rows*size)
	for b := len(bundles) - 1; b >= 0 && ctx.Err() == nil; b-- {
		bundles[b].apply(p.Threads, z, true, work)
	}
	return ctx.Err()
}

// inBands applies bundles in reverse to many rows. That repays forming S V and
// packing it, after which a band of rows takes both products while in the cache.
func (p Plan) inBands(ctx context.Context, bundles []bundle, z *dense) error {
	rows := p.Bundle / 2
	bands := par.Pieces(z.Rows, rows)
	spaces, space := make([][]float64, par.Threads(p.Threads)), make([]float64, p.Bundle*z.Cols)
	var v, sv blas.Packed[float64]
	for _, b := range slices.Backward(bundles) {
		size := b.v.Rows
		product := matrix.NewDense(size, b.v.Cols, space[:size*b.v.Cols])
		blas.Gemm(p.Threads, blas.N, blas.N, 1, b.s, b.v, 0, product)
		par.Do(p.Threads, 2, func(_, i int) {
			if i == 0 {
				v.Set(blas.T, b.v)
			} else {
				sv.Set(blas.N, product)
			}
		})
		err := par.Try(ctx, p.Threads, bands, func(worker, i int) error {
			band, threads := z.Slice(i*rows, min(i*rows+rows, z.Rows), b.first, z.Cols), p.shared(bands).Threads
			spaces[worker] = kernel.Grow(spaces[worker], band.Rows*size)
			dots := matrix.NewDense(band.Rows, size, spaces[worker])
			blas.GemmPacked(threads, 1, band, &v, 0, dots)
			blas.GemmPacked(threads, -1, dots, &sv, 1, band)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// chain applies the reflectors from up to to, or those in reverse, one by one
// to the rows of z.
func (q Reflectors) chain(ctx context.Context, p Plan, z *dense, from, to int, reverse bool) error {
	if from == to {
		return nil
	}
	strips := par.Pieces(z.Rows, height)
	threads := p.threadsFor(z.Rows * z.Cols * (to - from) / block)
	if threads == 1 && strips <= block {
		for i := range strips {
			q.chainStrip(z.Data[i*height*z.Stride:], z.Stride, from, to, reverse)
		}
		return nil
	}
	return par.Try(ctx, threads, strips, func(_, i int) error {
		q.chainStrip(z.Data[i*height*z.Stride:], z.Stride, from, to, reverse)
		return nil
	})
}

// chainStrip is chain for the one strip at the start of rows. Each sweep
// finishes one reflection and takes the products that the next needs.
func (q Reflectors) chainStrip(rows []float64, stride, from, to int, reverse bool) {
	j, step := from, 1
	if reverse {
		j, step = to-1, -1
	}
	s := kernel.RowStrip{A: rows, Stride: stride, From: roundDown(j + q.shift), To: roundUp(q.v.Cols), V: line(q.v, j)}
	kernels.Sweep(&s, 0)
	for left := to - from; left > 0; left-- {
		for r := range height {
			s.C[0][r] = q.tau[j] * s.C[kernel.Dots][r]
		}
		next := j
		if left > 1 {
			next += step
		}
		s.Right[0], s.V, s.From = s.V, line(q.v, next), roundDown(min(j, next)+q.shift)
		kernels.Sweep(&s, 1)
		j = next
	}
}

// bundle is a product of consecutive reflectors in the form I - Vᵀ Sᵀ V, with S
// lower triangular (Schreiber and Van Loan, 1989).
type bundle struct {
	v, s  *dense
	first int // the column at which v starts
}

func (q Reflectors) bundle(threads, from, to int) bundle {
	n, first := to-from, roundDown(from+q.shift)
	v, gram := q.v.Slice(from, to, first, q.v.Cols), matrix.NewDense[float64](n, n, nil)
	blas.Syrk(threads, blas.N, 1, v, 0, gram)
	return bundle{v, triangle(gram, q.tau[from:to]), first}
}

// triangle returns the S of a bundle, from the upper triangle of V Vᵀ.
func triangle(gram *dense, taus []float64) *dense {
	s := matrix.NewDense[float64](len(taus), len(taus), nil)
	for j, tau := range taus {
		row := s.Row(j)
		for i := range j {
			blas.Axpy(-tau*gram.Row(i)[j], s.Row(i)[:i+1], row[:i+1])
		}
		row[j] = tau
	}
	return s
}

// apply is chain by matrix products. Work has two entries for each row of z
// and each reflector.
func (b bundle) apply(threads int, z *dense, reverse bool, work []float64) {
	z = z.Slice(0, z.Rows, b.first, z.Cols)
	size := z.Rows * b.v.Rows
	dots, weights := matrix.NewDense(z.Rows, b.v.Rows, work[:size]), matrix.NewDense(z.Rows, b.v.Rows, work[size:2*size])
	blas.Gemm(threads, blas.N, blas.T, 1, z, b.v, 0, dots)
	blas.Gemm(threads, blas.N, blas.Op(!reverse), 1, dots, b.s, 0, weights)
	blas.Gemm(threads, blas.N, blas.N, -1, weights, b.v, 1, z)
}
