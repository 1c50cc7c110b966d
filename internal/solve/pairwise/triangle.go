package pairwise

import (
	"context"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// triangle multiplies by K from its upper triangle, a strip of columns at a time.
// The first strips are held, as many as fit, and the others are made anew in each
// product. A square tile serves its own rows and, transposed, those of its strip.
// The tiles' shares of the latter are added in order, whoever computed them.
type triangle struct {
	a       Matrix
	n       int
	threads int
	held    []*block
	filled  bool      // the first product fills the strips that are held
	room    []float64 // for the panel of a strip
	pieces  sync.Pool

	in, out, shares *block // the vectors and their products as columns, and each tile's share
}

// newTriangle holds what fits beside the solver's own memory.
func newTriangle(ctx context.Context, a Matrix, p Problem) *triangle {
	const piece = PieceRows * PanelCols
	t := &triangle{a: a, n: a.Len(), threads: run.Workers(ctx, p.Threads, 8*piece)}
	t.pieces.New = func() any { return matrix.NewDense(PieceRows, PanelCols, kernel.Grow[float64](nil, piece)) }
	fitting := func(width int) (strips int, bytes float64) {
		basis := 2*p.K + 96 + 10*width
		room := float64(run.Free(ctx)) - 8*float64(basis+p.K)*float64(t.n+basis) - dense.EigenMemory(basis, basis) - t.workspace(width)
		for ; strips < t.strips(); strips++ {
			more := 8 * PanelCols * float64(t.end(strips)+kernel.Width)
			if bytes+more > room {
				break
			}
			bytes += more
		}
		return strips, bytes
	}
	strips, bytes := fitting(2 * kernel.Width)
	if strips < t.strips() {
		strips, bytes = fitting(min(max(2*p.K, 32), 128))
	}
	if run.Take(ctx, "the matrix of all pairs", bytes) == nil {
		t.hold(strips)
	}
	return t
}

// hold makes room for so many strips, in one piece for the sake of huge pages.
// Each of those is touched by one thread, since two that meet in a new page both clear it.
func (t *triangle) hold(strips int) {
	const hugePage = 2 << 20 / 8
	rows := 0
	for strip := range strips {
		rows += t.end(strip)
	}
	all := sweep.NewVectors(rows, PanelCols)
	par.Do(t.threads, par.Pieces(len(all.Data), 4*hugePage), func(_, task int) {
		for at := task * 4 * hugePage; at < min((task+1)*4*hugePage, len(all.Data)); at += hugePage {
			all.Data[at] = 0
		}
	})
	for strip, from := 0, 0; strip < strips; strip, from = strip+1, from+t.end(strip) {
		t.held = append(t.held, all.Slice(from, from+t.end(strip), 0, PanelCols))
	}
}

func (t *triangle) strips() int { return par.Pieces(t.n, PanelCols) }

// end returns where the columns of a strip end, and so its rows.
func (t *triangle) end(strip int) int { return min((strip+1)*PanelCols, t.n) }

func (t *triangle) costly() bool { return 4*len(t.held) < 3*t.strips() }

func (t *triangle) workspace(width int) float64 {
	return 8*float64(width)*float64(3*t.n+PanelCols) + t.a.PanelBytes(min(t.n, PanelCols))
}

func (t *triangle) multiply(ctx context.Context, dst, x *block) error {
	if t.in == nil || t.in.Cols != x.Rows {
		t.in, t.out = matrix.NewDense[float64](t.n, x.Rows, nil), matrix.NewDense[float64](t.n, x.Rows, nil)
		t.shares = sweep.NewVectors(t.strips()*x.Rows, PanelCols)
	}
	sweep.Transpose(t.threads, t.in, x)
	clear(t.out.Data)
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	for strip := range t.strips() {
		if err := t.multiplyStrip(ctx, strip, dst, x); err != nil {
			return err
		}
	}
	t.filled = true
	par.Do(t.threads, t.strips(), func(_, strip int) {
		for i := strip * PanelCols; i < t.end(strip); i++ {
			for g, v := range t.out.Row(i) {
				dst.Data[g*dst.Stride+i] += v
			}
		}
	})
	return nil
}

func (t *triangle) multiplyStrip(ctx context.Context, strip int, dst, x *block) (err error) {
	left, right, width := strip*PanelCols, t.end(strip), x.Rows
	var panel Panel
	var held *block
	if strip < len(t.held) {
		held = t.held[strip]
	}
	if held == nil || !t.filled {
		if panel, err = t.a.Panel(span(left, right), &t.room); err != nil {
			return err
		}
	}
	own, skinny := x.Slice(0, width, left, right), &kernel.Active.Skinny
	share := func(tile int) *block { return t.shares.Slice(tile*width, (tile+1)*width, 0, right-left) }
	err = par.Try(ctx, t.threads, strip+1, func(_, tile int) error {
		sum, room := share(tile), held
		for g := range width {
			clear(sum.Row(g))
		}
		if held == nil {
			room, _ = t.pieces.Get().(*block)
			defer t.pieces.Put(room)
		}
		for from := tile * PanelCols; from < t.end(tile); from += PieceRows {
			to, at := min(from+PieceRows, t.end(tile)), from
			if held == nil {
				at = 0
			}
			piece := room.Slice(at, at+to-from, 0, right-left)
			if panel != nil {
				panel(piece, from)
			}
			entries, _ := kernel.DenseOf(piece)
			if out := t.out.Slice(from, to, 0, width); tile < strip {
				skinny.DotAxpy(out, own, sum, t.in.Slice(from, to, 0, width), entries, panel == nil)
			} else {
				skinny.Dot(out, entries, nil, own)
			}
		}
		return nil
	})
	for tile := range strip {
		for g, sum := 0, share(tile); g < width; g++ {
			blas.Axpy(1, sum.Row(g), dst.Row(g)[left:right])
		}
	}
	return err
}
