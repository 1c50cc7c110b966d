package cur_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

var methods = []cur.Method{cur.MethodDEIM, cur.MethodLeverage, cur.MethodNorm, cur.MethodTextbook}

func decompose(a matrix.Matrix, opts cur.Options) *cur.Result {
	return testkit.Must(cur.Decompose(context.Background(), a, opts))
}

func product(r *cur.Result) *mat.Dense {
	var cu, p mat.Dense
	cu.Mul(testkit.Gonum(r.C()), testkit.Gonum(r.U()))
	p.Mul(&cu, testkit.Gonum(r.R()))
	return &p
}

func trueError(a matrix.Matrix, r *cur.Result) float64 {
	p := product(r)
	p.Sub(p, testkit.Gonum(a))
	return mat.Norm(p, 2)
}

func scattered[T matrix.Float](seed uint64, m, n, entries int) *matrix.CSR[T] {
	random := rand.New(rand.NewPCG(seed, 0))
	i, j, values := make([]int32, entries), make([]int32, entries), make([]T, entries)
	for t := range values {
		i[t], j[t], values[t] = random.Int32N(int32(m)), random.Int32N(int32(n)), T(random.NormFloat64())
	}
	return testkit.Must(matrix.FromTriplets(m, n, i, j, values))
}

func scaled(a *matrix.Dense[float64], factor float64) *matrix.Dense[float64] {
	a = a.Clone()
	floats.Scale(factor, a.Data)
	return a
}

func TestTheBooksExample(t *testing.T) {
	opts := cur.Options{PickColumns: []int{1, 3}, PickRows: []int{5, 3}}
	if e := decompose(ratings(), opts).FrobeniusError(); e > 1e-13 {
		t.Errorf("the best middle matrix leaves %g", e)
	}
	opts.Method = cur.MethodTextbook
	r := decompose(ratings(), opts)
	c, first := testkit.Gonum(r.C()), 1/math.Sqrt(2*51.0/243)
	testkit.Near(t, "factor", []float64{first}, []float64{1.5435}, 5e-5)
	testkit.Near(t, "first column", mat.Col(nil, 0, c), []float64{first, 3 * first, 4 * first, 5 * first, 0, 0, 0}, 1e-13)
	testkit.Near(t, "second column", mat.Col(nil, 1, c), []float64{0, 0, 0, 0, 6.5727, 8.2158, 3.2863}, 5e-5)
	testkit.Near(t, "U", r.U().Data, []float64{0, 1.0 / 25, 1.0 / 25, 0}, 1e-15)
	testkit.Near(t, "relative error", []float64{r.FrobeniusError() / r.Norm()}, []float64{0.566}, 5e-4)

	if larger := decompose(scaled(ratings(), 1000), opts); !mat.EqualApprox(product(larger), product(r), 1e-12) {
		t.Error("the textbook's product changed with the scale of the matrix")
	}
	// Two draws of three are the same column, which then counts √2 times.
	opts.PickColumns = []int{1, 3, 1}
	opts.PickRows = []int{5, 5}
	r = decompose(ratings(), opts)
	testkit.Near(t, "merged", []float64{r.C().At(0, 0), r.R().At(0, 3)}, []float64{math.Sqrt(2 / (3 * 51.0 / 243)), 5 / math.Sqrt(50.0/243)}, 1e-13)
	testkit.Near(t, "rectangular U", r.U().Data, []float64{0, 1.0 / 25}, 1e-15)
}

func TestDigits(t *testing.T) {
	file := testkit.Must(os.Open(testkit.Data(t, "tables/digits/optdigits.tes")))
	defer file.Close()
	records := testkit.Must(csv.NewReader(file).ReadAll())
	a := matrix.NewDense[uint8](len(records), 64, nil)
	for i, record := range records {
		for j, cell := range record[:64] {
			a.Row(i)[j] = uint8(testkit.Must(strconv.Atoi(cell)))
		}
	}
	for k, want := range map[int]float64{10: 1.506, 20: 1.670} {
		for _, solver := range []matrix.Solver{matrix.SolverAuto, matrix.SolverKrylov, matrix.SolverDense} {
			r := decompose(a, cur.Options{K: k, Solver: solver})
			testkit.Near(t, fmt.Sprint(k, solver), []float64{r.FrobeniusError() / r.BestFrobeniusError()}, []float64{want}, 5e-4)
		}
	}
}

func TestFactorsAndErrorsAgreeWithTheProduct(t *testing.T) {
	inputs := []matrix.Matrix{
		testkit.Normal[float64](1, 40, 17), testkit.Normal[float32](2, 13, 60),
		scattered[float64](3, 90, 70, 900), scattered[float32](4, 30, 120, 900),
	}
	for n, a := range inputs {
		values := testkit.SingularValues(t, a)
		for _, method := range methods {
			for _, counts := range [][2]int{{0, 0}, {12, 3}, {2, 16}} {
				name := fmt.Sprint(n, method, counts)
				r := decompose(a, cur.Options{K: 5, Method: method, RowCount: counts[0], ColumnCount: counts[1], Seed: 7})
				want := trueError(a, r)
				testkit.Near(t, name, []float64{r.FrobeniusError()}, []float64{want}, 1e-11*want)
				testkit.Near(t, name, []float64{r.BestFrobeniusError()}, []float64{floats.Norm(values[5:], 2)}, 1e-6*r.Norm())
				for _, factor := range []matrix.Matrix{r.C(), r.R()} {
					if _, sparse := factor.(*matrix.CSR[float64]); sparse != (n >= 2) || factor.Validate() != nil {
						t.Errorf("%s: a factor is a %T", name, factor)
					}
				}
				if method != cur.MethodTextbook {
					checkBestMiddle(t, name, a, r)
				}
			}
		}
	}
}

// checkBestMiddle wants the matrix's own entries, and the normal equations
// Cᵀ(A - C U R)Rᵀ = 0.
func checkBestMiddle(t *testing.T, name string, a matrix.Matrix, r *cur.Result) {
	t.Helper()
	whole, c, rows := testkit.Gonum(a), testkit.Gonum(r.C()), testkit.Gonum(r.R())
	for at, j := range r.ColumnIndices() {
		testkit.Near(t, name+" column", mat.Col(nil, at, c), mat.Col(nil, j, whole), 0)
	}
	for at, i := range r.RowIndices() {
		testkit.Near(t, name+" row", rows.RawRowView(at), whole.RawRowView(i), 0)
	}
	var gradient mat.Dense
	whole.Sub(whole, product(r))
	gradient.Product(c.T(), whole, rows.T())
	if size := mat.Norm(&gradient, 2); size > 100*testkit.Eps*math.Pow(r.Norm(), 3) {
		t.Errorf("%s: U is not the best: the gradient is %g", name, size)
	}
}

func TestDEIMFollowsItsDefinition(t *testing.T) {
	const k = 6
	a := testkit.Normal[float64](5, 9000, 12)
	var svd mat.SVD
	var u mat.Dense
	svd.Factorize(testkit.Gonum(a), mat.SVDThin)
	svd.UTo(&u)
	var want []int
	for j := range k {
		residual := mat.VecDenseCopyOf(u.ColView(j))
		if j > 0 {
			at := mat.NewDense(j, j+1, nil)
			for row, i := range want {
				at.SetRow(row, u.RawRowView(i)[:j+1])
			}
			var weights, fitted mat.VecDense
			if err := weights.SolveVec(at.Slice(0, j, 0, j), at.ColView(j)); err != nil {
				t.Fatal(err)
			}
			fitted.MulVec(u.Slice(0, a.Rows, 0, j), &weights)
			residual.SubVec(residual, &fitted)
		}
		residual.MulElemVec(residual, residual)
		want = append(want, floats.MaxIdx(residual.RawVector().Data))
	}
	if got := decompose(a, cur.Options{K: k}).RowIndices(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	many := decompose(a, cur.Options{K: k, RowCount: 30}).RowIndices()
	if len(slices.Compact(slices.Sorted(slices.Values(many)))) != 30 || !slices.Equal(many[:k], want) {
		t.Errorf("more rows than vectors: %v", many)
	}
}

func TestDrawsFollowTheirProbabilities(t *testing.T) {
	const runs = 1000
	a := matrix.NewDense(4, 2, []float64{3, 0, 0, 0, 1, 0, 0, 2})
	byNorm := []float64{9.0 / 14, 0, 1.0 / 14, 4.0 / 14}
	for method, want := range map[cur.Method][]float64{cur.MethodNorm: byNorm, cur.MethodTextbook: byNorm, cur.MethodLeverage: {0.9, 0, 0.1, 0}} {
		got := make([]float64, 4)
		for seed := range uint64(runs) {
			got[decompose(a, cur.Options{K: 1, Method: method, Seed: seed}).RowIndices()[0]] += 1.0 / runs
		}
		testkit.Near(t, string(method), got, want, 3*0.5/math.Sqrt(runs))
	}
	if r := decompose(a, cur.Options{K: 1, Method: cur.MethodNorm, RowCount: 4}); len(r.RowIndices()) != 3 || len(r.Remarks()) == 0 {
		t.Errorf("with a zero row: %v, %v", r.RowIndices(), r.Remarks())
	}
}

func TestSmallErrorsAreNotLostToSubtraction(t *testing.T) {
	a := testkit.WithSpectrum(6, 60, 40, []float64{3, 2, 1, 1e-10, 1e-10})
	r := decompose(a, cur.Options{K: 3})
	want := trueError(a, r)
	testkit.Near(t, "dense", []float64{r.FrobeniusError()}, []float64{want}, 1e-4*want)

	at := []int32{0, 1, 2, 3}
	r = decompose(testkit.Must(matrix.FromTriplets(20000, 5000, at, at, []float64{5, 4, 3e-9, 4e-9})), cur.Options{K: 2})
	testkit.Near(t, "large and sparse", []float64{r.FrobeniusError()}, []float64{5e-9}, 1e-9)
	if own, _ := r.Uncertainties(); own < math.Abs(r.FrobeniusError()-5e-9) || own > 5e-9 {
		t.Errorf("the error from probes is %g ± %g", r.FrobeniusError(), own)
	}
}

func TestUncertaintiesCoverTheTrueErrors(t *testing.T) {
	for seed := range testkit.Seeds(48) {
		random := rand.New(rand.NewPCG(seed, 0))
		m, n, k := 20+random.IntN(100), 20+random.IntN(60), 1+random.IntN(6)
		values, decay := []float64{1}, 0.2+0.8*random.Float64()
		for i := 1; i < min(m, n); i++ {
			if values = append(values, values[i-1]*decay); i == k {
				values[i] *= math.Pow(10, -10*math.Pow(random.Float64(), 2))
			}
		}
		a := testkit.WithSpectrum(seed, m, n, values)
		for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense} {
			r := decompose(a, cur.Options{K: k, ColumnCount: k + int(seed%3), Method: methods[seed%4], Solver: solver, Seed: seed})
			own, best := r.Uncertainties()
			if want := trueError(a, r); !(math.Abs(r.FrobeniusError()-want) <= own) {
				t.Errorf("seed %d, %s: the error is %g ± %g, want %g", seed, solver, r.FrobeniusError(), own, want)
			}
			if want := floats.Norm(values[k:], 2); !(math.Abs(r.BestFrobeniusError()-want) <= best) || want > 1e-3 && best > 1e-3*want {
				t.Errorf("seed %d, %s: the best error is %g ± %g, want %g", seed, solver, r.BestFrobeniusError(), best, want)
			}
		}
	}
}

// Inverting every singular value of these columns would leave no digit right.
func TestIllConditionedChoice(t *testing.T) {
	hilbert := matrix.NewDense[float64](80, 60, nil)
	for i := range hilbert.Data {
		hilbert.Data[i] = 1 / float64(1+i/60+i%60)
	}
	for _, k := range []int{16, 30} {
		r := decompose(hilbert, cur.Options{K: k})
		if got, want := r.FrobeniusError(), trueError(hilbert, r); want > 10*math.Sqrt(testkit.Eps)*r.Norm() || got < want/4 || got > 4*want {
			t.Errorf("k = %d: the error is %g, and is reported as %g", k, want, got)
		}
	}
	// Equal columns share the weight, as in the Moore-Penrose inverse.
	r := decompose(ratings(), cur.Options{PickColumns: []int{0, 1}, PickRows: []int{0}})
	testkit.Near(t, "U", r.U().Data, []float64{0.5, 0.5}, 1e-14)
	zeros := matrix.NewDense(2, 2, []float64{0, 0, 0, 3})
	r = decompose(zeros, cur.Options{PickColumns: []int{0}, PickRows: []int{0}})
	testkit.Near(t, "a choice of zeros", []float64{r.U().At(0, 0), r.FrobeniusError()}, []float64{0, 3}, 0)
}

func TestExtremeScales(t *testing.T) {
	a := testkit.Normal[float64](8, 20, 9)
	for _, method := range methods[:3] {
		want := decompose(a, cur.Options{K: 3, Method: method}).FrobeniusError()
		for _, factor := range []float64{1e-250, 1e250} {
			got := decompose(scaled(a, factor), cur.Options{K: 3, Method: method}).FrobeniusError() / factor
			testkit.Near(t, string(method), []float64{got}, []float64{want}, 1e-12*want)
		}
	}
	for _, factor := range []float64{1e-250, 1e250} {
		_, err := cur.Decompose(t.Context(), scaled(a, factor), cur.Options{K: 3, Method: cur.MethodTextbook})
		if _, ok := errors.AsType[*matrix.ShapeError](err); !ok {
			t.Errorf("a U that is out of range gives %v", err)
		}
	}
}

func TestThreadsDoNotMatter(t *testing.T) {
	a := scattered[float64](9, 9000, 300, 20000)
	for _, method := range methods[:2] {
		if !reflect.DeepEqual(decompose(a, cur.Options{K: 9, Method: method, Threads: 1}), decompose(a, cur.Options{K: 9, Method: method, Threads: 5})) {
			t.Errorf("%s differs", method)
		}
	}
}

func TestRefusals(t *testing.T) {
	for option, cases := range map[string][]cur.Options{
		"K":           {{}, {K: -1}, {K: 6}},
		"Method":      {{K: 1, Method: "best"}},
		"Tol":         {{K: 1, Tol: 2}},
		"RowCount":    {{RowCount: 8}, {RowCount: 2, PickRows: []int{1}}},
		"ColumnCount": {{K: 1, ColumnCount: -1}, {ColumnCount: 1 << 30, Method: cur.MethodTextbook}},
		"PickRows":    {{PickRows: []int{7}}, {PickRows: []int{1, 1}}},
		"PickColumns": {{PickColumns: []int{-1}}},
	} {
		for _, opts := range cases {
			_, err := cur.Decompose(t.Context(), ratings(), opts)
			if e, ok := errors.AsType[*matrix.OptionError](err); !ok || e.Option != option {
				t.Errorf("%+v gives %v", opts, err)
			}
		}
	}
	missing := ratings()
	missing.Row(2)[1] = math.NaN()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	fails := func(ctx context.Context, a matrix.Matrix, memory int64) error {
		_, err := cur.Decompose(ctx, a, cur.Options{K: 1, Memory: memory})
		return err
	}
	var shape *matrix.ShapeError
	var cell *matrix.CellError
	var memory *matrix.MemoryError
	for name, ok := range map[string]bool{
		"nil":       errors.As(fails(t.Context(), nil, 0), &shape),
		"zero":      errors.As(fails(t.Context(), matrix.NewDense[float64](3, 3, nil), 0), &shape),
		"missing":   errors.As(fails(t.Context(), missing, 0), &cell) && cell.Row == 2 && cell.Column == 1,
		"memory":    errors.As(fails(t.Context(), ratings(), 100), &memory),
		"cancelled": errors.Is(fails(cancelled, ratings(), 0), context.Canceled),
	} {
		if !ok {
			t.Errorf("%s is not refused as it should be", name)
		}
	}
}
