// Package moments computes the count, mean and centred scatter of a stream of
// rows in one pass, and merges such summaries.
package moments

import (
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// The spacing of values near 1.
const eps64, eps32 = 0x1p-52, 0x1p-23

// Moments summarizes weighted rows x.
type Moments struct {
	Count float64   // the sum of the weights w
	Rows  int       // the number of rows, whatever their weights
	Mean  []float64 // Σ w x / Count, or zeros if Count is 0
	// MeanLow is what rounding took from Mean, or nil for zeros. With it, a
	// merge loses nothing when the means are large and close together.
	MeanLow []float64
	Scatter *matrix.Dense[float64] // Σ w (x - mean)(x - mean)ᵀ, both triangles
	// Rounding estimates the error in Scatter: entry (i, j) is off by about
	// Rounding·√(Sᵢᵢ Sⱼⱼ) at most, and an eigenvalue λ with unit vector v by
	// Rounding·(λ + ‖u‖₁‖u‖₂), where uᵢ = vᵢ√Sᵢᵢ. It is +Inf if the squares of
	// some column overflow or underflow in float64, so that Scatter is of no use.
	Rounding float64
	// Noise has an entry for each column if any products were narrower than
	// float64. Their errors come on top of Rounding.
	Noise []Noise
}

// Squares returns the true diagonal of the scatter, which narrow products miss.
func (m *Moments) Squares() []float64 {
	squares := make([]float64, len(m.Mean))
	for j := range squares {
		if squares[j] = m.Scatter.At(j, j); m.Noise != nil {
			squares[j] -= m.Noise[j].Excess
		}
	}
	return squares
}

// New returns the moments of no rows.
func New(cols int) *Moments {
	return &Moments{Mean: make([]float64, cols), MeanLow: make([]float64, cols), Scatter: matrix.NewDense[float64](cols, cols, nil)}
}

// Clone returns a copy that shares nothing with m.
func (m *Moments) Clone() *Moments {
	c := *m
	c.Mean, c.MeanLow, c.Scatter = slices.Clone(m.Mean), slices.Clone(m.MeanLow), m.Scatter.Clone()
	c.Noise = slices.Clone(m.Noise)
	return &c
}

// Merge adds the rows of other, which has as many columns and is not changed,
// by the pairwise formula of Chan, Golub and LeVeque (1979).
func (m *Moments) Merge(other *Moments) {
	m.Rows += other.Rows
	if other.Count == 0 {
		return
	}
	gap := make([]float64, len(m.Mean))
	weight := m.mergeMean(other.Count, other.Mean, other.MeanLow, gap)
	for i, g := range gap {
		row := m.Scatter.Row(i)
		blas.Axpy(1, other.Scatter.Row(i), row)
		for j, h := range gap {
			row[j] += weight * (g * h)
		}
	}
	m.Rounding, m.Noise = max(m.Rounding, other.Rounding, eps64), mergeNoise(m.Noise, other.Noise)
}

// mergeMean moves the count and mean to take in count > 0 rows whose mean is
// mean + low. The scatter must then gain the returned weight times gap gapᵀ.
func (m *Moments) mergeMean(count float64, mean, low, gap []float64) (weight float64) {
	if m.MeanLow == nil {
		m.MeanLow = make([]float64, len(m.Mean))
	}
	share := count / (m.Count + count)
	for j := range gap {
		rest := 0.0
		if low != nil {
			rest = low[j]
		}
		if m.Count == 0 {
			gap[j] = 0
			m.Mean[j], m.MeanLow[j] = twoSum(mean[j], rest)
			continue
		}
		gap[j] = (mean[j] - m.Mean[j]) + (rest - m.MeanLow[j])
		m.Mean[j], m.MeanLow[j] = twoSum(m.Mean[j], m.MeanLow[j]+share*gap[j])
	}
	weight = m.Count * share
	m.Count += count
	return weight
}

// twoSum returns a + b, and exactly what rounding took from it (Knuth).
func twoSum(a, b float64) (sum, rest float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}
