package format

import (
	"cmp"
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// guard gives the abilities of a file the errors that the package promises. It
// calls check after so many rows have been read, which may be the last ones.
func guard(can matrix.Abilities, name string, check func(rows int, last bool) error) matrix.Abilities {
	if can.Index != nil {
		can.Index = guardedIndex{can.Index, name, check}
	}
	if load := can.Load; load != nil {
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
			b, err := load(ctx, limit)
			return b, cmp.Or(check(0, true), typed(name, err))
		}
	}
	return can
}

type guardedIndex struct {
	matrix.Index
	name  string
	check func(rows int, last bool) error
}

func (x guardedIndex) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	if from < 0 || from >= to || to > x.Len() {
		return matrix.Block{}, typed(x.name, matrix.ShapeErrorf("rows %d to %d are not a range within %d rows", from, to, x.Len()))
	}
	b, err := x.Index.ReadRows(from, to, scratch)
	return b, cmp.Or(x.check(to-from, to == x.Len()), typed(x.name, err))
}
