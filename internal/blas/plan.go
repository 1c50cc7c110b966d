package blas

import (
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// An operand that is used by this few tiles is read where it lies.
	fewTiles = 2
	// streamDepth is how many long rows the hardware prefetches side by side.
	streamDepth = 16
	// An operand of this many elements stays in the first-level cache as it is.
	smallOperand = 2048
	// maxDepth bounds a chain of additions, and with it their rounding.
	maxDepth = 2048
	// maxRows keeps a task's part of c in the last-level cache.
	maxRows = 2048
	// threadWork is the number of vector multiply-adds worth waking a thread for.
	threadWork = 1 << 17
	// A c of at most smallResult entries has its inner dimension cut into at
	// most maxSlices slices of at least sliceDepth.
	smallResult, maxSlices, sliceDepth = 1 << 15, 32, 2048
)

// product is one call's operands and its plan. How the inner dimension is cut
// changes the rounding, so that depends on the shapes alone. How c is cut does
// not, so that may suit the threads.
type product[F matrix.Float] struct {
	*kernel.Products[F]
	alpha, beta F
	a, b, c     operand[F]
	upper       bool

	packA, packB bool
	depth, width int // the most rows and columns of b in one block
}

func newProduct[F matrix.Float](alpha F, a, b operand[F], beta F, c *matrix.Dense[F]) product[F] {
	if a.rows != c.Rows || b.cols != c.Cols || a.cols != b.rows {
		panic(mismatch)
	}
	return product[F]{Products: kernel.For[F](kernel.Active), alpha: alpha, beta: beta, a: a, b: b, c: operate(N, c)}
}

func (p *product[F]) run(threads int) {
	m, n, k := p.c.rows, p.c.cols, p.a.cols
	if m == 0 || n == 0 {
		return
	}
	if k == 0 || p.alpha == 0 {
		for i := range m {
			rescale(p.beta, p.wanted(p.c, i))
		}
		return
	}
	p.plan()
	// A thin product waits on memory, as if it had a tile's width at least.
	work := float64(max(m, p.Rows)) * float64(max(n, p.Cols)) * float64(k) / float64(p.Lanes)
	if threads != 1 && work >= 2*threadWork {
		threads = int(min(float64(par.Threads(threads)), work/threadWork))
	} else {
		threads = 1
	}
	switch slices := min(k/sliceDepth, maxSlices); {
	case slices > 1 && m*n <= smallResult && !p.b.packed:
		p.runSlices(threads, slices)
	case threads == 1 && m <= maxRows:
		p.runBlock(span{0, m}, span{0, n}, span{0, k})
	default:
		p.runGrid(threads)
	}
}

// wanted returns the part of row i of c that the product sets.
func (p *product[F]) wanted(c operand[F], i int) []F {
	row := c.data[i*c.stride:][:c.cols]
	if p.upper {
		return row[i:]
	}
	return row
}

// plan chooses what to pack and the size of the blocks. The kernel reads the
// rows of an untransposed a in place, as fast as it would read a packed copy.
func (p *product[F]) plan() {
	m, n, k := p.c.rows, p.c.cols, p.a.cols
	p.packA = p.a.transposed && n > fewTiles*p.Cols && m*k > smallOperand
	p.packB = !p.b.packed && (p.b.transposed || m > fewTiles*p.Rows && k*n > smallOperand)
	longA := p.a.transposed && !p.packA && m > fewTiles*p.Cols && m*k > smallOperand
	longB := !p.b.packed && !p.packB && n > fewTiles*p.Cols && k*n > smallOperand
	switch {
	case longB:
		p.depth = streamDepth
	case longA:
		p.depth = 2 * streamDepth
	case p.a.transposed:
		p.depth = p.Depth
	default:
		p.depth = min(max(p.Depth, p.Block/kernel.RoundUp(n, p.Cols)), maxDepth)
	}
	p.width = max(p.Block/min(p.depth, k)/p.Cols, 1) * p.Cols
}

// runGrid cuts c into blocks, one task each. It takes p by value so that only
// a threaded product moves to the heap.
func (p product[F]) runGrid(threads int) {
	m, n := p.c.rows, p.c.cols
	down, across := par.Pieces(m, maxRows), par.Pieces(n, p.width)
	strips, panels := par.Pieces(m, p.Rows), par.Pieces(n, p.Cols)
	// A few equal tasks balance only if the threads divide them.
	for threads > 1 && down*across < 8*threads && (p.upper || down*across%threads != 0) {
		// Each cut across the rows packs b again, and each cut down them a.
		if tall := m/down > n/across*2 || !p.packB && m/down > n/across; across < panels && !tall {
			across++
		} else if down < strips {
			down++
		} else {
			break
		}
	}
	par.Do(threads, down*across, func(_, i int) {
		// In a triangle the last columns are the longest, so they go first.
		rows, cols := span{0, m}.part(i%down, down, p.Rows), span{0, n}.part(across-1-i/down, across, p.Cols)
		p.runBlock(rows, cols, span{0, p.a.cols})
	})
}

// runSlices gives each slice of a long inner dimension its own small c, and
// adds them up in order.
func (p product[F]) runSlices(threads, slices int) {
	m, n := p.c.rows, p.c.cols
	s := newSweep(&p)
	defer s.release()
	stride := kernel.RoundUp(n, p.Lanes)
	s.sums = kernel.Grow(s.sums, slices*m*stride)
	partial := func(i int) operand[F] {
		return operand[F]{data: s.sums[i*m*stride:], rows: m, cols: n, stride: stride}
	}
	// The rows of c are cut too if the slices are fewer than the threads.
	down := min(par.Pieces(threads, slices), par.Pieces(m, p.Rows))
	par.Do(threads, slices*down, func(_, task int) {
		q, i := p, task/down
		q.beta, q.c = 0, partial(i)
		q.runBlock(span{0, m}.part(task%down, down, p.Rows), span{0, n}, span{0, p.a.cols}.part(i, slices, streamDepth))
	})
	for i := range m {
		row := p.wanted(p.c, i)
		rescale(p.beta, row)
		for slice := range slices {
			p.Axpy(1, p.wanted(partial(slice), i), row)
		}
	}
}
