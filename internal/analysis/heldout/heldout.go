// Package heldout estimates how far a row that a PCA has not seen lies from its
// components. The rows of the fit lie closer, because they chose them.
package heldout

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/eckart-go/eckart/matrix"
)

// Method says where an estimate comes from.
type Method string

// The methods.
const (
	None     Method = "none"     // no sound estimate could be had
	Folds    Method = "folds"    // fits without each tenth of the rows
	OneOut   Method = "one-out"  // a sample of rows, each taken out of the fit by a formula
	Spectrum Method = "spectrum" // that formula for the average row; it gives no deviation
)

// Residuals describes Q, the squared distance of a new row from the first
// components, as a share of the total variance. Entry i is for i + 1 of them.
// The entries may end before the components do.
type Residuals struct {
	Method    Method    `json:"method"`
	Mean      []float64 `json:"mean,omitempty"`
	Deviation []float64 `json:"deviation,omitempty"`
}

// First returns the entries for up to k components.
func (r Residuals) First(k int) Residuals {
	return Residuals{r.Method, r.Mean[:min(k, len(r.Mean))], r.Deviation[:min(k, len(r.Deviation))]}
}

// Valid reports whether the fields agree with each other.
func (r Residuals) Valid() bool {
	for _, values := range [][]float64{r.Mean, r.Deviation} {
		for _, v := range values {
			if v < 0 {
				return false
			}
		}
	}
	return len(r.Deviation) == len(r.Mean) || len(r.Deviation) == 0
}

// Quantile is that of the scaled χ² with this mean and standard deviation (Box, 1954).
func Quantile(mean, deviation, confidence float64) float64 {
	freedom := 2 * (mean / deviation) * (mean / deviation)
	if !(freedom < 1e7) { // it is normal by then
		return mean + deviation*distuv.UnitNormal.Quantile(confidence)
	}
	return mean * (distuv.ChiSquared{K: freedom}.Quantile(confidence) / freedom)
}

// describe sums up q, which has a row for each number of components and a column
// for each held-out row.
func describe(method Method, q *matrix.Dense[float64], weights []float64) Residuals {
	r, n := Residuals{Method: method}, float64(q.Cols)
	for k := range q.Rows {
		mean, variance := stat.PopMeanVariance(q.Row(k), weights)
		deviation := math.Sqrt(max(variance, 0) * n / (n - 1))
		if (mean+deviation)*0 != 0 {
			return Residuals{Method: None}
		}
		r.Mean, r.Deviation = append(r.Mean, mean), append(r.Deviation, deviation)
	}
	return r
}
