package sweep

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// The size of a tile. Three of its rows stay in the first-level cache with the
// matching piece of the vectors, and four tiles in the second.
const (
	bandRows = 48
	tileCols = 8 * kernel.SingleCols
)

// narrowCopy is a float32 copy of B, which is A for the Gram product and Aᵀ for
// the Outer one, so that either is BᵀB. It is centred, scaled and weighted, and
// divided by a power of two near its norm. Zeros pad it to whole bands of rows,
// each a run of tiles, so that a product reads it from one end to the other.
type narrowCopy struct {
	*Operator
	bands, length int // the latter is of a padded row
	unit          float64
	entries       []float32
	vectors       buffer // those to multiply, and then each part's products
}

// roughDense is [Operator.Rough] for dense data.
func (o *Operator) roughDense(ctx context.Context, p Product, spare float64) (Rough, error) {
	c := o.planCopy(p)
	// Bytes come from memory fast enough, and their copy would be four times their size.
	if view, _ := kernel.DenseOf(o.source.block.Values); o.source.index != nil || view.EntryBytes() == 1 || c.Bytes() > spare {
		return nil, nil
	}
	return c, c.fill(ctx, p)
}

// planCopy returns the copy for a product, still to be filled.
func (o *Operator) planCopy(p Product) *narrowCopy {
	length, _ := p.Sides(o.rows, o.cols)
	return &narrowCopy{
		Operator: o, bands: par.Pieces(o.rows+o.cols-length, bandRows),
		length: kernel.RoundUp(length, kernel.SingleCols), unit: math.Ldexp(1, math.Ilogb(o.Norm)),
	}
}

// Bytes allows for blocks of up to 4 Width vectors.
func (c *narrowCopy) Bytes() float64 {
	return 4*float64(c.length)*float64(c.bands*bandRows+4*Width*(1+c.parts())) + 8*float64(c.rows+c.cols)
}

// parts returns into how many runs the bands are cut. Each run's products are
// added up in float32, so it must be short; but its sum must be worth merging.
func (c *narrowCopy) parts() int {
	const fewest, most = 12, 32 // bands in a run
	parts := cut(max(c.bands/fewest, min(c.bands/2, 4)))
	for parts*most < c.bands {
		parts *= 2
	}
	return parts
}

// tile returns the tile of a band that starts at a column, and the two halves of
// as many entries a whole tile later. So those of a run of tiles leave no gap,
// even where a narrow one ends a band.
func (c *narrowCopy) tile(band, from int) (tile matrix.Dense[float32], next kernel.Ahead) {
	cols, at := min(tileCols, c.length-from), (band*c.length+from)*bandRows
	size := bandRows * cols
	after := c.entries[min(at+bandRows*tileCols, len(c.entries)-size):]
	return matrix.Dense[float32]{Rows: bandRows, Cols: cols, Stride: cols, Data: c.entries[at:][:size]}, kernel.Ahead{after, after[size/2:]}
}

func (c *narrowCopy) fill(ctx context.Context, p Product) error {
	c.entries = singles(allocate(c.bands * bandRows * c.length / 2))
	all, _ := c.read(nil, 0, c.rows) // memory cannot fail
	roots, units := slices.Repeat([]float64{1}, c.rows), make([]float64, c.cols)
	for i, w := range all.weights {
		roots[i] = math.Sqrt(w)
	}
	for j, scale := range c.Scale {
		units[j] = 1 / scale / c.unit
	}
	centre, offset := c.centre, c.offset
	if centre == nil {
		centre, offset = c.Mean, c.Mean // zeros
	}
	// narrow fills as much of dst as A has entries for, from row i and column j on.
	narrow := func(dst *matrix.Dense[float32], i, j int) {
		i1, j1 := min(i+dst.Rows, c.rows), min(j+dst.Cols, c.cols)
		source := all.Slice(i, i1, j, j1)
		if source.EntryBytes() == 1 {
			source = widened(c.source.block.Values, i, i1, j, j1)
		}
		kernel.Active.Single.Narrow(dst.Slice(0, i1-i, 0, j1-j), source, centre[j:j1], offset[j:j1], units[j:j1], roots[i:i1])
	}
	if p == Gram {
		return par.Try(ctx, c.threads, c.bands, func(_, band int) error {
			for from := 0; from < c.length; from += tileCols {
				tile, _ := c.tile(band, from)
				narrow(&tile, band*bandRows, from)
			}
			return nil
		})
	}
	const together = 16 // bands, so that long runs of each row are read
	return par.Try(ctx, min(c.threads, maxParts), par.Pieces(c.bands, together), func(worker, task int) error {
		first, count := task*together, min(together, c.bands-task*together)
		block := matrix.NewDense(kernel.SingleCols, count*bandRows, singles(c.own[worker].block.take(kernel.SingleCols*count*bandRows/2)))
		for i := 0; i < c.length; i += block.Rows {
			if i+block.Rows > c.rows || first*bandRows+block.Cols > c.cols {
				clear(block.Data)
			}
			narrow(block, i, first*bandRows)
			for b := range count {
				tile, _ := c.tile(first+b, i-i%tileCols)
				transpose(tile.Slice(0, bandRows, i%tileCols, i%tileCols+block.Rows), block.Slice(0, block.Rows, b*bandRows, (b+1)*bandRows))
			}
		}
		return nil
	})
}

// widened returns a copy of part of a matrix of bytes, in float32.
func widened(m matrix.Matrix, i0, i1, j0, j1 int) kernel.Dense {
	if signed, ok := m.(*matrix.Dense[int8]); ok {
		return widen(signed.Slice(i0, i1, j0, j1))
	}
	return widen(m.(*matrix.Dense[uint8]).Slice(i0, i1, j0, j1))
}

func widen[T uint8 | int8](bytes *matrix.Dense[T]) kernel.Dense {
	wide := matrix.NewDense[float32](bytes.Rows, bytes.Cols, nil)
	for i := range bytes.Rows {
		row := wide.Row(i)
		for j, v := range bytes.Row(i) {
			row[j] = float32(v)
		}
	}
	view, _ := kernel.DenseOf(wide)
	return view
}

// piece returns the part of a group of Width vectors that goes with the tiles at a column.
func (c *narrowCopy) piece(vectors []float32, group, from int) matrix.Dense[float32] {
	cols := min(tileCols, c.length-from)
	return matrix.Dense[float32]{Rows: Width, Cols: cols, Stride: cols, Data: vectors[Width*(group*c.length+from):][:Width*cols]}
}

func (c *narrowCopy) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	return c.unit * c.unit, inBlocks(dst, x, func(dst, x *matrix.Dense[float32]) error { return c.multiply(ctx, dst, x, c.addBands) })
}

// inBlocks multiplies as many vectors at a time as Bytes allows for.
func inBlocks(dst, x *matrix.Dense[float32], multiply func(dst, x *matrix.Dense[float32]) error) (err error) {
	const widest = 4 * Width
	for g := 0; g < x.Rows && err == nil; g += widest {
		end := min(g+widest, x.Rows)
		err = multiply(dst.Slice(g, end, 0, dst.Cols), x.Slice(g, end, 0, x.Cols))
	}
	return err
}

// multiply has add work on each run of bands, with x in pieces as v, and sets dst
// to the sum of their z. Either of dst and x may be nil, if add has no use for it.
func (c *narrowCopy) multiply(ctx context.Context, dst, x *matrix.Dense[float32], add func(z, v []float32, first, end int)) error {
	shape := cmp.Or(x, dst)
	parts, size := c.parts(), shape.Rows*c.length
	all := singles(c.vectors.take((1 + parts) * size / 2))
	v, sums := all[:size], all[size:]
	// eachRun visits the vectors tile by tile: the columns, and their place in v.
	eachRun := func(visit func(g, from, to int, place func([]float32) []float32)) {
		par.Do(min(c.threads, 1+len(all)/minWork), shape.Rows, func(_, g int) {
			for from := 0; from < shape.Cols; from += tileCols {
				visit(g, from, min(from+tileCols, shape.Cols), func(vectors []float32) []float32 {
					piece := c.piece(vectors, g/Width, from)
					return piece.Row(g % Width)
				})
			}
		})
	}
	if x != nil {
		eachRun(func(g, from, to int, place func([]float32) []float32) {
			clear(place(v)[copy(place(v), x.Row(g)[from:to]):])
		})
	}
	err := par.Try(ctx, c.threads, parts, func(_, part int) error {
		z := sums[part*size:][:size]
		if dst != nil {
			clear(z)
		}
		add(z, v, c.bands*part/parts, c.bands*(part+1)/parts)
		return nil
	})
	if err != nil || dst == nil {
		return err
	}
	eachRun(func(g, from, to int, place func([]float32) []float32) {
		for half := parts / 2; half > 0; half /= 2 { // in pairs, which rounds least
			for part := range half {
				blas.Axpy(1, place(sums[(half+part)*size:]), place(sums[part*size:]))
			}
		}
		copy(dst.Row(g)[from:to], place(sums))
	})
	return nil
}

// addBands adds to z the product of some bands with v. Each band takes its second
// half, from the cache, while the next takes its first, from memory; so memory is
// read at an even pace, one tile ahead.
func (c *narrowCopy) addBands(z, v []float32, first, end int) {
	const size = Width * bandRows
	groups := len(v) / (Width * c.length)
	sums, t := make([]float64, groups*size), make([]float32, groups*size)
	for band := first; band <= end; band++ {
		for from := 0; from < c.length; from += tileCols {
			old, nextOld := c.tile(max(band-1, first), from)
			fresh, nextFresh := c.tile(min(band, end-1), from)
			early, late := kernel.Ahead{nextOld[0], nextFresh[0]}, kernel.Ahead{nextOld[1], nextFresh[1]}
			if band == first || band == end {
				early, late = nextFresh, nextOld
			}
			next := from + tileCols
			if next >= c.length {
				next = 0
			}
			for g := range groups {
				if groups > 1 { // they share the fetching, which leaves time for their own next pieces
					half := 2 * g / groups
					early[0], early[1] = nextFresh[half], c.piece(v, g, next).Data
					late[0], late[1] = nextOld[half], c.piece(z, g, next).Data
				}
				if band < end {
					piece := c.piece(v, g, from)
					kernel.Active.Single.Dot(sums[g*size:][:size], &fresh, &piece, &early)
				}
				if band > first {
					piece := c.piece(z, g, from)
					kernel.Active.Single.Axpy(&piece, t[g*size:][:size], &old, &late)
				}
			}
		}
		for i, sum := range sums {
			t[i], sums[i] = float32(sum), 0
		}
	}
}
