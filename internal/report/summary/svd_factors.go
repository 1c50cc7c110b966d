package summary

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// factorsResult shows the SVD of a small matrix whole.
type factorsResult struct {
	result             *svd.Result
	approximation      *matrix.Dense[float64]
	rowNames, colNames []string
}

// WithFactors adds U, Σ and V to the summary of a small SVD, and their product if it
// is not the matrix itself. The names may be nil.
func WithFactors(r Result, result *svd.Result, approximation *matrix.Dense[float64], rowNames, colNames []string) Result {
	return joined{r, factorsResult{result, approximation, rowNames, colNames}}
}

func (f factorsResult) print(p *page) {
	k := f.result.K()
	if k == 0 {
		return
	}
	u, v := f.result.U(), f.result.V()
	sigma := matrix.NewDense[float64](u.Cols, v.Cols, nil)
	for i, value := range f.result.SingularValues() {
		sigma.Row(i)[i] = value
	}
	p.vectors("U", u, f.rowNames, nil)
	p.entries("Σ", sigma, nil, nil)
	p.vectors("V", v, f.colNames, nil)
	if f.result.FrobeniusError() > rounding*f.result.Norm() {
		p.entries(fmt.Sprintf("U Σ Vᵀ, the best approximation of rank %d", k), f.approximation, f.rowNames, f.colNames)
	}
}

// gram is MᵀM or MMᵀ, with its eigenpairs.
type gram struct {
	Matrix       [][]float64 `json:"matrix"`
	Eigenvalues  []float64   `json:"eigenvalues"`
	Eigenvectors [][]float64 `json:"eigenvectors"` // as columns

	product, vectors *matrix.Dense[float64]
	names            []string
}

// newGram returns the products of the rows of m with each other. Its eigenvectors are
// all the left singular vectors of m.
func newGram(m, vectors *matrix.Dense[float64], values []float64, names []string) gram {
	g := gram{Eigenvalues: make([]float64, m.Rows), product: matrix.NewDense[float64](m.Rows, m.Rows, nil), vectors: vectors, names: names}
	for i, value := range values {
		g.Eigenvalues[i] = math.Pow(withoutNoise(value, rounding*values[0]), 2)
	}
	for i := range m.Rows {
		for j := range m.Rows {
			g.product.Row(i)[j] = floats.Dot(m.Row(i), m.Row(j))
		}
		g.Matrix, g.Eigenvectors = append(g.Matrix, g.product.Row(i)), append(g.Eigenvectors, vectors.Row(i))
	}
	return g
}

func (g gram) add(p *page, title string) {
	p.entries(title, g.product, g.names, g.names)
	var heads []string
	for _, value := range g.Eigenvalues {
		heads = append(heads, Number(value))
	}
	p.vectors("Its eigenvalues, each above its eigenvector", g.vectors, g.names, heads)
}

type gramsResult struct {
	Columns gram `json:"mtm"`
	Rows    gram `json:"mmt"`
}

// WithGrams adds MᵀM and MMᵀ to a summary, with their eigenpairs, from the full SVD of m.
func WithGrams(r Result, full *svd.Result, m *matrix.Dense[float64], rowNames, colNames []string) Result {
	values := full.SingularValues()
	return joined{r, gramsResult{newGram(m.Transpose(), full.V(), values, colNames), newGram(m, full.U(), values, rowNames)}}
}

func (r gramsResult) print(p *page) {
	r.Columns.add(p, "MᵀM")
	r.Rows.add(p, "MMᵀ")
}
