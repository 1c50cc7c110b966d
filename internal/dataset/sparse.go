package dataset

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Sparse keeps sparse rows in a temporary file, and is their [matrix.Index]. The
// rows lie in pages, each with the narrowest indices and values that lose nothing:
// a count takes 3 bytes, where it takes 12 in memory.
type Sparse struct {
	schema matrix.Schema
	base   int32 // what the first column's index is stored as

	mutex sync.Mutex // of the writers
	store scratch.Store
	pages []page // rows that are in none are empty
}

// page is a run of rows.
type page struct {
	first, rows, entries  int
	ends, indices, values span
}

// A page ends with the row that brings it to pageEntries, or at pageRows.
const pageEntries, pageRows = 1 << 15, 1 << 13

// spares are buffers for a page as it is stored.
var spares = sync.Pool{New: func() any { return new([]byte) }}

func newSparse[T matrix.Float]() *Sparse {
	return &Sparse{schema: SchemaOf(&matrix.CSR[T]{Offsets: []int{0}})}
}

// putRows stores c as the rows from first on. It is safe for concurrent use.
func putRows[T matrix.Float](s *Sparse, first int, c *matrix.CSR[T]) error {
	buffer := spares.Get().(*[]byte)
	defer spares.Put(buffer)
	var ends []int32
	for from := 0; from < c.Rows; from += len(ends) {
		start, end := c.Offsets[from], c.Offsets[from]
		for ends = ends[:0]; from+len(ends) < c.Rows && len(ends) < pageRows && end-start < pageEntries; {
			end = c.Offsets[from+len(ends)+1]
			ends = append(ends, int32(end-start))
		}
		if end == start {
			continue
		}
		p := page{first: first + from, rows: len(ends), entries: end - start}
		*buffer, p.ends = appendIndices((*buffer)[:0], ends)
		*buffer, p.indices = appendIndices(*buffer, c.Indices[start:end])
		*buffer, p.values = appendValues(*buffer, c.Values[start:end])
		s.mutex.Lock()
		err := appendStore(&s.store, *buffer, &p.ends, &p.indices, &p.values)
		s.pages, s.schema.Stored = append(s.pages, p), s.schema.Stored+end-start
		s.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// finish ends the writing.
func (s *Sparse) finish(rows, cols int) error {
	s.schema.Rows, s.schema.Cols = rows, cols
	slices.SortFunc(s.pages, func(p, q page) int { return cmp.Compare(p.first, q.first) })
	return s.store.Finish()
}

// settle moves a finished store to a file unless it is tiny, and otherwise draws
// it: a data set may consist of thousands.
func settle(ctx context.Context, store *scratch.Store) error {
	const tiny = 1 << 16
	if store.Held() > tiny && store.Spill() == nil {
		return nil
	}
	return run.Take(ctx, holdTask, float64(store.Held()))
}

// Schema gives the size and the element type.
func (s *Sparse) Schema() matrix.Schema { return s.schema }

// Len returns the number of rows.
func (s *Sparse) Len() int { return s.schema.Rows }

// ReadRows returns any rows.
func (s *Sparse) ReadRows(from, to int, buffer *[]byte) (b matrix.Block, err error) {
	if s.schema.Element == matrix.Float32 {
		b.Values, err = readRows[float32](s, from, to, buffer)
	} else {
		b.Values, err = readRows[float64](s, from, to, buffer)
	}
	return b, err
}

// Offsets returns those of a range of rows, which tell their lengths at little cost.
func (s *Sparse) Offsets(from, to int) ([]int, error) {
	offsets, _, err := s.locate(from, to)
	return offsets, err
}

// Stored returns the entries of the pages that a range of rows lies in.
func (s *Sparse) Stored(from, to int) (entries int) {
	for n := s.pageOf(from); n < len(s.pages) && s.pages[n].first < to; n++ {
		entries += s.pages[n].entries
	}
	return entries
}

// pageOf returns the first page that ends after a row.
func (s *Sparse) pageOf(row int) int {
	return sort.Search(len(s.pages), func(n int) bool { return s.pages[n].first+s.pages[n].rows > row })
}

// excerpt is the entries that a page has of some rows.
type excerpt struct {
	*page
	skip, count int
}

func (s *Sparse) locate(from, to int) (offsets []int, parts []excerpt, err error) {
	buffer := spares.Get().(*[]byte)
	defer spares.Put(buffer)
	offsets = make([]int, to-from+1)
	var ends []int32
	for n := s.pageOf(from); n < len(s.pages) && s.pages[n].first < to; n++ {
		p := &s.pages[n]
		low, high := max(from-p.first, 0), min(to-p.first, p.rows)
		ends = slices.Grow(ends[:0], high-low+1)[:high-low+1]
		if ends[0] = 0; low == 0 {
			err = readSpan(&s.store, p.ends, 0, ends[1:], buffer)
		} else {
			err = readSpan(&s.store, p.ends, low-1, ends, buffer)
		}
		if err != nil {
			return nil, nil, err
		}
		for i, lengths := 0, offsets[p.first+low-from+1:]; i < high-low; i++ {
			lengths[i] = int(ends[i+1] - ends[i])
		}
		parts = append(parts, excerpt{p, int(ends[0]), int(ends[high-low] - ends[0])})
	}
	for i := range to - from {
		offsets[i+1] += offsets[i]
	}
	return offsets, parts, nil
}

func readRows[T matrix.Float](s *Sparse, from, to int, buffer *[]byte) (*matrix.CSR[T], error) {
	offsets, parts, err := s.locate(from, to)
	if err != nil {
		return nil, err
	}
	c := CarveSparse[T](buffer, s.schema.Cols, offsets)
	spare := spares.Get().(*[]byte)
	defer spares.Put(spare)
	at := 0
	for _, p := range parts {
		indices := c.Indices[at : at+p.count]
		if err := cmp.Or(readSpan(&s.store, p.indices, p.skip, indices, spare), readSpan(&s.store, p.values, p.skip, c.Values[at:at+p.count], spare)); err != nil {
			return nil, err
		}
		for t := 0; t < len(indices) && s.base != 0; t++ {
			indices[t] -= s.base
		}
		at += p.count
	}
	return c, nil
}

// CarveSparse returns rows with the given offsets, which start at 0. Their indices
// and values are still to be filled in, and lie in *buffer unless that is nil.
func CarveSparse[T matrix.Float](buffer *[]byte, cols int, offsets []int) *matrix.CSR[T] {
	c := &matrix.CSR[T]{Rows: len(offsets) - 1, Cols: cols, Offsets: offsets}
	n := c.Stored()
	if buffer == nil {
		c.Indices, c.Values = scratch.Make[int32](n), scratch.Make[T](n)
		return c
	}
	if size := (4+scratch.SizeOf[T]())*n + 128; cap(*buffer) < size { // the next rows may be a little longer
		scratch.Carve(buffer, size+size/8)
	}
	room := scratch.Carve(buffer, 4*n, scratch.SizeOf[T]()*n)
	c.Indices, c.Values = scratch.As[int32](room[0]), scratch.As[T](room[1])
	return c
}

// SparseWriter makes a [Sparse] of rows that come in order.
type SparseWriter[T matrix.Float] struct {
	out     *Sparse
	pending sparseStore[T] // too few for a page
	written int
}

// NewSparseWriter returns a writer whose file ends with the account of ctx.
func NewSparseWriter[T matrix.Float](ctx context.Context) *SparseWriter[T] {
	w := newSparseWriter[T]()
	run.Defer(ctx, w.out.store.Close)
	return w
}

func newSparseWriter[T matrix.Float]() *SparseWriter[T] {
	return &SparseWriter[T]{out: newSparse[T](), pending: sparseStore[T]{Offsets: []int{0}}}
}

// Add appends rows, whose indices rise.
func (w *SparseWriter[T]) Add(c *matrix.CSR[T]) error {
	if c.Stored() >= pageEntries/2 {
		return cmp.Or(w.flush(), w.put(c))
	}
	if w.pending.add(c); len(w.pending.Values) < pageEntries/2 && w.pending.Rows < pageRows {
		return nil
	}
	return w.flush()
}

func (w *SparseWriter[T]) put(c *matrix.CSR[T]) error {
	w.written += c.Rows
	return putRows(w.out, w.written-c.Rows, c)
}

func (w *SparseWriter[T]) flush() error {
	defer w.pending.reset()
	return w.put((*matrix.CSR[T])(&w.pending))
}

// Finish returns the rows, which have cols columns, of which the first was
// given the index base.
func (w *SparseWriter[T]) Finish(ctx context.Context, cols, base int) (*Sparse, error) {
	w.out.base = int32(base)
	if err := w.finish(cols); err != nil {
		return nil, err
	}
	return w.out, settle(ctx, &w.out.store)
}

func (w *SparseWriter[T]) rows() *Sparse { return w.out }

func (w *SparseWriter[T]) finish(cols int) error {
	err := w.flush()
	w.pending = sparseStore[T]{}
	return cmp.Or(err, w.out.finish(w.written, cols))
}
