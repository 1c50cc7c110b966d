package eigen

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// queue is a chain that steps up and down by these probabilities.
func queue(t *testing.T, n int, steps func(i int) (up, down float64)) matrix.Matrix {
	return sparse(t, n, func(put func(i, j int, x float64)) {
		for i := range n {
			up, down := steps(i)
			put(min(i+1, n-1), i, up)
			put(max(i-1, 0), i, down)
			put(i, i, 1-up-down)
		}
	})
}

func TestEstimatesCoverTheErrorsOfAQueue(t *testing.T) {
	for _, c := range []struct {
		n        int
		up, down float64
	}{{100, 0.2, 0.5}, {200, 0.2, 0.5}, {150, 0.05, 0.5}, {400, 0.3, 0.4}} {
		r := mustDecompose(t, queue(t, c.n, func(int) (float64, float64) { return c.up, c.down }), Options{})
		for i, estimate := range r.errors {
			miss := math.Hypot(r.values[i]-1, r.imag[i])
			if miss < 1e-12 && estimate > 1e-10 {
				t.Errorf("%v: the value 1 has the estimate %g", c, estimate)
			}
			for j := 1; j < c.n; j++ {
				value := 1 - c.up - c.down + 2*math.Sqrt(c.up*c.down)*math.Cos(math.Pi*float64(j)/float64(c.n))
				miss = min(miss, math.Hypot(r.values[i]-value, r.imag[i]))
			}
			if !(miss <= estimate && estimate < 2.5) {
				t.Errorf("%v: value %d is off by %g, estimated as %g", c, i, miss, estimate)
				break
			}
		}
	}
}

func TestAQueueHasOneDistributionAndNoTie(t *testing.T) {
	for _, n := range []int{50, 150} {
		r := mustDecompose(t, queue(t, n, func(int) (float64, float64) { return 0.05, 0.5 }), Options{K: 2})
		if warned(r, "more than one") || warned(r, "tied") || r.Distribution() == nil {
			t.Fatalf("n = %d: %v", n, r.Remarks())
		}
		for i, x := range r.Distribution() {
			testkit.Near(t, "a probability over the true one", []float64{x / (0.9 * math.Pow(0.1, float64(i)))}, []float64{1}, 1e-12)
		}
	}
}

func TestEliminationCrossesAValleyBeyondTheRange(t *testing.T) {
	const n = 200
	a := queue(t, n, func(i int) (float64, float64) {
		if i < n/2 {
			return 1e-5, 0.5
		}
		return 0.5, 1e-5
	})
	got, err := eliminate(t.Context(), 0, a, drainOrder(a))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, "the two ends", []float64{got[0], got[n-1]}, []float64{0.49999, 0.49999}, 1e-12)
}

// Two halves that are left at the rates 1e-9 and 9e-9 hold 0.9 and 0.1.
func TestANearlyDecomposableChain(t *testing.T) {
	const half = 70
	a := dataset.Widen(0, testkit.Normal[float64](1, 2*half, 2*half))
	for j := range a.Cols {
		var sums [2]float64
		for i := range a.Rows {
			sums[i/half] += math.Abs(a.At(i, j))
		}
		shares := [2][2]float64{{1 - 1e-9, 1e-9}, {9e-9, 1 - 9e-9}}[j/half]
		for i := range a.Rows {
			a.Row(i)[j] = math.Abs(a.At(i, j)) / sums[i/half] * shares[i/half]
		}
	}
	for _, solver := range []matrix.Solver{matrix.SolverDense, matrix.SolverPower} {
		got := mustDecompose(t, a, Options{K: 1, Solver: solver}).Distribution()
		if got == nil {
			t.Fatalf("%s: no distribution", solver)
		}
		image := slices.Clone(got)
		for i := range image {
			image[i] = floats.Dot(a.Row(i), got)
		}
		testkit.Near(t, "a step", image, got, 1e-16)
		testkit.Near(t, "the first half", []float64{floats.Sum(got[:half])}, []float64{0.9}, 1e-14)
	}
}
