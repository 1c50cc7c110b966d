package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const holdTask = "holding the data"

// Growth is the peak of a slice that grows by appending, as a multiple of its
// size: it lives twice while it is copied.
const Growth = 2.25

// Collect returns all the rows of a stream, as [Set.Hold] does.
func Collect(ctx context.Context, stream matrix.Stream) (matrix.Table, error) {
	d, err := OpenWords(ctx, stream, stream != nil && stream.Schema().Answers != nil)
	if err != nil {
		return matrix.Table{}, err
	}
	return d.Hold(ctx)
}

// Hold brings all the rows into memory, with their labels and valid weights and
// in their own element type. The table may share the stream's storage. After a
// [*matrix.MemoryError] no row is lost, so the set can still be read or indexed.
//
// Rows of unknown size that outgrow the memory are measured in a pass of their
// own. They may then fit after all, and otherwise the refusal has the true figure.
func (d *Set) Hold(ctx context.Context) (matrix.Table, error) {
	table, err := d.hold(ctx)
	schema := d.Schema()
	if !run.Refused(err) || !d.Again() || schema.Rows > 0 && !schema.Sparse && len(schema.LabelNames) == 0 {
		return table, err
	}
	var size extent
	if err := d.Blocks(ctx, func(b matrix.Block) error { size.add(b); return nil }); err != nil {
		return table, err
	}
	all, _, err := d.gather(ctx, math.MaxInt, size)
	if err == nil {
		err = d.keep(ctx, all, false)
	}
	return d.table(), Locate(d, err)
}

// TryHold is [Set.Hold] for a caller that can do without, and that wants so many
// bytes left beside the rows. It spends no pass on measuring them.
func (d *Set) TryHold(ctx context.Context, leave float64) (held bool, err error) {
	aside := run.Begin(ctx, 0)
	defer run.End(aside)
	if d.Held() == nil {
		if err = run.Take(aside, holdTask, leave); err == nil {
			_, err = d.hold(ctx)
		}
	}
	if run.Refused(err) {
		return false, nil
	}
	return err == nil, err
}

// HeldBytes returns what the rows would take if they were held. The size of
// their labels is known only once they are spooled.
func (d *Set) HeldBytes() float64 {
	if spool, ok := d.Dataset.(*Spool); ok && spool.complete() {
		return float64(spool.size())
	}
	return SchemaBytes(d.Schema())
}

// Blocks makes a pass on one thread, in the source's own blocks.
func (d *Set) Blocks(ctx context.Context, use func(matrix.Block) error) error {
	rows, err := 0, d.Start()
	for err == nil {
		var b matrix.Block
		if b, err = next(ctx, d.Dataset, true); errors.Is(err, io.EOF) {
			return d.count(rows)
		} else if err == nil {
			rows, err = rows+b.Len(), use(b)
		}
	}
	return Locate(d, err)
}

// Head returns a copy of up to n rows, from the start.
func (d *Set) Head(ctx context.Context, n int) (matrix.Block, error) {
	if err := d.Start(); err != nil {
		return matrix.Block{}, err
	}
	head, rows := NewBuffer(d.Schema()), cursor{stream: d.Dataset, labels: true}
	if _, err := rows.fill(ctx, head, n); err != nil && !errors.Is(err, io.EOF) {
		return matrix.Block{}, Locate(d, err)
	}
	return head.Block(), nil
}

// extent is the size of some rows.
type extent struct {
	rows, stored int
	bytes        float64
}

func (e *extent) add(b matrix.Block) {
	e.rows, e.stored, e.bytes = e.rows+b.Len(), e.stored+Stored(b.Values), e.bytes+BlockBytes(b)
}

func (d *Set) hold(ctx context.Context) (matrix.Table, error) {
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
		all, _, err = d.gather(ctx, math.MaxInt, extent{})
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
	all, ended, err := d.gather(ctx, n, extent{})
	if ended {
		err = d.keep(ctx, all, false)
	} else if err == nil && d.Again() && DenseBytes(d.Schema(), n) > float64(run.Buffers(ctx)) {
		d.fresh = false // the rows are not drawn, so they are read again if they would not fit in a buffer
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
		err = run.Take(ctx, holdTask, BlockBytes(all))
	}
	if err == nil {
		d.all = all
		d.Dataset = d.table().Stream()
	}
	return err
}

// gather reads from the first row until the end, or until it has enough rows or
// no more memory. Unless the rows ended, the next pass begins with what it read.
// The size of all the rows is zero if it is not known.
func (d *Set) gather(ctx context.Context, enough int, total extent) (_ matrix.Block, ended bool, err error) {
	schema := d.Schema()
	all, headroom, size := NewBuffer(schema), Growth, 0.0
	if total.rows == 0 && !schema.Sparse && enough >= schema.Rows {
		total = extent{rows: schema.Rows, bytes: DenseBytes(schema, schema.Rows)}
	}
	if total.rows > 0 {
		if err := run.Afford(ctx, holdTask, total.bytes); err != nil {
			return matrix.Block{}, false, err
		}
		all.reserve(total.rows, total.stored)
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
		size += BlockBytes(block)
		if err = run.Check(ctx, holdTask, headroom*size); err == nil {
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
