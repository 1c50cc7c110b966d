// Package divide solves the symmetric tridiagonal eigenproblem and the
// bidiagonal singular value problem by divide and conquer, after Cuppen (1981)
// and Gu and Eisenstat (1995).
//
// The values come first, in O(n²) operations: a merge needs only the first and
// last entries of its halves' vectors. What the merges did is kept in a tree,
// from which any k vectors can be had in O(k n²) operations.
package divide

import (
	"context"
	"errors"
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

type dense = matrix.Dense[float64]

const eps = 0x1p-52

// floor is the size, in a matrix scaled to 1, below which entries count as
// zero. It keeps every square and quotient far from underflow and overflow.
const floor = 0x1p-112

var kernels = &kernel.Active.Secular

// errStalled guards the bound on every iteration. No finite input is known to
// reach it.
var errStalled = errors.New("the dense solver did not converge")

// Plan holds the thread count and the sizes at which one method gives way to
// another. No result depends on Threads.
type Plan struct {
	Threads int
	// Leaf is the size, at least 2, up to which QR iteration is used.
	Leaf int
	// Band is how many rows of a matrix of vectors are handled at once.
	Band int

	spare *spare // of the branch of the recursion that holds this copy
}

// NewPlan returns the usual plan.
func NewPlan(threads int) Plan { return Plan{Threads: threads, Leaf: 12, Band: 256} }

// Side names a set of vectors.
type Side int

// The eigenvectors of a tridiagonal matrix are its Right vectors.
const (
	Right Side = iota
	Left
)

// node is a block on the diagonal. A bidiagonal block may have one more column
// than rows, and then its last right vector is a null vector.
type node struct {
	values      []float64 // descending
	columns     int
	first, last []float64 // those entries of each right vector

	vectors [2]dense // of a leaf, by side
	*merge           // of any other node
}

// Tree is a solved problem.
type Tree struct {
	Values []float64 // descending
	plan   Plan
	root   *node
}

// Tridiagonal solves the symmetric matrix with diagonal d and off-diagonal e,
// and destroys both.
func (p Plan) Tridiagonal(ctx context.Context, d, e []float64) (Tree, error) {
	return p.solve(ctx, d, e, false)
}

// Bidiagonal solves the square matrix with diagonal d and superdiagonal e, and
// destroys both.
func (p Plan) Bidiagonal(ctx context.Context, d, e []float64) (Tree, error) {
	return p.solve(ctx, d, e, true)
}

func (p Plan) solve(ctx context.Context, d, e []float64, singular bool) (Tree, error) {
	scale := scaleToOne(d, e)
	root, err := p.build(ctx, d, e, singular, true)
	if err != nil {
		return Tree{}, err
	}
	multiply(root.values, 1/scale)
	return Tree{root.values, p, root}, nil
}

// scaleToOne multiplies a matrix by the power of two that it returns.
func scaleToOne(d, e []float64) float64 {
	_, exponent := math.Frexp(max(largest(d), largest(e)))
	scale := math.Ldexp(1, -exponent)
	multiply(d, scale)
	multiply(e, scale)
	return scale
}

func multiply(x []float64, scale float64) {
	for i := range x {
		x[i] *= scale
	}
}

// build solves a block. It is a bidiagonal one with an extra column if e is as
// long as d.
func (p Plan) build(ctx context.Context, d, e []float64, singular, isRoot bool) (*node, error) {
	n := len(d)
	switch {
	case n <= p.Leaf && singular:
		return bidiagonalLeaf(d, e)
	case n <= p.Leaf:
		return tridiagonalLeaf(d, e)
	}
	k := n / 2
	m := &merge{singular: singular, split: k}
	ds, es := [2][]float64{d[:k], d[k+1:]}, [2][]float64{e[:k], e[min(k+1, len(e)):]}
	if !singular { // the matrix is two blocks plus a rank-one term across the tear
		d[k-1] -= math.Abs(e[k-1])
		d[k] -= math.Abs(e[k-1])
		ds[1], es = d[k:], [2][]float64{e[:k-1], e[k:]}
	}
	err := p.both(ctx, n, func(p Plan, i int) (err error) {
		m.halves[i], err = p.build(ctx, ds[i], es[i], singular, false)
		return err
	})
	if err != nil {
		return nil, err
	}
	var diagonal []float64
	if singular {
		diagonal = m.deflateBidiagonal(d[k], e[k])
	} else {
		diagonal = m.deflateTridiagonal(e[k-1])
	}
	parent := &node{columns: len(e) + 1, merge: m}
	if err := p.findRoots(ctx, m); err != nil {
		return nil, err
	}
	parent.values = m.order(diagonal[:n])
	if !isRoot {
		p.findEnds(parent)
	}
	return parent, nil
}

// threadsFor returns 1 for a block too small to repay waking a thread.
func (p Plan) threadsFor(size int) int {
	if size < 12*p.Leaf {
		return 1
	}
	return par.Threads(p.Threads)
}

// both runs a task for each half of a block, with half of the threads.
func (p Plan) both(ctx context.Context, size int, task func(p Plan, i int) error) error {
	threads := p.threadsFor(size)
	if threads == 1 {
		if err := task(p, 0); err != nil {
			return err
		}
		return task(p, 1)
	}
	halves := [2]Plan{p, p}
	halves[0].Threads, halves[1].Threads, halves[1].spare = (threads+1)/2, (threads+1)/2, new(spare)
	return par.Try(ctx, 2, 2, func(_, i int) error { return task(halves[i], i) })
}

// spans cuts n steps, each as costly as a row of a block of that size, into tasks.
func (p Plan) spans(size, n int, task func(from, to int)) {
	const span = 32
	threads := p.threadsFor(size)
	if threads == 1 {
		task(0, n)
		return
	}
	par.Do(threads, par.Pieces(n, span), func(_, i int) { task(i*span, min(i*span+span, n)) })
}

func largest(x []float64) (size float64) {
	for _, v := range x {
		if v = math.Abs(v); v > size {
			size = v
		}
	}
	return size
}
