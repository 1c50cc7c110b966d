package dense

import (
	"math"

	"github.com/eckart-go/eckart/internal/solve/dense/divide"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

// smallSide is the side up to which plain loops and QR iteration (Golub and Van
// Loan, sections 8.3 and 8.6) beat the padding, the kernels' calls and the merges.
const smallSide = 24

// reflection is I - tau v vᵀ on the coordinates from first on, with v[0] = 1.
type reflection struct {
	v     []float64
	first int
	tau   float64
}

// newReflection overwrites x, the entries from first on of a vector of a normalized
// matrix, with the reflection that takes it to beta times its first axis.
func newReflection(x []float64, first int) (h reflection, beta float64) {
	head, tail, squares := x[0], x[1:], 0.0
	for _, t := range tail {
		squares += t * t
	}
	x[0] = 1
	if squares <= 0x1p-800 { // far below the matrix's rounding, and still above underflow
		return reflection{x, first, 0}, head
	}
	beta = -math.Copysign(math.Sqrt(head*head+squares), head)
	scale := 1 / (head - beta)
	for i := range tail {
		tail[i] *= scale
	}
	return reflection{x, first, (beta - head) / beta}, beta
}

// rows reflects each row of a from that one on. It takes them in pairs, whose
// sums the processor works on at once.
func (h reflection) rows(a *matrix.Dense[float64], i int) {
	if h.tau == 0 {
		return
	}
	v := h.v
	for ; i < a.Rows; i += 2 {
		// An odd last row is its own partner, and is written twice alike.
		x, y := a.Data[i*a.Stride+h.first:][:len(v)], a.Data[min(i+1, a.Rows-1)*a.Stride+h.first:][:len(v)]
		var s, t float64
		for j, w := range v {
			s, t = s+w*x[j], t+w*y[j]
		}
		s, t = s*h.tau, t*h.tau
		for j, w := range v {
			x[j], y[j] = x[j]-s*w, y[j]-t*w
		}
	}
}

// columns reflects each column of a from that one on, in the same way.
func (h reflection) columns(a *matrix.Dense[float64], j int) {
	if h.tau == 0 {
		return
	}
	data, stride := a.Data, a.Stride
	for ; j < a.Cols; j += 2 {
		top, gap := h.first*stride+j, min(1, a.Cols-1-j)
		var s, t float64
		for i, w := range h.v {
			s, t = s+w*data[top+i*stride], t+w*data[top+i*stride+gap]
		}
		s, t = s*h.tau, t*h.tau
		for i, w := range h.v {
			x, y := &data[top+i*stride], &data[top+i*stride+gap]
			*x, *y = *x-s*w, *y-t*w
		}
	}
}

// bothSides replaces the trailing block A of the symmetric a, of which it uses
// the upper triangle, by H A H = A - v wᵀ - w vᵀ, where w = τ A v - (τ²/2)(vᵀ A v) v.
func (h reflection) bothSides(a *matrix.Dense[float64], w []float64) {
	if h.tau == 0 {
		return
	}
	v, corner, form := h.v, a.Data[h.first*(a.Stride+1):], 0.0
	w = w[:len(v)]
	clear(w)
	for i, x := range v {
		row := corner[i*a.Stride:][:len(v)]
		sum := w[i] + row[i]*x
		for j := i + 1; j < len(v); j++ {
			sum += row[j] * v[j]
			w[j] += row[j] * x
		}
		w[i] = h.tau * sum
		form += w[i] * x
	}
	for i, x := range v {
		w[i] -= h.tau / 2 * form * x
	}
	for i, x := range v {
		row, y := corner[i*a.Stride:][:len(v)], w[i]
		for j := i; j < len(v); j++ {
			row[j] -= x*w[j] + y*v[j]
		}
	}
}

// basis returns the first rows of an identity matrix, in the zeros of store.
func basis(rows, cols int, store []float64) matrix.Dense[float64] {
	for i := range rows {
		store[i*cols+i] = 1
	}
	return matrix.Dense[float64]{Rows: rows, Cols: cols, Stride: cols, Data: store[: rows*cols : rows*cols]}
}

// smallEigen solves a normalized symmetric matrix, given by its upper triangle,
// which it destroys. It returns the values, and the vectors one after the other.
func smallEigen(a *matrix.Dense[float64]) (values, vectors []float64, err error) {
	var e, tau, work [smallSide]float64
	n := a.Rows
	store := make([]float64, n+n*n)
	d, z := store[:n:n], basis(n, n, store[n:])
	for k := range n - 1 {
		var h reflection
		h, e[k] = newReflection(a.Row(k)[k+1:], k+1)
		h.bothSides(a, work[:])
		tau[k] = h.tau
	}
	for k := n - 1; k >= 0; k-- {
		d[k] = a.Row(k)[k]
		reflection{a.Row(k)[k+1:], k + 1, tau[k]}.rows(&z, k+1)
	}
	return d, z.Data, divide.IterateTridiagonal(d, e[:n-1], z)
}

// lines is a small matrix as seen from one side of its SVD: its columns from the
// left, and its rows from the right. Line k keeps that side's reflection k.
type lines struct {
	a        *matrix.Dense[float64]
	byColumn bool
	shift    int // line k is reflected from entry k + shift on
	tau      [smallSide]float64
}

// tail returns the part of line k that is reflected: a column's is copied to space.
func (l *lines) tail(k int, space []float64) []float64 {
	if !l.byColumn {
		return l.a.Row(k)[k+l.shift:]
	}
	space = space[k+l.shift : l.a.Rows]
	for i := range space {
		space[i] = l.a.Data[(k+l.shift+i)*l.a.Stride+k]
	}
	return space
}

// reduce takes the tail of line k to one entry, which it returns.
func (l *lines) reduce(k int, space []float64) float64 {
	h, beta := newReflection(l.tail(k, space), k+l.shift)
	if l.tau[k] = h.tau; !l.byColumn {
		h.rows(l.a, k+1)
		return beta
	}
	h.columns(l.a, k+1)
	for i, x := range h.v {
		l.a.Data[(h.first+i)*l.a.Stride+k] = x
	}
	return beta
}

// basis returns the first n columns of the product of the reflections, as rows.
func (l *lines) basis(n, length int, store, space []float64) matrix.Dense[float64] {
	z := basis(n, length, store)
	for k := n - 1 - l.shift; k >= 0; k-- {
		reflection{l.tail(k, space), k + l.shift, l.tau[k]}.rows(&z, k+l.shift)
	}
	return z
}

// smallSVD solves a normalized matrix, which it destroys. It returns the values
// and, by side, the thin vectors that opts asks for, one after the other.
func smallSVD(a householder.Tall, opts SVDOptions) (values []float64, vectors [2][]float64, err error) {
	var e, space [smallSide]float64
	m, n := a.Dims()
	size := n
	if opts.Left {
		size += n * m
	}
	if opts.Right {
		size += n * n
	}
	store := make([]float64, size)
	d := store[:n:n]
	left, right := lines{a: a.Stored, byColumn: !a.Transposed}, lines{a: a.Stored, byColumn: a.Transposed, shift: 1}
	for k := range n {
		if d[k] = left.reduce(k, space[:]); k < n-1 {
			e[k] = right.reduce(k, space[:])
		}
	}
	var u, v matrix.Dense[float64]
	if opts.Left {
		u = left.basis(n, m, store[n:], space[:])
	}
	if opts.Right {
		v = right.basis(n, n, store[size-n*n:], space[:])
	}
	return d, [2][]float64{divide.Left: u.Data, divide.Right: v.Data}, divide.IterateBidiagonal(d, e[:n-1], u, v)
}
