package columnar

import (
	"context"
	"errors"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// fieldBytes is what a field takes in the plan and its tasks.
	fieldBytes = 1000
	// batchCopies counts the first batch, the one that is used again, and the block.
	batchCopies = 3
)

// Bytes returns about what the reader of so many fields takes beside its [File].
func Bytes(fields int) float64 {
	return float64(fields)*(fieldBytes+batchCopies*8*columns.CounterRows) + batchCopies*source.BlockBytes
}

// Damaged returns the error for a file that its library cannot read.
func Damaged(in source.Input, err error) error {
	if errors.As(err, new(*matrix.MemoryError)) {
		return in.Errorf("%w", err)
	}
	return in.Errorf("it cannot be read (%.200s); it may be damaged or cut short", err.Error())
}

// measured is [File.Bytes], guarded.
func (r *reader) measured(fields []int) (all, most float64, err error) {
	defer Guard(&err)
	return r.file.Bytes(fields)
}

// fieldsOf returns the fields from which columns can be read.
func fieldsOf(all []column) (fields []int) {
	for _, c := range all {
		if c.Class != Other {
			fields = append(fields, c.field)
		}
		if c.size >= 0 {
			fields = append(fields, c.size, c.indices)
		}
	}
	return fields
}

// reserve draws the memory of the cursors, and of batches as large as the first.
func (r *reader) reserve(ctx context.Context) error {
	fields := append(fieldsOf(r.variables), fieldsOf(r.labels)...)
	for _, c := range []*column{r.list, r.weight} {
		if c != nil {
			fields = append(fields, fieldsOf([]column{*c})...)
		}
	}
	all, most, err := r.measured(fields)
	if err != nil {
		return Damaged(r.in, err)
	}
	r.threads, r.step = run.Workers(ctx, r.threads, most), firstRows
	r.block = int(min(source.BlockBytes, run.Buffers(ctx)/2))
	if r.list == nil {
		r.step = max(columns.CounterRows, min(firstRows, source.BlockRows(8*len(r.variables))))
	} else if r.list.size < 0 {
		r.step = 1 // which may be long
	}
	return run.Take(ctx, "reading "+r.in.Name, all+most+batchCopies*8*float64(r.step)*float64(len(r.variables)))
}

// listBytes returns the size of a dense list. Shorter ones share a batch of the usual size.
func (r *reader) listBytes() float64 {
	if r.list == nil || r.schema.Sparse {
		return 0
	}
	return 8 * float64(r.schema.Cols)
}

// LabelBytes returns the length of all the labels.
func LabelBytes(labels [][]string) (size int) {
	for _, column := range labels {
		for _, label := range column {
			size += len(label)
		}
	}
	return size
}

// resize sets the rows of the next batch, so that one like b fills a block.
func (r *reader) resize(b *batch) {
	text := LabelBytes(b.labels) + 32*b.rows*len(b.labels)
	rows := func(each int) int { return max(1, r.block/max(1, each)) }
	switch {
	case r.schema.Sparse:
		r.step = min(4096, rows((16*len(b.values.Values)+text)/b.rows))
	case r.schema.Cols > 0 || r.list == nil:
		r.step = rows(8*r.schema.Cols + text/b.rows)
	default:
		r.step = min(firstRows, 2*r.step)
	}
}

// Ragged holds lists: that of row i is Values[Ends[i]:Ends[i+1]].
type Ragged struct {
	Ends   []int
	Values []float64
	ctx    context.Context
}

func (r *Ragged) row(i int) []float64 { return r.Values[r.Ends[i]:r.Ends[i+1]] }

// Extend returns room for n more values, unless the memory would not hold them.
func (r *Ragged) Extend(n int) ([]float64, error) {
	from := len(r.Values)
	if n > cap(r.Values)-from {
		if err := run.Check(r.ctx, "holding its lists", batchCopies*8*(float64(from)+float64(n))); err != nil {
			return nil, err
		}
	}
	r.Values = slices.Grow(r.Values, n)[:from+n]
	return r.Values[from:], nil
}
