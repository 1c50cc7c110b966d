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
			totals, err = to.gatherAndTurn(ctx, from, totals)
			from, to = to, from
		}
		if err == nil {
			err = to.gather(ctx, from, func(int) {})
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

// runLines is so many lines as stay in the first-level cache.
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

// runs visits some lines of one block, and returns the sum of what the visits return.
func (p *panel[F]) runs(from, to int, visit func(r lineRun[F]) [Width]F) (sum [Width]float64) {
	lines := matrix.Dense[F]{Cols: Width, Stride: Width}
	for ; from < to; from += runLines {
		n := min(runLines, to-from)
		lines.Rows, lines.Data = n, p.lines[lineAt(from):][:Width*n]
		r := lineRun[F]{&lines, from, unitFactors[:n], zeroOffsets[:n]}
		if p.factor != nil {
			r.factor = p.factor[from:][:n]
		}
		if p.offset != nil {
			r.offset = p.offset[from:][:n]
		}
		for g, total := range visit(r) {
			sum[g] += float64(total)
		}
	}
	return sum
}

func sumOf(parts [][Width]float64) (sum [Width]float64) {
	for i := range parts {
		blas.Axpy(1, parts[i][:], sum[:])
	}
	return sum
}

// eachRun is runs for all the lines.
func (p *panel[F]) eachRun(ctx context.Context, visit func(r lineRun[F]) [Width]F) ([Width]float64, error) {
	const partLines = 9 * runLines // which divides blockLines
	totals := make([][Width]float64, par.Pieces(p.length, partLines))
	err := par.Try(ctx, p.threads, len(totals), func(_, part int) error {
		totals[part] = p.runs(part*partLines, min((part+1)*partLines, p.length), visit)
		return nil
	})
	return sumOf(totals), err
}

// enter sets the panel to diag(factor) x, and returns offsetᵀ times that.
func (p *panel[F]) enter(ctx context.Context, x *matrix.Dense[F]) ([Width]float64, error) {
	return p.eachRun(ctx, func(r lineRun[F]) [Width]F {
		transpose(r.Dense, r.of(x))
		return r.turn([Width]float64{})
	})
}

// leave sets dst = scale diag(factor) (panel - offset totalsᵀ).
func (p *panel[F]) leave(ctx context.Context, dst *matrix.Dense[F], totals [Width]float64, scale float64) error {
	_, err := p.eachRun(ctx, func(r lineRun[F]) (none [Width]F) {
		r.turn(totals)
		blas.Scale(F(scale), r.Data)
		transpose(r.of(dst), r.Dense)
		return none
	})
	return err
}

// gatherAndTurn is gather, leave and enter, in place. Each strip is turned while
// it is still in the cache.
func (p *panel[F]) gatherAndTurn(ctx context.Context, other *panel[F], totals [Width]float64) ([Width]float64, error) {
	turned := make([][Width]float64, len(p.strips))
	err := p.gather(ctx, other, func(i int) {
		if p.factor == nil && p.offset == nil {
			return
		}
		turned[i] = p.runs(p.strips[i].from, p.strips[i].to, func(r lineRun[F]) [Width]F {
			if out := r.turn(totals); p.factor == nil {
				return out
			}
			return r.turn([Width]float64{})
		})
	})
	return sumOf(turned), err
}

// gather sets the panel to the product of the entries with the other side's, and
// calls done for each strip that is complete. Long sums in float32 are made in
// stages, which keeps their errors small.
//
// Each line takes its tiles in a fixed order, so the result does not depend on
// how the strips are dealt out. A thread takes many at once, because they can
// share each block of the other side while it is in the cache.
func (p *panel[F]) gather(ctx context.Context, other *panel[F], done func(strip int)) error {
	const stage = 4 // blocks
	tasks, blocks := p.tasks(other), blocksOf(other.length)
	return par.Try(ctx, p.threads, tasks, func(_, task int) error {
		first := len(p.strips) * task / tasks
		strips := p.strips[first : len(p.strips)*(task+1)/tasks]
		for block := 0; block < blocks && ctx.Err() == nil; block++ {
			sums, staged := p.lines, block >= stage && p.spare != nil
			if staged {
				sums = p.spare
			}
			next := other.after(block, strips)
			for i, s := range strips {
				if block == 0 || staged && block%stage == 0 {
					clear(linesOf(sums, s))
				}
				ahead := &next
				if block == 0 && i+1 < len(strips) && p.length >= other.length { // the longer panel is the colder
					ahead = &fetch[F]{linesOf(sums, strips[i+1]), entriesIn(strips[i:i+1], 0)}
				}
				for t := range s.tiles[block] {
					tile := &s.tiles[block][t]
					kernel.MultiplyTile(&kernel.Active.Sliced, sums[blockAt(s.from/blockLines):], tile, other.block(block), ahead.share(tile))
				}
				if staged && (block+1 == blocks || (block+1)%stage == 0) {
					blas.Axpy(1, linesOf(sums, s), linesOf(p.lines, s))
				}
				if block+1 == blocks {
					done(first + i)
				}
			}
		}
		return ctx.Err()
	})
}

// tasks returns into how many runs gather cuts the strips. It is best that a run's
// lines stay in the cache beside a block of the other side. But each run fetches all
// of that side, so it must have several entries for each line there.
func (p *panel[F]) tasks(other *panel[F]) int {
	const cachedLines, entriesPerLine = blockLines * 3 / 4, 8
	wanted := min(p.length/cachedLines, p.entries/other.length/entriesPerLine)
	return min(kernel.RoundUp(max(wanted, 2*p.threads), p.threads), len(p.strips))
}

func linesOf[F matrix.Float](panel []F, s strip) []F {
	return panel[lineAt(s.from):][:Width*(s.to-s.from)]
}

func (p *panel[F]) block(i int) []F {
	return p.lines[min(blockAt(i), len(p.lines)):min(blockAt(i+1), len(p.lines))]
}

// fetch is lines to draw into the cache, over the time that some entries take.
type fetch[F matrix.Float] struct {
	lines   []F
	entries int
}

// share takes off the lines that go with a tile.
func (f *fetch[F]) share(t *kernel.SparseTile) []F {
	part := f.lines[:int64(len(f.lines))*int64(len(t.Lines))/int64(f.entries)]
	f.lines, f.entries = f.lines[len(part):], f.entries-len(t.Lines)
	return part
}

// after returns the block after one, if some strips have more entries there than
// it has lines: fetching it in order is several times as fast as at random.
func (p *panel[F]) after(block int, strips []strip) fetch[F] {
	next := fetch[F]{p.block(block + 1), entriesIn(strips, block)}
	if len(next.lines) > 0 && min(next.entries, entriesIn(strips, block+1)) < len(next.lines)/Width {
		next.lines = nil
	}
	return next
}

func entriesIn(strips []strip, block int) (n int) {
	for _, s := range strips {
		for t := range s.tiles[block] {
			n += len(s.tiles[block][t].Lines)
		}
	}
	return n
}
