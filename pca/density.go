package pca

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// NoiseVariance returns the mean variance of the components that were left out,
// of the min(rows, columns) that there are, or 0 if none was.
func (m *Model) NoiseVariance() float64 {
	rows, cols := m.Dims()
	if rows == 0 { // a covariance matrix
		rows = cols
	}
	if left := min(rows, cols) - m.K(); left > 0 {
		return m.facts.TotalVariance * m.facts.Tail[0] / float64(left)
	}
	return 0
}

// Density is the normal distribution of probabilistic PCA (Tipping and Bishop,
// 1999), for preprocessed rows. In scaled units its variance is the explained one
// along each component, and [Model.NoiseVariance] in every other direction.
type Density struct {
	model *Model
	along []float64
	noise float64
}

// Density returns the distribution that the model stands for.
func (m *Model) Density() Density {
	d := Density{m, m.ExplainedVariance(), m.NoiseVariance()}
	for i := range d.along {
		d.along[i] = max(d.along[i], d.noise)
	}
	return d
}

// regular reports a distribution that has no variance in some direction.
func (d Density) regular() error {
	f, k := d.model.facts, d.model.K()
	if f.Rank < k || k < d.model.Components().Cols && (d.noise == 0 || d.model.exhausted()) {
		return matrix.OptionErrorf("K", "the model has no variance outside its first %s, and so no density; keep fewer", run.Counted(min(f.Rank, k), "component"))
	}
	return nil
}

// Covariance returns the columns × columns covariance matrix, in the units of
// the rows before they are scaled.
func (d Density) Covariance(ctx context.Context) (*matrix.Dense[float64], error) {
	return d.power(ctx, 1)
}

// Precision returns the inverse of [Density.Covariance].
func (d Density) Precision(ctx context.Context) (*matrix.Dense[float64], error) {
	if err := d.regular(); err != nil {
		return nil, err
	}
	return d.power(ctx, -1)
}

// power returns Sᵖ (V (Λᵖ - σ²ᵖ) Vᵀ + σ²ᵖ I) Sᵖ, where S holds the scales.
func (d Density) power(ctx context.Context, p float64) (*matrix.Dense[float64], error) {
	v, units, rest := d.model.Components(), d.model.Scale(), 0.0
	if err := run.Check(ctx, "the covariance matrix", 8*float64(v.Cols)*float64(v.Cols+v.Rows)); err != nil {
		return nil, err
	}
	if v.Rows < v.Cols {
		rest = math.Pow(d.noise, p)
	}
	weighted := v.Clone()
	for i, variance := range d.along {
		blas.Scale(math.Pow(variance, p)-rest, weighted.Row(i))
	}
	for j, scale := range units {
		units[j] = math.Pow(scale, p)
	}
	c := blas.Product(0, blas.T, blas.N, weighted, v)
	for i := range c.Rows {
		row := c.Row(i)
		row[i] += rest
		for j := range row {
			row[j] *= units[i] * units[j]
		}
	}
	return c, nil
}

// Log returns the logarithm of the density at each row of x. The columns of a
// [matrix.Table] are matched by name.
func (d Density) Log(ctx context.Context, x matrix.Matrix, opts TransformOptions) ([]float64, error) {
	if d.model.noMeans {
		return nil, errNoMeans
	}
	if err := d.regular(); err != nil {
		return nil, err
	}
	fill, err := d.model.fill(opts.Missing)
	if err != nil {
		return nil, err
	}
	v := d.model.Components()
	constant := float64(v.Cols) * math.Log(2*math.Pi)
	for _, variance := range d.along {
		constant += math.Log(variance)
	}
	for _, scale := range d.model.linear.Scale {
		constant += 2 * math.Log(scale)
	}
	if v.Rows < v.Cols {
		constant += float64(v.Cols-v.Rows) * math.Log(d.noise)
	}
	return fitted.Encode(d.model.linear.Input, x, func(x matrix.Matrix) ([]float64, error) {
		logs := make([]float64, dataset.SchemaOf(x).Rows)
		return logs, d.model.linear.Standardized(ctx, opts.Threads, x, fill, func(y *matrix.Dense[float64], first int) {
			scores := blas.Product(1, blas.N, blas.T, y, v)
			blas.Gemm(1, blas.N, blas.N, -1, scores, v, 1, y)
			for i := range y.Rows {
				sum := constant
				for c, z := range scores.Row(i) {
					sum += z * (z / d.along[c])
				}
				if v.Rows < v.Cols {
					sum += blas.Dot(y.Row(i), y.Row(i)) / d.noise
				}
				logs[first+i] = -sum / 2
			}
		})
	})
}
