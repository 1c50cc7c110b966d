package general

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
)

// form is a matrix basisᵀ h basis, with an orthogonal basis that may be nil if it
// is not wanted. h starts as Hessenberg, and ends in real Schur form: triangular
// but for a 2 × 2 block on the diagonal for each complex pair.
type form struct{ h, basis *dense }

func (f form) at(i, j int) float64     { return f.h.Data[i*f.h.Stride+j] }
func (f form) set(i, j int, x float64) { f.h.Data[i*f.h.Stride+j] = x }

// blockAt returns the size of the diagonal block that starts at row i.
func (f form) blockAt(i int) int {
	if i+1 < f.h.Rows && f.at(i+1, i) != 0 {
		return 2
	}
	return 1
}

// blockBefore returns the size of the diagonal block that ends before row i.
func (f form) blockBefore(i int) int {
	if i < 2 {
		return 1
	}
	return f.blockAt(i - 2)
}

// twoValues is first + i·im and second - i·im: two real numbers, or conjugates.
type twoValues struct{ first, second, im float64 }

// valuesAt returns the eigenvalues of the block at row i, or its only one twice.
// Of two real ones, the second is the nearer to the block's last entry.
func (f form) valuesAt(i int) twoValues {
	if f.blockAt(i) == 1 {
		return twoValues{f.at(i, i), f.at(i, i), 0}
	}
	s, _ := f.solveBlock(i)
	return s
}

// solveBlock returns the values of a 2 × 2 block, and if they are real, the
// distance of the first from the block's last entry, without cancellation.
func (f form) solveBlock(i int) (s twoValues, distance float64) {
	a, d, product := f.at(i, i), f.at(i+1, i+1), f.at(i, i+1)*f.at(i+1, i)
	half := (a - d) / 2
	square := half*half + product
	if square < 0 {
		return twoValues{(a + d) / 2, (a + d) / 2, math.Sqrt(-square)}, 0
	}
	if distance = half + math.Copysign(math.Sqrt(square), half); distance == 0 {
		return twoValues{a, d, 0}, 0
	}
	return twoValues{d + distance, d - product/distance, 0}, distance
}

// splitBlock makes the 2 × 2 block at row i triangular if its values are real.
func (f form) splitBlock(i int) {
	if s, distance := f.solveBlock(i); s.im == 0 {
		r, _ := newReflector(distance, f.at(i+1, i), 0) // the first value's vector
		f.reflect(r, i, 2, i, i+2)
		f.set(i, i, s.first)
		f.set(i+1, i+1, s.second)
		f.set(i+1, i, 0)
	}
}

// newReflector returns the one that takes (x, y, z) to (beta, 0, 0).
func newReflector(x, y, z float64) (r kernel.Reflector, beta float64) {
	if y == 0 && z == 0 {
		return r, x
	}
	squares := x*x + y*y + z*z
	if squares < negligible*negligible {
		r, beta = newReflector(x/negligible, y/negligible, z/negligible)
		return r, beta * negligible
	}
	beta = -math.Copysign(math.Sqrt(squares), x)
	return kernel.Reflector{Tau: (beta - x) / beta, V1: y / (x - beta), V2: z / (x - beta)}, beta
}

// reflect applies a reflector of order 2 or 3 at row and column k. Its rows are
// zero before column first, and its columns from row end on.
func (f form) reflect(r kernel.Reflector, k, order, first, end int) {
	reflectRows(f.h, r, k, order, first, f.h.Cols)
	reflectColumns(f.h, r, k, order, 0, end)
	if f.basis != nil {
		reflectRows(f.basis, r, k, order, 0, f.basis.Cols)
	}
}

// reflectRows reflects the rows from k on, in the columns from up to to.
func reflectRows(a *dense, r kernel.Reflector, k, order, from, to int) {
	if order == 3 {
		kernel.Active.Reflect.Rows(r, a.Data[k*a.Stride+from:], a.Stride, to-from)
	} else {
		reflectTwo(r, a.Data[k*a.Stride+from:], a.Stride, 1, to-from)
	}
}

// reflectColumns reflects the columns from k on, in the rows from up to to.
func reflectColumns(a *dense, r kernel.Reflector, k, order, from, to int) {
	if order == 3 {
		kernel.Active.Reflect.Columns(r, a.Data[from*a.Stride+k:], a.Stride, to-from)
	} else {
		reflectTwo(r, a.Data[from*a.Stride+k:], 1, a.Stride, to-from)
	}
}

// reflectTwo reflects count vectors, step apart, whose two entries are gap apart.
func reflectTwo(r kernel.Reflector, a []float64, gap, step, count int) {
	for i := 0; count > 0; i, count = i+step, count-1 {
		sum := r.Tau * (a[i] + r.V1*a[i+gap])
		a[i] -= sum
		a[i+gap] -= sum * r.V1
	}
}
