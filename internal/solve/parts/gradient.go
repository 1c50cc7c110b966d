package parts

import (
	"github.com/eckart-go/eckart/internal/blas"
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

// newTally returns a tally with so many curvatures for each column: k, or all that [products] has.
func newTally(cols, k, curvatures int) *tally {
	return &tally{gradient: gradient{newLines(cols, k), newLines(cols, curvatures)}, totals: make([]float64, k)}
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
