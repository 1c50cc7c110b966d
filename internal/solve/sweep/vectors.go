package sweep

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Width divides the number of vectors in every block that the kernels take.
const Width = kernel.Width

func padded(n int) int { return kernel.RoundUp(n, Width) }

// NewVectors returns zero vectors as rows that start on cache lines. Their
// number is count, rounded up to a multiple of Width.
func NewVectors(count, length int) *matrix.Dense[float64] {
	return vectorsIn(allocate(padded(count)*padded(length)), padded(count), length)
}

func vectorsIn(data []float64, count, length int) *matrix.Dense[float64] {
	return &matrix.Dense[float64]{Rows: count, Cols: length, Stride: padded(length), Data: data}
}

func zero(d *matrix.Dense[float64]) {
	for i := range d.Rows {
		clear(d.Row(i))
	}
}

// Transpose sets dst = srcᵀ. It suits a matrix with one short side.
func Transpose(threads int, dst, src *matrix.Dense[float64]) {
	if src.Rows >= src.Cols {
		inRuns(threads, src.Rows, src.Cols, func(from, to int) {
			transpose(dst.Slice(0, dst.Rows, from, to), src.Slice(from, to, 0, src.Cols))
		})
		return
	}
	inRuns(threads, src.Cols, src.Rows, func(from, to int) {
		transpose(dst.Slice(from, to, 0, dst.Cols), src.Slice(0, src.Rows, from, to))
	})
}

// transpose is Transpose on one thread.
func transpose[F matrix.Float](dst, src *matrix.Dense[F]) {
	kernel.For[F](kernel.Active).Transpose(dst, src)
}

// Projector does the products of Gram-Schmidt, between a basis and a block
// of vectors, all of them rows. It is not safe for concurrent use.
type Projector struct {
	workspace
}

// NewProjector returns a Projector that uses so many threads.
func NewProjector(threads int) *Projector {
	return &Projector{workspace{threads: par.Threads(threads), inFlight: math.MaxInt32}}
}

// New is [NewVectors].
func (*Projector) New(count, length int) *matrix.Dense[float64] { return NewVectors(count, length) }

// Inner returns basis blockᵀ, which is valid until the next call.
func (p *Projector) Inner(basis, block *matrix.Dense[float64]) *matrix.Dense[float64] {
	view, _ := kernel.DenseOf(basis)
	c, _ := p.dotByColumns(context.Background(), slab{{Dense: view}}, nil, block) // only a context can fail it
	return c
}

// Combine adds cᵀ basis to block.
func (p *Projector) Combine(block, c, basis *matrix.Dense[float64]) {
	view, _ := kernel.DenseOf(basis)
	_ = p.axpyByColumns(context.Background(), block, c, slab{{Dense: view}}, nil) // only a context can fail it
}

// Rotate sets dst = cᵀ src. The two may share their rows.
func (p *Projector) Rotate(dst, c, src *matrix.Dense[float64]) {
	view, _ := kernel.DenseOf(src)
	strips := slab{{Dense: view}}.strips()
	par.Do(p.threads, strips.parts, func(worker, part int) {
		strips.panels(part, kernel.TileCols, func(from, to int) {
			panel := p.own[worker].block.vectors(c.Cols, to-from)
			clear(panel.Data)
			kernel.Active.Skinny.Axpy(panel, c, view.Slice(0, src.Rows, from, to), nil)
			for g := range dst.Rows {
				copy(dst.Row(g)[from:to], panel.Row(g))
			}
		})
	})
}
