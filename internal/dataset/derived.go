package dataset

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// Change turns a block, whose first row is row first of the data, into one of
// float64 values with as many rows. It must not write to its input,
// and may run concurrently.
type Change interface {
	Change(b matrix.Block, first int) (matrix.Block, error)
}

// ChangeFunc is a [Change] that cannot be sent to remote rows.
type ChangeFunc func(b matrix.Block, first int) (matrix.Block, error)

// Change calls f.
func (f ChangeFunc) Change(b matrix.Block, first int) (matrix.Block, error) { return f(b, first) }

// Map returns the set of the changed rows, which are made anew in each pass.
func (d *Set) Map(change Change) *Set { return d.MapColumns(nil, change) }

// MapColumns is Map for a change whose blocks have only the given columns, or all for nil.
func (d *Set) MapColumns(columns []int, change Change) *Set {
	return &Set{
		Dataset: &mapped{pieces: pieces{Dataset: d.Dataset}, change: change, columns: columns}, rows: d.rows, fresh: !d.Again() && d.fresh,
		remote: d.remote, changes: append(slices.Clip(d.changes), change),
	}
}

type mapped struct {
	pieces
	change  Change
	columns []int
}

func (m *mapped) Schema() matrix.Schema {
	schema := pickSchema(m.Dataset.Schema(), m.columns)
	schema.Element = matrix.Float64
	return schema
}

func (m *mapped) Locate(row, column int) string {
	return m.Dataset.Locate(row, sourceOf(m.columns, column))
}

func (m *mapped) Next(ctx context.Context) (matrix.Block, error) {
	block, first, err := m.piece(ctx)
	if err != nil {
		return block, err
	}
	return m.change.Change(block, first)
}

func (m *mapped) Abilities() matrix.Abilities {
	inner := m.Dataset.Abilities()
	can := matrix.Abilities{Rewind: RewindWith(inner, m.restart), Spools: inner.Spools}
	if inner.Index != nil {
		can.Index, can.Labels, can.Slow = mappedIndex{inner.Index, m.Dataset.Schema(), m.change}, inner.Labels, inner.Slow
		can.Stored = inner.Stored
	}
	return can
}

// RewindWith returns the Rewind of a data set that wraps another, and that calls
// reset first. It is nil if the inner one's is.
func RewindWith(inner matrix.Abilities, reset func()) func() error {
	if inner.Rewind == nil {
		return nil
	}
	return func() error {
		reset()
		return inner.Rewind()
	}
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
	return m.change.Change(block, from)
}

// resumed delivers rows that were read ahead, and then the rest.
type resumed struct {
	matrix.Dataset
	ahead []matrix.Block
}

func (r *resumed) Next(ctx context.Context) (block matrix.Block, err error) {
	if len(r.ahead) == 0 {
		return r.Dataset.Next(ctx)
	}
	block, r.ahead = r.ahead[0], slices.Clone(r.ahead[1:]) // a copy, so that the block can be collected
	return block, nil
}

func (r *resumed) Abilities() matrix.Abilities {
	can := r.Dataset.Abilities()
	can.Rewind = RewindWith(can, func() { r.ahead = nil })
	return can
}
