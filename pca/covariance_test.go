package pca_test

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func withNames(x *matrix.Dense[float64]) matrix.Table {
	table := tableOf(x)
	table.Names = columns.Numbered("v", x.Cols)
	return table
}

func TestACovarianceMatrixGivesTheFitOfItsRows(t *testing.T) {
	for _, x := range []*matrix.Dense[float64]{factors(2, 200, 12), factors(2, 8, 12)} {
		for i := range x.Rows {
			x.Row(i)[0], x.Row(i)[5] = 1e4*x.At(i, 0), 3
		}
		c := fit(t, x, pca.Options{Covariance: true}).Covariance()
		for _, opts := range []pca.Options{{}, {Scale: true}, {Scale: true, Choose: pca.RuleParallel}, {Scale: true, Choose: pca.RuleKaiser}} {
			want := fit(t, x, opts)
			if opts.Matrix = pca.MatrixCovariance; opts.Choose != pca.RuleKaiser {
				opts.Observations = x.Rows
			}
			got := fit(t, c, opts)
			testkit.Near(t, "variances", got.ExplainedVariance(), want.ExplainedVariance(), 1e-6)
			testkit.Near(t, "components", got.Components().Clone().Data, want.Components().Clone().Data, 1e-6)
		}
	}
}

func TestACovarianceMatrixHasNoMeans(t *testing.T) {
	m := fit(t, dense(2, 2, math.NaN(), 1, 2), pca.Options{Matrix: pca.MatrixCovariance})
	testkit.Near(t, "variances", m.ExplainedVariance(), []float64{3, 1}, 1e-14)
	_, transform := m.Transform(t.Context(), diamond(), pca.TransformOptions{})
	_, inverse := m.Inverse(t.Context(), diamond(), pca.TransformOptions{})
	_, monitor := m.Monitor(pca.MonitorOptions{})
	for _, err := range []error{transform, inverse, monitor, m.TransformRow(make([]float64, 2), []float64{1, 2}), m.Save(io.Discard)} {
		wantError[*matrix.ShapeError](t, err)
	}
}

func TestOnlyEvidentMatricesStopAFit(t *testing.T) {
	stops := func(x matrix.Matrix) bool {
		_, err := pca.Fit(t.Context(), x, pca.Options{})
		_, stopped := errors.AsType[*matrix.AmbiguityError](err)
		return stopped
	}
	for _, n := range []int{3, 10, 100} {
		a := testkit.Normal[float64](1, 2*n, n)
		c := blas.Product(1, blas.T, blas.N, a, a)
		if !stops(withNames(c)) || stops(c) || stops(withNames(rowsOf(a, 0, n))) {
			t.Errorf("wrong for %d columns", n)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 { // symmetric tables of small whole numbers
		n := 2 + random.IntN(4)
		x := matrix.NewDense[float64](n, n, nil)
		for i := range n {
			for j := range i + 1 {
				x.Row(i)[j] = float64(random.IntN(5))
				x.Row(j)[i] = x.At(i, j)
			}
		}
		if stops(withNames(x)) {
			t.Fatalf("stopped at %v", x.Data)
		}
	}
}

func TestAdviceToScale(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	table := func(cols int, cell func(j float64) float64) *matrix.Dense[float64] {
		x := matrix.NewDense[float64](300, cols, nil)
		for at := range x.Data {
			x.Data[at] = cell(float64(at % cols))
		}
		return x
	}
	normal := random.NormFloat64
	counts := func(j float64) float64 { return math.Floor(random.ExpFloat64() * 500 / (1 + j*j)) }
	for name, c := range map[string]struct {
		x    matrix.Matrix
		want bool
	}{
		"two large of three": {table(3, func(j float64) float64 { return normal() * []float64{90, 100, 1}[int(j)] }), true},
		"whole numbers in units": {table(4, func(j float64) float64 {
			return math.Round([]float64{45, 5e4, 6e4, 170}[int(j)] * (1 + normal()/5))
		}), true},
		"unnamed sensors":  {table(200, func(j float64) float64 { return normal() * math.Pow(10, j/30) }), true},
		"one unit":         {table(8, func(j float64) float64 { return normal() * (1 + j/3) }), false},
		"few counts":       {table(8, counts), false},
		"many counts":      {table(300, counts), false},
		"rogue embedding":  {table(384, func(j float64) float64 { return normal() * (1 + 99*math.Floor(j/382)) }), false},
		"nested embedding": {table(256, func(j float64) float64 { return normal() / (1 + j) }), false},
	} {
		advised := slices.ContainsFunc(fit(t, c.x, pca.Options{}).Remarks(), func(r matrix.Remark) bool { return r.Code == "dominant-column" })
		if advised != c.want {
			t.Errorf("%s: advised is %v", name, advised)
		}
	}
}

func TestScatteredGapsAreNoTriangle(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for seed := range uint64(200) {
		x := testkit.Normal[float64](seed, 5, 5)
		for range 8 {
			x.Data[random.IntN(25)] = math.NaN()
		}
		_, err := pca.Fit(t.Context(), withNames(x), pca.Options{Missing: pca.MissingMean})
		if _, stopped := errors.AsType[*matrix.AmbiguityError](err); stopped {
			t.Fatalf("stopped at %v", x.Data)
		}
	}
}
