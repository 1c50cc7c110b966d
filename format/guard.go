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
	if index, labels := can.Index, can.Labels; index != nil && labels != nil {
		can.Labels = func(from, to int) ([][]string, error) {
			if err := checkRange(from, to, index.Len()); err != nil {
				return nil, typed(name, err)
			}
			columns, err := labels(from, to)
			return columns, cmp.Or(check(0, to == index.Len()), typed(name, err))
		}
	}
	if calls := can.Calls; calls != nil {
		can.Calls = func(columns []int, dst []byte) error {
			err := calls(columns, dst)
			return cmp.Or(check(0, true), typed(name, err))
		}
	}
	if load := can.Load; load != nil {
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
			b, err := load(ctx, limit)
			return b, cmp.Or(check(0, true), typed(name, err))
		}
	}
	return can
}

func checkRange(from, to, rows int) error {
	if from < 0 || from >= to || to > rows {
		return matrix.ShapeErrorf("rows %d to %d are not a range within %d rows", from, to, rows)
	}
	return nil
}

type guardedIndex struct {
	matrix.Index
	name  string
	check func(rows int, last bool) error
}

func (x guardedIndex) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	if err := checkRange(from, to, x.Len()); err != nil {
		return matrix.Block{}, typed(x.name, err)
	}
	b, err := x.Index.ReadRows(from, to, scratch)
	return b, cmp.Or(x.check(to-from, to == x.Len()), typed(x.name, err))
}
