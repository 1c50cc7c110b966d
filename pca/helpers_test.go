package pca_test

import (
	"context"
	"errors"
	"io"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

var solvers = []matrix.Solver{matrix.SolverAuto, matrix.SolverCovariance, matrix.SolverQR, matrix.SolverDense, matrix.SolverKrylov, matrix.SolverPower}

func eachSolver(t *testing.T, test func(t *testing.T, solver matrix.Solver)) {
	for _, solver := range solvers {
		t.Run("solver="+string(solver), func(t *testing.T) { test(t, solver) })
	}
}

func dense(cols int, values ...float64) *matrix.Dense[float64] {
	return matrix.NewDense(len(values)/cols, cols, values)
}

// diamond has variances 16/3 and 4/3, along (1, 1) and (1, -1).
func diamond() *matrix.Dense[float64] { return dense(2, 2, 2, -2, -2, 1, -1, -1, 1) }

func mapped[T matrix.Number](x *matrix.Dense[float64], f func(float64) float64) *matrix.Dense[T] {
	y := matrix.NewDense[T](x.Rows, x.Cols, nil)
	for i, v := range x.Data {
		y.Data[i] = T(f(v))
	}
	return y
}

func same(v float64) float64 { return v }

func sparse(t testing.TB, x *matrix.Dense[float64]) *matrix.CSR[float64] {
	t.Helper()
	var is, js []int32
	var values []float64
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if v != 0 {
				is, js, values = append(is, int32(i)), append(js, int32(j)), append(values, v)
			}
		}
	}
	return must(matrix.FromTriplets(x.Rows, x.Cols, is, js, values))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func fit(t testing.TB, x matrix.Matrix, opts pca.Options) *pca.Model {
	t.Helper()
	return must(pca.Fit(t.Context(), x, opts))(t)
}

func transform(t testing.TB, m *pca.Model, x matrix.Matrix) *matrix.Dense[float64] {
	t.Helper()
	return must(m.Transform(t.Context(), x, pca.TransformOptions{}))(t)
}

func wantError[E error](t *testing.T, err error) {
	t.Helper()
	_ = errorOf[E](t, err)
}

func errorOf[E error](t *testing.T, err error) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got the error %v, want a %T", err, typed)
	}
	return typed
}

// pipe delivers a table in batches, once, without saying how many rows it has.
type pipe struct {
	table     matrix.Table
	batch, at int
	passes    int
}

func (p *pipe) Schema() matrix.Schema {
	schema := p.table.Stream().Schema()
	schema.Rows = 0
	return schema
}

func (p *pipe) Next(context.Context) (matrix.Block, error) {
	if p.at == 0 {
		p.passes++
	}
	from := p.at
	if p.at = min(from+p.batch, p.table.Len()); from == p.at {
		return matrix.Block{}, io.EOF
	}
	return p.table.Slice(from, p.at), nil
}

// tape is a pipe that can start again.
type tape struct{ pipe }

func (t *tape) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: func() error { t.at = 0; return nil }}
}

func (t *tape) Locate(row, column int) string { return t.table.Locate(row, column) }
func (t *tape) Remarks() []matrix.Remark      { return nil }

func tableOf(x matrix.Matrix) matrix.Table { return matrix.Table{Block: matrix.Block{Values: x}} }

// standardized returns the matrix whose SVD a PCA is, by the plainest means.
func standardized(x matrix.Matrix, weights []float64, opts pca.Options) *matrix.Dense[float64] {
	a := matrix.FromGonum(testkit.Gonum(x))
	if weights == nil {
		weights = mapped[float64](matrix.NewDense[float64](a.Rows, 1, nil), func(float64) float64 { return 1 }).Data
	}
	for j := range a.Cols {
		column := mat.Col(nil, j, matrix.ToGonum(a))
		count, mean, squares := 0.0, 0.0, 0.0
		for i, v := range column {
			count, mean = count+weights[i], mean+weights[i]*(v-column[0])
		}
		mean /= count
		for i, v := range column {
			squares += weights[i] * (v - column[0] - mean) * (v - column[0] - mean)
		}
		if !opts.Population {
			count--
		}
		for i, v := range column {
			if !opts.NoCenter {
				v = v - column[0] - mean
			}
			if opts.Scale && squares > 0 {
				v /= math.Sqrt(squares / count)
			}
			a.Row(i)[j] = v * math.Sqrt(weights[i])
		}
	}
	return a
}

// checkAgainst holds a model to the accuracy rule, with gonum's SVD of a as the truth.
func checkAgainst(t testing.TB, m *pca.Model, a *matrix.Dense[float64]) {
	t.Helper()
	truth, tol := testkit.SingularValues(t, a), m.Options().Tol
	rounding := 30 * float64(min(a.Rows, a.Cols)) * testkit.Eps
	oracle := (4 + math.Sqrt(float64(a.Rows))) * testkit.Eps * mat.Norm(matrix.ToGonum(a), 2) // the error of gonum's own sums
	v := matrix.ToGonum(m.Components())
	var av, ava, overlap mat.Dense
	av.Mul(v, matrix.ToGonum(a).T())
	ava.Mul(&av, matrix.ToGonum(a))
	overlap.Mul(v, v.T())
	for i, value := range m.SingularValues() {
		wrong := math.Abs(value - truth[i])
		if !(wrong <= max(tol*truth[i], rounding*truth[0])) || !(wrong <= m.ErrorEstimates()[i]+oracle) {
			t.Fatalf("%s: value %d is %.17g with estimate %.3g, want %.17g", m.Solver(), i, value, m.ErrorEstimates()[i], truth[i])
		}
		var residual mat.VecDense
		residual.AddScaledVec(ava.RowView(i), -value*value, v.RowView(i))
		if norm := mat.Norm(&residual, 2); !(norm <= max(tol*value, rounding*truth[0])*truth[0]) {
			t.Fatalf("%s: component %d has the residual %.3g at the value %.3g of %.3g", m.Solver(), i, norm, value, truth[0])
		}
		overlap.Set(i, i, overlap.At(i, i)-1)
	}
	if norm := mat.Norm(&overlap, math.Inf(1)); !(norm <= 30*float64(a.Cols)*testkit.Eps) {
		t.Fatalf("%s: the components are %.3g from orthonormal", m.Solver(), norm)
	}
}
