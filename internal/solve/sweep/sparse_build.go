package sweep

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// tileEntries is about as many as a thread arranges at a time, in its cache.
const tileEntries = 1 << 17

// builder fills in the tiles of a layout: those of the rows from the matrix,
// and then those of the columns from those of the rows.
type builder struct {
	*layout
	o      *Operator
	common float64
	arena  arena
}

var errNoRoom = errors.New("the layout does not fit")

func (b *builder) build(ctx context.Context, threads int) (fits bool, err error) {
	b.rows.makeLists(&b.cols)
	b.cols.makeLists(&b.rows)
	packers := make([]packer, threads)
	for i := range packers {
		packers[i].arena, packers[i].rounds = &b.arena, b.rounded
	}
	err = par.Try(ctx, threads, len(b.rows.strips), func(worker, i int) error { return b.fillStrip(&packers[worker], &b.rows.strips[i]) })
	if err == nil {
		err = b.transpose(ctx, packers)
	}
	for i := range packers {
		b.largest = max(b.largest, packers[i].largest)
	}
	if errors.Is(err, errNoRoom) {
		return false, nil
	}
	return err == nil, err
}

// fillStrip makes the tiles of some rows: for each block of columns, one of the
// entries with the common value and one of the others.
func (b *builder) fillStrip(p *packer, s *strip) error {
	switch c := b.o.source.block.Slice(s.from, s.to).Values.(type) {
	case *matrix.CSR[float64]:
		load(b, p, c, s.from)
	case *matrix.CSR[float32]:
		load(b, p, c, s.from)
	}
	for _, part := range []*matrix.CSR[float64]{&p.same, &p.rest} {
		if err := p.packRows(s, part, b.common); err != nil {
			return err
		}
	}
	return nil
}

func load[T matrix.Float](b *builder, p *packer, c *matrix.CSR[T], first int) {
	if s := b.o.sparse; s.heavy != nil {
		split(&p.same, &p.rest, centreHeavy(&p.centred, c, s, first), b.common)
	} else {
		split(&p.same, &p.rest, c, b.common)
	}
}

// centreHeavy sets dst to the rows of c, the matrix's from first on, with a
// centred entry for each heavy column.
func centreHeavy[T matrix.Float](dst *matrix.CSR[float64], c *matrix.CSR[T], s *sparseData, first int) *matrix.CSR[float64] {
	*dst = matrix.CSR[float64]{Rows: c.Rows, Offsets: append(dst.Offsets[:0], 0), Indices: dst.Indices[:0], Values: dst.Values[:0]}
	for i := range c.Rows {
		indices, values := c.Row(i)
		for e, h := 0, 0; e < len(indices) || h < len(s.heavy); {
			if h == len(s.heavy) || e < len(indices) && int(indices[e]) < s.heavy[h] {
				dst.Indices, dst.Values = append(dst.Indices, indices[e]), append(dst.Values, float64(values[e]))
				e++
				continue
			}
			if e < len(indices) && int(indices[e]) == s.heavy[h] {
				e++
			}
			dst.Indices, dst.Values = append(dst.Indices, int32(s.heavy[h])), append(dst.Values, s.full.At(first+i, h)-s.centre[h])
			h++
		}
		dst.Offsets = append(dst.Offsets, len(dst.Indices))
	}
	return dst
}

func resized[T int | int32 | float64 | cursor](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// split parts c into the entries with the common value, of which only the
// indices are kept, and the rest.
func split[T matrix.Float](same, rest *matrix.CSR[float64], c *matrix.CSR[T], common float64) {
	first, n := c.Offsets[0], c.Stored()
	same.Rows, same.Offsets, same.Indices = c.Rows, resized(same.Offsets, c.Rows+1), resized(same.Indices, n)
	rest.Rows, rest.Offsets, rest.Indices, rest.Values = c.Rows, resized(rest.Offsets, c.Rows+1), resized(rest.Indices, n), resized(rest.Values, n)
	for i := range c.Rows {
		indices, values := c.Row(i)
		s, r := same.Offsets[i], rest.Offsets[i]
		s += splitRow(same.Indices[s:], rest.Indices[r:], rest.Values[r:], indices, values, math.Float64bits(common))
		same.Offsets[i+1], rest.Offsets[i+1] = s, c.Offsets[i+1]-first-s
	}
}

// splitRow writes each entry to both parts and moves on in one, because a
// branch could not be predicted. It returns the number of common values.
//
//go:noinline
func splitRow[T matrix.Float](same, rest []int32, restValues []float64, indices []int32, values []T, common uint64) (n int) {
	values, restValues = values[:len(indices)], restValues[:len(rest)]
	for e, j := range indices {
		v, step := float64(values[e]), 0
		same[n], rest[e-n], restValues[e-n] = j, j, v
		if math.Float64bits(v) == common {
			step = 1
		}
		n += step
	}
	return n
}

// batch is some tiles of the rows, of one kind and within one pair of blocks,
// that are transposed together.
type batch struct {
	rowBlock int
	strips   []strip // of the columns
	tiles    []*kernel.SparseTile
	entries  int
	turned   []kernel.SparseTile // one for each strip
}

func hasValues(t *kernel.SparseTile) bool { return t.Narrow != nil || t.Wide != nil }

func (b *builder) batches() (all []*batch) {
	for block, strips := 0, b.cols.strips; len(strips) > 0; block++ {
		count := slices.IndexFunc(strips, func(s strip) bool { return s.to == min((block+1)*blockLines, b.cols.length) }) + 1
		open := map[bool]*batch{}
		for _, s := range b.rows.strips {
			for t := range s.tiles[block] {
				tile := &s.tiles[block][t]
				to := open[hasValues(tile)]
				if to == nil || to.rowBlock != s.from/blockLines || to.entries >= 2*tileEntries {
					to = &batch{rowBlock: s.from / blockLines, strips: strips[:count]}
					open[hasValues(tile)], all = to, append(all, to)
				}
				to.tiles, to.entries = append(to.tiles, tile), to.entries+len(tile.Lines)
			}
		}
		strips = strips[count:]
	}
	return all
}

func (b *builder) transpose(ctx context.Context, packers []packer) error {
	batches := b.batches()
	err := par.Try(ctx, len(packers), len(batches), func(worker, i int) (err error) {
		batches[i].turned, err = packers[worker].packTransposed(batches[i].strips, batches[i].tiles)
		return err
	})
	for _, batch := range batches {
		for i, tile := range batch.turned {
			batch.strips[i].add(batch.rowBlock, tile)
		}
	}
	return err
}

// arena hands out zeros from a few large allocations, which get huge pages.
type arena struct {
	limit, used float64 // bytes
	chunk       int     // words

	mutex sync.Mutex
	free  []float64
}

// claim counts so many bytes, and reports whether they are within the limit.
func (a *arena) claim(bytes int) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.used += float64(bytes) * 9 / 8 // with what is left at the ends of chunks
	return a.used <= a.limit
}

// zerosFrom returns n values of a type that holds no pointers.
func zerosFrom[T kernel.Slice | uint16 | matrix.Float](a *arena, n int) []T {
	words := n*int(unsafe.Sizeof(*new(T)))/8 + 1
	if words > a.chunk/4 {
		return make([]T, n)
	}
	a.mutex.Lock()
	if len(a.free) < words {
		a.free = allocate(a.chunk)
	}
	zeros := unsafe.Slice((*T)(unsafe.Pointer(&a.free[0])), n)
	a.free = a.free[words:]
	a.mutex.Unlock()
	clear(zeros) // a fresh page that is read first faults twice, and stops the other threads
	return zeros
}
