package sweep

import (
	"context"
	"math"
	"slices"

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
	vectors       buffer
}

// roughDense is [Operator.Rough] for dense data.
func (o *Operator) roughDense(ctx context.Context, p Product, spare float64) (Rough, error) {
	length, _ := p.Sides(o.rows, o.cols)
	c := &narrowCopy{
		Operator: o, bands: (o.rows + o.cols - length + bandRows - 1) / bandRows,
		length: kernel.RoundUp(length, kernel.SingleCols), unit: math.Ldexp(1, math.Ilogb(o.Norm)),
	}
	if o.source.index != nil || c.Bytes() > spare {
		return nil, nil
	}
	c.entries = singles(allocate(c.bands * bandRows * c.length / 2))
	return c, c.fill(ctx, p)
}

func (c *narrowCopy) Bytes() float64 {
	return 4*float64(c.length)*float64(c.bands*bandRows+Width) + 8*float64(c.rows+2*c.cols)
}

// tile returns the tile of a band that starts at a column, and all that follows it.
func (c *narrowCopy) tile(band, from int) (tile matrix.Dense[float32], rest []float32) {
	cols, data := min(tileCols, c.length-from), c.entries[(band*c.length+from)*bandRows:]
	return matrix.Dense[float32]{Rows: bandRows, Cols: cols, Stride: cols, Data: data[:bandRows*cols]}, data[bandRows*cols:]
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

// piece returns the part of Width vectors that goes with the tiles at a column.
func (c *narrowCopy) piece(vectors []float32, from int) matrix.Dense[float32] {
	cols := min(tileCols, c.length-from)
	return matrix.Dense[float32]{Rows: Width, Cols: cols, Stride: cols, Data: vectors[Width*from:][:Width*cols]}
}

func (c *narrowCopy) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	group := Width * c.length
	v := singles(c.vectors.take(x.Rows * c.length / 2))
	// eachRun visits the runs of vector g: where each starts in it, and in v.
	eachRun := func(visit func(g, from, to, at int)) {
		par.Do(min(c.threads, 1+len(v)/minWork), x.Rows, func(_, g int) {
			for from := 0; from < x.Cols; from += tileCols {
				visit(g, from, min(from+tileCols, x.Cols), g/Width*group+Width*from+g%Width*min(tileCols, c.length-from))
			}
		})
	}
	clear(v)
	eachRun(func(g, from, to, at int) { copy(v[at:], x.Row(g)[from:to]) })
	parts := cut(max(c.bands/12, min(c.bands/2, 4)))
	sum, err := c.sum(ctx, parts, len(v), 4*len(v), func(own *scratch, part int, sum []float64) error {
		const most = 32 // bands whose products are added up in float32
		z := singles(own.block.take(len(v) / 2))
		for from, end := c.bands*part/parts, c.bands*(part+1)/parts; from < end && ctx.Err() == nil; from += most {
			clear(z)
			c.addBands(z, v, from, min(from+most, end))
			for j, value := range z {
				sum[j] += float64(value)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return 0, err
	}
	eachRun(func(g, from, to, at int) {
		for j, row := 0, dst.Row(g)[from:to]; j < len(row); j++ {
			row[j] = float32(sum[at+j])
		}
	})
	return c.unit * c.unit, nil
}

// addBands adds to z the product of some bands with v. Each band takes its second
// half, from the cache, while the next takes its first, from memory; so memory is
// read at an even pace, one tile ahead.
func (c *narrowCopy) addBands(z, v []float32, first, end int) {
	group, size := Width*c.length, Width*bandRows
	groups := len(v) / group
	sums, t := make([]float64, groups*size), make([]float32, groups*size)
	for band := first; band <= end; band++ {
		for from := 0; from < c.length; from += tileCols {
			old, afterOld := c.tile(max(band-1, first), from)
			fresh, afterFresh := c.tile(min(band, end-1), from)
			ahead, half := kernel.Ahead{afterOld, afterFresh}, bandRows*tileCols/2
			if len(afterFresh) < 2*half {
				ahead, half = kernel.Ahead{old.Data, fresh.Data}, 0
			}
			for g := range groups {
				if band < end {
					piece := c.piece(v[g*group:], from)
					kernel.Active.Single.Dot(sums[g*size:][:size], &fresh, &piece, &ahead)
				}
				if band > first {
					piece := c.piece(z[g*group:], from)
					kernel.Active.Single.Axpy(&piece, t[g*size:][:size], &old, &kernel.Ahead{ahead[0][half:], ahead[1][half:]})
				}
			}
		}
		for i, sum := range sums {
			t[i], sums[i] = float32(sum), 0
		}
	}
}
