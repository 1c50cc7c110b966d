package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/eckart-go/eckart/internal/testkit" // seeds rapid
	"github.com/eckart-go/eckart/matrix"
)

// batches is a stream with no optional ability.
type batches struct {
	schema matrix.Schema
	blocks []matrix.Block
}

func (b *batches) Schema() matrix.Schema { return b.schema }

func (b *batches) Next(context.Context) (block matrix.Block, err error) {
	if len(b.blocks) == 0 {
		return block, io.EOF
	}
	block, b.blocks = b.blocks[0], b.blocks[1:]
	return block, nil
}

func open(t rapid.TB, stream matrix.Stream) *Set {
	t.Helper()
	d, err := Open(context.Background(), stream)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// counting returns a stream whose row i has the value, weight and label i.
func counting(t *rapid.T, n int) matrix.Stream {
	table := matrix.Table{Block: matrix.Block{Labels: [][]string{{}}}, LabelNames: []string{"id"}}
	for i := range n {
		table.Weights, table.Labels[0] = append(table.Weights, float64(i)), append(table.Labels[0], fmt.Sprint(i))
	}
	if table.Values = matrix.NewDense(n, 1, table.Weights); rapid.Bool().Draw(t, "indexed") {
		return table.Stream()
	}
	stream := &batches{schema: matrix.Schema{Cols: 1, LabelNames: table.LabelNames}}
	for from := 0; from < n; {
		to := rapid.IntRange(from, n).Draw(t, "cut")
		stream.blocks, from = append(stream.blocks, table.Slice(from, to)), to
	}
	return stream
}

func TestSegmentsAreCommittedInOrderUpToTheFirstFailure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, size, threads := rapid.IntRange(0, 60).Draw(t, "rows"), rapid.IntRange(1, 9).Draw(t, "size"), rapid.IntRange(1, 5).Draw(t, "threads")
		labels, bad := rapid.Bool().Draw(t, "labels"), size*rapid.IntRange(0, 70).Draw(t, "first bad segment")
		blocks, next := make([]matrix.Block, threads), 0
		err := open(t, counting(t, n)).Each(context.Background(), Segments{Threads: threads, Rows: size, Labels: labels}, func(worker int, b matrix.Block, first int) error {
			if blocks[worker] = b; first >= bad {
				return &matrix.CellError{Row: first}
			}
			if b.Len() != min(size, n-first) {
				return fmt.Errorf("the segment at %d has %d rows", first, b.Len())
			}
			return nil
		}, func(worker int) error {
			for b, i := blocks[worker], 0; i < b.Len(); i, next = i+1, next+1 {
				if b.Values.At(i, 0) != float64(next) || b.Weights[i] != float64(next) || labels && b.Labels[0][i] != fmt.Sprint(next) {
					return fmt.Errorf("row %d is out of place", next)
				}
			}
			return nil
		})
		cell, failed := errors.AsType[*matrix.CellError](err)
		if next != min(n, bad) || failed != (bad < n) || failed && cell.Row != bad || !failed && err != nil {
			t.Fatalf("committed %d rows, then %v", next, err)
		}
	})
}

func TestPeekLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 30).Draw(t, "rows")
		stream := open(t, counting(t, n))
		if err := stream.Peek(context.Background(), rapid.IntRange(1, 40).Draw(t, "peek")); err != nil {
			t.Fatal(err)
		}
		all, err := Collect(context.Background(), stream)
		if err != nil || all.Len() != n || len(all.Labels[0]) != n || !slices.IsSorted(all.Weights) || all.Values.At(n-1, 0) != float64(n-1) {
			t.Fatalf("got %+v, %v", all, err)
		}
	})
}

func TestAStreamIsHeldToItsSchema(t *testing.T) {
	for name, block := range map[string]matrix.Block{
		"no values":  {},
		"width":      {Values: matrix.NewDense[float64](1, 3, nil)},
		"type":       {Values: matrix.NewDense[float32](1, 2, nil)},
		"short data": {Values: matrix.NewDense(2, 2, []float64{1})},
		"weights":    {Values: matrix.NewDense[float64](1, 2, nil), Weights: []float64{1, 1}},
		"labels":     {Values: matrix.NewDense[float64](1, 2, nil), Labels: [][]string{{"a"}}},
	} {
		_, err := Collect(t.Context(), &batches{matrix.Schema{Cols: 2}, []matrix.Block{block}})
		if _, ok := errors.AsType[*matrix.ShapeError](err); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
