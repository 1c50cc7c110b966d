package general

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
)

// balancing is the similarity B = Pᵀ D⁻¹ A D P. Outside its rows and columns lo
// to hi, the core, B is triangular. D holds powers of two, so B is exact.
type balancing struct {
	order            []int // row i of B is row order[i] of A
	lo, hi           int
	scales, diagonal []float64 // of D and of A
}

// widest bounds the scales and their inverses, so that no vector overflows.
const widest = 0x1p500

// balance replaces a by D⁻¹ A D, where D = I unless it may scale.
func balance(ctx context.Context, a *dense, scale bool) (*balancing, error) {
	n := a.Rows
	b := &balancing{order: make([]int, n), hi: n, scales: make([]float64, n), diagonal: make([]float64, n)}
	for i := range n {
		b.order[i], b.scales[i], b.diagonal[i] = i, 1, a.Row(i)[i]
	}
	if b.isolate(a); !scale || b.lo == b.hi {
		return b, nil
	}
	core, line := b.order[b.lo:b.hi], make([]float64, b.hi-b.lo)
	for changed := true; changed; {
		changed = false
		for _, i := range core {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			changed = b.equalize(a, i, line) || changed
		}
	}
	b.scaleBorder(a)
	return b, nil
}

// isolate moves to the front each column, and to the back each row, that has no
// entry in the core but on the diagonal, which is then an eigenvalue.
func (b *balancing) isolate(a *dense) {
	inRow, inColumn := make([]int, a.Rows), make([]int, a.Rows)
	for i := range a.Rows {
		for j, x := range a.Row(i) {
			if x != 0 && i != j {
				inRow[i]++
				inColumn[j]++
			}
		}
	}
	for {
		core := b.order[b.lo:b.hi]
		at := slices.IndexFunc(core, func(i int) bool { return inRow[i] == 0 || inColumn[i] == 0 })
		if at < 0 {
			return
		}
		i := core[at] // the rest keep their order, and with it any band or grading
		if inColumn[i] == 0 {
			copy(core[1:], core[:at])
			core[0], b.lo = i, b.lo+1
		} else {
			copy(core[at:], core[at+1:])
			core[len(core)-1], b.hi = i, b.hi-1
		}
		for _, j := range b.order[b.lo:b.hi] {
			if a.Row(j)[i] != 0 {
				inRow[j]--
			}
			if a.Row(i)[j] != 0 {
				inColumn[j]--
			}
		}
	}
}

// equalize brings the lengths of row and column i of the core together, and
// reports whether that was worth doing. They include the diagonal, which stops the
// scaling where it would no longer reduce the norm, but would harm the vectors
// (James, Langou and Lowery, 2014).
func (b *balancing) equalize(a *dense, i int, line []float64) bool {
	core := b.order[b.lo:b.hi]
	length := func(first, step int) float64 {
		for at, j := range core {
			line[at] = a.Data[first+j*step]
		}
		return min(blas.Norm(line), math.MaxFloat64/2)
	}
	row, column := length(i*a.Stride, 1), length(i, a.Stride)
	if row == 0 || column == 0 || row < 2*column && column < 2*row {
		return false
	}
	f := math.Ldexp(1, int(math.Round((math.Log2(row)-math.Log2(column))/2)))
	f = min(max(f, 1/widest/b.scales[i]), widest/b.scales[i])
	if math.Hypot(column*f, row/f) >= 0.95*math.Hypot(column, row) {
		return false
	}
	b.scales[i] *= f
	for _, j := range core {
		if j != i {
			a.Row(i)[j] /= f
			a.Row(j)[i] *= f
		}
	}
	return true
}

// scaleBorder scales what lies outside the core, so that no entry of it grows.
func (b *balancing) scaleBorder(a *dense) {
	least, most := slices.Min(b.scales), slices.Max(b.scales)
	if least == most {
		return
	}
	front, back := b.order[:b.lo], b.order[b.hi:]
	for _, i := range front {
		b.scales[i] = most
	}
	for _, j := range back {
		b.scales[j] = least
	}
	for at, i := range b.order[:b.hi] {
		columns := back
		if at < b.lo {
			columns = b.order[b.lo:]
		}
		for _, j := range columns {
			a.Row(i)[j] *= b.scales[j] / b.scales[i]
		}
	}
}

// spread returns the condition number of D.
func (b *balancing) spread() float64 { return slices.Max(b.scales) / slices.Min(b.scales) }

// even reports whether the norm of the scaled a speaks for all its entries: no
// value is isolated, little was scaled, and no row is far shorter than another.
func (b *balancing) even(a *dense) bool {
	least, most := math.Inf(1), 0.0
	for i := range a.Rows {
		length := blas.Norm(a.Row(i))
		least, most = min(least, length), max(most, length)
	}
	return b.hi-b.lo == a.Rows && b.spread() <= 4 && most/100 <= least
}

// transposed returns Bᵀ times 2^exponent, padded, from the scaled a.
func (b *balancing) transposed(a *dense, exponent int) *dense {
	const band = 8 // a cache line
	at, factor := householder.Padded(a.Rows, a.Rows), math.Ldexp(1, exponent)
	for first := 0; first < a.Rows; first += band {
		rows := b.order[first:min(first+band, a.Rows)]
		for j, column := range b.order {
			to := at.Data[j*at.Stride+first:][:len(rows)]
			for i, row := range rows {
				to[i] = a.Data[row*a.Stride+column] * factor
			}
		}
	}
	return at
}

// restore turns a left or right vector of B into one of A.
func (b *balancing) restore(dst, x []float64, left bool) {
	for at, i := range b.order {
		if left {
			dst[i] = x[at] / b.scales[i]
		} else {
			dst[i] = x[at] * b.scales[i]
		}
	}
}
