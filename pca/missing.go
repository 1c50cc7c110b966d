package pca

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/matrix"
)

// Missing says what becomes of a row that has a missing value, a NaN.
type Missing = matrix.Missing

// The policies on missing values, which package matrix describes. See also [Impute].
const (
	MissingError   = matrix.MissingError
	MissingDrop    = matrix.MissingDrop
	MissingDropFew = matrix.MissingDropFew
	MissingMean    = matrix.MissingMean
	MissingFit     = matrix.MissingFit
)

// fill returns how the policy treats an incomplete new row.
func (m *Model) fill(policy Missing) (linear.Fill, error) {
	if m.noMeans {
		return nil, errNoMeans
	}
	if policy = fitted.Policy(m.linear.Input, policy); !policy.Fills() {
		return linear.NoFill(policy)
	}
	return func(row []float64) {
		var gaps []int
		for j, v := range row {
			if math.IsNaN(v) {
				gaps = append(gaps, j)
			}
		}
		if len(gaps) == len(row) {
			return
		}
		for _, j := range gaps {
			row[j] = 0
		}
		if policy == MissingFit {
			m.predict(row, gaps)
		}
	}, nil
}

// predict replaces the zeros at the gaps of a centred row by their expectation
// given its other values, under probabilistic PCA (Tipping and Bishop, 1999).
//
// With σ² the mean discarded variance, G = diag(√(1 - σ²/λ)), V the components
// and B = G V at the gaps, that is Bᵀt for (I - BBᵀ) t = G V y, in scaled units.
func (m *Model) predict(row []float64, gaps []int) {
	variances, scale := m.ExplainedVariance(), m.linear.Scale
	k := len(variances)
	// With nothing discarded, taking the last variance as noise gives the exact covariance.
	noise := variances[k-1]
	if k < len(row) {
		noise = m.facts.Tail[0] * m.facts.TotalVariance / float64(len(row)-k)
	}
	noise = max(noise, 1e-10*variances[0]) // keeps the system definite

	y, b, right := make([]float64, len(row)), matrix.NewDense[float64](k, len(gaps), nil), make([]float64, k)
	for j, v := range row {
		y[j] = v / scale[j]
	}
	for i, variance := range variances {
		if variance > noise {
			g, component := math.Sqrt(1-noise/variance), m.Components().Row(i)
			right[i] = g * blas.Dot(component, y)
			for t, j := range gaps {
				b.Row(i)[t] = g * component[j]
			}
		}
	}
	predicted := make([]float64, len(gaps))
	if len(gaps) < k { // Bᵀ(I - BBᵀ)⁻¹ = (I - BᵀB)⁻¹Bᵀ, and this system is smaller
		blas.Gemv(blas.T, 1, b, right, 0, predicted)
		solveComplement(blas.T, b, predicted)
	} else {
		solveComplement(blas.N, b, right)
		blas.Gemv(blas.T, 1, b, right, 0, predicted)
	}
	for t, j := range gaps {
		row[j] = predicted[t] * scale[j]
	}
}

// solveComplement replaces x by (I - op(b) op(b)ᵀ)⁻¹ x, or by NaN if that is not
// definite, which takes components that are not orthonormal.
func solveComplement(op blas.Op, b *matrix.Dense[float64], x []float64) {
	system := matrix.NewDense[float64](len(x), len(x), nil)
	for i := range x {
		system.Row(i)[i] = 1
	}
	blas.Syrk(1, op, -1, b, 1, system)
	var cholesky mat.Cholesky
	vector := mat.NewVecDense(len(x), x)
	if !cholesky.Factorize(mat.NewSymDense(len(x), system.Data)) || cholesky.SolveVecTo(vector, vector) != nil {
		blas.Scale(math.NaN(), x)
	}
}
