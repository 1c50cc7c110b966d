package sweep

import (
	"context"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Halves is the Forward and the Backward product of an [Operator] in the
// arithmetic of F, for a method that does something between the two. The product
// is unit times dst. The rules of [Rough] apply.
type Halves[F matrix.Float] func(ctx context.Context, p Product, dst, x *matrix.Dense[F]) (unit float64, err error)

// Halves returns the exact products.
func (o *Operator) Halves() Halves[float64] {
	return func(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) (float64, error) {
		return 1, o.Apply(ctx, p, dst, x)
	}
}

// RoughHalves returns the products in float32, and draws what they hold. It returns
// nil if they would not pay over so many products, or take more than spare bytes.
func (o *Operator) RoughHalves(ctx context.Context, products int, spare float64) (Halves[float32], error) {
	if !o.roughInRange() {
		return nil, nil
	}
	if o.sparse != nil {
		if rough, err := o.roughSparse(ctx, Gram, products, spare); rough == nil {
			return nil, err
		}
		return func(ctx context.Context, p Product, dst, x *matrix.Dense[float32]) (float64, error) {
			return o.Norm, byLayout(ctx, o, p, dst, x, 1/o.Norm)
		}, nil
	}
	square, along := Gram, Forward // the rows of the copy are the shorter lines
	if o.rows < o.cols {
		square, along = Outer, Backward
	}
	c := o.planCopy(square)
	if o.source.index != nil || c.Bytes() > spare {
		return nil, nil
	}
	if err := run.Take(ctx, "a copy of the rows in float32", c.Bytes()); err != nil {
		return nil, err
	}
	return func(ctx context.Context, p Product, dst, x *matrix.Dense[float32]) (float64, error) {
		return c.unit, inBlocks(dst, x, func(dst, x *matrix.Dense[float32]) error {
			if p == along {
				return c.multiply(ctx, nil, x, func(_, v []float32, first, end int) { c.dotBands(dst, v, first, end) })
			}
			return c.multiply(ctx, dst, nil, func(z, _ []float32, first, end int) { c.axpyBands(z, x, first, end) })
		})
	}, c.fill(ctx, square)
}

// Split returns two blocks of the shape of one of [NewVectors], in float32 and in its memory.
func Split(v *matrix.Dense[float64]) (a, b *matrix.Dense[float32]) {
	both := &matrix.Dense[float32]{Rows: 2 * v.Rows, Cols: v.Cols, Stride: v.Stride, Data: singles(v.Data)}
	return both.Slice(0, v.Rows, 0, v.Cols), both.Slice(v.Rows, 2*v.Rows, 0, v.Cols)
}

// ofBand returns the entries of a vector that go with the rows of a band.
func ofBand(vector []float32, band int) []float32 {
	return vector[band*bandRows : min((band+1)*bandRows, len(vector))]
}

// dotBands sets the entries of dst that go with some bands to their products with v.
func (c *narrowCopy) dotBands(dst *matrix.Dense[float32], v []float32, first, end int) {
	const size = Width * bandRows
	sums := make([]float64, dst.Rows*bandRows)
	for band := first; band < end; band++ {
		clear(sums)
		c.eachTile(band, v, func(g int, tile, piece *matrix.Dense[float32], ahead *kernel.Ahead) {
			kernel.Active.Single.Dot(sums[g*size:][:size], tile, piece, ahead)
		})
		for g := range dst.Rows {
			out, lane := ofBand(dst.Row(g), band), sums[g/Width*size+g%Width:]
			for i := range out {
				out[i] = float32(lane[i*Width])
			}
		}
	}
}

// axpyBands adds to z the rows of some bands, each times its entries of x.
func (c *narrowCopy) axpyBands(z []float32, x *matrix.Dense[float32], first, end int) {
	const size = Width * bandRows
	t := make([]float32, x.Rows*bandRows) // what a short band leaves here meets rows of zeros
	for band := first; band < end; band++ {
		for g := range x.Rows {
			lane := t[g/Width*size+g%Width:]
			for i, v := range ofBand(x.Row(g), band) {
				lane[i*Width] = v
			}
		}
		c.eachTile(band, z, func(g int, tile, piece *matrix.Dense[float32], ahead *kernel.Ahead) {
			kernel.Active.Single.Axpy(piece, t[g*size:][:size], tile, ahead)
		})
	}
}

// eachTile visits each tile of a band with the matching piece of each group of vectors.
func (c *narrowCopy) eachTile(band int, vectors []float32, visit func(group int, tile, piece *matrix.Dense[float32], ahead *kernel.Ahead)) {
	var tile, piece matrix.Dense[float32]
	var ahead kernel.Ahead
	for from := 0; from < c.length; from += tileCols {
		tile, ahead = c.tile(band, from)
		for g := range len(vectors) / (Width * c.length) {
			piece = c.piece(vectors, g, from)
			visit(g, &tile, &piece, &ahead)
		}
	}
}
