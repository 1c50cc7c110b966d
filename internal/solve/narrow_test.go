package solve

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// tall makes data that is hard for narrow arithmetic.
type tall struct {
	*rand.Rand
	rows, cols int
}

func (g tall) fill(rows int, value func(i, j int) float64) *matrix.Dense[float64] {
	x := matrix.NewDense[float64](rows, g.cols, nil)
	for at := range x.Data {
		x.Data[at] = value(at/g.cols, at%g.cols)
	}
	return x
}

func (g tall) normal(rows int) *matrix.Dense[float64] {
	return g.fill(rows, func(_, _ int) float64 { return g.NormFloat64() })
}

// spectrum returns rows whose standard deviation along direction i is about size(i).
func (g tall) spectrum(size func(i float64) float64) *matrix.Dense[float64] {
	directions, _ := dense.QR(1, g.normal(g.cols))
	for i := range g.cols {
		blas.Scale(size(float64(i+1)), directions.Row(i))
	}
	return blas.Product(0, blas.N, blas.N, g.normal(g.rows), directions)
}

func (g tall) family(name string) *matrix.Dense[float64] {
	x := g.spectrum(func(i float64) float64 {
		switch {
		case name == "steep":
			return math.Pow(0.5, i)
		case name == "rather steep":
			return math.Pow(i, -2)
		case name == "low rank" && i > 10:
			return 1e-7
		}
		return 1 / math.Sqrt(i)
	})
	var row float64
	return g.fill(g.rows, func(i, j int) float64 {
		if j == 0 {
			row = math.Exp(1.5 * g.NormFloat64())
		}
		switch v := x.At(i, j); name {
		case "equal values":
			return math.Pi * math.Max(math.Round(3*v), 0)
		case "repeated rows":
			return x.At(i%40, j)
		case "repeated columns":
			return x.At(i, j%24)
		case "heavy rows":
			return v * row
		case "heavy entries":
			return v / math.Sqrt(g.Float64())
		case "a huge row late":
			return v * (1 + 1e4*float64(i/(g.rows-1)))
		case "graded":
			return v * math.Pow(10, -float64(j)/16)
		case "a large mean":
			return v + 1e3
		case "sorted":
			return v * float64(i/(g.rows/3)*20+1)
		case "equal eigenvalues": // orthogonal waves
			return math.Cos(2 * math.Pi * float64(i*(j+1)%g.rows) / float64(g.rows))
		default:
			return v
		}
	})
}

var families = []string{
	"gentle", "rather steep", "steep", "low rank", "equal values", "repeated rows", "repeated columns", "heavy rows",
	"heavy entries", "a huge row late", "graded", "a large mean", "sorted", "equal eigenvalues",
}

func single(x *matrix.Dense[float64]) *matrix.Dense[float32] {
	narrow := matrix.NewDense[float32](x.Rows, x.Cols, nil)
	for at, v := range x.Data {
		narrow.Data[at], x.Data[at] = float32(v), float64(float32(v))
	}
	return narrow
}

// exact is the centred scatter of some rows and its singular values, from gonum.
type exact struct {
	scatter mat.SymDense
	values  []float64
}

func newExact(x *matrix.Dense[float64]) *exact {
	e := new(exact)
	stat.CovarianceMatrix(&e.scatter, mat.NewDense(x.Rows, x.Cols, x.Data), nil)
	e.scatter.ScaleSym(float64(x.Rows-1), &e.scatter)
	var eigen mat.EigenSym
	eigen.Factorize(&e.scatter, false)
	for _, square := range slices.Backward(eigen.Values(nil)) {
		e.values = append(e.values, math.Sqrt(max(square, 0)))
	}
	return e
}

// check holds s to its estimates and its tolerance, and returns the largest share
// of an estimate that an error takes.
func (e *exact) check(t *testing.T, s *Spectrum, tol float64) (share float64) {
	t.Helper()
	for i, value := range s.Values {
		own := 64 * eps * e.values[0] * e.values[0] / value // the oracle's error
		miss := math.Abs(value - e.values[i])
		if share = max(share, miss/s.Errors[i]); miss > s.Errors[i]+own || s.Errors[i] > tol*value {
			t.Errorf("value %d is %g ± %.2g, and off by %.2g", i, value, s.Errors[i], miss)
		}
		var residual mat.VecDense
		v := mat.NewVecDense(s.Right.Cols, s.Right.Row(i))
		residual.MulVec(&e.scatter, v)
		residual.AddScaledVec(&residual, -value*value, v)
		if size := residual.Norm(2) / value; size > tol*e.values[0] {
			t.Errorf("vector %d has a residual of %.2g of the largest value", i, size/e.values[0])
		}
	}
	return share
}

func open(x matrix.Matrix, p Problem) (job, *dataset.Set) {
	d := dataset.Of(matrix.Block{Values: x})
	return newJob(p, d.Schema()), d
}

// With any tolerance, forced narrow products either cover their errors or refuse.
func TestNarrowEstimatesCoverTheErrors(t *testing.T) {
	for seed, name := range families {
		x := tall{rand.New(rand.NewPCG(uint64(seed), 1)), 6000, 96}.family(name)
		narrow := single(x)
		truth := newExact(x)
		for precision := moments.Single; precision <= moments.Narrowest(matrix.Float32, x.Cols, false); precision++ {
			t.Run(fmt.Sprint(name, "/", precision), func(t *testing.T) {
				for _, tol := range []float64{1e-6, 1e-4, 1e-2, 0.5} {
					j, d := open(narrow, Problem{Center: true, Statistical: true, K: 8, Tol: tol})
					summary, err := j.summarize(t.Context(), d, matrix.SolverCovariance, moments.Always(precision))
					if err != nil {
						t.Fatal(err)
					}
					s, err := j.solveSummary(t.Context(), summary, nil)
					if _, missed := errors.AsType[*shortfall](err); missed {
						continue
					} else if err != nil {
						t.Fatal(err)
					}
					share := truth.check(t, s, tol)
					if t.Logf("at %g, the errors take up to %.2g of the estimates", tol, share); share < 0.01 {
						t.Errorf("the estimates are over %.0f times the errors", 1/share)
					}
					return
				}
				if name == "gentle" {
					t.Error("no tolerance was reached")
				}
			})
		}
	}
}

func TestRefinementRepairsNarrowProducts(t *testing.T) {
	x := tall{rand.New(rand.NewPCG(2, 2)), 6000, 100}.spectrum(func(i float64) float64 { return max(math.Pow(i, -2), 0.01/math.Sqrt(i)) })
	j, d := open(x, Problem{Center: true, Statistical: true, K: 2, Tol: 4e-7})
	summary, err := j.summarize(t.Context(), d, matrix.SolverCovariance, moments.Always(moments.Single))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := j.solveSummary(t.Context(), summary, nil); err == nil {
		t.Fatal("the products needed no repair")
	}
	s, err := j.solveSummary(t.Context(), summary, d)
	if err != nil {
		t.Fatal(err)
	}
	newExact(x).check(t, s, j.Tol)
}

// repeated is many rows, which repeat those of a block.
type repeated struct {
	matrix.Block
	rows int
}

func (r repeated) Len() int { return r.rows }

func (r repeated) ReadRows(from, to int, _ *[]byte) (matrix.Block, error) {
	at := from % (r.Block.Len() - (to - from))
	return r.Slice(at, at+to-from), nil
}

func TestTheSampleChoosesThePrecision(t *testing.T) {
	const double, float, short = moments.Double, moments.Single, moments.Short
	for _, c := range []struct {
		family   string
		isSingle bool
		rows     int
		problem  Problem
		want     moments.Precision
	}{
		{"gentle", false, 1e6, Problem{K: 8}, float},
		{"gentle", false, 1e6, Problem{Share: 0.5}, float},
		{"gentle", false, 1e6, Problem{K: 8, Tol: 1e-10}, double},
		{"gentle", false, 1e6, Problem{}, double},
		{"gentle", false, 1e4, Problem{K: 8}, double},
		{"gentle", true, 1e6, Problem{K: 8}, short},
		{"gentle", true, 1e4, Problem{K: 8}, float},
		{"graded", false, 1e6, Problem{K: 8, Scale: true}, float},
		{"steep", false, 1e6, Problem{K: 12}, double},
		{"steep", true, 1e6, Problem{K: 8}, float},
		{"steep", true, 1e6, Problem{K: 16}, double},
		{"low rank", false, 1e6, Problem{K: 10}, double},
	} {
		x := tall{rand.New(rand.NewPCG(3, 3)), 2000, 96}.family(c.family)
		var values matrix.Matrix = x
		if c.isSingle {
			values = single(x)
		}
		c.problem.Center, c.problem.Statistical = true, true
		j, _ := open(values, c.problem)
		n, got := j.narrowing(t.Context(), repeated{matrix.Block{Values: values}, c.rows}), double
		for got < short && n.Below[got+1] > 0 {
			got++
		}
		if want := min(c.want, moments.Narrowest(j.schema.Element, x.Cols, false)); got != want {
			t.Errorf("%+v: chose precision %d", c, got)
		}
	}
}

// These are just large enough to be sampled.
func TestLargeJobsMeetTheTolerance(t *testing.T) {
	for seed, name := range []string{"gentle", "a huge row late"} {
		if seed > 0 && testing.Short() {
			break
		}
		x := tall{rand.New(rand.NewPCG(uint64(seed), 4)), 30_000, 400}.family(name)
		narrow := single(x)
		solve := func(x matrix.Matrix, p Problem) *Spectrum {
			p.Center, p.Statistical, p.K, p.Solver = true, true, 5, matrix.SolverCovariance
			_, d := open(x, p)
			s, err := Solve(t.Context(), d, p)
			if err != nil {
				t.Fatal(err)
			}
			return s
		}
		truth := solve(x, Problem{Tol: 1e-10})
		for _, values := range []matrix.Matrix{x, narrow} {
			s := solve(values, Problem{Threads: 1})
			if s.Errors[4] < 100*truth.Errors[4] && name == "gentle" {
				t.Errorf("%s, %T: the products were not narrow", name, values)
			}
			for i, value := range s.Values {
				if miss := math.Abs(value - truth.Values[i]); miss > s.Errors[i]+truth.Errors[i] || s.Errors[i] > s.Tol*value {
					t.Errorf("%s, %T: value %d is %g ± %.2g, and off by %.2g", name, values, i, value, s.Errors[i], miss)
				}
			}
			if !reflect.DeepEqual(s, solve(values, Problem{Threads: 3})) {
				t.Errorf("%s, %T: the result depends on the thread count", name, values)
			}
		}
	}
}
