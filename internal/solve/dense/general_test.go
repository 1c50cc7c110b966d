package dense

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/dense/general"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func loweredGeneral(threads int) general.Plan {
	return general.Plan{Plan: lowered(threads).reduce, Small: 6, Group: 5, Block: 3}
}

// unsymmetric adds to the catalogue what is hard only without symmetry.
func unsymmetric(n int) map[string]*dense {
	all, size := catalogue(n, n), float64(n)
	normal := all["normal"]
	add := func(name string, entry func(i, j int) float64) { all[name] = fill(n, n, entry) }
	add("companion", func(i, j int) float64 { return when(i == j+1, 1) + when(i == 0, normal.At(0, j)) })
	add("companion of the exponential", func(i, j int) float64 {
		return when(i == j+1, 1) - when(i == 0, math.Gamma(min(size, 150)+1)/math.Gamma(max(min(size, 150)-float64(j), 1)))
	})
	add("Frank", func(i, j int) float64 { return when(j >= i-1, float64(n-max(i, j))) })
	add("Grcar", func(i, j int) float64 { return when(j >= i && j <= i+3, 1) - when(j == i-1, 1) })
	add("Clement", func(i, j int) float64 { return when(j == i+1, float64(j)) + when(j == i-1, float64(n-i)) })
	add("cycle", func(i, j int) float64 { return when(i == (j+1)%n, 1) })
	add("short cycles", func(i, j int) float64 { return when(i == (j+n/3)%n, 1) })
	add("skew", func(i, j int) float64 { return normal.At(i, j) - normal.At(j, i) })
	add("skew chain", func(i, j int) float64 { return when(i == j+1, 1) - when(j == i+1, 1) })
	add("coupled swaps", func(i, j int) float64 { return when(i == j^1, 1) + when(i%2 == 0 && i == (j+1)%n, 1e-9) })
	add("equal turns", func(i, j int) float64 { return when(i == j^1, float64(i-j)) + when(j == i+2, 1) })
	add("Jordan", func(i, j int) float64 { return when(i == j, 2) + when(j == i+1, 1) })
	add("nearly Jordan", func(i, j int) float64 { return when(j == i+1, 1) + when(i == n-1 && j == 0, 1e-30) })
	add("upper", func(i, j int) float64 { return when(i <= j, normal.At(i, j)) })
	add("lower", func(i, j int) float64 { return when(i >= j, normal.At(i, j)) })
	add("nearly upper", func(i, j int) float64 { return normal.At(i, j) * (when(i <= j, 1) + 1e-25) })
	add("Hessenberg", func(i, j int) float64 { return when(i <= j+1, normal.At(i, j)) })
	add("sparse", func(i, j int) float64 { return when(math.Abs(normal.At(i, j)) < 2/size, float64(1+(i+j)%3)) })
	for _, spread := range []float64{1e6, 1e40, 1e250} {
		skewed := func(i, j int) float64 { return normal.At(i, j) * math.Pow(spread, float64(i*7%n-j*7%n)/size) }
		add(fmt.Sprint("badly balanced by ", spread), skewed)
		add(fmt.Sprint("reducible and badly balanced by ", spread), func(i, j int) float64 {
			return when(i <= j || j >= n/4 && i < n-n/4, skewed(i, j))
		})
	}
	for _, name := range []string{"Jordan", "shift", "cycle", "equal turns"} {
		all[name+" rotated"] = rotate(all[name])
	}
	return all
}

func solveGeneral(t *testing.T, what string, p general.Plan, a *dense, vectors bool) *general.Pairs {
	t.Helper()
	g, err := p.Solve(t.Context(), a, vectors, bound(a.Dims())/3)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	return g
}

// checkGeneral checks every residual, and the trace, which misses no value.
func checkGeneral(t *testing.T, what string, p general.Plan, a *dense) *general.Pairs {
	t.Helper()
	n, g := a.Rows, solveGeneral(t, what, p, a, true)
	limit, products := bound(n, n)*blas.Norm(a.Data), blas.Product(0, blas.N, blas.T, g.Vectors, a)
	images := general.Pairs{Im: g.Im, Vectors: products}
	x, ax, residual := make([]complex128, n), make([]complex128, n), make([]float64, n)
	for i := range n {
		g.Vector(x, i)
		var squares float64
		for j, image := range images.Vector(ax, i) {
			residual[j], squares = cmplx.Abs(image-complex(g.Re[i], g.Im[i])*x[j]), squares+real(x[j]*cmplx.Conj(x[j]))
		}
		if size := blas.Norm(residual); !(size <= limit && math.Abs(squares-1) <= bound(n, n) && g.Errors[i] >= 0 && g.Conditions[i] > 0.99) {
			t.Errorf("%s: pair %d has residual %.3g, over %.3g, or squared length %v, error %v, condition %v", what, i, size, limit, squares, g.Errors[i], g.Conditions[i])
			break
		}
	}
	testkit.Near(t, what+": the trace", []float64{floats.Sum(g.Re), floats.Sum(g.Im)}, []float64{mat.Trace(matrix.ToGonum(a)), 0}, limit)
	return g
}

// checkValues fails unless each wanted value has one of its own in g, within the
// estimate and the slack.
func checkValues(t *testing.T, what string, g *general.Pairs, want []complex128, slack float64) {
	t.Helper()
	order, want := make([]int, len(want)), slices.Clone(want)
	floats.Argsort(slices.Clone(g.Errors), order) // the sure values choose first
	for _, i := range order {
		misses := make([]float64, len(want))
		for j, value := range want {
			misses[j] = cmplx.Abs(value - complex(g.Re[i], g.Im[i]))
		}
		nearest := floats.MinIdx(misses)
		if !(misses[nearest] <= g.Errors[i]+slack*min(g.Conditions[i], 1/testkit.Eps)) {
			t.Errorf("%s: %v%+vi is off by %.3g, estimated as %.3g", what, g.Re[i], g.Im[i], misses[nearest], g.Errors[i])
			return
		}
		want = slices.Delete(want, nearest, nearest+1)
	}
}

func gonumValues(a *dense) []complex128 {
	var e mat.Eigen
	if !e.Factorize(matrix.ToGonum(a), mat.EigenNone) {
		return nil
	}
	return e.Values(nil)
}

func TestGeneralCatalogue(t *testing.T) {
	for _, n := range []int{1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 41} {
		for name, a := range unsymmetric(n) {
			want := gonumValues(a)
			for planName, p := range map[string]general.Plan{"usual": general.NewPlan(1), "lowered": loweredGeneral(1)} {
				what := fmt.Sprintf("%s, n = %d, %s plan", name, n, planName)
				slack := bound(n, n) * blas.Norm(a.Data)
				checkValues(t, what, checkGeneral(t, what, p, a), want, slack)
				checkValues(t, what+", values alone", solveGeneral(t, what, p, a, false), want, slack)
			}
		}
	}
}

func TestGeneralAcrossTheUsualCrossovers(t *testing.T) {
	p := general.NewPlan(0)
	for name, a := range unsymmetric(p.Small + 30) {
		checkGeneral(t, name, p, a)
	}
	for _, n := range []int{32, p.Small, p.Small + 1, p.Group, p.Group + 1, 192, 193, 270} {
		a, what := testkit.Normal[float64](1, n, n), fmt.Sprint("n = ", n)
		checkValues(t, what, checkGeneral(t, what, p, a), gonumValues(a), bound(n, n))
	}
}

// Scaling must recover the values that the norm of the matrix would drown.
func TestGeneralBalancingKeepsTheValues(t *testing.T) {
	for _, n := range []int{2, 5, 12, 40} {
		all := unsymmetric(n)
		for _, spread := range []float64{1e6, 1e40, 1e250} {
			what := fmt.Sprint("badly balanced by ", spread)
			g := checkGeneral(t, what, general.NewPlan(1), all[what])
			if checkValues(t, what, g, gonumValues(all["normal"]), 0); slices.Max(g.Errors) > 1e-9 {
				t.Errorf("%s, n = %d: the errors are %v", what, n, g.Errors)
			}
		}
	}
}

// Scaling finds these values, the 25th roots of 1e-30, but spoils their vectors.
func TestGeneralMendsVectorsAndKeepsTheValues(t *testing.T) {
	const n = 25
	g := checkGeneral(t, "nearly Jordan", general.NewPlan(0), unsymmetric(n)["nearly Jordan"])
	for i := range n {
		testkit.Near(t, "a modulus", []float64{math.Hypot(g.Re[i], g.Im[i])}, []float64{math.Pow(1e-30, 1.0/n)}, min(g.Errors[i], 1e-5))
	}
}

func TestGeneralValuesAloneHaveTheSameConditions(t *testing.T) {
	a, p := testkit.Normal[float64](2, 60, 60), loweredGeneral(1)
	with, without := solveGeneral(t, "with vectors", p, a, true), solveGeneral(t, "without", p, a, false)
	testkit.Near(t, "the values", slices.Concat(without.Re, without.Im), slices.Concat(with.Re, with.Im), 0)
	testkit.Near(t, "the conditions", without.Conditions, with.Conditions, 1e-9)
	if ratios := floats.DivTo(make([]float64, 60), without.Errors, with.Errors); without.Vectors != nil || slices.Min(ratios) < 0.5 || slices.Max(ratios) > 4 {
		t.Errorf("vectors were kept, or the estimates differ by %v", ratios)
	}
}

func TestGeneralIsTheSameAtAnyThreadCount(t *testing.T) {
	for n, plan := range map[int]func(int) general.Plan{45: loweredGeneral, 260: general.NewPlan} {
		a := testkit.Normal[float64](3, n, n)
		want := solveGeneral(t, "one thread", plan(1), a, true)
		for _, threads := range []int{2, 5} {
			if !reflect.DeepEqual(solveGeneral(t, "threads", plan(threads), a, true), want) {
				t.Errorf("n = %d: %d threads give other bytes", n, threads)
			}
		}
	}
}

// fuse is a context that is cancelled after so many looks.
type fuse struct {
	context.Context
	looks atomic.Int64
}

func (f *fuse) Err() error {
	if f.looks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestGeneralStopsInEveryStage(t *testing.T) {
	a, whole := testkit.Normal[float64](4, 24, 24), &fuse{Context: t.Context()}
	whole.looks.Store(math.MaxInt32)
	if _, err := loweredGeneral(2).Solve(whole, a, true, 0); err != nil {
		t.Fatal(err)
	}
	for looks := math.MaxInt32 - whole.looks.Load() - 1; looks >= 0; looks -= 11 {
		ctx := &fuse{Context: t.Context()}
		ctx.looks.Store(looks)
		if _, err := loweredGeneral(2).Solve(ctx, a, true, 0); !errors.Is(err, context.Canceled) || ctx.looks.Load() < -100 {
			t.Fatalf("after %d looks: got %v, %d looks later", looks, err, -ctx.looks.Load())
		}
	}
}

// Matrices of a few whole numbers, or of wild sizes, are the ones that stall an iteration.
func TestGeneralAwkwardMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		n, share, wild := 2+random.IntN(13), random.Float64(), []float64{0, 0, 3, 30}[trial%4]
		a := fill(n, n, func(int, int) float64 {
			return when(random.Float64() < share, float64(random.IntN(4)-1)*math.Pow(10, wild*(2*random.Float64()-1)))
		})
		checkGeneral(t, fmt.Sprint("trial ", trial), loweredGeneral(1), a)
	}
}

func TestGeneralCollection(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(t, "eigen"), "*diagonal", "*.dat"))
	if len(paths) == 0 {
		t.Fatal("no matrices")
	}
	for _, path := range paths {
		if n := len(readNumbers(t, path)) / 3; n <= 500 {
			a := readBidiagonal(t, path)
			checkGeneral(t, path+" rotated", general.NewPlan(0), rotate(a))
			checkGeneral(t, path+" mirrored", general.NewPlan(0), symmetric(a))
		}
	}
}

func BenchmarkGeneral(b *testing.B) {
	for _, n := range []int{4, 30, 100, 300, 1000} {
		a := testkit.Normal[float64](1, n, n)
		for _, vectors := range []bool{true, false} {
			b.Run(fmt.Sprint(n, "-", vectors), func(b *testing.B) {
				for b.Loop() {
					if _, err := general.NewPlan(0).Solve(b.Context(), a, vectors, 0); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
