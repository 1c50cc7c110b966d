package krylov

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// lanczos holds the relation G Q = Q T + N C for a symmetric G: the operator
// itself, AᵀA or AAᵀ, on the complement of some locked vectors.
type lanczos struct {
	multiplier
	orthogonalizer
	plan
	opts Options
	// afford refuses so many bytes for the basis, the results and the workspace of a sweep.
	afford func(bytes float64) error
	which  Which

	// The rows of q are orthonormal: locked ones, size of Q, and next of N.
	// The first size rows of t hold the lower triangle of T; the next hold C.
	q, t, z            *block
	locked, size, next int
	coupled            int // the first row of Q that C couples to N

	restarts  int     // since the start
	asymmetry float64 // the largest seen in T, which measures the noise of the products
}

func newLanczos(ctx context.Context, a matrix.Operator, opts Options) *lanczos {
	l := &lanczos{opts: opts, afford: func(bytes float64) error { return run.Check(ctx, "the Krylov basis", bytes) }}
	threads := par.Threads(opts.Threads)
	l.multiplier = multiplier{a: a, threads: threads}
	l.rows, l.cols = a.Dims()
	l.orthogonalizer = orthogonalizer{Projector: sweep.NewProjector(threads), threads: threads, seed: opts.Seed}
	return l
}

// adopt makes room for a plan, and keeps the relation.
func (l *lanczos) adopt(p plan) {
	q, t := sweep.NewVectors(p.basisRows(), p.length), matrix.NewDense[float64](p.basisRows(), p.basisRows(), nil)
	for i := range l.locked + l.size + l.next {
		copy(q.Row(i), l.q.Row(i))
	}
	for i := range l.size + l.next {
		copy(t.Row(i)[:l.size], l.t.Row(i))
	}
	if p.width != l.width {
		l.z = sweep.NewVectors(p.width, p.length)
	}
	l.q, l.t, l.plan = q, t, p
}

// start begins a relation from a random block. If guesses is not 0, the block
// is drawn from the span of so many rows of Q.
func (l *lanczos) start(guesses int) error {
	l.size, l.coupled, l.restarts, l.asymmetry = 0, 0, 0, 0
	l.next = min(l.width, l.length-l.locked)
	clear(l.t.Data)
	first := rowsOf(l.q, l.locked, padded(l.next))
	if guesses > 0 {
		mix := matrix.NewDense[float64](first.Rows, guesses, nil)
		l.randomize(mix, l.next)
		l.Rotate(first, mix.Transpose(), rowsOf(l.q, l.locked, guesses))
	} else {
		l.randomize(first, l.next)
	}
	return l.orthonormalize(first, l.next, rowsOf(l.q, 0, l.locked), false)
}

// step multiplies N, adds it to Q, and finds the next N.
func (l *lanczos) step(ctx context.Context) error {
	count, at := l.next, l.locked+l.size
	z := rowsOf(l.z, 0, padded(count))
	if err := l.apply(ctx, l.product, z, rowsOf(l.q, at, z.Rows), count); err != nil {
		return err
	}
	// The locked part goes first, lest the overlap that rounding leaves between
	// N and a far larger vector pass into T.
	if l.locked > 0 {
		l.project(z, rowsOf(l.q, 0, l.locked))
	}
	// In exact arithmetic z has no part along the rest of Q.
	from := l.locked + l.coupled
	c := l.project(z, rowsOf(l.q, from, at+count-from))
	if !finite(blas.Norm(c.Data)) {
		return errNotFinite()
	}
	for i := range count {
		for j := range i + 1 {
			below, above := c.At(at-from+i, j), c.At(at-from+j, i)
			l.t.Row(l.size + i)[l.size+j] = -(below + above) / 2
			l.asymmetry = max(l.asymmetry, math.Abs(below-above))
		}
	}
	l.coupled, l.size, at = l.size, l.size+count, at+count
	l.next = min(l.width, l.length-at)
	if l.next == 0 {
		return nil
	}
	n := rowsOf(l.q, at, padded(l.next))
	if l.next < count {
		l.randomize(n, l.next) // any basis of what is left of the space will do
	} else {
		par.Do(l.multiplier.threads, count, func(_, g int) { copy(n.Row(g), z.Row(g)) })
	}
	if err := l.orthonormalize(n, l.next, rowsOf(l.q, 0, at), true); err != nil {
		return err
	}
	c = l.Inner(rowsOf(n, 0, l.next), z)
	for i := range l.next {
		copy(l.t.Row(l.size + i)[l.coupled:l.size], c.Row(i))
	}
	return nil
}

// full reports whether another step would overrun the basis.
func (l *lanczos) full() bool { return l.locked+l.size+l.next > l.capacity }

// ritz holds the eigenpairs of T, the most wanted first.
type ritz struct {
	values    []float64
	keys      []float64   // what the values are ranked by; descending
	vectors   [][]float64 // or nil, if the first rows of Q are the Ritz vectors
	couplings [][]float64 // C times each vector
	residuals []float64   // their lengths
}

func (l *lanczos) ritz(ctx context.Context) (*ritz, error) {
	values, vectors, err := dense.Eigen(ctx, l.multiplier.threads, l.t.Slice(0, l.size, 0, l.size).Transpose(), nil)
	if err != nil {
		return nil, err
	}
	order := descending(len(values), func(i int) float64 { return l.which.key(values[i]) })
	r := &ritz{}
	for _, i := range order {
		coupling := make([]float64, l.next)
		for g := range coupling {
			coupling[g] = blas.Dot(l.t.Row(l.size + g)[l.coupled:l.size], vectors.Row(i)[l.coupled:])
		}
		r.values, r.keys = append(r.values, values[i]), append(r.keys, l.which.key(values[i]))
		r.vectors, r.couplings = append(r.vectors, vectors.Row(i)), append(r.couplings, coupling)
		r.residuals = append(r.residuals, blas.Norm(coupling))
	}
	return r, nil
}

// descending returns the numbers below n, those of larger key first.
func descending(n int, key func(i int) float64) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(key(j), key(i)) })
	return order
}

// extract overwrites the first count rows of Q with Ritz vectors.
func (l *lanczos) extract(r *ritz, count int) {
	if r.vectors != nil {
		l.combine(rowsOf(l.q, l.locked, l.size), r.vectors[:count])
	}
}

// combine overwrites the first rows of b with combinations of all of them.
func (l *lanczos) combine(b *block, weights [][]float64) {
	c := matrix.NewDense[float64](b.Rows, padded(len(weights)), nil)
	for g, vector := range weights {
		for i, v := range vector {
			c.Row(i)[g] = v
		}
	}
	l.Rotate(rowsOf(b, 0, len(weights)), c, b)
}

// restart shrinks Q to the first keep Ritz vectors.
func (l *lanczos) restart(r *ritz, keep int) {
	l.extract(r, keep)
	for g := range padded(l.next) {
		copy(l.q.Row(l.locked+keep+g), l.q.Row(l.locked+l.size+g))
	}
	clear(l.t.Data)
	for i := range keep {
		l.t.Row(i)[i] = r.values[i]
		for g, v := range r.couplings[i] {
			l.t.Row(keep + g)[i] = v
		}
	}
	l.size, l.coupled = keep, 0
	l.restarts++
}

// gather ends the iteration, and returns the first rows of q in the given order.
// They take the memory of the other rows, so that the peak does not rise.
func (l *lanczos) gather(order []int) *block {
	sweep.Release(l.q.Data[len(order)*l.q.Stride:])
	vectors := matrix.NewDense[float64](len(order), l.length, nil)
	par.Do(l.multiplier.threads, len(order), func(_, g int) { copy(vectors.Row(g), l.q.Row(order[g])) })
	sweep.Release(l.q.Data)
	return vectors
}
