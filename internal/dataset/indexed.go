package dataset

import (
	"context"
	"errors"
	"io"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Rows is random access to some rows, as [matrix.Abilities] describes it.
type Rows struct {
	Index   matrix.Index
	Labels  func(from, to int) ([][]string, error) // nil if there are none
	Stored  func(from, to int) int                 // nil if that is not known
	Slow    bool
	Threads int // for loading them all
	// Load, if not nil, returns all the values more cheaply than the index does.
	// It draws them from ctx, or returns errors.ErrUnsupported.
	Load func(ctx context.Context) (matrix.Matrix, error)
}

// Indexed is the stream of rows that can be read in any order.
type Indexed struct {
	rows   Rows
	schema matrix.Schema
	next   int
	buffer []byte
}

// NewIndexed returns the stream of the rows that a schema describes.
func NewIndexed(schema matrix.Schema, rows Rows) *Indexed {
	schema.Rows = rows.Index.Len()
	return &Indexed{rows: rows, schema: schema}
}

// Schema describes the rows.
func (x *Indexed) Schema() matrix.Schema { return x.schema }

// Next returns the next rows.
func (x *Indexed) Next(context.Context) (b matrix.Block, err error) {
	if x.next == x.schema.Rows {
		x.buffer = nil
		return b, io.EOF
	}
	from := x.next
	x.next = Cut(x.rows.Stored, from, min(x.schema.Rows, from+SegmentRows(int(rowEntries(x.schema))/2)), 1<<17)
	if b, err = x.rows.Index.ReadRows(from, x.next, &x.buffer); err == nil && x.rows.Labels != nil {
		b.Labels, err = x.rows.Labels(from, x.next)
	}
	return b, err
}

// Abilities has all but InMemory.
func (x *Indexed) Abilities() matrix.Abilities {
	return matrix.Abilities{
		Rewind: func() error { x.next = 0; return nil },
		Index:  x.rows.Index, Labels: x.rows.Labels, Stored: x.rows.Stored, Slow: x.rows.Slow, Load: x.load,
	}
}

func (x *Indexed) load(ctx context.Context, limit int64) (b matrix.Block, err error) {
	if x.schema.Sparse && x.schema.Stored == 0 && x.rows.Load == nil {
		return b, errors.ErrUnsupported
	}
	ctx = run.Begin(ctx, limit)
	defer run.End(ctx)
	size := SchemaBytes(x.schema)
	if x.rows.Labels != nil {
		text, err := x.labelBytes(ctx)
		if err == nil {
			err = run.Afford(ctx, holdTask, size+text)
		}
		if err == nil {
			err = run.Take(ctx, holdTask, text)
		}
		if err == nil {
			b.Labels, err = x.rows.Labels(0, x.schema.Rows)
		}
		if err != nil {
			return matrix.Block{}, err
		}
	}
	if err := run.Afford(ctx, holdTask, size); err != nil {
		return matrix.Block{}, err
	}
	if x.rows.Load != nil {
		if b.Values, err = x.rows.Load(ctx); !errors.Is(err, errors.ErrUnsupported) {
			return b, err
		}
	}
	values, err := (&Set{Dataset: plainPlaces{x}}).values(ctx, x.rows.Threads, x.schema.Stored)
	values.Labels = b.Labels
	return values, err
}

func (x *Indexed) labelBytes(ctx context.Context) (size float64, err error) {
	const step = 1 << 13
	for from := 0; from < x.schema.Rows && err == nil && ctx.Err() == nil; from += step {
		var columns [][]string
		columns, err = x.rows.Labels(from, min(from+step, x.schema.Rows))
		for _, column := range columns {
			size += TextBytes(column)
		}
	}
	return size, errors.Join(err, ctx.Err())
}

// plainPlaces leaves it to the caller to say where an error lies.
type plainPlaces struct{ *Indexed }

func (plainPlaces) Remarks() []matrix.Remark { return nil }
func (plainPlaces) Locate(int, int) string   { return "" }

// values copies the rows, which store at most so many entries, without their labels.
func (d *Set) values(ctx context.Context, threads, stored int) (matrix.Block, error) {
	schema := d.Schema()
	schema.LabelNames = nil
	all := NewBuffer(schema)
	all.reserve(schema.Rows, stored)
	err := d.inOrder(ctx, Segments{Threads: threads, Rows: SegmentRows(int(d.RowEntries()) / 2)}, func(_ int, b matrix.Block, _ int) (matrix.Block, error) { return b, nil },
		func(_ int, b matrix.Block) error {
			all.Add(matrix.Block{Values: b.Values, Weights: b.Weights})
			return nil
		})
	return all.Block(), err
}
