package sweep

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// moments holds the weighted column sums of d, d² and |d|, where
// d = (x - centre) unit. One pass finds them; another is needed only if a
// centre turns out to be far from its mean, or squares leave float64's range.
type moments struct {
	count        float64
	centre, unit []float64
	sums         *matrix.Dense[float64]
}

func newMoments(cols int) *moments {
	return &moments{centre: make([]float64, cols), unit: slices.Repeat([]float64{1}, cols), sums: matrix.NewDense[float64](3, cols, nil)}
}

func (m *moments) drift(j int) float64 { return m.sums.At(0, j) / m.count / m.unit[j] }

func (m *moments) mean(j int) float64 { return m.centre[j] + m.drift(j) }

// explained returns the part of the sum of d² that is due to the mean of d.
func (m *moments) explained(j int) float64 { return m.sums.At(0, j) * (m.sums.At(0, j) / m.count) }

// spread returns the norm of the centred column.
func (m *moments) spread(j int) float64 {
	return math.Sqrt(max(m.sums.At(1, j)-m.explained(j), 0)) / m.unit[j]
}

// offCentre reports whether centring by subtraction of sums would lose more
// than four bits.
func (m *moments) offCentre(j int) bool { return m.explained(j) > m.sums.At(1, j)*(15.0/16) }

// tinySquares is the sum of squares below which some may have underflowed.
const tinySquares = 0x1p-700

// rescale changes the units of the columns whose squares are out of range, and
// reports whether there were any. It fails if the data is not finite.
func (o *Operator) rescale(ctx context.Context, m *moments) (changed bool, err error) {
	if !(m.count > 0) || !finite(m.count) {
		return false, errNoWeight()
	}
	searched := false
	for j, squares := range m.sums.Row(1) {
		switch {
		case m.unit[j] != 1:
		case !finite(squares):
			if !searched {
				if err := o.firstBadCell(ctx); err != nil {
					return false, err
				}
			}
			m.unit[j], changed, searched = 0x1p-600, true, true
		case squares < tinySquares && m.sums.At(2, j) > 0:
			m.unit[j], changed = 0x1p600, true
		}
	}
	return changed, nil
}

func errNoWeight() error {
	return &matrix.ShapeError{Problem: "the weights must add up to a positive, finite number"}
}

func (o *Operator) denseMoments(ctx context.Context) (*moments, error) {
	const (
		pilotRows = 16 // their mean is seldom four deviations from the true one
		maxPasses = 5  // each gains some fifteen digits of the mean
	)
	m := newMoments(o.cols)
	first, err := o.firstCountedRow(ctx, m.centre)
	if err != nil {
		return nil, err
	}
	// From a row of the data, so that a constant column is centred exactly.
	if err := o.densePass(ctx, m, min(first+pilotRows, o.rows)); err != nil {
		return nil, err
	}
	for j := range m.centre {
		if mean := m.mean(j); finite(mean) {
			m.centre[j] = mean
		}
	}
	for pass := 1; ; pass++ {
		if err := o.densePass(ctx, m, o.rows); err != nil {
			return nil, err
		}
		if pass == maxPasses {
			return m, nil
		}
		again, err := o.rescale(ctx, m)
		if err != nil {
			return nil, err
		}
		if !again {
			for j := range m.centre {
				if m.offCentre(j) && m.mean(j) != m.centre[j] {
					m.centre[j], again = m.mean(j), true
				}
			}
		}
		if !again {
			return m, nil
		}
	}
}

// densePass sets the count and the sums from the first rows.
func (o *Operator) densePass(ctx context.Context, m *moments, rows int) error {
	if !o.wide() {
		sum, err := o.sumOverRows(ctx, rows, 3*o.cols+1, func(_ *private, p piece, sum []float64) error {
			count, err := totalWeight(p.weights, p.Rows, p.first)
			sum[3*o.cols] += count
			kernel.Active.Skinny.Moments(matrix.NewDense(3, o.cols, sum[:3*o.cols]), p.Dense, m.centre, m.unit, p.weights)
			return err
		})
		if err == nil {
			m.count = sum[copy(m.sums.Data, sum)]
		}
		return err
	}
	m.count = 0
	clear(m.sums.Data)
	return o.eachSlab(ctx, rows, func(s slab) error {
		for _, p := range s {
			count, err := totalWeight(p.weights, p.Rows, p.first)
			if err != nil {
				return err
			}
			m.count += count
		}
		strips := s.strips()
		return par.Try(ctx, o.threads, strips.parts, func(_, part int) error {
			strips.panels(part, panelCols, func(from, to int) {
				for _, p := range s {
					kernel.Active.Skinny.Moments(m.sums.Slice(0, 3, from, to), p.Slice(0, p.Rows, from, to), m.centre[from:to], m.unit[from:to], p.weights)
				}
			})
			return nil
		})
	})
}

// firstCountedRow copies the first row whose weight is not zero.
func (o *Operator) firstCountedRow(ctx context.Context, dst []float64) (int, error) {
	for from, step := 0, 1; from < o.rows; from, step = from+step, o.blockRows() {
		b, err := o.readBlock(&o.own[0], from, min(from+step, o.rows))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		for i := range b.Len() {
			if b.Weights == nil || b.Weights[i] != 0 {
				b.Values.CopyRow(dst, i)
				return from + i, nil
			}
		}
	}
	return 0, errNoWeight()
}

// firstBadCell returns the error for the first value that is not finite, if any.
func (o *Operator) firstBadCell(ctx context.Context) error {
	var to int
	for from := 0; from < o.rows; from = to {
		if to = min(from+o.blockRows(), o.rows); o.sparse != nil {
			to = o.runEnd(from, o.rows)
		}
		b, err := o.readBlock(&o.own[0], from, to)
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = dataset.CheckFinite(b.Values, from)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
