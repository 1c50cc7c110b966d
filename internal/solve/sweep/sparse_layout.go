package sweep

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
)

// A panel is Width vectors, interleaved: a line for each row, or for each
// column. Its lines come in blocks, so that 16 bits can number them and a cache
// hold them. Each block starts with a line of zeros, for entries that only pad.
const (
	blockSpan  = 1 << 16 / kernel.LineStep // the lines that can be numbered
	blockLines = blockSpan - runLines
)

func blocksOf(n int) int { return par.Pieces(n, blockLines) }

// lineAt returns where a panel keeps line i.
func lineAt(i int) int { return Width * (i + i/blockLines + 1) }

// blockAt returns where a panel keeps the zeros that start a block.
func blockAt(block int) int { return Width * block * (blockLines + 1) }

func panelSize(n int) int { return lineAt(n-1) + Width }

// lineNumber returns the number of line i within its block.
func lineNumber(i int) uint16 { return uint16(i%blockLines+1) * kernel.LineStep }

// layout is a sparse matrix, arranged for many products. It is held twice, by
// rows and by columns, so that every product gathers: each thread writes lines
// of its own, and there are no partial sums to merge.
type layout struct {
	rows, cols side
	rounded    bool    // its values to float32, so it is only for rough products
	largest    float64 // the size of the largest entry
	end        func()  // gives its memory back
}

// side is the rows or the columns. With M for the entries, the matrix is
//
//	diag(rows.factor) (M - rows.offset cols.offsetᵀ) diag(cols.factor).
type side struct {
	length, entries int
	factor, offset  []float64 // nil for ones and for zeros
	strips          []strip
	memory          buffer // for its panel
}

// strip is a run of lines within one block, and the tiles that add to them.
type strip struct {
	from, to int
	tiles    [][]kernel.SparseTile // for each block of the other side
}

func (s *side) makeLists(other *side) {
	for i := range s.strips {
		s.strips[i].tiles = make([][]kernel.SparseTile, blocksOf(other.length))
	}
}

func (s *strip) add(block int, t kernel.SparseTile) {
	if len(t.Slices) > 0 {
		s.tiles[block] = append(s.tiles[block], t)
	}
}

// arrange builds the layout, if it fits.
func (o *Operator) arrange(ctx context.Context, s sample, spare float64) error {
	const task = "arranging the sparse matrix"
	heavy := len(o.sparse.heavy)
	entries := o.Stored() + o.rows*heavy
	least := 2 * s.bytes * float64(entries)
	l := &layout{rows: side{length: o.rows, entries: entries}, cols: side{length: o.cols, entries: entries, factor: o.factor, offset: o.offset}, rounded: s.rounded}
	before := func(i int) int { return o.sparse.Offsets[i] + i*heavy }
	l.rows.cut(min(entries/stripsWanted, tileEntries), blocksOf(o.cols), before)
	l.cols.cut(entries/stripsWanted, blocksOf(o.rows), func(j int) int {
		sampled, _ := slices.BinarySearch(s.columns, int32(j))
		return sampled * s.stride
	})
	// Each side has a panel and its lists of tiles, and the rows a factor and an offset.
	lists := len(l.rows.strips)*blocksOf(o.cols) + len(l.cols.strips)*blocksOf(o.rows)
	fixed := 8 * float64(panelSize(o.rows)+panelSize(o.cols)+3*lists+2*o.rows)
	widest := 0
	for _, strip := range l.rows.strips {
		widest = max(widest, before(strip.to)-before(strip.from))
	}
	buffers := 40 * float64(widest) // of a thread
	if spare -= fixed + buffers; least > spare || widest > mostSorted {
		return nil
	}
	if err := run.Check(ctx, task, fixed+buffers+least); err != nil {
		return err
	}
	b := builder{layout: l, o: o, common: s.common, arena: arena{limit: spare, chunk: int(min(least/64, 2<<20))}}
	if fits, err := b.build(ctx, run.Workers(ctx, o.threads, buffers)); !fits {
		return err
	}
	if o.offset != nil {
		l.rows.offset = slices.Repeat([]float64{1}, o.rows)
	}
	l.rows.factor = slices.Clone(o.source.block.Weights)
	for i, w := range l.rows.factor {
		l.rows.factor[i] = math.Sqrt(w)
	}
	account := run.Begin(ctx, 0)
	l.end = func() { run.End(account) }
	o.sparse.layout, o.packed, o.slab, o.sums = l, nil, nil, nil
	return run.Take(account, task, fixed+b.arena.used)
}

// Shed gives back what was drawn to arrange a sparse matrix, and reports whether
// there was any. A rough product must not be used afterwards.
func (o *Operator) Shed() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.sparse == nil || o.sparse.layout == nil {
		return false
	}
	end := o.sparse.layout.end
	o.sparse.layout = nil
	end()
	return true
}

// stripsWanted is the number of tasks that a product offers, at least.
const stripsWanted = 128

// cut makes strips of about so many entries, given those before each line. A
// strip is sorted with a count for each of its lines in each of the other blocks.
func (s *side) cut(entries, otherBlocks int, before func(line int) int) {
	entries += s.length / stripsWanted // a line costs about as much as an entry
	for from := 0; from < s.length; {
		most := min(s.length-from, blockLines-from%blockLines, tileEntries/otherBlocks+1)
		to := from + 1 + sort.Search(most-1, func(n int) bool { return before(from+n+1)-before(from)+n+1 >= entries })
		s.strips = append(s.strips, strip{from: from, to: to})
		from = to
	}
}
