package cli

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// write writes the outputs that are matrices. Those as large as the data are made
// a block at a time.
func (r *svdRun) write(ctx context.Context, result *svd.Result, reader *format.Reader) (err error) {
	names := reader.Schema().Names
	var labels [][]string
	if r.pinv+r.solution != "" {
		if labels, err = r.readLabels(ctx, reader); err != nil {
			return err
		}
	}
	return inTurn(
		func() error { return r.writeU(ctx, result, reader) },
		func() error { return r.writeV(ctx, result, names) },
		func() error {
			return r.writeByRow(ctx, r.approx, result.Rows(reader), reader.Schema().Cols, names, func(b matrix.Block, _ int) (matrix.Matrix, error) { return result.Project(ctx, b.Values) })
		},
		func() error { return r.writePseudoinverse(ctx, result, names, labels) },
		func() error { return r.writeSolution(ctx, result, names, labels) })
}

func (r *svdRun) writeU(ctx context.Context, result *svd.Result, reader *format.Reader) error {
	if r.u == "" {
		return nil
	}
	rows, _ := result.Dims()
	count := r.vectorCount(result, rows)
	return r.writeByRow(ctx, r.u, reader, count, summary.Numbered("U", count), func(b matrix.Block, first int) (matrix.Matrix, error) {
		return result.URows(first, first+b.Len())
	})
}

func (r *svdRun) writeV(ctx context.Context, result *svd.Result, names []string) error {
	if r.v == "" {
		return nil
	}
	_, cols := result.Dims()
	if err := run.Take(ctx, "writing the vectors", 8*float64(r.vectorCount(result, cols))*float64(cols)); err != nil {
		return err
	}
	return r.writeVectors(r.v, result.V(), names, "V")
}

// vectorCount returns how many vectors of a length the result has.
func (r *svdRun) vectorCount(result *svd.Result, length int) int {
	if r.opts.Full {
		return length
	}
	return result.K()
}

// writeByRow writes what values makes of each block of the data, with its labels,
// unless name is empty.
func (r *svdRun) writeByRow(ctx context.Context, name string, reader matrix.Dataset, cols int, names []string,
	values func(b matrix.Block, first int) (matrix.Matrix, error),
) error {
	if name == "" {
		return nil
	}
	from := reader.Schema()
	writer, err := r.create(name, matrix.Schema{Rows: from.Rows, Cols: cols, Names: names, LabelNames: from.LabelNames, ID: from.ID, Layout: matrix.Layout{Labels: from.Layout.Labels}})
	if err != nil {
		return err
	}
	first, step := 0, blockRows(ctx, max(cols, from.Cols))
	return r.eachBlock(ctx, "writing", reader, func(b matrix.Block) (err error) {
		for at := 0; at < b.Len() && err == nil; at += step {
			part := b.Slice(at, min(at+step, b.Len()))
			if part.Values, err = values(part, first+at); err == nil {
				err = writer.Write(part)
			}
		}
		first += b.Len()
		return err
	})
}

// blockRows returns how many rows of an output are made at a time.
func blockRows(ctx context.Context, cols int) int {
	return max(1, int(min(run.Buffers(ctx)/2, 8<<20))/(8*cols))
}

// readLabels holds the labels of all the rows.
func (r *svdRun) readLabels(ctx context.Context, reader *format.Reader) ([][]string, error) {
	schema := reader.Schema()
	if schema.LabelNames == nil {
		return nil, nil
	}
	labels, size := make([][]string, len(schema.LabelNames)), 0
	if err := run.Take(ctx, "the labels", 16*float64(len(labels))*float64(schema.Rows)); err != nil {
		return nil, err
	}
	room := run.Free(ctx)
	err := r.eachBlock(ctx, "reading labels", reader, func(b matrix.Block) error {
		for c, column := range b.Labels {
			for _, label := range column {
				size += len(label)
			}
			if int64(size) <= room { // beyond that they are only measured
				labels[c] = append(slices.Grow(labels[c], max(0, schema.Rows-len(labels[c]))), column...)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return labels, run.Take(ctx, "the labels", float64(size))
}

func (r *svdRun) writePseudoinverse(ctx context.Context, result *svd.Result, names []string, labels [][]string) error {
	if r.pinv == "" {
		return nil
	}
	rows, cols := result.Dims()
	if err := run.Take(ctx, "the pseudoinverse", bytesToInvert*float64(rows)); err != nil {
		return err
	}
	rowNames := summary.Numbered("row", rows)
	if len(labels) > 0 && len(slices.Compact(slices.Sorted(slices.Values(labels[0])))) == rows {
		rowNames = labels[0]
	}
	schema := byVariable(matrix.NewDense[float64](0, rows, nil), names, rowNames).Schema()
	schema.Rows = cols
	writer, err := r.create(r.pinv, schema)
	for from, step := 0, blockRows(ctx, rows); from < cols && err == nil; from += step {
		var block matrix.Block
		to := min(from+step, cols)
		if names != nil {
			block.Labels = [][]string{names[from:to]}
		}
		if block.Values, err = result.PseudoinverseRows(ctx, from, to); err == nil {
			err = writer.Write(block)
		}
	}
	return err
}

// bytesToInvert is about what each row of the matrix costs as a column of its
// pseudoinverse: a name, a sorted copy of that, and one value with its text.
const bytesToInvert = 96

func (r *svdRun) writeSolution(ctx context.Context, result *svd.Result, names []string, labels [][]string) error {
	if r.solution == "" {
		return nil
	}
	like := format.Options{Encoding: r.input.Encoding, Decimal: r.input.Decimal, Thousands: r.input.Thousands, NA: r.input.NA, Real: r.input.Real}
	b, err := r.readWhole(ctx, like, r.rightSide)
	if err != nil {
		return err
	}
	if err := svd.CheckOrder(labels, b); err != nil {
		return about(r.rightSide, err)
	}
	x, err := result.Solve(ctx, b)
	if err != nil {
		return err
	}
	return r.writeTable(r.solution, byVariable(x, names, b.Names))
}
