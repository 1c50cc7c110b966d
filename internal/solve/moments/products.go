package moments

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// triangle is a square matrix of which only the upper triangle counts. Entries
// just below the diagonal may be overwritten.
type triangle = matrix.Dense[float64]

// newTriangle starts each row on a cache line, and an odd number of lines
// apart, so that the rows of a tile share no cache set.
func newTriangle(n int) *triangle {
	stride := kernel.RoundUp(n, 8) | 8
	return &triangle{Rows: n, Cols: n, Stride: stride, Data: kernel.Grow[float64](nil, n*stride)}
}

// layer is some packed rows X.
type layer interface {
	// update sets c = XᵀX + beta c in rows i0 to i1 and columns j0 to j1, which
	// start at multiples of blockUnit, on and above the diagonal.
	update(c *triangle, beta float64, i0, i1, j0, j1 int)
}

// blockUnit is a multiple of every panel's width.
const blockUnit = 48

type panels[F matrix.Float] struct {
	kernel.Tile
	multiply kernel.Strip[F, float64]
	data     []F
	k        int
}

func (p panels[F]) update(c *triangle, beta float64, i0, i1, j0, j1 int) {
	blocks := (j1-j0)*p.k/p.Block + 1
	width := kernel.RoundUp((j1-j0+blocks-1)/blocks, p.Cols)
	s := kernel.Shape{K: p.k, ARow: 1, AStep: p.Cols, BStep: p.Cols, BPanel: p.PanelStep(p.k), CRow: c.Stride}
	for left := j0; left < j1; left += width {
		right := min(left+width, j1)
		aheadBytes := kernel.AheadBytes[F](p.Tile, p.k, right-left)
		for i := i0; i < min(i1, right); i += p.Rows {
			s.M = min(p.Rows, i1-i)
			// The strips of one panel prefetch the next between them.
			s.Ahead, s.AheadStep, s.AheadBytes = s.BPanel+i%p.Cols*(p.k-1), p.k, aheadBytes
			if i-i%p.Cols+p.Cols >= c.Cols {
				s.StopPrefetch()
			}
			for j := max(left, i/p.Lanes*p.Lanes); j < right; j += s.N {
				if s.N = right - j; j%p.Cols != 0 {
					s.N = min(s.N, p.Cols-j%p.Cols)
				}
				p.multiply(s, 1, p.data[p.Column(p.k, i):], p.data[p.Column(p.k, j):], beta, c.Data[i*c.Stride+j:])
			}
		}
	}
}

// products is a sum of XᵀX over layers: formed at once in a worker's own
// triangle or, if it has none, put off until it is added to the total.
type products struct {
	own     *triangle
	layers  int
	pending []layer
}

func (p *products) reset() { p.layers, p.pending = 0, p.pending[:0] }

func (p *products) include(l layer) {
	if p.own == nil {
		p.pending = append(p.pending, l)
	} else {
		l.update(p.own, float64(min(p.layers, 1)), 0, p.own.Rows, 0, p.own.Cols)
	}
	p.layers++
}

// addTo adds the products to total. The first addition overwrites it instead,
// since reading fresh memory before writing it faults each page twice.
func (p *products) addTo(total *triangle, first bool, threads int) {
	n := total.Cols
	if p.own != nil {
		// Workers that are waiting to commit leave their threads free for this.
		const band = 128
		par.Do(threads, (n+band-1)/band, func(_, task int) {
			for i := task * band; i < min((task+1)*band, n); i++ {
				if first {
					copy(total.Row(i)[i:], p.own.Row(i)[i:])
				} else {
					blas.Axpy(1, p.own.Row(i)[i:], total.Row(i)[i:])
				}
			}
		})
		return
	}
	const side = 5 * blockUnit
	blocks := (n + side - 1) / side
	par.Do(threads, blocks*blocks, func(_, task int) {
		i, j := task%blocks*side, (blocks-1-task/blocks)*side
		for index, l := range p.pending {
			beta := 1.0
			if first && index == 0 {
				beta = 0
			}
			l.update(total, beta, i, min(i+side, n), j, min(j+side, n))
		}
	})
}

// mirror copies the upper triangle of c into the lower.
func mirror(c *triangle, threads int) {
	const band = 16
	par.Do(threads, (c.Rows+band-1)/band, func(_, task int) {
		from, to := task*band, min((task+1)*band, c.Rows)
		for j := range to {
			for i := max(from, j+1); i < to; i++ {
				c.Data[i*c.Stride+j] = c.Data[j*c.Stride+i]
			}
		}
	})
}
