// Package dataset owns the rows of a job. A solver asks a [Set] for the passes
// that it needs, and the set rewinds, holds, spools or sends away the work to
// give them within the memory.
package dataset

import (
	"cmp"
	"context"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Set is a stream's rows for the length of one call, whose account (see
// [run.Begin]) pays for what it holds and removes what it spools.
type Set struct {
	matrix.Dataset // where the rows come from now

	rows  int            // 0 while unknown
	fresh bool           // the next pass must not rewind
	all   matrix.Block   // every row, once they are held
	loans *scratch.Loans // nil unless they may be a mapping of a file

	remote  Remote   // nil for rows on this machine
	changes []Change // what the remote rows go through
}

// Open returns the set of a stream's rows, or the stream itself if it is a set.
func Open(ctx context.Context, stream matrix.Stream) (*Set, error) {
	return OpenWords(ctx, stream, false)
}

// OpenWords is [Open] for rows that, if words is set, may have nothing but labels.
func OpenWords(ctx context.Context, stream matrix.Stream, words bool) (*Set, error) {
	var source matrix.Dataset
	switch stream := stream.(type) {
	case nil:
		return nil, &matrix.ShapeError{Problem: "the stream is nil"}
	case *Set:
		return stream, nil
	case matrix.Dataset:
		source = stream
	default:
		source = plain{stream}
	}
	can := source.Abilities()
	d := &Set{Dataset: source, fresh: can.Rewind == nil}
	if can.InMemory {
		if _, err := d.Hold(ctx); err != nil {
			return nil, err
		}
		run.Bring(ctx, Bytes(d.all.Values))
	}
	return d, checkSchema(d.Schema(), words)
}

// Of returns the set of a block that is known to be valid, and is paid for.
// It leaves out the labels, which have no names here.
func Of(all matrix.Block) *Set {
	all.Labels = nil
	return held(matrix.Table{Block: all})
}

// With returns the set of other values, in memory, for the rows that d holds.
func (d *Set) With(values matrix.Matrix) *Set {
	table := d.table()
	table.Values = values
	return held(table)
}

func held(t matrix.Table) *Set { return &Set{Dataset: t.Stream(), all: t.Block} }

// Schema describes the rows. Their number is known after a pass at the latest.
func (d *Set) Schema() matrix.Schema {
	schema := d.Dataset.Schema()
	if index := d.Abilities().Index; index != nil {
		schema.Rows = index.Len()
	}
	if schema.Rows = cmp.Or(schema.Rows, d.rows); schema.Sparse && d.Held() != nil {
		schema.Stored = Stored(d.Held())
	}
	return schema
}

// Again reports whether another pass can follow the next without a copy of the rows.
func (d *Set) Again() bool { return d.remote != nil || d.Abilities().Rewind != nil }

// Held returns the values of all the rows if they are in memory, and otherwise nil.
func (d *Set) Held() matrix.Matrix { return d.all.Values }

// Remote returns nil unless the rows are elsewhere, where only [Reduce] reaches them.
func (d *Set) Remote() Remote { return d.remote }

// Repeat says, before a pass, that another is sure to follow. Rows that come
// only once are then spooled, as are sparse ones that are slow to read.
func (d *Set) Repeat(ctx context.Context) {
	switch can := d.Abilities(); {
	case !d.Again():
		d.spool(ctx)
	case can.Slow && can.Index != nil && d.Schema().Sparse:
		d.Dataset = newCopied(ctx, d.Dataset)
	}
}

func (d *Set) spool(ctx context.Context) {
	spool := NewSpool(ctx, d.Dataset)
	run.Defer(ctx, spool.Close)
	d.Dataset = spool
}

// Index returns random access to the rows. If the source has none, they are
// read to the end and spooled.
func (d *Set) Index(ctx context.Context) (matrix.Index, error) {
	if can := d.Abilities(); can.Index == nil {
		if err := d.Start(); err != nil {
			return nil, err
		}
		if !can.Spools {
			d.spool(ctx)
		}
		if err := drain(ctx, d.Dataset); err != nil {
			return nil, Locate(d, err)
		}
	}
	if index := d.Abilities().Index; index != nil {
		return index, d.count(index.Len())
	}
	return nil, &matrix.ShapeError{Problem: "the data set says that it spools, but has no index after a pass"}
}

// Start brings the rows back to the first, for a pass.
func (d *Set) Start() error {
	if d.fresh {
		d.fresh = false
		return nil
	}
	if rewind := d.Abilities().Rewind; rewind != nil {
		return rewind()
	}
	return &matrix.ShapeError{Problem: "the rows come only once and have been read, or their reader is closed"}
}

// Spent reports, after a pass, a stream that comes only once and gave no rows.
func (d *Set) Spent() error {
	if _, once := d.Dataset.(plain); once && d.rows == 0 {
		return matrix.ShapeErrorf("the data has no rows, or comes only once and was read before")
	}
	return nil
}

// plain is a stream that states nothing.
type plain struct{ matrix.Stream }

func (plain) Abilities() matrix.Abilities { return matrix.Abilities{} }
func (plain) Remarks() []matrix.Remark    { return nil }

func (p plain) Locate(row, column int) string {
	return matrix.Table{Names: p.Schema().Names}.Locate(row, column)
}
