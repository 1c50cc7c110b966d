package npz

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// inPlace is the index of a CSR matrix that is not compressed.
type inPlace[T matrix.Float] struct {
	*sparse[T]
	indices  *array[int32]
	pointers *array[int]
	// The checksums are verified before the first rows are read, unless loading
	// them all has done that.
	verified func() error
	loaded   atomic.Bool
}

func (s *sparse[T]) inPlace(ctx context.Context, indices *array[int32], pointers *array[int]) source.Reader {
	x := &inPlace[T]{sparse: s, indices: indices, pointers: pointers}
	x.verified = sync.OnceValue(func() error {
		return cmp.Or(s.verify(ctx, pointers.name, pointers.in, nil), s.verify(ctx, indices.name, indices.in, nil), s.verify(ctx, s.data.name, s.data.in, nil))
	})
	schema := dataset.SchemaOf(&matrix.CSR[T]{Cols: s.cols, Offsets: []int{0}})
	schema.Stored = s.data.count
	return source.Indexed(s.in.Name, schema, source.Rows{Index: x, Stored: x.stored, Threads: s.opts.Threads, Load: x.load})
}

func (x *inPlace[T]) Len() int { return x.rows }

func (x *inPlace[T]) stored(from, to int) int {
	var ends [2]int
	if cmp.Or(x.pointers.at(ends[:1], from), x.pointers.at(ends[1:], to)) != nil {
		return 0 // reading the rows will say why
	}
	return ends[1] - ends[0]
}

func (x *inPlace[T]) ReadRows(from, to int, buffer *[]byte) (b matrix.Block, err error) {
	if !x.loaded.Load() {
		err = x.verified()
	}
	offsets := make([]int, to-from+1)
	if err = cmp.Or(err, x.pointers.at(offsets, from)); err != nil {
		return b, err
	}
	first := offsets[0]
	if !x.rise(offsets) {
		return b, x.damaged(errOffsets)
	}
	for i := range offsets {
		offsets[i] -= first
	}
	c := dataset.CarveSparse[T](buffer, x.cols, offsets)
	if err := cmp.Or(x.indices.at(c.Indices, first), x.data.at(c.Values, first)); err != nil {
		return b, err
	}
	if err = c.Validate(); err != nil {
		err = x.order(c)
	}
	return matrix.Block{Values: c}, err
}

func (x *inPlace[T]) rise(offsets []int) bool {
	return offsets[0] >= 0 && slices.IsSorted(offsets) && offsets[len(offsets)-1] <= x.data.count
}

// order is for SciPy's allowing a row's indices in any order, and more than once.
func (x *inPlace[T]) order(c *matrix.CSR[T]) error {
	dataset.Order(c)
	return x.damaged(c.Validate())
}

func (x *inPlace[T]) load(ctx context.Context) (matrix.Matrix, error) {
	c, ctx := &matrix.CSR[T]{Rows: x.rows, Cols: x.cols}, run.Begin(ctx, 0)
	defer run.End(ctx)
	err := par.Try(ctx, x.opts.Threads, 2, func(_, task int) error {
		if task == 0 {
			return read(ctx, x.archive, x.data.name, &c.Values)
		}
		return cmp.Or(read(ctx, x.archive, x.indices.name, &c.Indices), read(ctx, x.archive, x.pointers.name, &c.Offsets))
	})
	switch {
	case err != nil:
	case !x.rise(c.Offsets):
		err = x.damaged(errOffsets)
	case dataset.Validate(ctx, x.opts.Threads, c) != nil:
		err = x.order(c)
	}
	if err != nil {
		return nil, err
	}
	x.loaded.Store(true)
	return c, nil
}
