package krylov

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// checkEigen solves, and holds the result to the contract, given all the true values.
func checkEigen(t testing.TB, a matrix.Operator, which Which, opts Options, all []float64) {
	t.Helper()
	r, err := Eigen(context.Background(), a, which, opts)
	if err != nil {
		t.Fatal(err)
	}
	want := slices.SortedFunc(slices.Values(all), func(x, y float64) int { return cmp.Compare(which.key(y), which.key(x)) })[:opts.K]
	slices.Sort(want)
	slices.Reverse(want)
	tol, norm := cmp.Or(opts.Tol, 1e-6), max(slices.Max(all), -slices.Min(all))
	for i, value := range r.Values {
		if miss := math.Abs(value - want[i]); !(miss <= r.Errors[i]+eps*norm) || !(r.Errors[i] <= max(tol*math.Abs(value), 1024*eps*norm)) {
			t.Fatalf("value %d is %.17g, want %.17g: off by %.3g, estimated %.3g", i, value, want[i], miss, r.Errors[i])
		}
	}
	checkOrthonormal(t, r.Right)
	av := matrix.NewDense[float64](len(all), opts.K, nil)
	if err := a.Mul(context.Background(), av, r.Right.Transpose()); err != nil {
		t.Fatal(err)
	}
	checkResiduals(t, av, r.Right, r.Values, tol*norm)
}

// rings returns the Laplacian of separate rings of n nodes, and its eigenvalues.
func rings(t *testing.T, count, n int) (matrix.Operator, []float64) {
	var is, js []int32
	var entries, values []float64
	for node := range count * n {
		i, j := int32(node), int32(node/n*n+(node+1)%n)
		is, js, entries = append(is, i, i, j), append(js, i, j, i), append(entries, 2, -1, -1)
		values = append(values, 4*math.Pow(math.Sin(math.Pi*float64(node%n)/float64(n)), 2))
	}
	c, err := matrix.FromTriplets(count*n, count*n, is, js, entries)
	if err != nil {
		t.Fatal(err)
	}
	return operatorOf(t, c, sweep.Options{}), values
}

func TestRings(t *testing.T) {
	one, values := rings(t, 1, 60)
	for seed := range uint64(20) {
		checkEigen(t, one, Largest, Options{K: 3, Seed: seed}, values)
	}
	if testing.Short() {
		return
	}
	many, values := rings(t, 12, 30)
	long, longValues := rings(t, 1, 400)
	for which := range Magnitude + 1 {
		checkEigen(t, many, which, Options{K: 15, Seed: uint64(which)}, values)
		checkEigen(t, long, which, Options{K: 3}, longValues)
	}
}

func TestEigenCatalogue(t *testing.T) {
	for name := range spectra {
		for _, which := range some([]Which{Magnitude, Largest, Smallest}) {
			t.Run(fmt.Sprint(name, "/", which), func(t *testing.T) {
				values := spectrum(name, 240)
				for i := range values {
					if which == Smallest || (which == Magnitude && i%3 == 1) {
						values[i] *= -0.99
					}
				}
				checkEigen(t, plain{operatorOf(t, diagonal(240, 240, values), sweep.Options{})}, which, Options{K: 13}, values)
			})
		}
	}
}

func TestEigenOfSmallMatrices(t *testing.T) {
	checkEigen(t, operatorOf(t, matrix.NewDense(2, 2, []float64{3, 2, 2, 6}), sweep.Options{}), Largest, Options{K: 2}, []float64{7, 2})
	checkEigen(t, operatorOf(t, matrix.NewDense(2, 2, []float64{30, 28, 28, 30}), sweep.Options{}), Smallest, Options{K: 1}, []float64{58, 2})
	checkEigen(t, operatorOf(t, diagonal(2, 2, []float64{3, -3}), sweep.Options{}), Magnitude, Options{K: 2}, []float64{3, -3})
	checkEigen(t, operatorOf(t, diagonal(300, 300, nil), sweep.Options{}), Magnitude, Options{K: 20}, make([]float64, 300))
}

func TestEigenRefusesAsymmetry(t *testing.T) {
	var accuracy *matrix.AccuracyError
	if _, err := Eigen(t.Context(), operatorOf(t, testkit.Normal[float64](1, 50, 50), sweep.Options{}), Largest, Options{K: 2}); !errors.As(err, &accuracy) {
		t.Errorf("an asymmetric matrix gave %v", err)
	}
	var shape *matrix.ShapeError
	if _, err := Eigen(t.Context(), operatorOf(t, diagonal(3, 4, nil), sweep.Options{}), Largest, Options{K: 2}); !errors.As(err, &shape) {
		t.Errorf("an oblong matrix gave %v", err)
	}
}
