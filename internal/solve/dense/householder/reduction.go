package householder

import (
	"math/bits"
	"runtime"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense/team"
)

// negligible is the length below which a reduction takes a vector for zero.
// The matrix is scaled so that this is far below its rounding errors, and
// products of two such lengths are still far from underflow.
const negligible = 0x1p-400

// reduction is what the two-sided reductions share. Each step of either needs
// a product with the whole trailing matrix, and so is bound by memory. A step
// therefore makes one pass, and its updates are put off: the true matrix is
// a - Σ left rightᵀ. A matrix that fits in the cache gets them during the next
// pass; a larger one is spared the writes, and gets many at once.
//
// What a step costs beyond its pass is mostly the vectors that travel between
// caches, so none is ever copied.
type reduction struct {
	Plan
	a           *dense
	left, right [][]float64 // the pending updates
	v           []float64   // what the pass multiplies by
	sums        [][]float64 // what each part of the pass gathers

	ring   dense // its rows are the vectors of the last few steps
	taken  int
	packed *dense // the pending updates, laid out for a matrix product

	// The pass in progress covers the rows and the columns from first on. It
	// applies either no update or two.
	first, parts, members, updates int
	applied                        [2][2][]float64 // left and right
	backwards                      bool
	part                           func(i int)
	share                          func(member int)
	team                           *team.Team
}

// start readies the reduction of a matrix with so many entries, each step of
// which takes so many fresh vectors.
func (r *reduction) start(p Plan, a *dense, entries, perStep int, part func(int)) {
	r.Plan, r.a, r.part = p, a, part
	terms := 2
	if entries > p.Cached {
		terms = p.Delay + 2
	}
	length, count, parts := roundUp(a.Rows), perStep*(terms/2+1), p.partsFor(a.Rows)
	r.ring = dense{Rows: count, Stride: length, Data: make([]float64, (count+parts-1)*length)}
	views := make([][]float64, 2*terms+parts)
	r.left, r.right, r.sums = views[:0:terms], views[terms:terms:2*terms], views[2*terms:]
	for i := 1; i < parts; i++ {
		r.sums[i] = line(&r.ring, count+i-1)[:a.Stride]
	}
	if parts > 1 {
		r.Threads, r.team, r.share = min(par.Threads(p.Threads), runtime.GOMAXPROCS(0)), new(team.Team), r.runShare
	}
}

// fresh returns a vector of leftovers with that many entries.
func (r *reduction) fresh(n int) []float64 {
	r.taken++
	return line(&r.ring, r.taken%r.ring.Rows)[:n]
}

func (r *reduction) rest() {
	if r.team != nil {
		r.team.Rest()
	}
}

// powerOfTwo returns the largest one that is at most n, or 1.
func powerOfTwo(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// partsFor returns a power of two, so that a block of rows stays with its
// thread as the matrix shrinks.
func (p Plan) partsFor(rows int) int { return min(powerOfTwo(rows/p.PartRows), team.MaxSize) }

// push adds the update x yᵀ.
func (r *reduction) push(x, y []float64) { r.left, r.right = append(r.left, x), append(r.right, y) }

// finishRow applies the pending updates to row k, from column first on, and
// keeps later passes from changing it.
func (r *reduction) finishRow(k, first int) []float64 {
	row := line(r.a, k)
	for u, x := range r.left {
		blas.Axpy(-x[k], r.right[u][first:], row[first:])
	}
	for _, x := range r.left {
		x[k] = 0
	}
	return row
}

// subtractPending sets y -= Σ outer (inner·x), from entry first on.
func subtractPending(y []float64, outer, inner [][]float64, x []float64, first int) {
	first = roundDown(first)
	for u := range inner {
		blas.Axpy(-blas.Dot(inner[u][first:], x[first:]), outer[u][first:], y[first:])
	}
}

// plan readies a pass from row and column first over that many entries. It
// reports whether the caller must first apply the pending updates.
func (r *reduction) plan(first, entries int) (flush bool) {
	r.first, r.parts, r.backwards, r.updates = first, r.partsFor(r.a.Rows-first), !r.backwards, 0
	if entries <= r.Cached && len(r.left) == 2 {
		r.updates, r.applied = 2, [2][2][]float64{[2][]float64(r.left), [2][]float64(r.right)}
		r.left, r.right = r.left[:0], r.right[:0]
	}
	return len(r.left) >= r.Delay
}

// flush applies the pending updates with a matrix product.
func (r *reduction) flush(product func(int, blas.Op, blas.Op, float64, *dense, *dense, float64, *dense)) {
	r.rest()
	first, terms := r.first, len(r.left)
	if r.packed == nil {
		r.packed = Padded(2*cap(r.left), r.a.Rows)
	}
	for u := range terms {
		copy(r.packed.Row(u)[first:], r.left[u][first:])
		copy(r.packed.Row(terms + u)[first:], r.right[u][first:])
	}
	product(r.Threads, blas.T, blas.N, -1, r.packed.Slice(0, terms, first, r.a.Rows), r.packed.Slice(terms, 2*terms, first, r.a.Cols),
		1, r.a.Slice(first, r.a.Rows, first, r.a.Cols))
	r.left, r.right = r.left[:0], r.right[:0]
}

// run makes the pass and returns, in a fresh vector, the sum of what its parts
// gathered.
func (r *reduction) run() []float64 {
	r.sums[0], r.members = r.fresh(r.a.Stride), powerOfTwo(min(r.Threads, r.parts))
	if r.team == nil {
		r.runShare(0)
	} else {
		r.team.Run(r.members, r.share)
	}
	r.fold(0, 1, r.members)
	return r.sums[0]
}

func (r *reduction) runShare(member int) {
	for i := member; i < r.parts; i += r.members {
		if r.backwards {
			r.part(r.parts - r.members - i + 2*member)
		} else {
			r.part(i)
		}
	}
	r.fold(member, r.members, r.parts)
}

// fold adds up every step-th of the first count sums, from that one on. It
// adds the upper half to the lower until one is left, so that the members do
// the first levels of one tree, however many they are.
func (r *reduction) fold(first, step, count int) {
	from := roundDown(r.first)
	for half := count / 2; half >= step; half /= 2 {
		for i := first; i < half; i += step {
			blas.Axpy(1, r.sums[i+half][from:], r.sums[i][from:])
		}
	}
}

// walk visits the strips of one part of a pass: those in every parts-th block
// of rows. Passes go down and up in turn, which finds more in the cache.
type walk struct {
	kernel.RowStrip
	r                   *reduction
	row                 int // the first of the strip
	block, step, strips int
}

func (w *walk) start(r *reduction, part int) {
	from := roundDown(r.first)
	w.r, w.Stride, w.From, w.To = r, r.a.Stride, from, r.a.Stride
	w.V, w.Y, w.Right = r.v, r.sums[part], r.applied[1]
	clear(w.Y[from:])
	w.block, w.step = from+(part-from/block)&(r.parts-1)*block, r.parts*block
	blocks := par.Pieces(r.a.Rows-w.block, w.step)
	w.strips = blocks * (block / height)
	if r.backwards {
		w.block, w.step = w.block+(blocks-1)*w.step, -w.step
	}
	w.block -= w.step
}

func (w *walk) next() bool {
	if w.strips == 0 {
		return false
	}
	w.row += height
	if w.strips%(block/height) == 0 {
		w.block += w.step
		w.row = w.block
	}
	w.strips--
	w.A = w.r.a.Data[w.row*w.Stride:]
	if w.r.updates > 0 {
		left := &w.r.applied[0]
		w.C[0], w.C[1] = [height]float64(left[0][w.row:]), [height]float64(left[1][w.row:])
	}
	return true
}
