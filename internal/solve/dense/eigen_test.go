package dense

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// checkEigen solves the symmetric a, given only its upper triangle.
func checkEigen(t *testing.T, what string, p plan, a *dense, from, to int) []float64 {
	t.Helper()
	n, upper := a.Rows, a.Clone()
	for i := range n {
		floats.AddConst(math.NaN(), upper.Row(i)[:i])
	}
	values, vectors, err := p.eigen(t.Context(), upper, func([]float64) (int, int) { return from, to })
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	checkDescending(t, what, values, n)
	checkOrthonormal(t, what, vectors, to-from, n)
	checkResidual(t, what, a, values[from:to], vectors, vectors, floats.Norm(values, math.Inf(1)))
	return values
}

func TestEigenCatalogue(t *testing.T) {
	sizes := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, smallSide, smallSide + 1, 33, 48}
	if !testing.Short() {
		sizes = append(sizes, 65, 100)
	}
	for _, n := range sizes {
		for name, a := range catalogue(n, n) {
			a = symmetric(a)
			for planName, p := range plans() {
				what := fmt.Sprintf("%s, n = %d, %s plan", name, n, planName)
				all := checkEigen(t, what, p, a, 0, n)
				some := checkEigen(t, what+", some", p, a, n/8, n/4)
				testkit.Near(t, what, some, all, 0)
			}
		}
	}
}

func TestEigenAcrossTheUsualCrossovers(t *testing.T) {
	sizes := []int{143, 144, 191, 192, 193, 257}
	if !testing.Short() {
		sizes = append(sizes, 384, 385, 769, 1025, 1130)
	}
	for _, n := range sizes {
		a := symmetric(testkit.Normal[float64](1, n, n))
		checkEigen(t, fmt.Sprint("n = ", n), newPlan(2), a, 0, n)
		checkEigen(t, fmt.Sprint("the top of n = ", n), newPlan(2), a, 0, 50)
	}
}

func TestTwoStagesWithTheUsualBand(t *testing.T) {
	p := inStages(newPlan(2))
	for _, n := range []int{49, 50, 96, 97, 145, 250, 421} {
		for _, k := range []int{n, 13} {
			what := fmt.Sprintf("n = %d, k = %d", n, k)
			checkEigen(t, what, p, symmetric(testkit.Normal[float64](1, n, n)), 0, k)
			checkSVD(t, what, p, testkit.Normal[float64](2, n+k/3, n), k)
		}
	}
}

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestTwoStagesStopAtAnyMoment(t *testing.T) {
	const n = 43
	p := staged(3)
	for name, solve := range map[string]func(context.Context, *dense) error{
		"eigen": func(ctx context.Context, a *dense) error { _, _, err := p.eigen(ctx, a, nil); return err },
		"svd": func(ctx context.Context, a *dense) error {
			_, _, _, err := p.svd(ctx, a, SVDOptions{Left: true, Right: true})
			return err
		},
	} {
		for asks, finished := int64(0), false; !finished; asks += 3 {
			ctx := &countdown{Context: t.Context()}
			ctx.left.Store(asks)
			err := solve(ctx, testkit.Normal[float64](1, n, n))
			if finished = ctx.left.Load() >= 0; finished != (err == nil) {
				t.Fatalf("%s, cancelled after %d asks: got %v", name, asks, err)
			}
		}
	}
}

func TestEigenvaluesMatchGonum(t *testing.T) {
	const n = 70
	a := symmetric(testkit.Normal[float64](3, n, n))
	var oracle mat.EigenSym
	oracle.Factorize(mat.NewSymDense(n, a.Clone().Data), false)
	want := oracle.Values(nil)
	slices.Reverse(want)
	got, vectors, err := Eigen(t.Context(), 0, loose(a), nil)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, "values", got, want, n*testkit.Eps*want[0])
	checkOrthonormal(t, "all vectors", vectors, n, n)
}

func TestSpectrumGivesVectorsFromBothEnds(t *testing.T) {
	const n = 41
	a := symmetric(testkit.Normal[float64](4, n, n))
	s, err := NewSpectrum(t.Context(), 1, a.Clone(), 5)
	if err != nil {
		t.Fatal(err)
	}
	vectors, err := s.Vectors(t.Context(), Range{0, 3}, Range{9, 9}, Range{n - 2, n})
	if err != nil {
		t.Fatal(err)
	}
	checkOrthonormal(t, "ends", vectors, 5, n)
	checkResidual(t, "ends", a, slices.Concat(s.Values[:3], s.Values[n-2:]), vectors, vectors, s.Values[0])
}

func TestPublicTridiagonals(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(t, "eigen/tridiagonal"), "*.dat"))
	if len(paths) == 0 {
		t.Fatal("no matrices")
	}
	for _, path := range paths {
		name, n := filepath.Base(path), len(readNumbers(t, path))/3
		if n > 200 && testing.Short() {
			continue
		}
		a := symmetric(readBidiagonal(t, path))
		values := checkEigen(t, name, newPlan(1), a, 0, n)
		tolerance := bound(n, n) * floats.Norm(values, math.Inf(1))
		testkit.Near(t, name+" rotated", checkEigen(t, name+" rotated", newPlan(1), symmetric(rotate(a)), 0, n), values, tolerance)
		if n <= 200 {
			testkit.Near(t, name+" lowered", checkEigen(t, name+" lowered", lowered(1), a, 0, n), values, tolerance)
			testkit.Near(t, name+" staged", checkEigen(t, name+" staged", staged(1), symmetric(rotate(a)), 0, n), values, tolerance)
		}
		if published, _ := filepath.Glob(strings.TrimSuffix(path, "dat") + "eig"); len(published) > 0 {
			want := readNumbers(t, published[0])
			slices.Sort(want)
			slices.Reverse(want)
			testkit.Near(t, name, values, want, tolerance)
		}
	}
}

func TestThreadsChangeNoByte(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	run := func(p plan, n int) (all []*dense) {
		values, vectors, err := p.eigen(t.Context(), testkit.Normal[float64](1, n, n), nil)
		_, top, topErr := p.eigen(t.Context(), testkit.Normal[float64](1, n, n), func([]float64) (int, int) { return 0, 9 })
		if err := errors.Join(err, topErr); err != nil {
			t.Fatal(err)
		}
		all = append(all, matrix.NewDense(1, n, values), vectors, top)
		for _, shape := range [][2]int{{n, n}, {6 * n, n / 3}, {20 * n, n / 8}} {
			a := testkit.Normal[float64](2, shape[0], shape[1])
			r := matrix.NewDense[float64](a.Cols, a.Cols, nil)
			p.updateR(r, a.Clone())
			_, ut, vt, err := p.svd(t.Context(), a, SVDOptions{Left: true, Right: true})
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, r, ut, vt)
		}
		return all
	}
	for n, planFor := range map[int]func(int) plan{67: lowered, 75: staged, 300: newPlan} {
		if n > 100 && testing.Short() {
			continue
		}
		want := run(planFor(1), n)
		for _, threads := range []int{2, 3, 16} {
			if !reflect.DeepEqual(run(planFor(threads), n), want) {
				t.Errorf("n = %d: %d threads give other results than one", n, threads)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx   context.Context
		entry float64
		want  error
	}{
		"cancelled": {cancelled, 1, context.Canceled},
		"NaN":       {t.Context(), math.NaN(), errRange},
		"infinite":  {t.Context(), math.Inf(-1), errRange},
		"overflow":  {t.Context(), 1e308, errRange},
	} {
		a := fill(30, 30, func(int, int) float64 { return c.entry })
		_, _, eigenErr := Eigen(c.ctx, 1, a.Clone(), nil)
		_, _, _, svdErr := SVD(c.ctx, a, SVDOptions{})
		if !errors.Is(eigenErr, c.want) || !errors.Is(svdErr, c.want) {
			t.Errorf("%s: got %v and %v, want %v", name, eigenErr, svdErr, c.want)
		}
	}
}
