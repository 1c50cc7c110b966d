package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

var products = &kernel.Active.Float64

// tiledPass gives the upper triangle of a symmetric matrix one panel's update,
// and multiplies it by the next panel's reflectors, with one visit to each tile.
// A task takes a column of tiles, and the tasks add to the product in turn.
type tiledPass struct {
	threads, side int
	slab          int // the rows of a tile that are visited while they stay in the cache
	a             *dense
	terms, size   int       // the rank of the update, and the number of reflectors
	pending, v    []float64 // packed; v is transposed
	x             []float64 // A Vᵀ
	spaces        [][]float64
}

// tileSide is larger for a matrix that still has enough tiles to share.
func (p Plan) tileSide(n int) int {
	return kernel.RoundUp(min(max(n/12, p.Tile), 3*p.Tile), products.Cols)
}

// TileEntries bounds the entries that any number of threads hold while
// Tridiagonalize works on a matrix of order n.
func (p Plan) TileEntries(n int) float64 {
	if !p.staged(n, p.SymmetricStages, 0) {
		return 0
	}
	return float64(n) * float64(p.tileSide(n)+2*p.Band)
}

func (p Plan) newTiledPass(n, width int) *tiledPass {
	return &tiledPass{
		threads: p.Threads, side: p.tileSide(n), slab: kernel.RoundUp(p.Tile, products.Cols),
		pending: make([]float64, products.PackedLen(3*width, n)), v: make([]float64, products.PackedLen(n, width)),
		x: make([]float64, n*width), spaces: make([][]float64, par.Threads(p.Threads)),
	}
}

// run subtracts UᵀW + WᵀU from a, where pending is U, W and U again, and returns
// a vᵀ, which is valid until the next call.
func (t *tiledPass) run(ctx context.Context, a, pending, v *dense) (*dense, error) {
	n := a.Rows
	t.a, t.terms, t.size = a, pending.Rows/3*2, v.Rows
	x := matrix.NewDense(n, t.size, t.x[:n*t.size])
	par.Do(t.threads, 2, func(_, i int) {
		if i == 0 {
			products.PackTransposed(t.v, n, t.size, v.Data, v.Stride)
			clear(x.Data)
		} else if t.terms > 0 {
			products.Pack(t.pending, pending.Rows, n, pending.Data, pending.Stride)
		}
	})
	tiles := par.Pieces(n, t.side)
	return x, relay(ctx, t.threads, tiles, tiles, func(worker, i int, r runner) {
		t.column((tiles-1-i)*t.side, &t.spaces[worker], r)
	})
}

// column goes down the tiles from column j on. Each stands for its mirror image too.
func (t *tiledPass) column(j int, space *[]float64, r runner) {
	cols, part := min(t.side, t.a.Cols-j), t.side*t.size
	*space = kernel.Grow(*space, 2*part+products.PackedLen(t.slab, t.side))
	direct, mirrored, packed := (*space)[:part], (*space)[part:][:cols*t.size], (*space)[2*part:]
	clear(mirrored)
	for i := 0; i < j; i += t.side {
		for top := i; top < i+t.side; top += t.slab {
			rows := min(t.slab, i+t.side-top)
			for row := top; row < top+rows; row += products.Rows {
				t.update(row, j, j+cols)
				t.multiply(row, j, cols, 0, direct[(row-i)*t.size:])
			}
			products.Pack(packed, rows, cols, t.a.Data[top*t.a.Stride+j:], t.a.Stride)
			s := t.shape(rows)
			s.ARow, s.AStep = 1, products.Cols
			for c := 0; c < cols; c += products.Rows {
				s.M = min(products.Rows, cols-c)
				products.Multiply(s, 1, packed[products.Column(rows, c):], t.v[top*products.Cols:], 1, mirrored[c*t.size:])
			}
		}
		r.wait()
		blas.Axpy(1, direct, t.x[i*t.size:])
		r.pass()
	}
	for row := j; row < j+cols; row += products.Rows {
		t.update(row, row/products.Cols*products.Cols, j+cols)
	}
	blas.Mirror(1, t.a.Slice(j, j+cols, j, j+cols))
	for row := j; row < j+cols; row += products.Rows {
		t.multiply(row, j, cols, 1, mirrored[(row-j)*t.size:])
	}
	r.wait()
	blas.Axpy(1, mirrored, t.x[j*t.size:])
}

// update does the strip at a row, from the start of a panel up to column end.
func (t *tiledPass) update(row, first, end int) {
	if t.terms == 0 {
		return
	}
	depth := t.terms / 2 * 3
	s := kernel.Shape{
		M: min(products.Rows, t.a.Rows-row), N: end - first, K: t.terms,
		ARow: 1, AStep: products.Cols, BStep: products.Cols, BPanel: products.PanelStep(depth), CRow: t.a.Stride,
	}
	left, right := t.pending[products.Column(depth, row):], t.pending[products.Column(depth, first)+t.terms/2*products.Cols:]
	products.Multiply(s, -1, left, right, 1, t.a.Data[row*t.a.Stride+first:])
}

// shape is that of a product with k rows of vᵀ.
func (t *tiledPass) shape(k int) kernel.Shape {
	return kernel.Shape{N: t.size, K: k, BStep: products.Cols, BPanel: products.PanelStep(t.a.Rows), CRow: t.size}
}

// multiply sets x to beta x plus the product with vᵀ of the strip at a row and
// at column j. It prefetches the strip below.
func (t *tiledPass) multiply(row, j, cols int, beta float64, x []float64) {
	s := t.shape(cols)
	s.M, s.ARow, s.AStep = min(products.Rows, t.a.Rows-row), t.a.Stride, 1
	if row < j {
		s.Ahead, s.AheadStep, s.AheadBytes = products.Rows*s.ARow, s.ARow, kernel.AheadBytes[float64](products.Tile, cols, t.size)
	}
	products.Multiply(s, 1, t.a.Data[row*t.a.Stride+j:], t.v[j*products.Cols:], beta, x)
}
