package parts

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
)

// amounts returns entries of many sizes, of which half are zero.
func amounts(seed uint64, rows, cols int) *block {
	m := testkit.Normal[float64](seed, rows, cols)
	for e, v := range m.Data {
		m.Data[e] = math.Pow(max(v, 0), 3)
	}
	return m
}

// eachProblem gives parts as columns, and rows to score. Some have more parts than
// columns, and every one has a repeated part and an empty one.
func eachProblem(check func(ht, rows *block)) {
	for seed := range testkit.Seeds(30) {
		cols, k := 2+int(seed*7%23), 4+int(seed*5%13)
		ht := amounts(seed, cols, k)
		for j := range cols {
			ht.Row(j)[1], ht.Row(j)[2] = ht.At(j, 0), 0
		}
		check(ht, amounts(seed+100, 10, cols))
	}
}

// optimal checks the Karush-Kuhn-Tucker conditions, which for a convex problem prove a minimum.
func optimal(t *testing.T, w, gradient, sizes []float64) {
	t.Helper()
	for c, g := range gradient {
		if slack := 1e-10 * sizes[c]; !(w[c] >= 0 && g >= -slack && (w[c] == 0 || g <= slack)) {
			t.Fatalf("entry %d of %v has the gradient %g, beside %g", c, w, g, sizes[c])
		}
	}
}

func TestNonnegativeIsOptimal(t *testing.T) {
	eachProblem(func(ht, rows *block) {
		g, b := blas.Product(1, blas.T, blas.N, ht, ht), blas.Product(1, blas.N, blas.N, rows, ht)
		solver, w, gradient, sizes := NewNonnegative(g.Rows), make([]float64, g.Rows), make([]float64, g.Rows), make([]float64, g.Rows)
		for i := range rows.Rows {
			solver.Solve(w, g, b.Row(i))
			for c := range w {
				gradient[c], sizes[c] = blas.Dot(g.Row(c), w)-b.At(i, c), math.Sqrt(g.At(c, c))*blas.Norm(rows.Row(i))
			}
			optimal(t, w, gradient, sizes)
		}
	})
}

func TestCountsIsOptimal(t *testing.T) {
	eachProblem(func(ht, rows *block) {
		totals := columnSums(ht)
		solver, w := NewCounts(ht, totals), make([]float64, ht.Cols)
		for i := range rows.Rows {
			solver.Solve(w, rows, i)
			gradient := columnSums(ht)
			for j, a := range rows.Row(i) {
				if a > 0 && sum(ht.Row(j)) > 0 {
					blas.Axpy(-a/blas.Dot(ht.Row(j), w), ht.Row(j), gradient)
				}
			}
			optimal(t, w, gradient, totals)
		}
	})
}
