package reshape

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// turned reads the transpose of a reader.
type turned struct {
	source.Reader                // as stored: it still locates and remarks
	values        matrix.Dataset // the transposed numbers
	name          string
	schema        matrix.Schema
	labels        []string
	next          int
}

// Transpose returns the transpose of an unread reader. Its names become labels,
// and a label column becomes the names. A binary file is read across; other
// input is read to its end now, and is kept until the account of ctx ends.
func Transpose(ctx context.Context, name string, r source.Reader, opts options.Read) (_ source.Reader, err error) {
	from := r.Schema()
	t := &turned{Reader: r, name: name, labels: from.Names}
	var labels [][]string
	switch stored, binary := r.(*raw.Reader); {
	case binary && stored.Turn():
		t.values = stored
	case from.Sparse:
		labels, err = t.sort(ctx, opts.Threads)
	case r.Abilities().Load != nil && 2*dataset.DenseBytes(from, from.Rows) <= float64(run.Free(ctx)):
		labels, err = t.hold(ctx)
	default:
		labels, err = t.spool(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	run.Defer(ctx, func() error { t.values = nil; return nil })
	t.schema = t.values.Schema()
	t.schema.Element, t.schema.IndexBase = from.Element, from.IndexBase
	if t.labels != nil {
		t.schema.LabelNames = []string{""}
	}
	if len(labels) > 0 {
		t.schema.Names = labels[from.ID]
	}
	if len(labels) > 1 {
		t.Add(matrix.Note.Remark("names-chosen", "%s: of its %d label columns, %q names the variables; Options.ID chooses another", name, len(labels), from.LabelNames[from.ID]))
	}
	return t, nil
}

// sort turns sparse rows by way of a temporary file, and returns their labels.
func (t *turned) sort(ctx context.Context, threads int) (labels [][]string, err error) {
	var rows *dataset.Sparse
	if dataset.ElementBytes(t.Reader.Schema().Element) == 4 {
		rows, labels, err = turnSparse[float32](ctx, t.name, t.Reader, threads)
	} else {
		rows, labels, err = turnSparse[float64](ctx, t.name, t.Reader, threads)
	}
	if err == nil {
		t.values = source.Indexed(t.name, rows.Schema(), source.Rows{Index: rows, Stored: rows.Stored, Threads: threads})
	}
	return labels, err
}

func turnSparse[T matrix.Float](ctx context.Context, name string, r source.Reader, threads int) (*dataset.Sparse, [][]string, error) {
	d, err := dataset.Open(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	entries, labels := dataset.NewEntries[T](ctx, name), make([][]string, len(r.Schema().LabelNames))
	var repeated []int32
	rows, text := 0, 0.0
	err = d.Blocks(ctx, func(b matrix.Block) error {
		c := b.Values.(*matrix.CSR[T])
		if rows+c.Rows > source.MaxSparseSide {
			return fmt.Errorf("%s: Options.Transpose would make more columns of its rows than the limit of %d", name, source.MaxSparseSide)
		}
		for n, column := range b.Labels {
			text += dataset.TextBytes(column)
			if labels[n] = append(labels[n], column...); run.Check(ctx, "", text) != nil {
				labels[n] = nil // and the rest is only counted, for a figure that is enough
			}
		}
		for i := range c.Rows {
			indices, values := c.Row(i)
			for repeated = repeated[:0]; len(repeated) < len(indices); {
				repeated = append(repeated, int32(rows+i))
			}
			if err := entries.Add(indices, repeated, values); err != nil {
				return err
			}
		}
		rows += c.Rows
		return nil
	})
	if err == nil {
		err = run.Take(ctx, "transposing "+name, text)
	}
	if err != nil {
		return nil, nil, err
	}
	turned, err := entries.Finish(threads, r.Schema().Cols, rows, nil)
	return turned, labels, err
}

// hold turns dense rows in memory, and returns their labels.
func (t *turned) hold(ctx context.Context) ([][]string, error) {
	meanwhile := run.Begin(ctx, 0)
	defer run.End(meanwhile)
	all, err := dataset.Collect(meanwhile, t.Reader)
	if err == nil {
		err = run.Take(ctx, "transposing "+t.name, dataset.BlockBytes(all.Block)+8*float64(t.Reader.Schema().Cols))
	}
	if err != nil {
		return nil, err
	}
	t.values = matrix.TableOf(dataset.Transpose(all.Values)).Stream()
	return all.Labels, nil
}

// spool copies dense rows to a temporary file that is read across, and returns their labels.
func (t *turned) spool(ctx context.Context, opts options.Read) (_ [][]string, err error) {
	spool, from := dataset.NewSpool(ctx, t.Reader), t.Reader.Schema()
	run.Defer(ctx, spool.Close)
	text := 0.0
	for err == nil && spool.Len() <= source.MaxColumns {
		var b matrix.Block
		b, err = spool.Next(ctx)
		for _, column := range b.Labels {
			text += dataset.TextBytes(column)
		}
	}
	switch {
	case err == nil:
		return nil, fmt.Errorf("%s: Options.Transpose would make more columns of its rows than the limit of %d", t.name, source.MaxColumns)
	case !errors.Is(err, io.EOF):
		return nil, err
	case spool.Len() == 0:
		return nil, fmt.Errorf("%s: it has no rows", t.name)
	}
	if err := run.Take(ctx, "transposing "+t.name, text); err != nil {
		return nil, err
	}
	in := source.Input{Name: t.name, At: spool.Values(), Size: spool.Values().Size()}
	across := raw.Layout{Type: raw.TypeOf(from.Element), Rows: from.Cols, Cols: spool.Len(), ByColumn: min(from.Cols, spool.Len()) > 1}
	if t.values, err = raw.Open(ctx, in, across, opts); err != nil {
		return nil, err
	}
	return spool.Labels()
}

func (t *turned) Schema() matrix.Schema { return t.schema }

func (t *turned) Next(ctx context.Context) (matrix.Block, error) {
	b, err := t.values.Next(ctx)
	t.next += b.Len()
	return t.label(b, t.next-b.Len()), err
}

func (t *turned) label(b matrix.Block, first int) matrix.Block {
	if t.labels != nil {
		b.Labels = [][]string{t.labels[first : first+b.Len()]}
	}
	return b
}

func (t *turned) Abilities() matrix.Abilities {
	can := t.values.Abilities()
	load := can.Load
	can.Rewind = dataset.RewindWith(can, func() { t.next = 0 })
	if t.labels != nil && t.schema.Sparse {
		can.Labels = func(from, to int) ([][]string, error) { return [][]string{t.labels[from:to:to]}, nil }
	}
	can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
		b, err := load(ctx, limit)
		return t.label(b, 0), err
	}
	return can
}

func (t *turned) Locate(row, column int) string {
	if column < 0 {
		return t.name + ", column " + columns.Name(t.labels, row)
	}
	return t.Reader.Locate(column, row)
}
