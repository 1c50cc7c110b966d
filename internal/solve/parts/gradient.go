package parts

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// gradient holds the derivatives of the divergence in the entries of one factor. With z for
// the other factor, the first is Σ z - ratio, where ratio = Σ z a/y, and the second Σ z² a/y².
type gradient struct {
	ratios, curvatures *block // the latter is nil unless the iteration is careful
}

func (g gradient) careful(is bool) gradient {
	if !is {
		g.curvatures = nil
	}
	return g
}

// update sets x, which is row i of the factor, to the update of from, and last to the old x.
// A row that went uphill loses its momentum.
func (g gradient) update(i int, x, last, from, totals []float64) {
	ratios, k := g.ratios.Row(i), float64(len(x))
	floor, uphill := least*blas.Dot(from, ratios)/k, 0.0
	for c, total := range totals {
		next, slope := max(from[c]*ratios[c], floor)/total, total-ratios[c]
		if g.curvatures != nil && slope < 0 && g.curvatures.Row(i)[c] > 0 {
			// A Newton step upwards falls short, and by convexity the mean of k such is safe.
			next = max(next, from[c]-slope/(k*g.curvatures.Row(i)[c]))
		}
		last[c], x[c] = x[c], next
		uphill += slope * (next - last[c])
	}
	if uphill > 0 {
		copy(last, x)
	}
}

// stepSquare returns the sum of the squares of the Newton steps that the entries of
// x, which is row i of the factor, would take. A step is measured by what it does to
// W H, in the χ² metric, and ends at zero. Without curvatures the sum is 0.
func (g gradient) stepSquare(i int, x, totals []float64) (square float64) {
	for c := 0; c < len(x) && g.curvatures != nil; c++ {
		slope, curvature := totals[c]-g.ratios.Row(i)[c], g.curvatures.Row(i)[c]
		if slope > curvature*x[c] {
			square += slope * x[c] // what it gains, though the loss may hardly curve
		} else if curvature > 0 {
			square += slope * (slope / curvature)
		}
	}
	return square
}

// tally holds weighted sums over some rows, where a is an entry and y that of W H.
type tally struct {
	gradient           // in Hᵀ
	totals   []float64 // of the columns of W
	measured bool      // there are curvatures, and the sums that follow

	steps             float64 // see stepSquare
	volume, logs      float64 // Σ a and Σ a log(a/y)
	products, squares float64 // Σ a y and Σ y²
}

func newTally(cols, k int) *tally {
	return &tally{gradient: gradient{matrix.NewDense[float64](cols, k, nil), matrix.NewDense[float64](cols, k, nil)}, totals: make([]float64, k)}
}

func (t *tally) clear() {
	if t.measured {
		clear(t.curvatures.Data)
	}
	clear(t.ratios.Data)
	clear(t.totals)
	*t = tally{gradient: t.gradient, totals: t.totals}
}

func (t *tally) merge(other *tally) {
	if t.measured = other.measured; t.measured {
		blas.Axpy(1, other.curvatures.Data, t.curvatures.Data)
	}
	blas.Axpy(1, other.ratios.Data, t.ratios.Data)
	blas.Axpy(1, other.totals, t.totals)
	t.steps, t.volume, t.logs = t.steps+other.steps, t.volume+other.volume, t.logs+other.logs
	t.products, t.squares = t.products+other.products, t.squares+other.squares
}

// divergence returns that of all the rows, given the sum of each part.
func (t *tally) divergence(partTotals []float64) float64 {
	return max(t.logs-t.volume+blas.Dot(t.totals, partTotals), 0)
}

// residual returns [Result.Residual]. In the χ² metric, the squared error is about twice the divergence.
func (t *tally) residual(partTotals []float64) float64 {
	return relative(t.steps/t.volume, 2*t.divergence(partTotals)/t.volume)
}

// worker is one thread's tally and room.
type worker struct {
	*tally
	scores, squared, means, row []float64
}

// scratch returns room for so many rows of W, and for the gradient in them.
func (own *worker) scratch(rows int, careful bool) (*block, gradient) {
	k := len(own.totals)
	own.scores = kernel.Grow(own.scores, 3*rows*k)
	part := func(n int) *block { return matrix.NewDense(rows, k, own.scores[n*rows*k:][:rows*k]) }
	return part(0), gradient{part(1), part(2)}.careful(careful)
}

// toRows sets the gradient in the scores w of some rows, given Hᵀ and its squares.
func (own *worker) toRows(g gradient, b matrix.Block, w, h, squares *block) {
	b.Weights = nil // a row's own scores do not depend on its weight
	sums, terms := [2]*block{g.ratios, g.curvatures}, [2]*block{h, squares}
	own.quotients(b, w, h, g.curvatures != nil, false,
		func(power int, q *block) { blas.Gemm(1, blas.N, blas.N, 1, q, terms[power], 0, sums[power]) },
		func(power, i int, indices []int32, q []float64) {
			sum, lines := sums[power].Row(i), terms[power].Data
			clear(sum)
			for e, j := range indices {
				kernel.Active.Float64.Axpy(q[e], lines[int(j)*w.Cols:][:w.Cols], sum)
			}
		})
}

// toColumns adds some rows to the tally.
func (own *worker) toColumns(b matrix.Block, w, h *block, careful bool) {
	for i := range w.Rows {
		blas.Axpy(dataset.Weight(b, i), w.Row(i), own.totals)
	}
	own.squared = kernel.Grow(own.squared, len(w.Data))
	if own.measured = careful; careful {
		square(own.squared, w.Data)
	}
	sums, terms := [2]*block{own.ratios, own.curvatures}, [2]*block{w, matrix.NewDense(w.Rows, w.Cols, own.squared)}
	own.quotients(b, w, h, careful, careful,
		func(power int, q *block) { blas.Gemm(1, blas.T, blas.N, 1, q, terms[power], 1, sums[power]) },
		func(power, i int, indices []int32, q []float64) {
			term, lines := terms[power].Row(i), sums[power].Data
			for e, j := range indices {
				kernel.Active.Float64.Axpy(q[e], term, lines[int(j)*w.Cols:])
			}
		})
}

// quotients finds y = w hᵀ for some rows. It passes on the weighted a/y as power 0 and,
// if asked twice, a/y² as power 1: dense rows all at once, and sparse ones one by one.
func (own *worker) quotients(b matrix.Block, w, h *block, twice, measure bool, dense func(power int, q *block), sparse func(power, i int, indices []int32, q []float64)) {
	var indices []int32
	if dataset.SchemaOf(b.Values).Sparse {
		for i := range w.Rows {
			indices, own.row = dataset.StoredRow(own.row, b.Values, i)
			own.means = kernel.Grow(own.means, 2*len(indices))
			y, second, scores := own.means[:len(indices)], own.means[len(indices):], w.Row(i)
			for e, j := range indices {
				y[e] = kernel.Active.Float64.Dot(scores, h.Data[int(j)*w.Cols:])
			}
			own.divide(y, second, dataset.Weight(b, i), twice, measure)
			if sparse(0, i, indices, y); twice {
				sparse(1, i, indices, second)
			}
		}
		return
	}
	size := w.Rows * h.Rows
	own.means = kernel.Grow(own.means, 2*size)
	y, second := matrix.NewDense(w.Rows, h.Rows, own.means[:size]), matrix.NewDense(w.Rows, h.Rows, own.means[size:])
	blas.Gemm(1, blas.N, blas.T, 1, w, h, 0, y)
	for i := range y.Rows {
		_, own.row = dataset.StoredRow(own.row, b.Values, i)
		own.divide(y.Row(i), second.Row(i), dataset.Weight(b, i), twice, measure)
	}
	if dense(0, y); twice {
		dense(1, second)
	}
}

// divide replaces the means of the worker's row by its first quotients. A mean of 0 gives 0.
func (own *worker) divide(means, second []float64, weight float64, twice, measure bool) {
	row := own.row[:len(means)]
	for e := 0; e < len(means) && measure; e++ {
		if a, y := row[e], means[e]; a > 0 && y > 0 {
			own.volume, own.logs, own.products = own.volume+weight*a, own.logs+weight*a*math.Log(a/y), own.products+weight*a*y
		}
	}
	for e, y := range means {
		var inverse float64
		if y > 0 {
			inverse = 1 / y
		}
		if means[e] = weight * row[e] * inverse; twice {
			second[e] = means[e] * inverse
		}
	}
}
