package dataset

import (
	"context"
	"errors"
	"reflect"

	"github.com/eckart-go/eckart/matrix"
)

// ErrNoRewind is the answer of a wrapped stream that cannot start again.
var ErrNoRewind = errors.New("the stream cannot be read a second time")

// Rewind starts a stream again.
func Rewind(stream matrix.Stream) error {
	if rewinder, ok := stream.(matrix.Rewinder); ok {
		return rewinder.Rewind()
	}
	return ErrNoRewind
}

// CanRewind reports whether a stream, under any wrappers of this package, can
// start again.
func CanRewind(stream matrix.Stream) bool {
	if w, ok := stream.(interface{ canRewind() bool }); ok {
		return w.canRewind()
	}
	_, ok := stream.(matrix.Rewinder)
	return ok
}

// wrapper passes on the abilities of a stream that need no change.
type wrapper struct{ inner matrix.Stream }

func (w wrapper) Schema() matrix.Schema         { return w.inner.Schema() }
func (w wrapper) Locate(row, column int) string { return Place(w.inner, row, column) }
func (w wrapper) canRewind() bool               { return CanRewind(w.inner) }

// resumed delivers rows that were read ahead, and then the rest.
type resumed struct {
	wrapper
	head matrix.Block
}

func (r *resumed) Next(ctx context.Context) (matrix.Block, error) {
	if head := r.head; head.Len() > 0 {
		r.head = matrix.Block{}
		return head, nil
	}
	return r.inner.Next(ctx)
}

func (r *resumed) Rewind() error {
	r.head = matrix.Block{}
	return Rewind(r.inner)
}

func (r *resumed) Index() matrix.Index {
	if r.head.Len() > 0 {
		return nil
	}
	return IndexOf(r.inner)
}

// tableStream is what [matrix.Table.Stream] returns.
type tableStream interface {
	matrix.Stream
	matrix.Rewinder
	matrix.Indexer
	matrix.Loader
}

type inMemory struct {
	tableStream
	schema matrix.Schema
	origin matrix.Stream
}

// InMemory returns a stream of all, which holds every row of origin, that
// keeps origin's names, element type and places.
func InMemory(origin matrix.Stream, all matrix.Block) matrix.Stream {
	schema := origin.Schema()
	schema.Rows = all.Len()
	if all.Labels == nil {
		schema.LabelNames = nil
	}
	return inMemory{matrix.Table{Block: all}.Stream().(tableStream), schema, origin}
}

// IsInMemory reports whether a stream is one of rows that are held in memory.
func IsInMemory(stream matrix.Stream) bool {
	_, held := stream.(inMemory)
	return held || reflect.TypeOf(stream) == reflect.TypeOf(matrix.Table{}.Stream())
}

func (m inMemory) Schema() matrix.Schema         { return m.schema }
func (m inMemory) Locate(row, column int) string { return Place(m.origin, row, column) }

// Change turns a block, whose first row is row first of the data, into another
// with as many rows. It must not write to its input, and may run concurrently.
type Change func(b matrix.Block, first int) (matrix.Block, error)

// Wrapped is a stream that has the abilities of the one inside it, if that has them.
type Wrapped interface {
	matrix.Stream
	matrix.Rewinder
	matrix.Indexer
	matrix.Locator
}

// Map returns a stream of the changed blocks of stream, which schema describes.
func Map(stream matrix.Stream, schema matrix.Schema, change Change) Wrapped {
	return &mapped{wrapper: wrapper{stream}, schema: schema, change: change}
}

type mapped struct {
	wrapper
	schema matrix.Schema
	change Change
	first  int
}

func (m *mapped) Schema() matrix.Schema {
	schema := m.schema
	schema.Rows = m.inner.Schema().Rows
	return schema
}

func (m *mapped) Next(ctx context.Context) (matrix.Block, error) {
	block, err := next(ctx, m.inner, m.inner.Schema(), false)
	if err != nil {
		return block, err
	}
	m.first += block.Len()
	return m.change(block, m.first-block.Len())
}

func (m *mapped) Rewind() error {
	m.first = 0
	return Rewind(m.inner)
}

func (m *mapped) Index() matrix.Index {
	if index := IndexOf(m.inner); index != nil {
		return mappedIndex{index, m.inner.Schema(), m.change}
	}
	return nil
}

type mappedIndex struct {
	matrix.Index
	schema matrix.Schema
	change Change
}

func (m mappedIndex) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	block, err := m.Index.ReadRows(from, to, scratch)
	if err == nil {
		err = checkBlock(m.schema, block, false)
	}
	if err != nil {
		return block, err
	}
	return m.change(block, from)
}
