package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/matrix"
)

const collectTask = "holding the data"

// Collect returns all the rows of a stream that has not been read yet, with
// their labels and valid weights, in their own element type. The block may
// share the stream's storage. Data over the memory budget is refused with a
// [*matrix.MemoryError].
func Collect(ctx context.Context, stream matrix.Stream, memory int64) (matrix.Block, error) {
	if err := CheckSchema(stream); err != nil {
		return matrix.Block{}, err
	}
	block, err := matrix.Block{}, errors.ErrUnsupported
	if loader, ok := stream.(matrix.Loader); ok {
		if block, err = loader.Load(ctx, budget.Limit(memory)); err == nil {
			err = checkBlock(stream.Schema(), block, true)
		}
	}
	if errors.Is(err, errors.ErrUnsupported) {
		block, err = gather(ctx, stream, budget.Limit(memory))
	}
	if err == nil {
		err = checkWeights(block, 0)
	}
	return block, Locate(stream, err)
}

func gather(ctx context.Context, stream matrix.Stream, limit int64) (matrix.Block, error) {
	schema := stream.Schema()
	all := newBuffer(schema)
	// A buffer that grows lives twice while it is copied.
	headroom := 2.25
	if schema.Rows > 0 && !schema.Sparse {
		if err := budget.Check(collectTask, DenseBytes(schema, schema.Rows), limit); err != nil {
			return matrix.Block{}, err
		}
		all.values.reserve(schema.Rows)
		headroom = 1
	}
	size := 0.0
	for {
		block, err := next(ctx, stream, schema, true)
		if errors.Is(err, io.EOF) {
			return all.block(), nil
		}
		if err != nil {
			return matrix.Block{}, err
		}
		size += Bytes(block.Values)
		if err := budget.Check(collectTask, headroom*size+float64(all.labelBytes), limit); err != nil {
			return matrix.Block{}, err
		}
		all.add(block)
	}
}

func next(ctx context.Context, stream matrix.Stream, schema matrix.Schema, labels bool) (matrix.Block, error) {
	if err := ctx.Err(); err != nil {
		return matrix.Block{}, err
	}
	block, err := stream.Next(ctx)
	if err != io.EOF && errors.Is(err, io.EOF) { //nolint:errorlint // only io.EOF itself is the end
		return block, fmt.Errorf("%s: %w", err.Error(), io.ErrUnexpectedEOF)
	}
	if err != nil {
		return block, err
	}
	return block, checkBlock(schema, block, labels)
}

// Peek reads a stream's first rows, at least n if it has so many, and returns
// a stream that delivers every row from the start. If the rows ran out, that
// stream is in memory and its schema has their count.
func Peek(ctx context.Context, stream matrix.Stream, n int) (matrix.Stream, error) {
	schema := stream.Schema()
	head := newBuffer(schema)
	for head.rows < n {
		block, err := next(ctx, stream, schema, true)
		if errors.Is(err, io.EOF) {
			return InMemory(stream, head.block()), nil
		}
		if err != nil {
			return nil, Locate(stream, err)
		}
		head.add(block)
	}
	return &resumed{wrapper: wrapper{stream}, head: head.block()}, nil
}

// Drain reads to the end of a stream and returns how many rows that took.
func Drain(ctx context.Context, stream matrix.Stream) (int, error) {
	for n := 0; ; {
		block, err := next(ctx, stream, stream.Schema(), false)
		if errors.Is(err, io.EOF) {
			return n, nil
		}
		if err != nil {
			return n, Locate(stream, err)
		}
		n += block.Len()
	}
}

// Stored returns the number of entries that m stores.
func Stored(m matrix.Matrix) int {
	if sparse, ok := m.(interface{ Stored() int }); ok {
		return sparse.Stored()
	}
	rows, cols := m.Dims()
	return rows * cols
}

// Bytes returns the memory that m takes.
func Bytes(m matrix.Matrix) float64 {
	schema := SchemaOf(m)
	if !schema.Sparse {
		return DenseBytes(schema, schema.Rows)
	}
	return float64(Stored(m))*(4+elementBytes(schema.Element)) + 8*float64(schema.Rows)
}

// DenseBytes returns the memory that so many dense rows of a schema take.
func DenseBytes(schema matrix.Schema, rows int) float64 {
	return float64(rows) * float64(schema.Cols) * elementBytes(schema.Element)
}

func elementBytes(e matrix.Element) float64 {
	switch e {
	case matrix.Uint8, matrix.Int8:
		return 1
	case matrix.Float32, matrix.Float16:
		return 4
	default:
		return 8
	}
}

// Widen copies any matrix into a new dense float64 one.
func Widen(threads int, m matrix.Matrix) *matrix.Dense[float64] {
	rows, cols := m.Dims()
	d := matrix.NewDense[float64](rows, cols, nil)
	step := SegmentRows(cols)
	par.Do(threads, (rows+step-1)/step, func(_, task int) {
		for i := task * step; i < min((task+1)*step, rows); i++ {
			m.CopyRow(d.Row(i), i)
		}
	})
	return d
}

// SegmentRows returns how many rows of a width make a piece of work that stays
// in the second-level cache.
func SegmentRows(cols int) int { return max(1, min(8192, (1<<16)/max(cols, 1))) }

// Select copies the rows of b for which keep is true, without the labels.
func Select(b matrix.Block, keep func(i int) bool) matrix.Block {
	kept := newBuffer(SchemaOf(b.Values))
	kept.values.reserve(b.Len())
	b.Labels = nil
	from := 0
	for i := range b.Len() + 1 {
		if i == b.Len() || !keep(i) {
			if i > from {
				kept.add(b.Slice(from, i))
			}
			from = i + 1
		}
	}
	return kept.block()
}
