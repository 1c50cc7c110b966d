package format

import (
	"context"
	"sync/atomic"

	"github.com/eckart-go/eckart/matrix"
)

// guard gives the abilities of a file the errors that the package promises. The
// index adds the rows that it reads to done, unless that is nil.
func guard(can matrix.Abilities, name string, done *atomic.Int64) matrix.Abilities {
	if can.Index != nil {
		can.Index = guardedIndex{can.Index, name, done}
	}
	if load := can.Load; load != nil {
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
			b, err := load(ctx, limit)
			return b, typed(name, err)
		}
	}
	return can
}

type guardedIndex struct {
	matrix.Index
	name string
	done *atomic.Int64
}

func (x guardedIndex) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	if from < 0 || from >= to || to > x.Len() {
		return matrix.Block{}, typed(x.name, matrix.ShapeErrorf("rows %d to %d are not a range within %d rows", from, to, x.Len()))
	}
	if x.done != nil {
		x.done.Add(int64(to - from))
	}
	b, err := x.Index.ReadRows(from, to, scratch)
	return b, typed(x.name, err)
}
