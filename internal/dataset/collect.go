package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const holdTask = "holding the data"

// Collect returns all the rows of a stream, as [Set.Hold] does.
func Collect(ctx context.Context, stream matrix.Stream) (matrix.Table, error) {
	d, err := Open(ctx, stream)
	if err != nil {
		return matrix.Table{}, err
	}
	return d.Hold(ctx)
}

// Hold brings all the rows into memory, with their labels and valid weights and
// in their own element type. The table may share the stream's storage. After a
// [*matrix.MemoryError] no row is lost, so the set can still be read or indexed.
func (d *Set) Hold(ctx context.Context) (matrix.Table, error) {
	if d.all.Values != nil {
		return d.table(), nil
	}
	can := d.Abilities()
	all, err := matrix.Block{}, errors.ErrUnsupported
	if can.Load != nil {
		if all, err = can.Load(d.loans.Allow(ctx), run.Free(ctx)); err == nil {
			err = checkBlock(d.Dataset.Schema(), all, true)
		}
	}
	if errors.Is(err, errors.ErrUnsupported) {
		all, _, err = d.gather(ctx, math.MaxInt)
	}
	if err == nil {
		err = d.keep(ctx, all, can.InMemory)
	}
	return d.table(), Locate(d, err)
}

// Peek reads ahead by at least n rows. If they run out, the set then holds them.
func (d *Set) Peek(ctx context.Context, n int) error {
	if d.all.Values != nil {
		return nil
	}
	all, ended, err := d.gather(ctx, n)
	if ended {
		err = d.keep(ctx, all, false)
	}
	return Locate(d, err)
}

func (d *Set) table() matrix.Table {
	schema := d.Dataset.Schema()
	return matrix.Table{Block: d.all, Names: schema.Names, LabelNames: schema.LabelNames, From: d.Dataset}
}

// keep makes all the rows the set's own.
func (d *Set) keep(ctx context.Context, all matrix.Block, paid bool) error {
	err := checkWeights(all, 0)
	if err == nil && !paid {
		err = run.Take(ctx, holdTask, Bytes(all.Values))
	}
	if err == nil {
		d.all = all
		d.Dataset = d.table().Stream()
	}
	return err
}

// gather reads from the first row until the end, or until it has enough rows or
// no more memory. Unless the rows ended, the next pass begins with what it read.
func (d *Set) gather(ctx context.Context, enough int) (_ matrix.Block, ended bool, err error) {
	schema := d.Schema()
	all, headroom, size := NewBuffer(schema), 2.25, 0.0 // a buffer that grows lives twice while it is copied
	if schema.Rows > 0 && !schema.Sparse && enough >= schema.Rows {
		if err := run.Check(ctx, holdTask, DenseBytes(schema, schema.Rows)); err != nil {
			return matrix.Block{}, false, err
		}
		all.values.reserve(schema.Rows)
		headroom = 1
	}
	if err := d.Start(); err != nil {
		return matrix.Block{}, false, err
	}
	var rest matrix.Block // that was read, but does not fit
	for all.rows < enough && err == nil {
		block, cause := next(ctx, d.Dataset, true)
		if errors.Is(cause, io.EOF) {
			return all.Block(), true, d.count(all.rows)
		}
		if cause != nil {
			return matrix.Block{}, false, cause
		}
		size += Bytes(block.Values)
		if err = run.Check(ctx, holdTask, headroom*size+float64(all.labelBytes)); err == nil {
			all.Add(block)
		} else {
			rest = block
		}
	}
	ahead := slices.DeleteFunc([]matrix.Block{all.Block(), rest}, func(b matrix.Block) bool { return b.Len() == 0 })
	d.Dataset, d.fresh = &resumed{d.Dataset, ahead}, true
	return matrix.Block{}, false, err
}

// count notes how many rows a whole pass gave, which every pass must give.
func (d *Set) count(rows int) error {
	if known := cmp.Or(d.rows, d.Dataset.Schema().Rows, d.Schema().Rows); known > 0 && rows != known {
		return matrix.ShapeErrorf("a pass gave %d rows, not %d; the data changed, or comes only once and was read before", rows, known)
	}
	d.rows = rows
	return nil
}

// next returns a stream's next block, which it holds to the schema.
func next(ctx context.Context, stream matrix.Stream, labels bool) (matrix.Block, error) {
	if err := ctx.Err(); err != nil {
		return matrix.Block{}, err
	}
	block, err := stream.Next(ctx)
	if err != io.EOF && errors.Is(err, io.EOF) { //nolint:errorlint // only io.EOF itself is the end
		return block, fmt.Errorf("%s: %w", err.Error(), io.ErrUnexpectedEOF)
	}
	if errors.Is(err, io.EOF) && block.Len() > 0 {
		return block, matrix.ShapeErrorf("the stream gave rows together with io.EOF; give the end in a call of its own")
	}
	if err != nil {
		return block, err
	}
	return block, checkBlock(stream.Schema(), block, labels)
}

// drain reads to the end of a stream.
func drain(ctx context.Context, stream matrix.Stream) (err error) {
	for err == nil {
		_, err = next(ctx, stream, false)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
