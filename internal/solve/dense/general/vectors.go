package general

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// vectors returns the left and right unit vectors, laid out as Pairs.Vectors: those
// of the matrix that was balanced, or without a basis, those of f.h. It destroys f.h.
//
// It multiplies each of the overlaps by the part of both vectors of f.h that lies in
// their value's own block. They meet nowhere else, so that bounds |yᴴx| however small it is.
func (p Plan) vectors(ctx context.Context, f form, b *balancing, overlaps []float64) (left, right *dense, err error) {
	if right, err = p.side(ctx, f, b, overlaps, false); err != nil {
		return nil, nil, err
	}
	f.mirror() // two rows that come out exchanged hold i times the conjugate
	left, err = p.side(ctx, f, b, overlaps, true)
	return left, right, err
}

// mirror reflects h in its other diagonal. That is a Schur form again, whose right
// vectors are those of the transpose, backwards.
func (f form) mirror() {
	n := f.h.Rows
	for i := range n {
		for j := max(i-1, 0); j < n-1-i; j++ {
			x := f.at(i, j)
			f.set(i, j, f.at(n-1-j, n-1-i))
			f.set(n-1-j, n-1-i, x)
		}
	}
}

// eachGroup calls work for groups of rows, the last first, that part no complex
// pair. Each call gets space for so many copies of its rows.
func (p Plan) eachGroup(ctx context.Context, n, copies int, second func(i int) bool, work func(from, to int, space []float64)) error {
	edge := func(i int) int {
		if i = min(i*p.Group, n); i < n && second(i) {
			return i + 1
		}
		return i
	}
	count, size := par.Pieces(n, p.Group), copies*min(p.Group+1, n)*n
	if count == 1 {
		work(0, n, make([]float64, size))
		return ctx.Err()
	}
	spaces := make([][]float64, run.Workers(ctx, p.Threads, 8*float64(size)))
	return par.Try(ctx, len(spaces), count, func(worker, i int) error {
		if from, to := edge(count-1-i), edge(count-i); from < to {
			spaces[worker] = kernel.Grow(spaces[worker], size)
			work(from, to, spaces[worker])
		}
		return nil
	})
}

func (p Plan) side(ctx context.Context, f form, b *balancing, overlaps []float64, left bool) (*dense, error) {
	n := f.h.Rows
	out := matrix.NewDense[float64](n, n, nil)
	return out, p.eachGroup(ctx, n, 1, func(i int) bool { return f.blockBefore(i+1) == 2 }, func(from, to int, space []float64) {
		x := matrix.NewDense(to-from, to, space[:(to-from)*to])
		p.substitute(f, x, from)
		rowOf := func(i, size int) int {
			if left {
				return n - i - size
			}
			return i
		}
		for i := from; i < to; i += f.blockAt(i) {
			size, own := f.blockAt(i), 0.0
			for row := range size {
				own = math.Hypot(own, blas.Norm(x.Row(i + row - from)[i:i+size]))
			}
			blas.Scale(own/blas.Norm(x.Data[(i-from)*to:][:size*to]), overlaps[rowOf(i, size):][:size])
		}
		rows, first := out.Slice(from, to, 0, n), 0
		if left {
			slices.Reverse(x.Data)
			rows, first = out.Slice(n-to, n-from, 0, n), n-to
		}
		if f.basis == nil {
			place(rows.Slice(0, rows.Rows, first, first+to), x)
		} else {
			blas.Gemm(1, blas.N, blas.N, 1, x, f.basis.Slice(first, first+to, 0, n), 0, rows)
			for i := range rows.Rows {
				copy(space, rows.Row(i))
				b.restore(rows.Row(i), space, left)
			}
		}
		for i := from; i < to; i += f.blockAt(i) {
			size := f.blockAt(i)
			normalize(out.Data[rowOf(i, size)*n:][:size*n])
		}
	})
}

func normalize(x []float64) {
	length := blas.Norm(x)
	for j := range x {
		x[j] /= length
	}
}

// substitute sets the rows of x to the right vectors of the values from first on.
// For each block of entries, from the last, one product gives every vector the
// terms of the entries that it already has.
func (p Plan) substitute(f form, x *dense, first int) {
	clear(x.Data)
	for to := x.Cols; to > 0; {
		from := max(to-p.Block, 0)
		if f.blockBefore(from+1) == 2 {
			from--
		}
		if to < x.Cols {
			blas.Gemm(1, blas.N, blas.T, -1, x.Slice(0, x.Rows, to, x.Cols), f.h.Slice(from, to, to, x.Cols), 0, x.Slice(0, x.Rows, from, to))
		}
		for j := max(first, from); j < x.Cols; j += f.blockAt(j) {
			s := f.valuesAt(j)
			v := vector{value: complex(s.first, s.im), re: x.Row(j - first)}
			if s.im != 0 {
				v.im = x.Row(j + 1 - first)
			}
			if j < to {
				v.start(f, j)
			}
			v.solve(f, from, min(j, to), to)
		}
		to = from
	}
}

// vector is an eigenvector in the making. A real one has no im.
type vector struct {
	value  complex128
	re, im []float64
}

func (v *vector) set(i int, x complex128) {
	if v.re[i] = real(x); v.im != nil {
		v.im[i] = imag(x)
	}
}

// start sets the entries in the value's own block, at row j.
func (v *vector) start(f form, j int) {
	if v.im == nil {
		v.re[j] = 1
		return
	}
	x, y := complex(f.at(j, j+1), 0), complex((f.at(j+1, j+1)-f.at(j, j))/2, imag(v.value))
	unit := complex(1/max(size(x), size(y)), 0)
	v.set(j, x*unit)
	v.set(j+1, y*unit)
}

// remainder returns the right side of equation i, less the terms from up to to.
func (v *vector) remainder(f form, i, from, to int) complex128 {
	row := f.h.Row(i)[from:to]
	if v.im == nil {
		return complex(v.re[i]-blas.Dot(row, v.re[from:]), 0)
	}
	return complex(v.re[i]-blas.Dot(row, v.re[from:]), v.im[i]-blas.Dot(row, v.im[from:]))
}

// solve finds the entries from up to end, of a block that goes on to to.
//
// Nothing overflows: no divisor is below negligible, and the vector is scaled down
// whenever an entry passes 1/negligible.
func (v *vector) solve(f form, from, end, to int) {
	least := max(eps*size(v.value), negligible)
	shifted := func(i int) complex128 { return complex(f.at(i, i), 0) - v.value }
	for end > from {
		i := end - f.blockBefore(end)
		var x, y complex128
		if x = v.remainder(f, i, end, to); i+1 == end {
			x *= inverse(shifted(i), least)
		} else {
			x, y = solveTwo(shifted(i), complex(f.at(i, i+1), 0), complex(f.at(i+1, i), 0), shifted(i+1), x, v.remainder(f, i+1, end, to), least)
			v.set(i+1, y)
		}
		v.set(i, x)
		if largest := size(x) + size(y); largest > 1/negligible {
			blas.Scale(1/largest, v.re)
			blas.Scale(1/largest, v.im)
		}
		end = i
	}
}

func size(z complex128) float64 { return math.Abs(real(z)) + math.Abs(imag(z)) }

// inverse returns 1/z, where a z that is below least counts as that.
func inverse(z complex128, least float64) complex128 {
	if size(z) < least {
		return complex(1/least, 0)
	}
	scale := 1 / (real(z)*real(z) + imag(z)*imag(z))
	return complex(real(z)*scale, -imag(z)*scale)
}

// solveTwo solves a x + b y = e and c x + d y = f, with complete pivoting.
func solveTwo(a, b, c, d, e, f complex128, least float64) (x, y complex128) {
	if max(size(c), size(d)) > max(size(a), size(b)) {
		a, b, c, d, e, f = c, d, a, b, f, e
	}
	exchanged := size(b) > size(a)
	if exchanged {
		a, b, c, d = b, a, d, c
	}
	pivot := inverse(a, least)
	y = (f - c*pivot*e) * inverse(d-c*pivot*b, least)
	if x = (e - b*y) * pivot; exchanged {
		return y, x
	}
	return x, y
}
