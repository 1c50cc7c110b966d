package blas

import (
	"sync"
	"unsafe"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// packedPanels is how many panels of a transposed a are packed at a time.
const packedPanels = 4

// runBlock computes a block of c from a range of the inner dimension. A block
// of b stays in the second-level cache while strips of a pass over it (Goto and
// van de Geijn, 2008, with rows and columns exchanged).
func (p *product[F]) runBlock(rows, cols, inner span) {
	w := newSweep(p)
	defer w.release()
	across, layers := par.Pieces(cols.len(), p.width), par.Pieces(inner.len(), p.depth)
	for i := range across {
		cols, rows := cols.part(i, across, p.Cols), rows
		if p.upper {
			rows.to = min(rows.to, cols.to)
			cols.from = max(cols.from, rows.from/p.Cols*p.Cols)
		}
		for layer := 0; layer < layers && rows.len() > 0; layer++ {
			w.inner, w.keep = inner.part(layer, layers, 1), 1
			if layer == 0 {
				w.keep = p.beta
			}
			w.layer(rows, cols)
		}
	}
}

// sweep is the state and the working memory of one task.
type sweep[F matrix.Float] struct {
	product product[F]
	inner   span // the present layer of the inner dimension
	keep    F    // beta for this layer
	shape   kernel.Shape

	a, b, tile, sums []F
}

var pools [2]sync.Pool

func poolFor[F matrix.Float]() *sync.Pool { return &pools[unsafe.Sizeof(F(0))/8] }

func newSweep[F matrix.Float](p *product[F]) *sweep[F] {
	w, ok := poolFor[F]().Get().(*sweep[F])
	if !ok {
		w = new(sweep[F])
	}
	w.product = *p
	return w
}

func (w *sweep[F]) release() {
	w.product = product[F]{} // or the pool would keep the operands alive
	poolFor[F]().Put(w)
}

// layer finds or packs the layer's block of b, and multiplies by it.
func (w *sweep[F]) layer(rows, cols span) {
	p, s := &w.product, &w.shape
	s.K, s.CRow = w.inner.len(), p.c.stride
	if p.b.packed {
		s.BStep, s.BPanel = p.Cols, p.PanelStep(p.b.rows)
		w.strips(rows, cols, p.b.data[p.Column(p.b.rows, cols.from)+w.inner.from*p.Cols:])
		return
	}
	if whole := cols.len() / p.Lanes * p.Lanes; !p.packB && whole > 0 && (whole == cols.len() || whole > p.Cols) {
		s.BStep, s.BPanel = p.b.stride, p.Cols
		w.strips(rows, span{cols.from, cols.from + whole}, p.b.data[w.inner.from*p.b.stride+cols.from:])
		// The kernel reads whole vectors, so a ragged end is always packed.
		cols.from += whole
	}
	if cols.len() > 0 {
		w.b = p.b.pack(p.Products, w.b, w.inner, cols)
		s.BStep, s.BPanel = p.Cols, p.PanelStep(s.K)
		w.strips(rows, cols, w.b)
	}
}

// strips passes the rows of a over a block of b.
func (w *sweep[F]) strips(rows, cols span, b []F) {
	p, s := &w.product, &w.shape
	rowStep, step := p.a.stride, 1
	s.StopPrefetch()
	switch {
	case p.packA:
		s.ARow, s.AStep = 1, p.Cols
		for from := rows.from; from < rows.to; from += packedPanels * p.Cols {
			to := min(from+packedPanels*p.Cols, rows.to)
			w.a = p.a.transpose().pack(p.Products, w.a, w.inner, span{from, to})
			for i := from; i < to; i += p.Rows {
				w.strip(span{i, min(i+p.Rows, to)}, cols, w.a[p.Column(s.K, i-from):], b)
			}
		}
		return
	case p.a.transposed:
		// Prefetch the same columns of the next layer.
		if rowStep, step = 1, p.a.stride; w.inner.to < p.a.cols {
			s.Ahead, s.AheadStep, s.AheadBytes = (s.K-p.Rows)*step, step, p.Rows*step*int(unsafe.Sizeof(F(0)))
		}
	default:
		s.Ahead, s.AheadStep, s.AheadBytes = p.Rows*rowStep, rowStep, kernel.AheadBytes[F](p.Tile, s.K, cols.len())
	}
	s.ARow, s.AStep = rowStep, step
	for i := rows.from; i < rows.to; i += p.Rows {
		if !p.a.transposed && i+2*p.Rows > p.a.rows {
			s.StopPrefetch()
		}
		w.strip(span{i, min(i+p.Rows, rows.to)}, cols, p.a.data[i*rowStep+w.inner.from*step:], b)
	}
}

// strip computes a few rows of c.
func (w *sweep[F]) strip(rows, cols span, a, b []F) {
	p, s := &w.product, &w.shape
	s.M = rows.len()
	// Tiles that the diagonal crosses go through a copy.
	for p.upper && cols.from < min(rows.to-1, cols.to) {
		tile := span{cols.from, min(cols.from+p.Cols, cols.to)}
		if skip := max(rows.from-tile.from, 0) / p.Lanes * p.Lanes; tile.to > rows.from {
			w.diagonal(rows, span{tile.from + skip, tile.to}, a, b[skip:])
		}
		if cols.from = tile.to; cols.len() > 0 {
			b = b[s.BPanel:]
		}
	}
	if s.N = cols.len(); s.N > 0 {
		p.Multiply(*s, p.alpha, a, b, w.keep, p.c.data[rows.from*s.CRow+cols.from:])
	}
}

func (w *sweep[F]) diagonal(rows, cols span, a, b []F) {
	p, s := &w.product, w.shape
	s.N, s.CRow = cols.len(), p.Cols
	w.tile = kernel.Grow(w.tile, p.Rows*p.Cols)
	clear(w.tile)
	upper := func(i int) (inTile, inC []F) {
		from := min(max(i, cols.from), cols.to)
		return w.tile[(i-rows.from)*p.Cols:][from-cols.from : s.N], p.c.data[i*p.c.stride:][from:cols.to]
	}
	for i := rows.from; i < rows.to && w.keep != 0; i++ {
		copy(upper(i))
	}
	p.Multiply(s, p.alpha, a, b, w.keep, w.tile)
	for i := rows.from; i < rows.to; i++ {
		inTile, inC := upper(i)
		copy(inC, inTile)
	}
}
