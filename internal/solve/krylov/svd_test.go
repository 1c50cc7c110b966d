package krylov

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

func operatorOf(t testing.TB, m matrix.Matrix, opts sweep.Options) *sweep.Operator {
	t.Helper()
	a, err := sweep.New(context.Background(), matrix.Block{Values: m}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// plain hides all but Mul and MulT.
type plain struct{ matrix.Operator }

// spectra is the catalogue: value i of n, descending.
var spectra = map[string]func(i, n float64) float64{
	"power":     func(i, _ float64) float64 { return 1 / math.Sqrt(i+1) },
	"linear":    func(i, n float64) float64 { return 1 - i/n },
	"flat":      func(i, n float64) float64 { return 2 - math.Pow(i/n, 2.0/3) },
	"geometric": func(i, _ float64) float64 { return math.Pow(0.9, i) },
	"steep":     func(i, _ float64) float64 { return math.Pow(0.3, i) },
	"spiked":    func(i, n float64) float64 { return 1e-7*(2-i/n) + max(3-i, 0) },
	"cliffs":    func(i, n float64) float64 { return math.Pow(1e-4, min(math.Floor(i/5), 4)) * (2 - i/n) },
	"terraces":  func(i, _ float64) float64 { return math.Pow(3e-6, min(math.Floor(i/5), 4)) },
	"rank 6":    func(i, _ float64) float64 { return max(6-i, 0) },
	"pairs":     func(i, _ float64) float64 { return 1 / (1 + math.Floor(i/2)) },
	"twenties":  func(i, _ float64) float64 { return 1 / (1 + math.Floor(i/20)) },
	"nine":      func(i, _ float64) float64 { return 1 / (1 + min(i, 2) + max(i-10, 0)) },
	"blurred":   func(i, _ float64) float64 { return (1 - 1e-9*i) / (1 + max(i-14, 0)) },
	"smeared":   func(i, _ float64) float64 { return (1 - 1e-6*i) / (1 + max(i-14, 0)) },
	"identity":  func(_, _ float64) float64 { return 1 },
}

func spectrum(name string, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = spectra[name](float64(i), float64(n))
	}
	return values
}

// checkSVD holds a result to the contract. The true values are known within slack.
func checkSVD(t testing.TB, a matrix.Operator, r *Result, want []float64, tol, slack float64) {
	t.Helper()
	rows, cols := a.Dims()
	k, rounding := len(r.Values), 512*eps*want[0]
	for i, value := range r.Values {
		if miss := math.Abs(value - want[i]); !(miss <= r.Errors[i]+slack) || !(r.Errors[i] <= max(tol*value, rounding)) {
			t.Fatalf("value %d is %.17g, want %.17g: off by %.3g, estimated %.3g", i, value, want[i], miss, r.Errors[i])
		}
	}
	if k < len(want) && r.Next > want[k]+r.NextError+slack {
		t.Fatalf("the next value is %g ± %g, above the true %g", r.Next, r.NextError, want[k])
	}
	checkOrthonormal(t, r.Right)
	if r.Left == nil {
		return
	}
	checkOrthonormal(t, r.Left)
	av, atu := matrix.NewDense[float64](rows, k, nil), matrix.NewDense[float64](cols, k, nil)
	if a.Mul(context.Background(), av, r.Right.Transpose()) != nil || a.MulT(context.Background(), atu, r.Left.Transpose()) != nil {
		t.Fatal("a product failed")
	}
	checkResiduals(t, av, r.Left, r.Values, max(tol*want[0], rounding))
	checkResiduals(t, atu, r.Right, r.Values, max(tol*want[0], rounding))
}

func checkResiduals(t testing.TB, products, vectors *block, values []float64, limit float64) {
	t.Helper()
	products = products.Transpose()
	for i, value := range values {
		blas.Axpy(-value, vectors.Row(i), products.Row(i))
		if residual := blas.Norm(products.Row(i)); !(residual <= limit) {
			t.Fatalf("residual %d is %.3g, above %.3g", i, residual, limit)
		}
	}
}

func checkOrthonormal(t testing.TB, v *block) {
	t.Helper()
	for i := range v.Rows {
		for j := range i + 1 {
			product := blas.Dot(v.Row(i), v.Row(j))
			if i == j {
				product--
			}
			if !(math.Abs(product) <= 512*eps) {
				t.Fatalf("vectors %d and %d are off orthonormal by %.3g", i, j, product)
			}
		}
	}
}

func mustSVD(t testing.TB, a matrix.Operator, opts Options) *Result {
	t.Helper()
	r, err := SVD(context.Background(), a, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// orthonormal returns columns that are so to a few roundings, which gonum's are
// not: their error would hide that of the solver.
func orthonormal(t testing.TB, seed uint64, rows, cols int) *block {
	o := orthogonalizer[float64]{sweep.NewProjector(1), source{threads: 1, seed: seed}}
	z := sweep.NewVectors(cols, rows)
	randomize(&o.source, z, cols)
	for range 2 {
		if err := o.orthonormalize(z, cols, rowsOf(z, 0, 0), false); err != nil {
			t.Fatal(err)
		}
	}
	checkOrthonormal(t, rowsOf(z, 0, cols))
	return rowsOf(z, 0, cols).Transpose()
}

// withSpectrum returns u diag(values) vᵀ.
func withSpectrum(u, v *block, values []float64) *block {
	scaled, a := u.Clone(), matrix.NewDense[float64](u.Rows, v.Rows, nil)
	for i := range scaled.Data {
		scaled.Data[i] *= values[i%len(values)]
	}
	blas.Gemm(1, blas.N, blas.T, 1, scaled, v, 0, a)
	return a
}

func TestCatalogue(t *testing.T) {
	n, ks := 260, []int{1, 12, 33}
	if testing.Short() {
		n, ks = 70, []int{12}
	}
	u, v := orthonormal(t, 1, 2*n, n), orthonormal(t, 2, n, n)
	for name := range spectra {
		want := spectrum(name, n)
		tall := withSpectrum(u, v, want)
		operators := []matrix.Operator{operatorOf(t, tall, sweep.Options{}), operatorOf(t, tall.Transpose(), sweep.Options{})}
		operators = append(operators, plain{operators[0]}, plain{operators[1]})
		for i, k := range ks {
			for j, tol := range []float64{1e-2, 1e-6, 1e-13} {
				t.Run(fmt.Sprint(name, "/", k, "/", tol), func(t *testing.T) {
					turn := 3*i + j + len(name)
					a := operators[turn%len(operators)]
					r := mustSVD(t, a, Options{K: k, Tol: tol, Left: true, Seed: uint64(turn), FewPasses: turn%5 == 0})
					checkSVD(t, a, r, want, tol, 8*eps*want[0])
					if !slices.IsSortedFunc(r.Values, func(a, b float64) int { return cmp.Compare(b, a) }) {
						t.Fatalf("the values do not descend: %v", r.Values)
					}
				})
			}
		}
	}
}
