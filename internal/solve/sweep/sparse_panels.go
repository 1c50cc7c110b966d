package sweep

import (
	"context"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// byLayout is scale times any product with an arranged matrix.
func byLayout[F matrix.Float](ctx context.Context, o *Operator, p Product, dst, x *matrix.Dense[F], scale float64) error {
	l := o.sparse.layout
	here, there := panelOf[F](o, &l.cols), panelOf[F](o, &l.rows)
	if p == Backward || p == Outer {
		here, there = there, here
	}
	for g := 0; g < x.Rows; g += Width {
		from, to := here, there
		totals, err := from.enter(ctx, x.Slice(g, g+Width, 0, x.Cols))
		if err == nil && (p == Gram || p == Outer) {
			if err = to.gather(ctx, from); err == nil {
				totals, err = to.turn(ctx, totals)
			}
			from, to = to, from
		}
		if err == nil {
			err = to.gather(ctx, from)
		}
		if err == nil {
			err = to.leave(ctx, dst.Slice(g, g+Width, 0, dst.Cols), totals, scale)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// panel is the vectors over one side, on their way through a product.
type panel[F matrix.Float] struct {
	*side
	threads int
	lines   []F
	spare   []F // as many again, which only float32 has room and a use for
}

func panelOf[F matrix.Float](o *Operator, s *side) *panel[F] {
	size := panelSize(s.length)
	all := unsafe.Slice((*F)(unsafe.Pointer(&s.memory.take(size)[0])), 8*size/int(unsafe.Sizeof(F(0))))
	for at := 0; at < len(all); at += size {
		for block := range blocksOf(s.length) {
			clear(all[at+blockAt(block):][:Width])
		}
	}
	p := &panel[F]{side: s, threads: o.threads, lines: all[:size]}
	if len(all) > size {
		p.spare = all[size:]
	}
	return p
}

// runLines divides blockLines. So many lines stay in the first-level cache.
const runLines = 256

var unitFactors, zeroOffsets = slices.Repeat([]float64{1}, runLines), make([]float64, runLines)

// lineRun is some lines of a panel, from one on, with their factors and offsets.
type lineRun[F matrix.Float] struct {
	*matrix.Dense[F]
	from           int
	factor, offset []float64
}

// turn sets the lines to diag(factor) (lines - offset totalsᵀ), and returns
// offsetᵀ times that.
func (r lineRun[F]) turn(totals [Width]float64) [Width]F {
	var shifts [Width]F
	for g, total := range totals {
		shifts[g] = F(-total)
	}
	return kernel.TurnLines(&kernel.Active.Sliced, r.Data, r.factor, r.offset, shifts)
}

func (r lineRun[F]) of(vectors *matrix.Dense[F]) *matrix.Dense[F] {
	return vectors.Slice(0, Width, r.from, r.from+r.Rows)
}

// eachRun visits all the lines, and returns the sum of what the visits return.
func (p *panel[F]) eachRun(ctx context.Context, visit func(r lineRun[F]) [Width]F) (sum [Width]float64, err error) {
	const partRuns = 8
	totals := make([][Width]F, (p.length+runLines-1)/runLines)
	err = par.Try(ctx, p.threads, (len(totals)+partRuns-1)/partRuns, func(_, part int) error {
		lines := matrix.Dense[F]{Cols: Width, Stride: Width}
		for i := part * partRuns; i < min((part+1)*partRuns, len(totals)); i++ {
			from, n := i*runLines, min(runLines, p.length-i*runLines)
			lines.Rows, lines.Data = n, p.lines[lineAt(from):][:Width*n]
			r := lineRun[F]{&lines, from, unitFactors[:n], zeroOffsets[:n]}
			if p.factor != nil {
				r.factor = p.factor[from:][:n]
			}
			if p.offset != nil {
				r.offset = p.offset[from:][:n]
			}
			totals[i] = visit(r)
		}
		return nil
	})
	for i := range totals {
		for g, total := range totals[i] {
			sum[g] += float64(total)
		}
	}
	return sum, err
}

// enter sets the panel to diag(factor) x, and returns offsetᵀ times that.
func (p *panel[F]) enter(ctx context.Context, x *matrix.Dense[F]) ([Width]float64, error) {
	return p.eachRun(ctx, func(r lineRun[F]) [Width]F {
		transposeRun(r.Dense, r.of(x))
		return r.turn([Width]float64{})
	})
}

// leave sets dst = scale diag(factor) (panel - offset totalsᵀ).
func (p *panel[F]) leave(ctx context.Context, dst *matrix.Dense[F], totals [Width]float64, scale float64) error {
	_, err := p.eachRun(ctx, func(r lineRun[F]) (none [Width]F) {
		r.turn(totals)
		blas.Scale(F(scale), r.Data)
		transposeRun(r.of(dst), r.Dense)
		return none
	})
	return err
}

// turn is leave and then enter, in place.
func (p *panel[F]) turn(ctx context.Context, totals [Width]float64) ([Width]float64, error) {
	if p.factor == nil && p.offset == nil {
		return [Width]float64{}, nil
	}
	return p.eachRun(ctx, func(r lineRun[F]) [Width]F {
		if out := r.turn(totals); p.factor == nil {
			return out
		}
		return r.turn([Width]float64{})
	})
}

func transposeRun[F matrix.Float](dst, src *matrix.Dense[F]) {
	if src.Rows%Width == 0 && src.Cols%Width == 0 {
		kernel.For[F](kernel.Active).Transpose(dst, src)
		return
	}
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Row(j)[i] = v
		}
	}
}

// gather sets the panel to the product of the entries with the other side's.
// Long sums in float32 are made in stages, which keeps their errors small.
//
// Each line takes its tiles in a fixed order, so the result does not depend on
// how the strips are dealt out. A thread takes many at once, because they can
// share each block of the other side while it is in the cache.
func (p *panel[F]) gather(ctx context.Context, other *panel[F]) error {
	const stage = 4 // blocks
	tasks, blocks := min(2*p.threads, len(p.strips)), blocksOf(other.length)
	return par.Try(ctx, p.threads, tasks, func(_, task int) error {
		strips := p.strips[len(p.strips)*task/tasks : len(p.strips)*(task+1)/tasks]
		from, to := lineAt(strips[0].from), lineAt(strips[len(strips)-1].to-1)+Width
		for first := 0; first < blocks && ctx.Err() == nil; first += stage {
			sums, staged := p.lines, first > 0 && p.spare != nil
			if staged {
				sums = p.spare
			}
			for block := first; block < min(first+stage, blocks); block++ {
				other.addBlock(sums, strips, block, block == 0 || staged && block == first)
			}
			if staged {
				blas.Axpy(1, p.spare[from:to], p.lines[from:to])
			}
		}
		return ctx.Err()
	})
}

func (p *panel[F]) block(i int) []F {
	return p.lines[min(blockAt(i), len(p.lines)):min(blockAt(i+1), len(p.lines))]
}

// addBlock adds the product of some strips with a block of the panel to sums,
// or if afresh to zeros. Meanwhile it fetches the next block, if that has more
// entries than lines: in order that is several times as fast as at random.
func (p *panel[F]) addBlock(sums []F, strips []strip, block int, afresh bool) {
	next, left := p.block(block+1), entriesIn(strips, block)
	if len(next) > 0 && min(left, entriesIn(strips, block+1)) < len(next)/Width {
		next = nil
	}
	for _, s := range strips {
		if afresh {
			clear(sums[lineAt(s.from):][:Width*(s.to-s.from)])
		}
		for t := range s.tiles[block] {
			tile := &s.tiles[block][t]
			share := len(next) * len(tile.Lines) / left
			kernel.MultiplyTile(&kernel.Active.Sliced, sums[blockAt(s.from/blockLines):], tile, p.block(block), next[:share])
			next, left = next[share:], left-len(tile.Lines)
		}
	}
}

func entriesIn(strips []strip, block int) (n int) {
	for _, s := range strips {
		for t := range s.tiles[block] {
			n += len(s.tiles[block][t].Lines)
		}
	}
	return n
}
