package sweep

import (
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
	length, _ := p.Sides(o.rows, o.cols)
	c := &narrowCopy{
		Operator: o, bands: (o.rows + o.cols - length + bandRows - 1) / bandRows,
		length: kernel.RoundUp(length, kernel.SingleCols), unit: math.Ldexp(1, math.Ilogb(o.Norm)),
	}
	// Bytes come from memory fast enough, and their copy would be four times their size.
	if view, _ := kernel.DenseOf(o.source.block.Values); o.source.index != nil || view.EntryBytes() == 1 || c.Bytes() > spare {
		return nil, nil
	}
	c.entries = singles(allocate(c.bands * bandRows * c.length / 2))
	return c, c.fill(ctx, p)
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
		kernel.Active.Single.Narrow(dst.Slice(0, i1-i, 0, j1-j), all.Slice(i, i1, j, j1), centre[j:j1], offset[j:j1], units[j:j1], roots[i:i1])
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
	return par.Try(ctx, min(c.threads, maxParts), (c.bands+together-1)/together, func(worker, task int) error {
		first, count := task*together, min(together, c.bands-task*together)
		block := matrix.NewDense(kernel.SingleCols, count*bandRows, singles(c.own[worker].block.take(kernel.SingleCols*count*bandRows/2)))
		for i := 0; i < c.length; i += block.Rows {
			if i+block.Rows > c.rows || first*bandRows+block.Cols > c.cols {
				clear(block.Data)
			}
			narrow(block, i, first*bandRows)
			for b := range count {
				tile, _ := c.tile(first+b, i-i%tileCols)
				kernel.Active.Float32.Transpose(tile.Slice(0, bandRows, i%tileCols, i%tileCols+block.Rows), block.Slice(0, block.Rows, b*bandRows, (b+1)*bandRows))
			}
		}
		return nil
	})
}

// piece returns the part of a group of Width vectors that goes with the tiles at a column.
func (c *narrowCopy) piece(vectors []float32, group, from int) matrix.Dense[float32] {
	cols := min(tileCols, c.length-from)
	return matrix.Dense[float32]{Rows: Width, Cols: cols, Stride: cols, Data: vectors[Width*(group*c.length+from):][:Width*cols]}
}

func (c *narrowCopy) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	const widest = 4 * Width
	for g := 0; g < x.Rows; g += widest {
		end := min(g+widest, x.Rows)
		if err := c.multiply(ctx, dst.Slice(g, end, 0, dst.Cols), x.Slice(g, end, 0, x.Cols)); err != nil {
			return 0, err
		}
	}
	return c.unit * c.unit, nil
}

func (c *narrowCopy) multiply(ctx context.Context, dst, x *matrix.Dense[float32]) error {
	parts, size := c.parts(), x.Rows*c.length
	all := singles(c.vectors.take((1 + parts) * size / 2))
	v, sums := all[:size], all[size:]
	// eachRun visits the vectors tile by tile: the columns, and their place in v.
	eachRun := func(visit func(g, from, to int, place func([]float32) []float32)) {
		par.Do(min(c.threads, 1+len(all)/minWork), x.Rows, func(_, g int) {
			for from := 0; from < x.Cols; from += tileCols {
				visit(g, from, min(from+tileCols, x.Cols), func(vectors []float32) []float32 {
					piece := c.piece(vectors, g/Width, from)
					return piece.Row(g % Width)
				})
			}
		})
	}
	eachRun(func(g, from, to int, place func([]float32) []float32) {
		clear(place(v)[copy(place(v), x.Row(g)[from:to]):])
	})
	err := par.Try(ctx, c.threads, parts, func(_, part int) error {
		z := sums[part*size:][:size]
		clear(z)
		c.addBands(z, v, c.bands*part/parts, c.bands*(part+1)/parts)
		return nil
	})
	if err != nil {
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
			for g := range groups {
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
