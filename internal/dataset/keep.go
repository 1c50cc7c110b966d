package dataset

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sort"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Derivation makes other rows of those of a set, and may leave out rows and columns.
type Derivation struct {
	Columns []int          // the source of each column; nil for all
	Element matrix.Element // of the new values, which are sparse if the old ones are
	Dense   bool           // the new values are dense in any case
	// Coded, if not 0, is the number of new, sparse columns that are made of the
	// values and the labels together.
	Coded int
	// Change is called as the work of [Set.Each] is. It also lists, rising, the rows
	// of b that it left out. Its results need last only until the worker's next call.
	Change func(worker int, b matrix.Block, first int) (out matrix.Block, dropped []int, err error)
}

// Keep makes a pass, and returns the set of the derived rows, which are kept in
// a temporary file. They have no labels, and are located as their sources are.
func (d *Set) Keep(ctx context.Context, threads int, how Derivation) (*Set, error) {
	schema := pickSchema(d.Schema(), how.Columns)
	schema.Element, schema.Rows, schema.LabelNames, schema.ID = how.Element, 0, nil, 0
	rows := d.PassRows()
	if how.Dense {
		schema.Sparse, schema.Stored, rows = false, 0, min(rows, SegmentRows(schema.Cols))
	}
	segments := Segments{Threads: threads, Rows: rows}
	if how.Coded > 0 {
		schema = matrix.Schema{Cols: how.Coded, Element: how.Element, Sparse: true}
		segments = d.CodingSegments(threads)
	}
	k := &kept{Dataset: d.Dataset, schema: schema, columns: how.Columns}
	spool := NewSpool(ctx, k)
	run.Defer(ctx, spool.Close)
	run.Defer(ctx, k.gaps.Close)
	dropped := make([][]int, par.Threads(threads))
	err := d.inOrder(ctx, segments, func(worker int, b matrix.Block, first int) (out matrix.Block, err error) {
		out, dropped[worker], err = how.Change(worker, b, first)
		if out.Labels = nil; err == nil && out.Len() > 0 {
			err = checkBlock(schema, out, false)
		}
		return out, err
	}, func(worker int, b matrix.Block) error {
		before := slices.Clone(dropped[worker])
		for n := range before {
			before[n] += spool.Len() - n
		}
		_, err := k.gaps.Write(scratch.Bytes(before))
		return cmp.Or(err, spool.write(b))
	})
	if err == nil {
		err = cmp.Or(spool.finish(), k.gaps.Finish())
	}
	spool.err = io.EOF
	return &Set{Dataset: spool}, err
}

// kept describes derived rows to their spool.
type kept struct {
	matrix.Dataset
	schema  matrix.Schema
	columns []int
	gaps    scratch.Store // for each row that was left out, an int: how many were kept before it
}

func (k *kept) Schema() matrix.Schema { return k.schema }

func (k *kept) Locate(row, column int) string {
	var before [1]int
	size := int64(scratch.SizeOf[int]())
	row += sort.Search(int(k.gaps.Size()/size), func(n int) bool {
		_, err := k.gaps.ReadAt(scratch.Bytes(before[:]), int64(n)*size)
		return err != nil || before[0] > row
	})
	return k.Dataset.Locate(row, sourceOf(k.columns, column))
}
