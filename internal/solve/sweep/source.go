package sweep

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// source is where the rows are: behind index, or else in block.
type source struct {
	block  matrix.Block
	index  matrix.Index
	stored func(from, to int) int // see [matrix.Abilities]
}

// piece is a run of dense rows.
type piece struct {
	kernel.Dense
	weights []float64
	first   int // the number of its first row
}

// slab is a run of pieces that are in memory together.
type slab []piece

func (s slab) rows() int { return s[len(s)-1].first + s[len(s)-1].Rows - s[0].first }

// share returns the rows of t that go with p, one of the pieces.
func (s slab) share(t *matrix.Dense[float64], p piece) *matrix.Dense[float64] {
	return t.Slice(p.first-s[0].first, p.first-s[0].first+p.Rows, 0, t.Cols)
}

func (o *Operator) readBlock(own *private, from, to int) (matrix.Block, error) {
	if o.source.index == nil {
		return o.source.block.Slice(from, to), nil
	}
	b, err := o.source.index.ReadRows(from, to, &own.read)
	if err != nil {
		return b, err
	}
	_, dense := kernel.DenseOf(b.Values)
	_, sparse := kernel.SparseOf(b.Values)
	if !dense && !sparse || sparse != (o.sparse != nil) || b.Values.Validate() != nil || !o.fits(b, to-from) {
		return b, matrix.ShapeErrorf("rows %d to %d did not come as a valid block of %d columns, of the kind that the schema gives", from+1, to, o.cols)
	}
	return b, nil
}

func (o *Operator) fits(b matrix.Block, rows int) bool {
	m, n := b.Values.Dims()
	return m == rows && n == o.cols && (b.Weights == nil || len(b.Weights) == rows)
}

func (o *Operator) read(own *private, from, to int) (piece, error) {
	b, err := o.readBlock(own, from, to)
	view, _ := kernel.DenseOf(b.Values)
	return piece{view, b.Weights, from}, err
}

// wide reports whether threads share out the columns of dense data. If they
// share out the rows, each needs a sum as long as a row, and a block of rows.
func (o *Operator) wide() bool {
	const longRow = 1 << 14
	return 2*o.cols > 3*o.rows || (o.source.index != nil && o.cols > longRow)
}

// blockRows returns how many rows a thread takes at a time: few enough to stay
// in its cache between the halves of a Gram product.
func (o *Operator) blockRows() int {
	const cached = 1 << 15
	rows := min(max(cached/o.cols/kernel.TileRows, 1), 16) * kernel.TileRows
	if o.source.index != nil {
		rows = min(rows, max(o.bufferBytes()/4/(8*o.cols), 1))
	}
	return rows
}

// sumOverRows visits the first rows block by block. Each part of them has size
// values to add to, and the sum of those is returned.
func (o *Operator) sumOverRows(ctx context.Context, rows, size int, visit func(own *private, p piece, sum []float64) error) ([]float64, error) {
	// A part's sum takes as long to merge as some tens of rows to multiply.
	parts := cut(min(max(rows/512, min(rows/64, 4)), rows*o.cols/minWork))
	step, width := o.blockRows(), max(Width, size/o.cols)
	if o.source.index == nil {
		step = max(step, size/o.cols/Width*kernel.TileRows)
	} else {
		width += o.cols
	}
	held := 8 * step * width // a block's products, and its rows if they are read
	return o.sum(ctx, parts, size, held, func(own *private, part int, sum []float64) error {
		for from, end := rows*part/parts, rows*(part+1)/parts; from < end; from += step {
			p, err := o.read(own, from, min(from+step, end))
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				err = visit(own, p, sum)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// eachSlab visits the first rows in order, as many at a time as memory allows.
func (o *Operator) eachSlab(ctx context.Context, rows int, visit func(s slab) error) error {
	pieces, step := 1, rows
	if o.source.index != nil {
		fit := max(o.bufferBytes()/(8*o.cols), 1)
		pieces = min(max(fit/kernel.TileRows, 2), fit, maxParts/2)
		step = fit / pieces
	}
	for first := 0; first < rows; first += pieces * step {
		s := make(slab, min(pieces, par.Pieces(rows-first, step)))
		err := par.Try(ctx, o.threads, len(s), func(_, i int) (err error) {
			s[i], err = o.read(&o.own[i], first+i*step, min(first+i*step+step, rows))
			return err
		})
		if err == nil {
			err = visit(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// totalWeight returns the sum of the weights of so many rows from first on.
func totalWeight(weights []float64, rows, first int) (float64, error) {
	if weights == nil {
		return float64(rows), nil
	}
	var total float64
	for i, w := range weights {
		if !(w >= 0) || math.IsInf(w, 0) {
			return 0, &matrix.CellError{Row: first + i, Column: -1, Value: w, Problem: "is negative"}
		}
		total += w
	}
	return total, nil
}
