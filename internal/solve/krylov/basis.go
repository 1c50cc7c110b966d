package krylov

import (
	"context"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// basis is the long vectors of an iteration, known by their numbers. It alone
// knows their precision.
type basis interface {
	// resize makes room for a plan, and keeps so many vectors.
	resize(p plan, keep int)
	// bytes is the memory that a resize must fit beside.
	bytes() float64
	// begin makes count random orthonormal vectors from at on. If guesses is
	// not 0, they are drawn from the span of so many that were there.
	begin(at, count, guesses int) error
	// extend takes a step. It returns the parts of the products along the
	// vectors from s.coupled to their own, negated, and along the next ones.
	extend(ctx context.Context, s span) (along, coupling *block, err error)
	// combine replaces the first of size vectors by combinations of all of them.
	combine(at, size int, weights [][]float64)
	move(to, from, count int)
}

// span numbers the vectors of a step.
type span struct {
	locked      int // how many are
	coupled, at int // the first that the products have a part along, and the first to multiply
	count, next int // how many to multiply, and to make of the products
}

// vectors is a basis of type F.
type vectors[F matrix.Float] struct {
	orthogonalizer[F]
	q, z *matrix.Dense[F] // all the vectors, and a block of products
	// multiply sets unit·dst to G times count rows of x.
	multiply func(ctx context.Context, dst, x *matrix.Dense[F], count int) (unit float64, err error)
	drift    drift
}

func (b *vectors[F]) resize(p plan, keep int) {
	q := b.New(p.basisRows(), p.length)
	for i := range keep {
		copy(q.Row(i), b.q.Row(i))
	}
	if b.q = q; b.z == nil || b.z.Rows != p.width {
		b.z = b.New(p.width, p.length)
	}
}

func (b *vectors[F]) bytes() float64 {
	if b.q == nil {
		return 0
	}
	return float64(unsafe.Sizeof(F(0))) * float64(len(b.q.Data))
}

func (b *vectors[F]) begin(at, count, guesses int) error {
	first := rowsOf(b.q, at, padded(count))
	b.drift = drift{}
	if guesses > 0 {
		mix := matrix.NewDense[float64](first.Rows, guesses, nil)
		randomize(&b.source, mix, count)
		b.Rotate(first, mix.Transpose(), rowsOf(b.q, at, guesses))
	} else {
		randomize(&b.source, first, count)
	}
	return b.orthonormalize(first, count, rowsOf(b.q, 0, at), false)
}

func (b *vectors[F]) extend(ctx context.Context, s span) (along, coupling *block, err error) {
	z, end := rowsOf(b.z, 0, padded(s.count)), s.at+s.count
	unit, err := b.multiply(ctx, z, rowsOf(b.q, s.at, z.Rows), s.count)
	if err != nil {
		return nil, nil, err
	}
	// The locked part goes first, lest the overlap that rounding leaves between
	// N and a far larger vector pass into T.
	if s.locked > 0 {
		b.project(z, rowsOf(b.q, 0, s.locked))
	}
	// In exact arithmetic z has no part along the rest of Q.
	along = b.project(z, rowsOf(b.q, s.coupled, end-s.coupled))
	if blas.Scale(unit, along.Data); !finite(blas.Norm(along.Data)) {
		return nil, nil, errNotFinite()
	}
	if s.next == 0 {
		return along, nil, nil
	}
	n := rowsOf(b.q, end, padded(s.next))
	if s.next < s.count {
		randomize(&b.source, n, s.next) // any basis of what is left of the space will do
	} else {
		eachFreshRow(b.threads, s.count, func(g int) { copy(n.Row(g), z.Row(g)) })
	}
	from := 0
	if epsOf[F]() > eps && s.next == s.count && b.drift.spares() {
		from = s.coupled
	}
	for nearly := true; ; from, nearly = 0, false {
		if err := b.orthonormalize(n, s.next, rowsOf(b.q, from, end-from), nearly); err != nil {
			return nil, nil, err
		}
		coupling = b.Inner(rowsOf(n, 0, s.next), z)
		blas.Scale(unit, coupling.Data)
		if b.drift.note(along, coupling); from == 0 || b.drift.slow {
			b.drift.steps++
			return along, coupling, nil
		}
	}
}

// drift tells when a rough step need not read the whole basis, which is the
// greater part of its cost beside the product.
//
// A step magnifies the overlaps with the older vectors by up to g = ‖G‖/β, with β
// the least of its coupling (Simon, "The Lanczos algorithm with partial
// reorthogonalization", 1984). So a block that is left alone keeps an overlap ω
// below εg, with the leading vectors, where the exact check removes it. It
// changes T by ω²‖G‖, which is rounding beside β unless g is large. A block also
// inherits the overlap of the last but one, times the ratio of their couplings;
// so those must not fall sharply, and two full steps in a row end all drift.
type drift struct {
	steps        int
	top, coupled float64 // the largest entries of T, and of the last coupling
	slow         bool    // the last step magnified little
}

// spares reports whether the next block may be left alone: two in five are.
func (d *drift) spares() bool { return d.slow && d.steps > 2 && d.steps%5%2 == 1 }

func (d *drift) note(along, coupling *block) {
	const mostGrowth, mostFall = 1 << 9, 4
	d.top, d.slow = max(d.top, -slices.Min(along.Data)), true
	for g := range coupling.Rows {
		d.slow = d.slow && coupling.At(g, g) > max(d.top/mostGrowth, d.coupled/mostFall)
	}
	d.coupled = slices.Max(coupling.Data)
}

func (b *vectors[F]) combine(at, size int, weights [][]float64) {
	b.Rotate(rowsOf(b.q, at, len(weights)), asColumns(weights), rowsOf(b.q, at, size))
}

// asColumns returns a matrix of some columns, padded with zero ones.
func asColumns(columns [][]float64) *block {
	c := matrix.NewDense[float64](len(columns[0]), padded(len(columns)), nil)
	for g, column := range columns {
		for i, v := range column {
			c.Row(i)[g] = v
		}
	}
	return c
}

func (b *vectors[F]) move(to, from, count int) {
	for g := range count {
		copy(b.q.Row(to+g), b.q.Row(from+g))
	}
}

// gather ends an iteration, and returns the first rows of q in the given order.
// They take the memory of the other rows, so that the peak does not rise.
func gather(threads int, q *block, order []int) *block {
	sweep.Release(q.Data[len(order)*q.Stride:])
	vectors := matrix.NewDense[float64](len(order), q.Cols, nil)
	eachFreshRow(threads, len(order), func(g int) { copy(vectors.Row(g), q.Row(order[g])) })
	sweep.Release(q.Data)
	return vectors
}

// closeGaps moves the first rows of b together, and returns them.
func closeGaps(b *block, rows int) *block {
	for g := 1; g < rows && b.Stride > b.Cols; g++ {
		copy(b.Data[g*b.Cols:], b.Row(g))
	}
	return matrix.NewDense(rows, b.Cols, b.Data[:rows*b.Cols])
}
