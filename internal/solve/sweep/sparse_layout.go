package sweep

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// A panel is Width vectors, interleaved: a line for each row, or for each
// column. Its lines come in blocks, so that 16 bits can number them and a cache
// hold them. Each block starts with a line of zeros, for entries that only pad.
const blockLines = 1 << 14

func blocksOf(n int) int { return (n + blockLines - 1) / blockLines }

// lineAt returns where a panel keeps line i.
func lineAt(i int) int { return Width * (i + i/blockLines + 1) }

// blockAt returns where a panel keeps the zeros that start a block.
func blockAt(block int) int { return Width * block * (blockLines + 1) }

func panelSize(n int) int { return lineAt(n-1) + Width }

// lineNumber returns the number of line i within its block.
func lineNumber(i int) uint16 { return uint16(i%blockLines + 1) }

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
	length         int
	factor, offset []float64 // nil for ones and for zeros
	strips         []strip
	memory         buffer // for its panel
}

// strip is a run of lines within one block, and the tiles that add to them.
type strip struct {
	from, to int
	tiles    [][]kernel.SparseTile // for each block of the other side
}

func (s *strip) add(block int, t kernel.SparseTile) {
	if len(t.Slices) > 0 {
		s.tiles[block] = append(s.tiles[block], t)
	}
}

// Prepare arranges a sparse matrix for about so many exact products of Width
// vectors, if that pays and takes at most spare bytes, which it draws from the
// ledger. Otherwise products go on reading the matrix where it lies.
func (o *Operator) Prepare(ctx context.Context, products int, spare float64) error {
	return o.prepare(ctx, products, false, spare)
}

func (o *Operator) prepare(ctx context.Context, products int, rough bool, spare float64) error {
	const smallest = 1 << 19 // entries
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.sparse == nil || o.sparse.layout != nil || o.Stored() < smallest {
		return nil
	}
	s := o.sample()
	rough = rough && o.suitsFloat32(s.largest)
	// Values of float64 would make a rough product wait on memory. It is better
	// to round them, and to leave the few exact products to the matrix itself,
	// unless that is wide and so slow.
	if rough && s.bytes > 6 && o.rows >= o.cols {
		s.rounded, s.bytes = true, 6
	}
	if !o.pays(s, products, rough) {
		return nil
	}
	return o.arrange(ctx, s, spare)
}

// pays reports whether a layout saves more time than it takes to build. The
// figures are nanoseconds on two cores with AVX2; only their ratios matter.
func (o *Operator) pays(s sample, products int, rough bool) bool {
	entries, rows, cols := float64(o.Stored()), float64(o.rows), float64(o.cols)
	if entries < rows*cols/blockLines {
		return false // most lines of a tile would be empty
	}
	asItLies := 2*entries + 60*cols
	if cols > rows {
		asItLies += 60 * cols
	}
	single := (0.7+0.06*s.bytes)*entries + 9*(rows+cols)
	each := 1.5 * single
	if s.rounded {
		each = asItLies
	}
	if rough {
		each = single + each/4 // for the check
	}
	return float64(products)*(asItLies-each) > (4+1.2*s.bytes)*entries
}

// arrange builds the layout, if it fits.
func (o *Operator) arrange(ctx context.Context, s sample, spare float64) (err error) {
	heavy := len(o.sparse.heavy)
	entries := o.Stored() + o.rows*heavy
	// Each side has a panel, and the rows a factor and an offset.
	fixed := 8 * float64(panelSize(o.rows)+panelSize(o.cols)+2*o.rows)
	least := 2 * s.bytes * float64(entries)
	l := &layout{rows: side{length: o.rows}, cols: side{length: o.cols, factor: o.factor, offset: o.offset}, rounded: s.rounded}
	before := func(i int) int { return o.sparse.Offsets[i] + i*heavy }
	l.rows.cut(min(entries/stripsWanted, tileEntries), blocksOf(o.cols), before)
	l.cols.cut(entries/stripsWanted, blocksOf(o.rows), func(j int) int {
		sampled, _ := slices.BinarySearch(s.columns, int32(j))
		return sampled * s.stride
	})
	// A thread's buffers take some 40 bytes for each entry of a strip.
	var buffers float64
	for _, s := range l.rows.strips {
		buffers = max(buffers, 40*float64(before(s.to)-before(s.from)))
	}
	if spare = min(spare, float64(run.Free(ctx))) - fixed - buffers; least > spare {
		return nil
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
	return run.Take(account, "arranging the sparse matrix", fixed+b.arena.used)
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

// sample describes entries at even steps through a matrix.
type sample struct {
	stride  int
	columns []int32 // in rising order
	common  float64 // the value of most entries, or NaN
	largest float64 // in size
	bytes   float64 // that an entry takes in a tile
	rounded bool    // if its value is rounded to float32
}

func (o *Operator) sample() sample {
	if c, ok := o.source.block.Values.(*matrix.CSR[float32]); ok {
		return sampleOf(c)
	}
	return sampleOf(o.source.block.Values.(*matrix.CSR[float64]))
}

func sampleOf[T matrix.Float](c *matrix.CSR[T]) sample {
	const size = 1 << 12
	s := sample{stride: c.Stored()/size | 1, common: math.NaN(), bytes: 2}
	var values []float64
	for e := c.Offsets[0]; e < c.Offsets[c.Rows]; e += s.stride {
		s.columns, values = append(s.columns, c.Indices[e]), append(values, float64(c.Values[e]))
	}
	slices.Sort(s.columns)
	slices.Sort(values)
	// Counts are mostly ones. Entries with one value need not store it, which
	// pays for cutting each row in two if they are two thirds of all. The kernels
	// multiply by it last, which an extreme value could not bear.
	others, median := slices.Clone(values), values[len(values)/2]
	if others = slices.DeleteFunc(others, func(v float64) bool { return v == median }); 3*len(others) <= len(values) && math.Abs(math.Logb(median)) < 30 {
		s.common = median
	} else {
		others = values
	}
	each, _ := describe(others)
	_, s.largest = describe(values)
	s.bytes += float64(each*len(others)) / float64(len(values))
	return s
}

// stripsWanted is the number of tasks that a product offers, at least.
const stripsWanted = 128

// cut makes strips of about so many entries, given those before each line.
func (s *side) cut(entries, otherBlocks int, before func(line int) int) {
	entries += s.length / stripsWanted // a line costs about as much as an entry
	for from := 0; from < s.length; {
		most := min(s.length-from, blockLines-from%blockLines, tileEntries/otherBlocks+1)
		to := from + 1 + sort.Search(most-1, func(n int) bool { return before(from+n+1)-before(from)+n+1 >= entries })
		s.strips = append(s.strips, strip{from, to, make([][]kernel.SparseTile, otherBlocks)})
		from = to
	}
}
