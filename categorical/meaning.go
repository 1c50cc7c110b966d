package categorical

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// questions returns the Q by which an MCA divides the inertia, and otherwise 1.
func (c *coder) questions() float64 {
	if c.method == MCA {
		return float64(c.contract.Cols)
	}
	return 1
}

// stretch returns one over the root of the mass of column j.
func (m *Model) stretch(j int) float64 {
	if m.isAmount(j) {
		return 1
	}
	return m.questions() / m.linear.Scale[j]
}

// byColumn returns a names × k table of what entry makes of the unit vectors' coefficients.
func (m *Model) byColumn(entry func(j, dimension int, coefficient float64) float64) *matrix.Dense[float64] {
	table := m.linear.Components.Transpose()
	for j := range table.Rows {
		for i, v := range table.Row(j) {
			table.Row(j)[i] = entry(j, i, v)
		}
	}
	return table
}

func (m *Model) coordinate(j, dimension int, coefficient float64) float64 {
	if m.method == FAMD && !m.isAmount(j) {
		return coefficient * m.values[dimension] * m.stretch(j)
	}
	return coefficient * math.Sqrt(m.values[dimension]) * m.stretch(j)
}

// Coordinates returns where each of [Model.Names] lies, as a row. In a CA or an MCA
// these are principal coordinates. In a FAMD a category lies at the mean of its
// rows' scores, and an amount has its correlations with the scores.
func (m *Model) Coordinates() *matrix.Dense[float64] { return m.byColumn(m.coordinate) }

// Contributions returns the percentage of each dimension's inertia that is due to
// each of [Model.Names].
func (m *Model) Contributions() *matrix.Dense[float64] {
	return m.byColumn(func(_, _ int, coefficient float64) float64 { return 100 * coefficient * coefficient })
}

// Cos2 returns the share of the squared distance from the origin to each of
// [Model.Names] that lies along each dimension.
func (m *Model) Cos2() *matrix.Dense[float64] {
	return m.byColumn(func(j, dimension int, coefficient float64) float64 {
		return squaredCosine(m.coordinate(j, dimension, coefficient), m.distances[j])
	})
}

// squaredCosine is 0 for a point that only rounding keeps from the origin.
func squaredCosine(coordinate, squaredDistance float64) float64 {
	if squaredDistance <= 64*convention.Eps {
		return 0
	}
	return min(1, coordinate*coordinate/squaredDistance)
}

// Links returns, for each column of the contract and each dimension, the share of
// the scores' variance that the column explains: η² for categories, and the squared
// correlation for an amount. It is nil for a CA.
func (m *Model) Links() *matrix.Dense[float64] {
	if m.method == CA {
		return nil
	}
	links := matrix.NewDense[float64](m.contract.Cols, m.K(), nil)
	for j := range links.Rows {
		for i, value := range m.values {
			own := m.linear.Components.Row(i)[m.starts[j]:m.starts[j+1]]
			links.Row(j)[i] = min(1, m.questions()*value*blas.Dot(own, own))
		}
	}
	return links
}

// RowMeasure is a model that gives, in place of each score, a measure of how the row
// relates to that dimension. It can be applied to a stream as its model can.
type RowMeasure struct {
	*Model
	finish func(scores []float64, rows coded, i int)
}

// Transform returns the measures of the rows of x.
func (r RowMeasure) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*matrix.Dense[float64], error) {
	return r.measure(ctx, x, opts, r.finish)
}

// RowContributions measures the percentage of each dimension's inertia that is due
// to a row of the fit. For a row with a weight, that is due to each time it occurs.
func (m *Model) RowContributions() RowMeasure {
	return RowMeasure{m, func(scores []float64, rows coded, i int) {
		for c, score := range scores {
			if scores[c] = 0; m.values[c] > 0 {
				scores[c] = 100 * rows.weights[i] / m.facts.Count * score * score / m.values[c]
			}
		}
	}}
}

// RowCos2 measures the share of a row's squared distance from the origin that lies
// along each dimension.
func (m *Model) RowCos2() RowMeasure {
	mean, scale, absent := m.linear.Mean, m.linear.Scale, 0.0 // the squared distance of a row without entries, amounts aside
	for j := range mean {
		if !m.isAmount(j) {
			absent += mean[j] * mean[j] / (scale[j] * scale[j])
		}
	}
	return RowMeasure{m, func(scores []float64, rows coded, i int) {
		distance := absent
		indices, values := rows.z.Row(i)
		for t, j := range indices {
			centred, centre := (values[t]-mean[j])/scale[j], mean[j]/scale[j]
			if distance += centred * centred; !m.isAmount(int(j)) {
				distance -= centre * centre
			}
		}
		for c, score := range scores {
			scores[c] = squaredCosine(score, distance)
		}
	}}
}
