package dataset

import (
	"context"

	"github.com/eckart-go/eckart/matrix"
)

// pieces cuts the blocks of a source, which may hold all its rows, to a size that can be copied.
type pieces struct {
	matrix.Dataset
	read int
	rest matrix.Block
}

// piece returns the next rows, and the index of the first.
func (p *pieces) piece(ctx context.Context) (b matrix.Block, first int, err error) {
	for p.rest.Len() == 0 {
		if b, err = next(ctx, p.Dataset, false); err != nil {
			return b, 0, err
		}
		p.rest = b
	}
	n := min(p.rest.Len(), SegmentRows(Stored(p.rest.Values)/p.rest.Len()))
	b, p.rest, p.read = p.rest.Slice(0, n), p.rest.Slice(n, p.rest.Len()), p.read+n
	return b, p.read - n, nil
}

func (p *pieces) restart() { p.read, p.rest = 0, matrix.Block{} }
