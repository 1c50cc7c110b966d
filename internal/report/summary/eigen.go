package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/matrix"
)

// shownVectors is the size up to which vectors are printed whole.
const shownVectors = 6

// NeedsEigenvectors reports whether the summary of a matrix may show them: whole if it
// is small, or as a stationary distribution.
func NeedsEigenvectors(a matrix.Matrix) bool {
	rows, _ := a.Dims()
	return rows <= shownVectors || couldBeStochastic(a)
}

// couldBeStochastic looks at the first row and column alone.
func couldBeStochastic(a matrix.Matrix) bool {
	var row, column float64
	for i := range min(a.Dims()) {
		row, column = row+a.At(0, i), column+a.At(i, 0)
	}
	return min(math.Abs(row-1), math.Abs(column-1)) < 0.01
}

type eigenResult struct {
	fitJSON
	Eigenvalues     []float64          `json:"eigenvalues"`
	EigenvaluesImag []float64          `json:"eigenvalues_imag"`
	Symmetric       bool               `json:"symmetric"`
	Definiteness    eigen.Definiteness `json:"definiteness,omitempty"`
	Distribution    []float64          `json:"stationary_distribution,omitempty"`

	result *eigen.Result
	names  []string
}

// Eigen is the result of an eigen-decomposition of a matrix with these names.
func Eigen(r *eigen.Result, names []string) Result {
	n, _ := r.Dims()
	return eigenResult{
		fitJSON{n, n, r.K(), r.Solver(), r.ErrorEstimates(), listed(names)},
		r.Eigenvalues(), r.EigenvaluesImag(), r.Symmetric(), r.Definiteness(), r.Distribution(), r, names,
	}
}

func (r eigenResult) print(p *page) {
	kind := "not symmetric"
	if r.Symmetric {
		kind = strings.TrimSuffix("symmetric, "+string(r.Definiteness), ", ")
	}
	p.linef("Eigenvalues of a %d x %d matrix: %s", r.Rows, r.Columns, kind)
	p.blank()
	head := []string{"", "eigenvalue"}
	if r.Rows <= shownVectors {
		head = append(head, "eigenvector")
	}
	largest := max(floats.Norm(r.Eigenvalues, math.Inf(1)), floats.Norm(r.EigenvaluesImag, math.Inf(1)))
	p.table("lrl", append([][]string{head}, abridge(r.K, func(i int) []string {
		row := []string{fmt.Sprint(i + 1), complexNumber(orZero(r.Eigenvalues[i], r.ErrorEstimates[i], largest), r.EigenvaluesImag[i], Number)}
		if r.Rows <= shownVectors {
			row = append(row, r.vector(i))
		}
		return row
	})...))
	p.blank()
	if r.Distribution != nil {
		r.printDistribution(p)
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "eigenvalues"))
}

func (r eigenResult) vector(i int) string {
	entries := make([]string, r.Rows)
	for j := range entries {
		var im float64
		if parts := r.result.VectorsImag(); parts != nil {
			im = withoutNoise(parts.At(j, i), 5e-5)
		}
		entries[j] = complexNumber(r.result.Vectors().At(j, i), im, unitEntry)
	}
	return "(" + strings.Join(entries, ", ") + ")"
}

func (r eigenResult) printDistribution(p *page) {
	states := make([]int, r.Rows)
	for i := range states {
		states[i] = i
	}
	// Rounding errors must not order states that are equally likely.
	share := func(i int) float32 { return float32(r.Distribution[i]) }
	slices.SortStableFunc(states, func(i, j int) int { return cmp.Compare(share(j), share(i)) })
	p.linef("Stationary distribution")
	p.table("lr", abridge(r.Rows, func(i int) []string {
		name := fmt.Sprint(states[i] + 1)
		if r.names != nil {
			name = Shorten(r.names[states[i]])
		}
		return []string{name, fmt.Sprintf("%#.4g", r.Distribution[states[i]])}
	}))
	p.blank()
}

func complexNumber(re, im float64, write func(float64) string) string {
	switch {
	case im > 0:
		return write(re) + " + " + write(im) + "i"
	case im < 0:
		return write(re) + " - " + write(math.Abs(im)) + "i"
	}
	return write(re)
}
