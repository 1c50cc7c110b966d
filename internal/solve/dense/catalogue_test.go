package dense

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/solve/dense/divide"
	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

type dense = matrix.Dense[float64]

// lowered is a plan whose crossovers small matrices reach.
func lowered(threads int) plan {
	return plan{
		householder.Plan{Threads: threads, Panel: 8, Bundle: 8, Short: 12, Cached: 100, Delay: 6, PartRows: 5, Slab: 16, Band: math.MaxInt},
		divide.Plan{Threads: threads, Leaf: 2, Band: 6},
		2,
	}
}

// staged is lowered, with two stages for every matrix that is wider than the band.
func staged(threads int) plan {
	p := lowered(threads)
	p.reduce.Band, p.reduce.Tile = 8, 1
	return inStages(p)
}

func inStages(p plan) plan {
	p.reduce.SymmetricStages, p.reduce.GeneralStages = -1<<20, -1<<20
	return p
}

func plans() map[string]plan {
	return map[string]plan{"usual": newPlan(1), "lowered": lowered(1), "staged": staged(1)}
}

func fill(m, n int, entry func(i, j int) float64) *dense {
	a := matrix.NewDense[float64](m, n, nil)
	for i := range m {
		for j := range n {
			a.Row(i)[j] = entry(i, j)
		}
	}
	return a
}

func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// rotate returns a times a few seeded reflections on each side. Both sides of a
// square matrix get the same ones.
func rotate(a *dense) *dense {
	for range 2 {
		a = a.Transpose()
		for seed := range uint64(3) {
			v := testkit.Normal[float64](seed, 1, a.Cols).Data
			floats.Scale(math.Sqrt2/floats.Norm(v, 2), v)
			for i := range a.Rows {
				floats.AddScaled(a.Row(i), -floats.Dot(a.Row(i), v), v)
			}
		}
	}
	return a
}

// symmetric mirrors the upper triangle of a.
func symmetric(a *dense) *dense {
	return fill(a.Rows, a.Rows, func(i, j int) float64 { return a.At(min(i, j), max(i, j)) })
}

// catalogue returns the matrices of a shape that every engine must solve.
func catalogue(m, n int) map[string]*dense {
	size, normal := float64(min(m, n)), testkit.Normal[float64](uint64(m+n), m, n)
	spectrum := func(value func(i float64) float64) *dense {
		return rotate(fill(m, n, func(i, j int) float64 { return when(i == j, value(float64(i))) }))
	}
	glued := func(glue float64) *dense {
		return fill(m, n, func(i, j int) float64 {
			link := when(max(i, j)%11 > 0, 1) + when(max(i, j)%11 == 0, glue)
			return when(i == j, math.Abs(float64(i%11-5))) + when(i == j+1 || j == i+1, link)
		})
	}
	all := map[string]*dense{
		"normal":         normal,
		"zero":           fill(m, n, func(int, int) float64 { return 0 }),
		"ones":           fill(m, n, func(int, int) float64 { return 1 }),
		"identity":       fill(m, n, func(i, j int) float64 { return when(i == j, 1) }),
		"one entry":      fill(m, n, func(i, j int) float64 { return when(i == m/3 && j == n/2, 6) }),
		"shift":          fill(m, n, func(i, j int) float64 { return when(j == i+1, 1) }),
		"Laplacian":      fill(m, n, func(i, j int) float64 { return when(i == j, 2) - when(j == i+1, 1) }),
		"Hilbert":        fill(m, n, func(i, j int) float64 { return 1 / float64(i+j+1) }),
		"graded":         spectrum(func(i float64) float64 { return math.Pow(1e-18, i/size) }),
		"clustered":      spectrum(func(i float64) float64 { return 1 + 8*i*testkit.Eps }),
		"two clusters":   spectrum(func(i float64) float64 { return math.Mod(i, 2) - 0.5 + i*1e-10 }),
		"repeated":       spectrum(func(i float64) float64 { return math.Mod(i, 3) - 1 }),
		"rank deficient": spectrum(func(i float64) float64 { return when(i < size/3, i+1) }),
		"graded entries": fill(m, n, func(i, j int) float64 { return normal.At(i, j) * math.Pow(1e-310, float64(i+j)/float64(m+n)) }),
		"rising entries": fill(m, n, func(i, j int) float64 { return normal.At(i, j) * math.Pow(1e-250, 1-float64(i+j)/float64(m+n)) }),
		"Kahan": fill(m, n, func(i, j int) float64 {
			return math.Pow(math.Sin(1.2), float64(i)) * (when(i == j, 1) - when(j > i, math.Cos(1.2)))
		}),
		"Wilkinson glued tightly": glued(1e-14),
		"Wilkinson glued loosely": glued(1e-7),
	}
	for _, scale := range []float64{1e-300, 1e-150, 1e-17, 1e17, 1e150, 1e300} {
		all[fmt.Sprint("normal times ", scale)] = fill(m, n, func(i, j int) float64 { return normal.At(i, j) * scale })
		all[fmt.Sprint("ones times ", scale)] = fill(m, n, func(int, int) float64 { return scale })
	}
	return all
}

// readNumbers returns what follows the count in a file of the public collection.
func readNumbers(t *testing.T, path string) (numbers []float64) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range strings.Fields(string(text))[1:] {
		x, err := strconv.ParseFloat(strings.Replace(field, "D", "E", 1), 64)
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// readBidiagonal reads lines of an index, a diagonal entry and the one beside it.
func readBidiagonal(t *testing.T, path string) *dense {
	x := readNumbers(t, path)
	return fill(len(x)/3, len(x)/3, func(i, j int) float64 { return when(j == i, x[3*i+1]) + when(j == i+1, x[3*i+2]) })
}

// bound is the promised error, relative to the norm.
func bound(m, n int) float64 { return 30 * float64(max(m, n)) * testkit.Eps }

// probes returns an X for which the Frobenius norm of E X stands for that of any
// E with k columns: the identity, or for a large k a few random vectors.
func probes(k int) *dense {
	if k <= 40 {
		return Identity(k, k)
	}
	x := testkit.Normal[float64](7, k, 4)
	floats.Scale(0.5, x.Data)
	return x
}

func times(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// checkSmall fails unless got - want is finite and its norm is within limit.
func checkSmall(t *testing.T, what string, got, want *mat.Dense, limit float64) {
	t.Helper()
	got.Sub(got, want)
	if size := floats.Norm(got.RawMatrix().Data, 2); !(size <= limit) {
		t.Fatalf("%s is %.3g, over %.3g", what, size, limit)
	}
}

func checkOrthonormal(t *testing.T, what string, rows *dense, count, length int) {
	t.Helper()
	if rows.Rows != count || rows.Cols != length || len(rows.Data) != count*length {
		t.Fatalf("%s: got %d × %d vectors in %d entries, want %d × %d", what, rows.Rows, rows.Cols, len(rows.Data), count, length)
	}
	if count > 0 {
		v, x := matrix.ToGonum(rows), matrix.ToGonum(probes(count))
		checkSmall(t, what+": the loss of orthogonality", times(v, times(v.T(), x)), x, bound(count, length))
	}
}

// checkResidual checks that a vᵢ = values[i] uᵢ.
func checkResidual(t *testing.T, what string, a *dense, values []float64, ut, vt *dense, norm float64) {
	t.Helper()
	k := len(values)
	if k == 0 {
		return
	}
	x := probes(k)
	scaled := fill(k, x.Cols, func(i, j int) float64 { return values[i] * x.At(i, j) })
	u, v := matrix.ToGonum(ut.Slice(0, k, 0, ut.Cols)), matrix.ToGonum(vt.Slice(0, k, 0, vt.Cols))
	checkSmall(t, what+": the residual", times(matrix.ToGonum(a), times(v.T(), matrix.ToGonum(x))), times(u.T(), matrix.ToGonum(scaled)), bound(a.Dims())*norm)
}

func checkDescending(t *testing.T, what string, values []float64, count int) {
	t.Helper()
	if len(values) != count {
		t.Fatalf("%s: got %d values, want %d", what, len(values), count)
	}
	for i := 1; i < count; i++ {
		if !(values[i] <= values[i-1]) {
			t.Fatalf("%s: the values do not descend: %v", what, values)
		}
	}
}

// loose copies a into storage with NaN in the gaps between its rows.
func loose(a *dense) *dense {
	return fill(a.Rows, a.Cols+3, func(i, j int) float64 {
		if j >= a.Cols {
			return math.NaN()
		}
		return a.At(i, j)
	}).Slice(0, a.Rows, 0, a.Cols)
}
