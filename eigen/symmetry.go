package eigen

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// mismatch is an entry that differs from its mirror image.
type mismatch struct {
	i, j          int
	entry, mirror float64
}

// band is how many rows are compared with their columns while both are in the cache.
const band = 32

// mismatches yields each unequal pair once, as the row ranges cover the matrix.
func mismatches(a matrix.Matrix, from, to int) iter.Seq[mismatch] {
	return func(yield func(mismatch) bool) {
		switch a := a.(type) {
		case *matrix.Dense[float64]:
			denseMismatches(a, from, to, yield)
		case *matrix.Dense[float32]:
			denseMismatches(a, from, to, yield)
		case *matrix.Dense[uint8]:
			denseMismatches(a, from, to, yield)
		case *matrix.Dense[int8]:
			denseMismatches(a, from, to, yield)
		case *matrix.CSR[float64]:
			sparseMismatches(a, from, to, yield)
		case *matrix.CSR[float32]:
			sparseMismatches(a, from, to, yield)
		}
	}
}

func denseMismatches[T matrix.Number](a *matrix.Dense[T], from, to int, yield func(mismatch) bool) {
	for top := from; top < to; top += band {
		for j := top + 1; j < a.Rows; j++ {
			for i, mirror := range a.Row(j)[top:min(top+band, to, j)] {
				if x := a.Data[(top+i)*a.Stride+j]; x != mirror && !yield(mismatch{top + i, j, float64(x), float64(mirror)}) {
					return
				}
			}
		}
	}
}

func sparseMismatches[T matrix.Float](a *matrix.CSR[T], from, to int, yield func(mismatch) bool) {
	for i := from; i < to; i++ {
		for j, x := range storedNonzeros(a, i) {
			if mirror := a.At(j, i); x != mirror && (i < j || mirror == 0) && !yield(mismatch{i, j, x, mirror}) {
				return
			}
		}
	}
}

func exactlySymmetric(threads int, a matrix.Matrix) bool {
	const rows = 8 * band
	n, _ := a.Dims()
	if n <= rows {
		return mirrored(a, 0, n)
	}
	var differs atomic.Bool
	par.Do(threads, par.Pieces(n, rows), func(_, task int) {
		if !mirrored(a, task*rows, min(task*rows+rows, n)) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

func mirrored(a matrix.Matrix, from, to int) bool {
	for range mismatches(a, from, to) {
		return false
	}
	return true
}

// symmetry is the verdict on a matrix.
type symmetry struct {
	symmetric bool
	// Of the differences between mirror images that are averaged away: the
	// largest, and a bound on how far they move an eigenvalue.
	largest, effect float64
}

func judgeSymmetry(threads int, a matrix.Matrix, element matrix.Element, choice Symmetry) symmetry {
	if exact := exactlySymmetric(threads, a); exact || choice == SymmetryNo {
		return symmetry{symmetric: exact}
	}
	n, _ := a.Dims()
	r := rounding{a: a, element: element}
	s, sums := symmetry{symmetric: true}, make([]float64, n)
	for m := range mismatches(a, 0, n) {
		if choice == SymmetryAuto && !r.explains(m) {
			return symmetry{}
		}
		half := math.Abs(m.entry/2 - m.mirror/2)
		sums[m.i] += half
		sums[m.j] += half
		s.largest = max(s.largest, min(2*half, math.MaxFloat64))
		if choice == SymmetryAuto { // else the symmetric part is what was asked about
			s.effect = max(s.effect, sums[m.i], sums[m.j]) // the 1-norm bounds the 2-norm
		}
	}
	return s
}

// rounding is what a matrix's entries tell of how they were rounded.
type rounding struct {
	a       matrix.Matrix
	element matrix.Element
	// The rest is found when it is first needed.
	largest, offDiagonal float64 // the largest entry, and the largest off the diagonal
	digits, decimals     int     // the most that an entry has: significant, and after the point
}

// explains reports whether two entries may be one number, computed and rounded twice.
func (r *rounding) explains(m mismatch) bool {
	size, difference := max(math.Abs(m.entry), math.Abs(m.mirror)), math.Abs(m.entry-m.mirror)
	// A sum of products errs in proportion to the diagonal entries, even where it cancels.
	scale := max(size, math.Sqrt(math.Abs(r.a.At(m.i, m.i)))*math.Sqrt(math.Abs(r.a.At(m.j, m.j))))
	binary := max(8*min(r.element.Epsilon(), matrix.Float32.Epsilon())*scale, r.element.Epsilon()*size)
	if difference <= binary {
		return true
	}
	if r.largest == 0 {
		r.measure()
	}
	if difference <= 8*convention.Eps*r.largest {
		return true
	}
	// Short numbers, such as 0.1 and 0.2, are meant as they are.
	if difference > r.offDiagonal/100 {
		return false
	}
	if r.digits == 0 {
		r.countDigits()
	}
	unit := math.Pow10(-r.decimals)
	if r.digits >= 4 {
		unit = max(unit, math.Pow10(int(math.Floor(math.Log10(size)))+1-r.digits))
	}
	if r.decimals <= 0 && (unit == 1 || r.digits < 4) { // whole numbers are exact
		return false
	}
	return difference <= unit+binary
}

func (r *rounding) measure() {
	n, _ := r.a.Dims()
	for i := range n {
		for j, x := range nonzeros(r.a, i) {
			if r.largest = max(r.largest, math.Abs(x)); i != j {
				r.offDiagonal = max(r.offDiagonal, math.Abs(x))
			}
		}
	}
}

func (r *rounding) countDigits() {
	n, _ := r.a.Dims()
	bits := 64
	if r.element == matrix.Float32 {
		bits = 32
	}
	var text []byte
	r.decimals = math.MinInt32
	for i := 0; i < n && r.digits < 17; i++ { // no float64 needs more
		for _, x := range nonzeros(r.a, i) {
			text = strconv.AppendFloat(text[:0], math.Abs(x), 'e', -1, bits)
			mantissa, power, _ := bytes.Cut(text, []byte("e"))
			exponent, _ := strconv.Atoi(string(power)) // it was just formatted
			digits := max(len(mantissa)-1, 1)
			r.digits, r.decimals = max(r.digits, digits), max(r.decimals, digits-1-exponent)
		}
	}
}
