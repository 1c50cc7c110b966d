package general

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// tolerable is the longest residual, relative to the norm, that is put down to rounding.
func tolerable(n int) float64 { return 10 * float64(n) * eps }

// errSpoilt reports a value for which no vector has a tolerable residual.
var errSpoilt = errors.New("scaling has spoilt an eigenvalue")

// mend replaces the spoilt vectors. Scaling nearly always helps the values, but
// undoing it can magnify the errors of the vectors (Watkins, 2006). The best vector
// for a value λ is the last singular vector of A - λ, which one step of inverse
// iteration finds from the Schur form of the matrix as it was.
func (p Plan) mend(ctx context.Context, a matrix.Matrix, g *Pairs, spoilt []int) error {
	work := dataset.Widen(p.Threads, a)
	b, err := balance(ctx, work, false)
	if err != nil {
		return err
	}
	n, exponent := work.Rows, exponentOf(work)
	f, err := p.hessenberg(ctx, b.transposed(work, -exponent), true)
	if err == nil {
		err = p.triangularize(ctx, f)
	}
	if err != nil {
		return err
	}
	mirrored, limit := form{h: f.h.Clone()}, tolerable(n)*blas.Norm(f.h.Data)
	mirrored.mirror()
	return par.Try(ctx, p.Threads, len(spoilt), func(_, task int) error {
		i, parts := spoilt[task], 1
		if g.Im[i] != 0 {
			parts = 2
		}
		rows, x := g.Vectors.Slice(i, i+parts, 0, n), matrix.NewDense[float64](parts, n, nil)
		for part := range parts {
			for at, from := range b.order {
				x.Row(part)[at] = rows.Row(part)[from]
			}
		}
		x = blas.Product(1, blas.N, blas.T, x, f.basis)
		v := vector{value: complex(math.Ldexp(g.Re[i], -exponent), math.Ldexp(g.Im[i], -exponent))}
		v.re, v.im = g.parts(x, i, i)
		for _, side := range []form{mirrored, f} { // (A - λ)⁻ᴴ, and then (A - λ)⁻¹
			slices.Reverse(v.re)
			slices.Reverse(v.im)
			blas.Scale(-1, v.im)
			v.solve(side, 0, n, n)
			normalize(x.Data)
		}
		residual := blas.Product(1, blas.N, blas.T, x, f.h)
		re, im := g.parts(residual, i, i)
		for j := range n {
			re[j] = Modulus(entry(re, im, j) - v.value*entry(v.re, v.im, j))
		}
		if !(blas.Norm(re) <= limit) {
			return errSpoilt
		}
		x = blas.Product(1, blas.N, blas.N, x, f.basis)
		for part := range parts {
			b.restore(rows.Row(part), x.Row(part), false)
		}
		normalize(rows.Data)
		return nil
	})
}
