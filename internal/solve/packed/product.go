package packed

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// The most bands, and rows, that one sum runs over before it is added to a total.
// They bound the rounding in float32.
const partBands, partRows = 64, 1 << 14

// space holds the buffers of products in one precision. Vectors with an entry for
// each row are kept in groups, each with a line for every row.
type space[F matrix.Float] struct {
	in, parts, middle []F
	total             []float64
}

// aligned returns n values of any content that start on a cache line.
func aligned[F matrix.Float](buffer *[]F, n int) []F {
	const line = 64
	if spare := line / scratch.SizeOf[F](); len(*buffer) < n {
		*buffer = make([]F, n+spare)
		for !scratch.Aligned(scratch.Bytes(*buffer), line) {
			*buffer = (*buffer)[1:]
		}
	}
	return (*buffer)[:n]
}

// product is one pass over the bands.
type product[F matrix.Float] struct {
	*Operator
	sweep.Product
	dst, x        *matrix.Dense[F]
	in            []F // x as lines, unless the product is Forward
	groups, lanes int
}

func (s *space[F]) apply(ctx context.Context, o *Operator, kind sweep.Product, dst, x *matrix.Dense[F]) error {
	n := o.source.Rows
	if kind == sweep.Gram {
		middle := matrix.NewDense(x.Rows, n, aligned(&s.middle, x.Rows*n))
		if err := s.apply(ctx, o, sweep.Forward, middle, x); err != nil {
			return err
		}
		return s.apply(ctx, o, sweep.Backward, dst, middle)
	}
	count := x.Rows // but for the zeros that pad the block
	for ; count > 1 && !slices.ContainsFunc(x.Row(count-1), func(v F) bool { return v != 0 }); count-- {
		clear(dst.Row(count - 1))
	}
	p := product[F]{Operator: o, Product: kind, dst: dst.Slice(0, count, 0, dst.Cols), x: x.Slice(0, count, 0, x.Cols), lanes: kernel.LineLanes[F]()}
	p.groups = par.Pieces(count, p.lanes)
	size := p.groups * n * p.lanes
	if kind != sweep.Forward {
		p.in = aligned(&s.in, size)
		for g := range p.groups {
			p.toLines(p.in[g*n*p.lanes:][:n*p.lanes], g, 0)
		}
	}
	if kind == sweep.Backward {
		size = 0
	}
	if err := s.sum(ctx, &p, size); err != nil || size == 0 {
		return err
	}
	for v := range count {
		total, row := s.total[v/p.lanes*n*p.lanes+v%p.lanes:], dst.Row(v)
		for i := range row {
			row[i] = F(total[i*p.lanes])
		}
	}
	return nil
}

// sum runs the parts of a product, as many at a time as there is room for, and adds
// their results of size values to the total, in order.
func (s *space[F]) sum(ctx context.Context, p *product[F], size int) error {
	const fewestParts, partsPerThread, piece = 32, 4, 1 << 12
	bands := min(max(p.bands()/fewestParts, 1), partBands)
	parts, bytes := par.Pieces(p.bands(), bands), float64(size*scratch.SizeOf[F]())
	workers := make([]worker[F], run.Workers(ctx, p.threads, bytes+3*p.source.bandBytes()))
	readers := make([]reader, len(workers))
	wave := min(parts, len(workers)*max(1, min(partsPerThread, int(float64(run.Buffers(ctx))/2/max(bytes, 1))/len(workers))))
	results, total := aligned(&s.parts, wave*size), aligned(&s.total, size)
	clear(total)
	for first := 0; first < parts; first += wave {
		count := min(wave, parts-first)
		err := par.Try(ctx, len(workers), count, func(w, i int) error {
			result := results[i*size:][:size]
			clear(result)
			for b := (first + i) * bands; b < min((first+i+1)*bands, p.bands()); b++ {
				words, err := readers[w].band(p.Operator, b)
				if err != nil {
					return err
				}
				workers[w].multiply(p, result, words, b*band)
			}
			return nil
		})
		if err != nil {
			return err
		}
		par.Do(p.threads, par.Pieces(size, piece), func(_, task int) {
			to := total[task*piece : min((task+1)*piece, size)]
			for i := range count {
				for at, v := range results[i*size+task*piece:][:len(to)] {
					to[at] += float64(v)
				}
			}
		})
	}
	p.addGaps(readers)
	return nil
}

// toLines fills lines with the entries of a group of x, from one on, and then with zeros.
func (p *product[F]) toLines(lines []F, group, from int) {
	clear(lines)
	for l := range min(p.lanes, p.x.Rows-group*p.lanes) {
		for i, v := range p.x.Row(group*p.lanes + l)[from:min(from+len(lines)/p.lanes, p.x.Cols)] {
			lines[i*p.lanes+l] = v
		}
	}
}

// worker is one thread's scratch space.
type worker[F matrix.Float] struct {
	tables, columns []F
	values          [4 * band]F
}

// multiply does a product's work on the band that starts at a column.
func (w *worker[F]) multiply(p *product[F], result []F, words []uint64, from int) {
	k, n, count := kernel.PackedFor[F](kernel.Active), len(words), min(band, len(p.columns.From)-from)
	tables, columns, values := aligned(&w.tables, kernel.TablesLen[F]()), aligned(&w.columns, band*p.lanes), w.values[:]
	clear(values)
	for j, mean := range p.columns.Mean[from:][:count] {
		factor, of := p.columns.Factor[from+j], values[4*j:]
		of[matrix.CallNone], of[matrix.CallOne], of[matrix.CallTwo] = F(-mean*factor), F((1-mean)*factor), F((2-mean)*factor)
	}
	for g := range p.groups {
		if p.Product == sweep.Forward {
			p.toLines(columns, g, from)
		} else {
			clear(columns)
			for i := 0; i < n; i += partRows {
				k.Dots(words[i:min(i+partRows, n)], p.in[(g*n+i)*p.lanes:], values, tables, columns)
			}
		}
		if p.Product != sweep.Backward {
			k.Axpys(words, result[g*n*p.lanes:], values, tables, columns)
			continue
		}
		for l := range min(p.lanes, p.dst.Rows-g*p.lanes) {
			for j, row := 0, p.dst.Row(g*p.lanes + l)[from:]; j < count; j++ {
				row[j] = columns[j*p.lanes+l]
			}
		}
	}
}
