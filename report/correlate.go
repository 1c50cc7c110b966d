package report

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// plotAndCorrelate is plot for a model whose scores are no weighted sums of the
// variables. It explains each score by its correlations with them.
func (d *drawing) plotAndCorrelate(ctx context.Context, m fit, axes page.Axes) (*page.Rows, []page.Card, error) {
	const mostRows = 20_000 // give a correlation to within about 0.01
	if d.data == nil {
		return nil, nil, ctx.Err()
	}
	c, k := m.Contract(), len(axes.Names)
	if err := run.Take(ctx, task, 8*float64(k+4)*float64(c.Cols)); err != nil {
		return nil, nil, err
	}
	rows, _ := m.Dims()
	sums, row, stride := newComoments(c.Cols, k), make([]float64, c.Cols), 1+rows/mostRows
	place, err := d.scorer(ctx, m, func(x matrix.Matrix, scores *matrix.Dense[float64], first int, _ []page.Row) (func(), error) {
		return func() {
			for i := (stride - first%stride) % stride; i < scores.Rows; i += stride {
				x.CopyRow(row, i)
				sums.add(row, scores.Row(i))
			}
		}, nil
	})
	if err != nil {
		return nil, nil, err
	}
	plotted, err := d.pass(ctx, axes, page.Limits{}, place)
	if err != nil || sums.count < 3 {
		return plotted, nil, err
	}
	v := page.Variables{Axes: axes, Name: byName(c.Names), Values: sums.correlations(), Transposed: true}
	caption := "Each variable's correlation with a score, over " + run.Counted(int(sums.count), "row") + ". It shows only what rises or falls steadily with the score."
	return plotted, v.Explain("Correlations", caption), nil
}

// comoments are the running means and centred sums of products of two vectors, by
// Welford's updates.
type comoments struct {
	count                            float64
	xMean, xSquares, zMean, zSquares []float64
	products                         *matrix.Dense[float64] // z × x
}

func newComoments(p, k int) *comoments {
	return &comoments{xMean: make([]float64, p), xSquares: make([]float64, p), zMean: make([]float64, k), zSquares: make([]float64, k), products: matrix.NewDense[float64](k, p, nil)}
}

// add takes a pair that has no gaps, and destroys x.
func (s *comoments) add(x, z []float64) {
	if floats.HasNaN(x) || floats.HasNaN(z) {
		return
	}
	s.count++
	shrink := (s.count - 1) / s.count
	for j := range x {
		x[j] -= s.xMean[j]
		s.xMean[j] += x[j] / s.count
		s.xSquares[j] += shrink * x[j] * x[j]
	}
	for c, score := range z {
		step := score - s.zMean[c]
		s.zMean[c] += step / s.count
		s.zSquares[c] += shrink * step * step
		floats.AddScaled(s.products.Row(c), shrink*step, x)
	}
}

// correlations ends the sums. What is constant has none, which is given as 0.
func (s *comoments) correlations() *matrix.Dense[float64] {
	for c, squares := range s.zSquares {
		row := s.products.Row(c)
		for j := range row {
			if row[j] /= math.Sqrt(squares) * math.Sqrt(s.xSquares[j]); math.IsNaN(0 * row[j]) {
				row[j] = 0
			}
		}
	}
	return s.products
}
