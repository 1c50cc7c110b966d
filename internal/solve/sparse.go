package solve

import (
	"cmp"
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
)

// mostHeld is the most bytes of sparse rows that are held, unless a limit on the
// memory was given. Products are two or three times as fast with them in memory,
// but a job's memory should not follow the size of its file by default.
const mostHeld = 512e6

// holdsSparse reports whether the Krylov engine is to bring sparse rows into
// memory. It leaves as much again for copies, which are made whole or not at all.
func (j job) holdsSparse(ctx context.Context, size float64) bool {
	room := float64(run.Free(ctx)) - max(j.krylovMemory(), run.Foreseen(ctx))
	return size <= sweep.ReadBytes/2 || 2*size <= room && (size <= mostHeld || run.Limited(ctx))
}

// sparseDiskOperator is diskOperator for sparse rows. If some are incomplete, the others are copied.
func (j job) sparseDiskOperator(ctx context.Context, d *dataset.Set) (_ Operator, dropped Dropped, err error) {
	var op *sweep.Operator
	open := func() error {
		op, err = sweep.NewSparseIndexed(ctx, d.Abilities(), j.schema.Cols, d.Schema().Stored, j.sweepOptions())
		return dataset.Locate(d, err)
	}
	if d, err = d.Settled(ctx, j.Threads); err == nil {
		err = open()
	}
	if j.droppable(err) {
		all, drop := d, &dropper{policy: j.Missing}
		d, err = all.Keep(ctx, j.Threads, dataset.Derivation{Element: j.schema.Element, Change: drop.leaveOut})
		dropped = drop.result(all)
		if err = cmp.Or(err, dropped.check(j.Missing, j.schema.Rows-dropped.Count)); err == nil {
			err = open()
		}
	}
	if err != nil {
		return Operator{}, Dropped{}, err
	}
	a := j.operator(op, j.schema.Rows-dropped.Count)
	a.Stored = op.Stored()
	return a, dropped, nil
}
