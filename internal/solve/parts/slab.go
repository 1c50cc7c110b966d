package parts

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// worker is one thread's tally and room. It works on a slab at a time, which is a whole
// segment of dense rows, or one sparse row. The rows of Hᵀ that a sparse row meets lie all
// over memory, so they are fetched once, together, and then used in the cache.
type worker struct {
	*tally
	counts *Counts

	segment     matrix.Block
	sparse      bool
	first, rows int     // of the slab, within the segment
	indices     []int32 // of a sparse row
	lines       block   // the rows of Hᵀ for the slab's columns

	used                         []int32
	quotients                    [2]block // a/y and a/y²
	scores                       [3]block
	row, met, terms, means, room []float64
}

// newLines returns zeros for a matrix whose rows are met at random. They lie in huge pages where
// the system has those, or else nearly every row would cost a walk of the page tables.
func newLines(rows, cols int) *block {
	return matrix.NewDense(rows, cols, scratch.Make[float64](rows*cols))
}

// view makes m a matrix on some values.
func view(m *block, rows, cols int, values []float64) *block {
	*m = block{Rows: rows, Cols: cols, Stride: cols, Data: values[:rows*cols]}
	return m
}

// eachSlab calls visit with the rows that each slab of a segment spans.
func (own *worker) eachSlab(b matrix.Block, h *block, visit func(from, to int)) {
	if own.segment, own.sparse = b, dataset.SchemaOf(b.Values).Sparse; !own.sparse {
		own.first, own.rows, own.lines = 0, b.Len(), *h
		visit(0, b.Len())
		return
	}
	k := h.Cols
	for i := range b.Len() {
		own.first, own.rows = i, 1
		own.indices, own.row = dataset.StoredRow(own.row, b.Values, i)
		own.met = kernel.Grow(own.met, k*len(own.indices))
		for e, j := range own.indices {
			copy(own.met[e*k:][:k], h.Data[int(j)*k:])
		}
		view(&own.lines, len(own.indices), k, own.met)
		visit(i, i+1)
	}
}

// weight returns that of row i of the slab.
func (own *worker) weight(i int) float64 { return dataset.Weight(own.segment, own.first+i) }

// scratch returns room for the slab's rows of W, and for the gradient in them.
func (own *worker) scratch(careful bool) (*block, gradient) {
	k := len(own.totals)
	own.room = kernel.Grow(own.room, 3*own.rows*k)
	part := func(n int) *block { return view(&own.scores[n], own.rows, k, own.room[n*own.rows*k:]) }
	return part(0), gradient{part(1), part(2)}.careful(careful)
}

// toRows sets the gradient in the scores w. A row's own scores do not depend on its weight.
func (own *worker) toRows(g gradient, w *block) {
	own.divide(w, g.curvatures != nil, false)
	own.multiply(g.ratios, blas.N, &own.quotients[0], &own.lines)
	if g.curvatures != nil {
		var squares block
		own.terms = kernel.Grow(own.terms, len(own.lines.Data))
		square(own.terms, own.lines.Data)
		own.multiply(g.curvatures, blas.N, &own.quotients[1], view(&squares, own.lines.Rows, own.lines.Cols, own.terms))
	}
}

// multiply sets dst = a op(b), where a has a row for each of the slab's.
func (own *worker) multiply(dst *block, op blas.Op, a, b *block) {
	if own.sparse {
		blas.Gemv(!op, 1, b, a.Data, 0, dst.Data)
	} else {
		blas.Gemm(1, blas.N, op, 1, a, b, 0, dst)
	}
}

// toColumns adds the slab to the tally.
func (own *worker) toColumns(w *block, careful bool) {
	for i := range w.Rows {
		blas.Axpy(own.weight(i), w.Row(i), own.totals)
	}
	own.divide(w, careful, true)
	own.spread(own.ratios, &own.quotients[0], w)
	if own.measured = careful; careful {
		var pairs block
		width := own.curvatures.Cols
		own.terms = kernel.Grow(own.terms, w.Rows*width)
		view(&pairs, w.Rows, width, own.terms)
		for i := range w.Rows {
			products(pairs.Row(i), w.Row(i))
		}
		own.spread(own.curvatures, &own.quotients[1], &pairs)
	}
}

// spread adds qᵀ terms to the sums of the slab's columns.
func (own *worker) spread(sums, q, terms *block) {
	const fewTerms = 4 // one in so many, below which single additions beat vectors
	if !own.sparse {
		blas.Gemm(1, blas.T, blas.N, 1, q, terms, 1, sums)
		return
	}
	// A sparse row's exact scores are mostly zeros, and their products more so.
	own.used = own.used[:0]
	for at, v := range terms.Data {
		if v != 0 {
			own.used = append(own.used, int32(at))
		}
	}
	loops, few := &kernel.Active.Float64, fewTerms*len(own.used) <= terms.Cols
	for e, j := range own.indices {
		line, factor := sums.Row(int(j)), q.Data[e]
		if !few {
			loops.Axpy(factor, terms.Data, line)
			continue
		}
		for _, at := range own.used {
			line[at] += factor * terms.Data[at]
		}
	}
}

// divide finds the means y = w hᵀ, and from them the quotients a/y and, if it is careful, a/y². A mean
// of 0 gives 0. For the columns they are weighted, and if it is careful they are also measured.
func (own *worker) divide(w *block, careful, forColumns bool) {
	size := own.rows * own.lines.Rows
	own.means = kernel.Grow(own.means, 2*size)
	first, second := view(&own.quotients[0], own.rows, own.lines.Rows, own.means), view(&own.quotients[1], own.rows, own.lines.Rows, own.means[size:])
	own.multiply(first, blas.T, w, &own.lines)
	for i := range own.rows {
		if !own.sparse {
			_, own.row = dataset.StoredRow(own.row, own.segment.Values, i)
		}
		means, twice, weight := first.Row(i), second.Row(i), 1.0
		row := own.row[:len(means)]
		if forColumns {
			weight = own.weight(i)
		}
		for e := 0; e < len(means) && careful && forColumns; e++ {
			if a, y := row[e], means[e]; a > 0 && y > 0 {
				own.volume, own.logs, own.products = own.volume+weight*a, own.logs+weight*a*math.Log(a/y), own.products+weight*a*y
			}
		}
		for e, y := range means {
			var inverse float64
			if y > 0 {
				inverse = 1 / y
			}
			if means[e] = weight * row[e] * inverse; careful {
				twice[e] = means[e] * inverse
			}
		}
	}
}

func square(dst, x []float64) {
	for i, v := range x {
		dst[i] = v * v
	}
}

// products sets dst to the squares of the entries of x and then, if it has room, to the
// product of each entry with each before it.
func products(dst, x []float64) {
	square(dst, x)
	for c, rest := 1, dst[len(x):]; len(rest) > 0; c, rest = c+1, rest[c:] {
		for l, v := range x[:c] {
			rest[l] = x[c] * v
		}
	}
}
