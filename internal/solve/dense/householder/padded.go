// Package householder reduces matrices to triangular, tridiagonal and
// bidiagonal form by reflections, and applies those reflections to vectors.
//
// It works on padded matrices: the storage goes on, with zeros, to a whole
// number of blocks in both directions, so that the kernels meet no ragged edge
// and every row starts on a cache line.
package householder

import (
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

type dense = matrix.Dense[float64]

const (
	block  = kernel.StripBlock
	height = kernel.StripHeight
)

var kernels = &kernel.Active.Factor

// Plan holds the thread count and the sizes at which one method gives way to
// another. No result depends on Threads.
type Plan struct {
	Threads int
	// Panel is how many reflectors are formed before the rest of a triangular
	// factorization is updated. It is a multiple of 8.
	Panel int
	// Bundle is how many reflectors are applied by one matrix product.
	Bundle int
	// Short is the length up to which reflectors are applied one by one, to
	// a strip of vectors that stays in the first-level cache. For a Bundle of
	// vectors or more, the limit is a quarter of this.
	Short int
	// Cached is the number of entries up to which a reduction updates its
	// matrix in every pass. A larger one is only read, and is updated by a
	// matrix product once Delay rank-one terms have gathered.
	Cached, Delay int
	// PartRows is the fewest rows of a pass that are worth a thread.
	PartRows int
	// Slab is the number of rows of a tall matrix that are factored at once.
	// It is a multiple of 8.
	Slab int
	// SymmetricStages and GeneralStages are the orders above which the values
	// of such a matrix come faster by way of a band.
	SymmetricStages, GeneralStages int
	// Band is the width of that band, a multiple of 8.
	Band int
	// Tile is the least side of the tiles in which a symmetric matrix is taken to a band,
	// and how many rows of a larger tile are worked on at a time.
	Tile int
}

// staged reports whether two stages are faster for a matrix of order n, given the
// order from which they are for values. They gain ever more once the matrix
// outgrows the cache, but double the work of transforming each vector back.
func (p Plan) staged(n, from, vectors int) bool { return n > p.Band && vectors < n-from }

// SlabRows is the usual Plan.Slab. A strip of such rows stays in the first-level cache.
const SlabRows = 768

// NewPlan returns the plan for this CPU.
func NewPlan(threads int) Plan {
	return Plan{
		Threads: threads, Panel: 32, Bundle: 96, Short: kernels.Short, Cached: kernels.Cached, Delay: 32, PartRows: 96, Slab: SlabRows,
		SymmetricStages: 2900, GeneralStages: 2050, Band: 48, Tile: 96,
	}
}

func roundUp(n int) int   { return (n + block - 1) &^ (block - 1) }
func roundDown(n int) int { return n &^ (block - 1) }

// Padded returns a padded matrix of zeros.
func Padded(rows, cols int) *matrix.Dense[float64] {
	stride := roundUp(cols)
	return &dense{Rows: rows, Cols: cols, Stride: stride, Data: scratch.Make[float64](roundUp(rows) * stride)}
}

// repad returns a padded matrix in space, which it may grow. Only its padding is zero.
func repad(space *[]float64, rows, cols int) *dense {
	stride := roundUp(cols)
	*space = kernel.Grow(*space, roundUp(rows)*stride)
	a := &dense{Rows: rows, Cols: cols, Stride: stride, Data: *space}
	for i := range rows {
		clear(line(a, i)[cols:])
	}
	clear(a.Data[rows*stride:])
	return a
}

// Pad returns a, or its transpose, as a padded matrix: a itself if it needs no
// padding, and otherwise a copy.
func (p Plan) Pad(a *matrix.Dense[float64], transpose bool) *matrix.Dense[float64] {
	rows, cols := a.Dims()
	if transpose {
		rows, cols = cols, rows
	} else if rows%block == 0 && cols%block == 0 && a.Stride == cols {
		return a
	}
	padded := Padded(rows, cols)
	p.place(padded, a, transpose)
	return padded
}

// Transpose returns the transpose of a, not padded.
func (p Plan) Transpose(a *matrix.Dense[float64]) *matrix.Dense[float64] {
	t := matrix.NewDense(a.Cols, a.Rows, scratch.Make[float64](a.Cols*a.Rows))
	p.place(t, a, true)
	return t
}

// Unpad closes the gaps between the rows of a, in place.
func Unpad(a *matrix.Dense[float64]) *matrix.Dense[float64] {
	if a.Stride != a.Cols {
		for i := range a.Rows {
			copy(a.Data[i*a.Cols:], a.Row(i))
		}
	}
	a.Stride, a.Data = a.Cols, a.Data[:a.Rows*a.Cols]
	return a
}

// line returns row i of a padded matrix with its padding.
func line(a *dense, i int) []float64 { return a.Data[i*a.Stride:][:a.Stride] }

// threadsFor returns 1 for work too small to repay waking a thread.
func (p Plan) threadsFor(operations int) int {
	if operations < 1<<18 {
		return 1
	}
	return p.Threads
}

// place copies src, or its transpose, to the top left corner of dst.
func (p Plan) place(dst, src *dense, transpose bool) {
	const band = 64
	threads := p.threadsFor(src.Rows * src.Cols)
	if threads == 1 {
		placeRows(dst, src, transpose, 0, src.Rows)
		return
	}
	to, from := *dst, *src               // so that the arguments can stay on their callers' stacks
	if transpose && src.Cols >= 4*band { // each thread faults in its own pages of dst
		par.Do(threads, par.Pieces(src.Cols, band), func(_, b int) {
			j, end := b*band, min(b*band+band, from.Cols)
			placeRows(to.Slice(j, end, 0, from.Rows), from.Slice(0, from.Rows, j, end), true, 0, from.Rows)
		})
		return
	}
	par.Do(threads, par.Pieces(src.Rows, band), func(_, b int) {
		placeRows(&to, &from, transpose, b*band, min(b*band+band, from.Rows))
	})
}

func placeRows(dst, src *dense, transpose bool, i, end int) {
	if !transpose {
		for ; i < end; i++ {
			copy(dst.Row(i), src.Row(i))
		}
		return
	}
	for ; i+block <= end; i += block { // a whole cache line of dst at a time
		r0, r1, r2, r3 := src.Row(i), src.Row(i+1), src.Row(i+2), src.Row(i+3)
		r4, r5, r6, r7 := src.Row(i+4), src.Row(i+5), src.Row(i+6), src.Row(i+7)
		for j := range r0 {
			to := dst.Data[j*dst.Stride+i:][:block]
			to[0], to[1], to[2], to[3] = r0[j], r1[j], r2[j], r3[j]
			to[4], to[5], to[6], to[7] = r4[j], r5[j], r6[j], r7[j]
		}
	}
	for ; i < end; i++ {
		for j, x := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = x
		}
	}
}
