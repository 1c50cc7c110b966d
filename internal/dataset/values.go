package dataset

import (
	"context"
	"sync/atomic"

	"github.com/eckart-go/eckart/matrix"
)

// Unlabelled returns the set of sparse rows on this machine without their labels.
// It has an index and knows its size, for which the rows may be spooled or counted.
func (d *Set) Unlabelled(ctx context.Context, threads int) (*Set, error) {
	if d.Held() != nil {
		return d, nil
	}
	index, err := d.Index(ctx)
	if err != nil {
		return nil, err
	}
	schema, can := d.Schema(), d.Abilities()
	if schema.Stored > 0 && len(schema.LabelNames) == 0 && can.Load != nil {
		return d, nil
	}
	schema.LabelNames, schema.ID = nil, 0
	rows := &Set{Dataset: unlabelled{NewIndexed(schema, Rows{Index: index, Stored: can.Stored, Slow: can.Slow, Threads: threads}), d.Dataset}, changes: d.changes}
	if schema.Stored > 0 {
		return rows, nil
	}
	var stored atomic.Int64
	rows.Repeat(ctx)
	err = rows.Each(ctx, Segments{Threads: threads, Rows: rows.PassRows()}, func(_ int, b matrix.Block, _ int) error {
		stored.Add(int64(Stored(b.Values)))
		return nil
	}, nil)
	schema.Stored = int(stored.Load())
	rows.Dataset = unlabelled{NewIndexed(schema, Rows{Index: rows.Abilities().Index, Stored: can.Stored, Threads: threads}), d.Dataset}
	return rows, err
}

type unlabelled struct {
	*Indexed
	source matrix.Dataset
}

func (u unlabelled) Remarks() []matrix.Remark      { return u.source.Remarks() }
func (u unlabelled) Locate(row, column int) string { return u.source.Locate(row, column) }

// Settled returns the set of the same sparse rows for many passes. If each would
// have to unpack or change them, that is done once, by [Set.Keep].
func (d *Set) Settled(ctx context.Context, threads int) (*Set, error) {
	if len(d.changes) == 0 && !d.Abilities().Slow {
		return d, nil
	}
	return d.Keep(ctx, threads, Derivation{Element: d.Schema().Element,
		Change: func(_ int, b matrix.Block, _ int) (matrix.Block, []int, error) { return b, nil, nil }})
}
