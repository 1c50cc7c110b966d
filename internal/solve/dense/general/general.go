// Package general finds the eigenvalues and eigenvectors of a real matrix that
// need not be symmetric. It balances the matrix, reduces it to Hessenberg and
// then to real Schur form, and finds the vectors of that by substitution. The
// results are backward stable, and the same bytes at any thread count.
package general

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/matrix"
)

type dense = matrix.Dense[float64]

const (
	eps = 0x1p-52
	// negligible is the size below which an entry counts as zero. The matrix is
	// scaled to about 1, so this is far below its rounding errors, and the product
	// of two larger entries does not underflow.
	negligible = 0x1p-400
)

// ErrStalled reports that the QR algorithm did not converge.
var ErrStalled = errors.New("the QR algorithm did not converge")

// Plan holds the thread count and the sizes at which one method gives way to
// another. No result depends on Threads.
type Plan struct {
	householder.Plan
	// Small is the largest matrix that gets two shifts at a time. It is at least 6.
	Small int
	// Group is how many vectors are found together, and Block how many of their
	// entries between two matrix products. Both are at least 2.
	Group, Block int
}

// NewPlan returns the plan for this CPU.
func NewPlan(threads int) Plan {
	return Plan{Plan: householder.NewPlan(threads), Small: 100, Group: 96, Block: 24}
}

// Pairs is the eigenvalues, in no order but that each complex one with a positive
// imaginary part is followed by its conjugate.
type Pairs struct {
	Re, Im []float64
	// Vectors has a unit vector in each row, or is nil if none was asked for. The two
	// rows of a complex pair are the real and imaginary parts of the first's vector.
	Vectors *matrix.Dense[float64]
	// Conditions holds the secant of the angle between each value's left and right
	// vectors, and Errors an estimate of its error.
	Conditions, Errors []float64
}

// Vector writes the vector of value i to dst, and returns that.
func (g *Pairs) Vector(dst []complex128, i int) []complex128 {
	sign := 1.0
	if g.Im[i] < 0 {
		i, sign = i-1, -1
	}
	re, im := g.parts(g.Vectors, i, 0)
	for j := range re {
		x := entry(re, im, j)
		dst[j] = complex(real(x), sign*imag(x))
	}
	return dst
}

// Memory returns the bytes that Solve needs: four matrices at any one time, and a
// band of them for a thread's vectors, or for the windows that await a product.
func Memory(n int) float64 {
	padded := float64(n + 16)
	return 8 * padded * (4*padded + min(2*padded, 512))
}

// Solve finds the pairs of the finite, square a, which is not empty. Rounding is the
// relative change in the entries that the estimates should allow for.
func (p Plan) Solve(ctx context.Context, a matrix.Matrix, vectors bool, rounding float64) (*Pairs, error) {
	found, spoilt, err := p.attempt(ctx, a, vectors, true, rounding)
	if len(spoilt) > 0 {
		if err = p.mend(ctx, a, found, spoilt); errors.Is(err, errSpoilt) {
			found, _, err = p.attempt(ctx, a, vectors, false, rounding)
		}
	}
	if err != nil {
		return nil, err
	}
	if !vectors {
		found.Vectors = nil
	}
	return found, nil
}

// attempt also returns the pairs whose residuals the scaling has spoilt.
func (p Plan) attempt(ctx context.Context, a matrix.Matrix, vectors, scale bool, rounding float64) (found *Pairs, spoilt []int, err error) {
	work := dataset.Widen(p.Threads, a)
	n := work.Rows
	b, err := balance(ctx, work, scale)
	if err != nil {
		return nil, nil, err
	}
	// The estimates need both sets of vectors. Those of the Schur form will do if
	// no row or column is special, which saves the basis and all products with it.
	withBasis := vectors || !b.even(work)
	exponent := exponentOf(work)
	balanced := b.transposed(work, -exponent)
	radius := math.Ldexp(radiusOf(balanced), exponent)
	f, err := p.hessenberg(ctx, balanced, withBasis)
	if err != nil {
		return nil, nil, err
	}
	norm := blas.Norm(f.h.Data)
	if err := p.triangularize(ctx, f); err != nil {
		return nil, nil, err
	}
	found = newPairs(f, exponent)
	if max(slices.Max(found.Re), -slices.Min(found.Re), slices.Max(found.Im)) > math.MaxFloat64 {
		return nil, nil, &matrix.ShapeError{Problem: "the eigenvalues are beyond the range of float64; divide the matrix by a constant"}
	}
	overlaps := slices.Repeat([]float64{1}, n)
	left, right, err := p.vectors(ctx, f, b, overlaps)
	if err != nil {
		return nil, nil, err
	}
	for i, from := range b.order {
		if i < b.lo || i >= b.hi { // exact, even if it underflowed in the scaled matrix
			found.Re[i], overlaps[i] = b.diagonal[from], 1
		}
	}
	change := math.Ldexp(rounding*norm, exponent)
	if found.condition(left, right); !withBasis {
		for i := range n {
			found.Errors[i] = change
		}
		found.magnify(overlaps, change, radius)
		return found, nil, nil
	}
	found.Vectors = right
	residuals, err := p.estimate(ctx, found, dataset.Widen(p.Threads, a), left, rounding)
	if found.magnify(overlaps, change, radius); err != nil || b.spread() == 1 {
		return found, nil, err
	}
	for i, residual := range residuals {
		if residual > tolerable(n) {
			spoilt = append(spoilt, i)
		}
	}
	return found, spoilt, nil
}

// newPairs returns the values of a Schur form, times 2^exponent.
func newPairs(f form, exponent int) *Pairs {
	n := f.h.Rows
	store := make([]float64, 4*n)
	found := &Pairs{Re: store[:n:n], Im: store[n : 2*n : 2*n], Conditions: store[2*n : 3*n : 3*n], Errors: store[3*n:]}
	for i := 0; i < n; i++ {
		s := f.valuesAt(i)
		if found.Re[i] = math.Ldexp(s.first, exponent); s.im != 0 {
			im := max(math.Ldexp(s.im, exponent), math.SmallestNonzeroFloat64) // a pair stays one
			found.Re[i+1], found.Im[i], found.Im[i+1] = found.Re[i], im, -im
			i++
		}
	}
	return found
}

// exponentOf returns that of the largest entry, within what leaves 2^±exponent normal.
func exponentOf(a *dense) int {
	var top float64
	for _, x := range a.Data {
		if x = math.Abs(x); x > top {
			top = x
		}
	}
	_, exponent := math.Frexp(top)
	return min(max(exponent, -1000), 1000)
}

// hessenberg returns the Hessenberg form of the transpose of the padded at, which it destroys.
func (p Plan) hessenberg(ctx context.Context, at *dense, withBasis bool) (f form, err error) {
	q, err := p.Hessenberg(ctx, at)
	if err != nil {
		return f, err
	}
	n := at.Rows
	f.h = newSquare(n)
	for j := range n {
		for i, x := range at.Row(j)[:min(j+2, n)] {
			f.h.Data[i*f.h.Stride+j] = x
		}
	}
	if withBasis {
		clear(at.Data)
		f.basis = withOnes(at)
		err = q.Apply(ctx, p.Plan, f.basis)
	}
	return f, err
}

// newSquare returns zeros. The rows of a large matrix are an odd number of cache
// lines apart, so that a column spreads over the whole cache.
func newSquare(n int) *dense {
	stride := n
	if n > 16 {
		stride = (n+7)&^7 | 8
	}
	return &dense{Rows: n, Cols: n, Stride: stride, Data: make([]float64, n*stride)}
}

// withOnes puts ones on the diagonal of a.
func withOnes(a *dense) *dense {
	for i := range a.Rows {
		a.Row(i)[i] = 1
	}
	return a
}

func place(dst, src *dense) {
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}
