package dense

import (
	"context"

	"github.com/eckart-go/eckart/internal/solve/dense/divide"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// SVDOptions says which singular vectors to compute.
type SVDOptions struct {
	Threads     int
	Left, Right bool
	// Full makes the vectors square matrices, and overrides Keep.
	Full bool
	// Keep sees all the values and returns how many leading vectors to
	// compute. Nil means all.
	Keep func(values []float64) int
	// Expected is about what Keep will return. It only chooses the fastest method.
	Expected int
}

// vectors returns how many vectors of both sides are expected, for n values.
func (o SVDOptions) vectors(n int) (count int) {
	if o.Keep != nil && !o.Full {
		n = min(n, o.Expected)
	}
	if o.Left {
		count += n
	}
	if o.Right {
		count += n
	}
	return count
}

// SVD returns all min(m, n) singular values of a, with k left vectors (k × m)
// and k right vectors (k × n), each nil unless asked for. It destroys a.
func SVD(ctx context.Context, a *matrix.Dense[float64], opts SVDOptions) (values []float64, ut, vt *matrix.Dense[float64], err error) {
	return newPlan(opts.Threads).svd(ctx, a, opts)
}

func (p plan) svd(ctx context.Context, a *matrix.Dense[float64], opts SVDOptions) (values []float64, ut, vt *matrix.Dense[float64], err error) {
	tall := householder.Tall{Stored: a, Transposed: a.Rows < a.Cols}
	if !tall.Transposed {
		return p.tallSVD(ctx, tall, opts)
	}
	opts.Left, opts.Right = opts.Right, opts.Left
	values, vt, ut, err = p.tallSVD(ctx, tall, opts)
	return values, ut, vt, err
}

// qrFirst reports whether an m × n matrix is tall enough to repay a QR
// factorization, after which only the triangle is bidiagonalized.
func qrFirst(m, n int) bool { return 2*float64(m) > 3*float64(n) && m > 16 }

func (p plan) tallSVD(ctx context.Context, a householder.Tall, opts SVDOptions) (values []float64, ut, vt *matrix.Dense[float64], err error) {
	m, n := a.Dims()
	var f singular
	if n > 0 {
		if f, err = p.singularValues(ctx, a, opts); err != nil {
			return nil, nil, nil, err
		}
	}
	k, left := n, n
	switch {
	case opts.Full:
		left = m
	case opts.Keep != nil:
		k = opts.Keep(f.tree.Values)
		left = k
	}
	if opts.Left {
		if ut, err = f.vectors(ctx, divide.Left, k, left, m); err != nil {
			return nil, nil, nil, err
		}
	}
	if opts.Right {
		if vt, err = f.vectors(ctx, divide.Right, k, k, n); err != nil {
			return nil, nil, nil, err
		}
	}
	return f.tree.Values, ut, vt, ctx.Err()
}

// singular is a matrix whose singular values are known, with the means to
// compute its vectors.
type singular struct {
	plan       householder.Plan
	basis      *householder.Basis // of the QR factorization, if there was one
	bidiagonal householder.Bidiagonal
	tree       divide.Tree
	small      [2][]float64 // by side, the vectors of a small matrix, which are found with its values
}

func (p plan) singularValues(ctx context.Context, a householder.Tall, opts SVDOptions) (f singular, err error) {
	f.plan = p.reduce
	exponent, err := p.normalize(a.Stored, false)
	if err != nil {
		return f, err
	}
	var work *matrix.Dense[float64]
	switch m, n := a.Dims(); {
	case m <= p.small && (m == n || !opts.Full):
		if f.tree.Values, f.small, err = smallSVD(a, opts); err != nil {
			return f, err
		}
		return f, restore(f.tree.Values, exponent)
	case !qrFirst(m, n):
		work = p.reduce.Pad(a.Stored, a.Transposed)
	case opts.Left:
		f.basis, work, err = p.reduce.QR(ctx, a, opts.Full)
	default:
		work = householder.Padded(n, n)
		err = p.reduce.UpdateR(ctx, work, a)
	}
	if err != nil {
		return f, err
	}
	if f.bidiagonal, err = p.reduce.Bidiagonalize(ctx, work, opts.Left, opts.vectors(work.Cols)); err != nil {
		return f, err
	}
	if f.tree, err = p.solve.Bidiagonal(ctx, f.bidiagonal.D, f.bidiagonal.E); err != nil {
		return f, err
	}
	return f, restore(f.tree.Values, exponent)
}

// vectors returns the k leading vectors of a side, which have that length, and
// then vectors orthogonal to them until there are that many rows.
func (f *singular) vectors(ctx context.Context, side divide.Side, k, rows, length int) (z *matrix.Dense[float64], err error) {
	if k == 0 {
		return Identity(rows, length), nil
	}
	if f.small[side] != nil {
		return matrix.NewDense(k, length, f.small[side][:k*length]), nil
	}
	n, q, viaQR := len(f.tree.Values), f.bidiagonal.Right, side == divide.Left && f.basis != nil
	if side == divide.Left {
		q = f.bidiagonal.Left
	}
	if viaQR {
		z = householder.Padded(k, n)
	} else {
		z = householder.Padded(rows, length)
	}
	for i := k; i < z.Rows; i++ {
		z.Row(i)[i] = 1
	}
	if err := f.tree.Vectors(ctx, z.Slice(0, k, 0, n), side, 0); err != nil {
		return nil, err
	}
	if err := q.Apply(ctx, f.plan, z); err != nil {
		return nil, err
	}
	if viaQR {
		if z, err = f.basis.Apply(ctx, f.plan, z, rows); err != nil {
			return nil, err
		}
	}
	return householder.Unpad(z), nil
}
