package moments

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// triangle is a square matrix of which only the upper triangle counts. Entries
// just below the diagonal may be overwritten.
type triangle = matrix.Dense[float64]

// newTriangle starts each row on a cache line, and an odd number of lines
// apart, so that the rows of a tile share no cache set.
func newTriangle[C matrix.Float](n int) *matrix.Dense[C] {
	line := 64 / scratch.SizeOf[C]()
	stride := kernel.RoundUp(n, line) | line
	return &matrix.Dense[C]{Rows: n, Cols: n, Stride: stride, Data: kernel.Grow[C](nil, n*stride)}
}

// layer is some packed rows X, whose products are summed in C.
type layer[C matrix.Float] interface {
	// Update sets c = XᵀX + beta c on and above the diagonal, where c is the
	// block that starts at row i0 and column j0, multiples of blockUnit.
	Update(c *matrix.Dense[C], beta C, i0, j0 int)
}

// blockUnit is a multiple of every panel's width.
const blockUnit = 48

type panels[F, C matrix.Float] struct {
	kernel.Tile
	multiply kernel.Strip[F, C]
	data     []F
	k, cols  int
	folded   bool // multiply is [kernel.Narrow.Folded]
}

func (p panels[F, C]) Update(c *matrix.Dense[C], beta C, i0, j0 int) {
	i1, j1 := i0+c.Rows, j0+c.Cols
	blocks := (j1-j0)*p.k/p.Block + 1
	width := kernel.RoundUp(par.Pieces(j1-j0, blocks), p.Cols)
	s := kernel.Shape{K: p.k, ARow: 1, AStep: p.Cols, BStep: p.Cols, BPanel: p.PanelStep(p.k), CRow: c.Stride}
	for left := j0; left < j1; left += width {
		right := min(left+width, j1)
		aheadBytes := kernel.AheadBytes[F](p.Tile, p.k, right-left)
		for i := i0; i < min(i1, right); i += p.Rows {
			s.M = min(p.Rows, i1-i)
			// The strips of one panel prefetch the next between them.
			s.Ahead, s.AheadStep, s.AheadBytes = s.BPanel+i%p.Cols*(p.k-1), p.k, aheadBytes
			if p.folded {
				s.Ahead = s.BPanel + 4*(i%p.Cols)
			}
			if i-i%p.Cols+p.Cols >= p.cols {
				s.StopPrefetch()
			}
			for j := max(left, i/p.Lanes*p.Lanes); j < right; j += s.N {
				if s.N = right - j; j%p.Cols != 0 {
					s.N = min(s.N, p.Cols-j%p.Cols)
				}
				p.multiply(s, 1, p.data[p.Column(p.k, i):], p.data[p.Column(p.k, j):], beta, c.Data[(i-i0)*c.Stride+j-j0:])
			}
		}
	}
}

// products is a sum of XᵀX over layers: formed at once in a worker's own
// triangle or, if the plan is shared, put off until it is added to the total.
type products[C matrix.Float] struct {
	own     *matrix.Dense[C]
	layers  int
	pending []layer[C]
}

func (p *products[C]) reset() { p.layers, p.pending = 0, p.pending[:0] }

func (p *products[C]) include(plan *plan, l layer[C]) {
	if plan.shared {
		p.pending = append(p.pending, l)
	} else {
		if p.own == nil {
			p.own = newTriangle[C](plan.cols)
		}
		l.Update(p.own, C(min(p.layers, 1)), 0, 0)
	}
	p.layers++
}

// eachRow has all threads visit the upper triangle, in pieces of row i that start
// at column j, which they may change. A shared plan forms it a block at a time,
// in that thread's place in blocks.
func (p *products[C]) eachRow(plan *plan, blocks []*matrix.Dense[C], visit func(row []C, i, j int)) {
	n := plan.cols
	if !plan.shared {
		// Workers that are waiting to commit leave their threads free for this.
		const band = 128
		par.Do(plan.Threads, par.Pieces(n, band), func(_, task int) {
			for i := task * band; i < min((task+1)*band, n); i++ {
				visit(p.own.Row(i)[i:], i, i)
			}
		})
		return
	}
	count := par.Pieces(n, blockSide)
	par.Do(plan.Threads, count*count, func(worker, task int) {
		i, j := task%count*blockSide, (count-1-task/count)*blockSide
		if i > j {
			return
		}
		if blocks[worker] == nil {
			blocks[worker] = newTriangle[C](blockSide)
		}
		sum := blocks[worker].Slice(0, min(blockSide, n-i), 0, min(blockSide, n-j))
		for index, l := range p.pending {
			l.Update(sum, C(min(index, 1)), i, j)
		}
		for r := range sum.Rows {
			from := max(i+r-j, 0)
			visit(sum.Row(r)[from:], i+r, j+from)
		}
	})
}

const blockSide = 5 * blockUnit

// includeWords includes a layer of k words of integers, folded where that is faster.
func (s *segment) includeWords(t kernel.Tile, multiply kernel.Strip[float32, float64], packed []float32, k int) {
	l := panels[float32, float64]{t, multiply, packed, k, s.cols, false}
	if fold := kernel.Active.Narrow.Folded; fold != nil && k%4 == 0 {
		if s.surplus == nil {
			s.surplus, s.zeros = make([]float64, s.cols), make([]float32, t.PanelStep(t.Depth))
		}
		if !s.folded {
			clear(s.surplus)
		}
		l.multiply, l.folded, s.folded = fold, true, true
		fold(kernel.Shape{M: 1, N: s.cols, K: k, BStep: t.Cols, BPanel: t.PanelStep(k)}, 1, s.zeros, packed, 1, s.surplus)
	}
	s.double.include(s.plan, l)
}

// addTo adds the segment's products to total. The first addition overwrites it
// instead, since reading fresh memory before writing it faults each page twice.
func (s *segment) addTo(total *triangle, first bool) {
	target := func(i, j, n int) []float64 {
		to := total.Row(i)[j:][:n]
		if first {
			clear(to)
		}
		return to
	}
	if s.precision == Single {
		s.single.eachRow(s.plan, s.singleBlocks, func(row []float32, i, j int) {
			kernel.Active.Float32.AxpyEach(s.unscale[i], row, s.unscale[j:], target(i, j, len(row)))
		})
		return
	}
	ones := s.unitWeights(s.cols)
	s.double.eachRow(s.plan, s.doubleBlocks, func(row []float64, i, j int) {
		if s.folded {
			blas.Axpy(-1, s.surplus[j:][:len(row)], row)
			blas.Axpy(-s.surplus[i], ones[:len(row)], row)
		}
		if to := target(i, j, len(row)); s.precision == Short {
			kernel.Active.Float64.AxpyEach(s.unscale[i], row, s.unscale[j:], to)
		} else {
			blas.Axpy(1, row, to)
		}
	})
}
