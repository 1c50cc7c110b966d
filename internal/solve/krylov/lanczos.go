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
	plan
	opts Options
	// afford refuses so many bytes for the basis, the results and the workspace of a sweep.
	afford func(bytes float64) error
	which  Which

	// The basis is exact, except while there is a rough product.
	basis basis
	exact *vectors[float64]
	rough sweep.Rough

	// The basis is orthonormal: locked ones, size of Q, and next of N.
	// The first size rows of t hold the lower triangle of T; the next hold C.
	t                  *block
	locked, size, next int
	coupled            int // the first row of Q that C couples to N

	tail      quadrature
	restarts  int     // since the start
	asymmetry float64 // the largest seen in T, which measures the noise of the products
}

func newLanczos(ctx context.Context, a matrix.Operator, opts Options) *lanczos {
	l := &lanczos{opts: opts, afford: func(bytes float64) error { return run.Check(ctx, "the Krylov basis", bytes) }}
	threads := par.Threads(opts.Threads)
	l.multiplier = multiplier{a: a, threads: threads}
	l.rows, l.cols = a.Dims()
	l.exact = &vectors[float64]{
		orthogonalizer: orthogonalizer[float64]{sweep.NewProjector(threads), source{threads: threads, seed: opts.Seed}},
		multiply: func(ctx context.Context, dst, x *block, count int) (float64, error) {
			return 1, l.apply(ctx, l.product, dst, x, count)
		},
	}
	l.basis = l.exact
	return l
}

// begin adopts the first plan for exact products, and keeps so many vectors.
func (l *lanczos) begin(ctx context.Context, p plan, keep int) error {
	if a, ok := l.a.(tunable); ok {
		if err := a.Prepare(ctx, p.likelyProducts(), float64(run.Free(ctx))-l.need(p)); err != nil {
			return err
		}
	}
	l.exact.resize(p, keep)
	l.t, l.plan = matrix.NewDense[float64](p.basisRows(), p.basisRows(), nil), p
	return nil
}

// adopt makes room for a plan, and keeps the relation.
func (l *lanczos) adopt(p plan) {
	l.basis.resize(p, l.locked+l.size+l.next)
	t := matrix.NewDense[float64](p.basisRows(), p.basisRows(), nil)
	for i := range l.size + l.next {
		copy(t.Row(i)[:l.size], l.t.Row(i))
	}
	l.t, l.plan = t, p
}

// start begins a relation from a random block. If guesses is not 0, the block
// is drawn from the span of so many rows of Q.
func (l *lanczos) start(guesses int) error {
	l.size, l.coupled, l.restarts, l.asymmetry = 0, 0, min(guesses, 1), 0
	l.next = min(l.width, l.length-l.locked)
	clear(l.t.Data)
	if l.tail = (quadrature{}); guesses == 0 && l.locked == 0 {
		l.tail = newQuadrature(l.next)
	}
	return l.basis.begin(l.locked, l.next, guesses)
}

// step multiplies N, adds it to Q, and finds the next N.
func (l *lanczos) step(ctx context.Context) error {
	s := span{locked: l.locked, coupled: l.locked + l.coupled, at: l.locked + l.size, count: l.next}
	s.next = min(l.width, l.length-s.at-s.count)
	along, coupling, err := l.basis.extend(ctx, s)
	if err != nil {
		return err
	}
	for i := range s.count {
		for j := range i + 1 {
			below, above := along.At(s.at-s.coupled+i, j), along.At(s.at-s.coupled+j, i)
			l.t.Row(l.size + i)[l.size+j] = -(below + above) / 2
			l.asymmetry = max(l.asymmetry, math.Abs(below-above))
		}
	}
	l.coupled, l.size, l.next = l.size, l.size+s.count, s.next
	for i := range l.next {
		copy(l.t.Row(l.size + i)[l.coupled:l.size], coupling.Row(i))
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
	spanned   int         // how many of the vectors the residuals are orthogonal to
}

func (l *lanczos) ritz(ctx context.Context) (*ritz, error) {
	values, vectors, err := dense.Eigen(ctx, l.threads, l.t.Slice(0, l.size, 0, l.size).Transpose(), nil)
	if err != nil {
		return nil, err
	}
	order := descending(len(values), func(i int) float64 { return l.which.key(values[i]) })
	r := &ritz{spanned: l.size}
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
		l.basis.combine(l.locked, l.size, r.vectors[:count])
	}
}

// restart shrinks Q to the first keep Ritz vectors.
func (l *lanczos) restart(r *ritz, keep int) {
	l.tail.drop(r, keep)
	l.extract(r, keep)
	l.basis.move(l.locked+keep, l.locked+l.size, padded(l.next))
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
