package ldl

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// symmetric builds a matrix from the entries of one triangle.
func symmetric(t testing.TB, n int, entries func(put func(i, j int, x float64))) *matrix.CSR[float64] {
	var is, js []int32
	var values []float64
	entries(func(i, j int, x float64) {
		if is, js, values = append(is, int32(i)), append(js, int32(j)), append(values, x); i != j {
			is, js, values = append(is, int32(j)), append(js, int32(i)), append(values, x)
		}
	})
	a, err := matrix.FromTriplets(n, n, is, js, values)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// grid is the adjacency matrix of a grid.
func grid(t testing.TB, rows, cols int) *matrix.CSR[float64] {
	return symmetric(t, rows*cols, func(put func(i, j int, x float64)) {
		for i := range rows * cols {
			if i%cols > 0 {
				put(i, i-1, 1)
			}
			if i >= cols {
				put(i, i-cols, 1)
			}
		}
	})
}

func random(t testing.TB, seed uint64, n, entries int) *matrix.CSR[float64] {
	r := rand.New(rand.NewPCG(seed, 0))
	return symmetric(t, n, func(put func(i, j int, x float64)) {
		for range entries {
			put(r.IntN(n), r.IntN(n), r.NormFloat64())
		}
	})
}

// check factors a, and tests the inertia and the backward error of a solution, which it returns.
func check(t *testing.T, threads int, a *matrix.CSR[float64], shift float64, below int) (*Factor, []float64) {
	t.Helper()
	p, err := NewPlan(t.Context(), threads, a, false)
	if err != nil {
		t.Fatal(err)
	}
	f, err := p.Factor(t.Context(), shift)
	if err != nil {
		t.Fatal(err)
	}
	if alone, err := p.Inertia(t.Context(), shift); err != nil || alone != f.Inertia || f.Below != below {
		t.Fatalf("n = %d, shift %g: inertia %v and %v, want %d below; %v", a.Rows, shift, f.Inertia, alone, below, err)
	}
	b, x := testkit.Normal[float64](1, Width, a.Rows), matrix.NewDense[float64](Width, a.Rows, nil)
	if err := f.Solve(t.Context(), x, b); err != nil {
		t.Fatal(err)
	}
	for g := range Width {
		_, size := largest(x.Row(g))
		limit := 100 * testkit.Eps * f.Growth * size * (slices.Max(p.sums) + math.Abs(shift))
		for i := range a.Rows {
			residual := b.At(g, i) + shift*x.At(g, i)
			columns, values := a.Row(i)
			for at, v := range values {
				residual -= v * x.At(g, int(columns[at]))
			}
			if !(math.Abs(residual) <= limit) {
				t.Fatalf("n = %d, shift %g: residual %g, above %g", a.Rows, shift, residual, limit)
			}
		}
	}
	return f, x.Data
}

func TestRandomMatricesWithFewDiagonalEntries(t *testing.T) {
	for seed := range uint64(60) {
		n := 1 + int(seed*seed)%170
		a := random(t, seed, n, n*int(1+seed%7*seed%11))
		var oracle mat.EigenSym
		if !oracle.Factorize(mat.NewSymDense(n, testkit.Gonum(a).RawMatrix().Data), false) {
			t.Fatal("the oracle failed")
		}
		for _, shift := range []float64{1e-9, -0.7, 2, -100} {
			below, _ := slices.BinarySearch(oracle.Values(nil), shift)
			if f, _ := check(t, 1, a, shift, below); f.Growth > 1e4 {
				t.Errorf("seed %d, shift %g: growth %g", seed, shift, f.Growth)
			}
		}
	}
}

func TestAGridAtAnyThreadCount(t *testing.T) {
	const rows, cols = 90, 100
	a := grid(t, rows, cols)
	for _, shift := range []float64{-4, -3.9, 0} {
		below := 0
		for i := range rows * cols {
			if 2*math.Cos(math.Pi*float64(i/cols+1)/(rows+1))+2*math.Cos(math.Pi*float64(i%cols+1)/(cols+1)) < shift {
				below++
			}
		}
		f, one := check(t, 1, a, shift, below)
		if _, many := check(t, 5, a, shift, below); !slices.Equal(one, many) {
			t.Errorf("shift %g: the solution depends on the threads", shift)
		}
		// In the natural order the factor fills the band.
		if band := float64(rows * cols * rows); f.plan.Entries > band/2 || len(f.plan.levels) < 2 || f.Growth > 1e4 {
			t.Errorf("shift %g: %g entries, %d levels, growth %g", shift, f.plan.Entries, len(f.plan.levels), f.Growth)
		}
	}
}

// The hub is a dense row, and near 0 every leaf would rather be delayed.
func TestAStarStaysSparse(t *testing.T) {
	const n = 20_000
	a := symmetric(t, n, func(put func(i, j int, x float64)) {
		for i := 1; i < n; i++ {
			put(0, i, 1)
		}
	})
	if f, _ := check(t, 2, a, 1e-7, n-1); f.plan.Entries > 3*n || f.Excess > 1e6 {
		t.Errorf("%g entries and %g bytes more", f.plan.Entries, f.Excess)
	}
}

func TestTheOrderingOfAnExpanderStopsEarly(t *testing.T) {
	const n = 20_000
	a := random(t, 1, n, 4*n)
	ctx := run.Begin(t.Context(), 10<<20)
	defer run.End(ctx)
	if _, err := minimumDegree(ctx, a, func(least, _ float64) error { return run.Check(ctx, "", 8*least) }); !run.Refused(err) {
		t.Errorf("got %v", err)
	}
}
