package dataset

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// copied is sparse rows whose index is slow. Those that are read through it are
// copied to a temporary file, which serves all reads once it has them all. The
// copy only saves time, so it is given up if it cannot be written.
type copied struct {
	matrix.Dataset
	matrix.Index
	schema   matrix.Schema
	copy     *Sparse
	complete atomic.Bool

	mutex   sync.Mutex
	lacking [][2]int // ranges of rows that nobody has begun to copy
	done    int      // rows
}

func newCopied(ctx context.Context, source matrix.Dataset) *copied {
	c := &copied{Dataset: source, Index: source.Abilities().Index, schema: source.Schema(), copy: newSparse[float64]()}
	if c.lacking = [][2]int{{0, c.Len()}}; ElementBytes(c.schema.Element) == 4 {
		c.copy = newSparse[float32]()
	}
	run.Defer(ctx, c.copy.store.Close)
	return c
}

func (c *copied) Abilities() matrix.Abilities {
	can := c.Dataset.Abilities()
	can.Index, can.Slow = c, false
	return can
}

func (c *copied) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	if c.complete.Load() {
		return c.copy.ReadRows(from, to, buffer)
	}
	b, err := c.Index.ReadRows(from, to, buffer)
	if err != nil || b.Weights != nil || b.Len() != to-from || checkBlock(c.schema, b, false) != nil {
		return b, err
	}
	for _, part := range c.claim(from, to) {
		switch rows := b.Slice(part[0]-from, part[1]-from).Values.(type) {
		case *matrix.CSR[float32]:
			err = putRows(c.copy, part[0], rows)
		case *matrix.CSR[float64]:
			err = putRows(c.copy, part[0], rows)
		}
		c.note(part[1]-part[0], err)
	}
	return b, nil
}

// claim returns the parts of a range that are the caller's to copy.
func (c *copied) claim(from, to int) (parts [][2]int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var rest [][2]int
	for _, gap := range c.lacking {
		parts = append(parts, [2]int{max(gap[0], from), min(gap[1], to)})
		rest = append(rest, [2]int{gap[0], min(gap[1], from)}, [2]int{max(gap[0], to), gap[1]})
	}
	empty := func(r [2]int) bool { return r[0] >= r[1] }
	c.lacking = slices.DeleteFunc(rest, empty)
	return slices.DeleteFunc(parts, empty)
}

func (c *copied) note(rows int, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err != nil {
		c.lacking = nil
	} else if c.done += rows; c.done == c.Len() {
		c.complete.Store(c.copy.finish(c.done, c.schema.Cols) == nil)
	}
}
