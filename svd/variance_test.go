package svd_test

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/svd"
)

func TestVariancesAreAboutTheMeans(t *testing.T) {
	for _, a := range []matrix.Matrix{dense(2, 4, 0, 0, 2, 0, 0, 0, 0), diagonal(t, 4, 2, 4, 2)} {
		m, err := decompose(t, a, svd.Options{K: 1}).Model()
		if err != nil {
			t.Fatal(err)
		}
		scores, total, err := m.Variances(t.Context(), matrix.TableOf(a).Stream(), 0)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, "the variances", append(scores, total), []float64{3, 3.75}, 1e-12)
	}
}

func TestVariancesOfPickedGenesTakeTotalsOverAll(t *testing.T) {
	ctx := t.Context()
	cells := testkit.Must(format.Open(ctx, format.Options{Columns: []string{"1-100"}}, testkit.Data(t, "biology/10x/v3.h5")))
	defer cells.Close()
	m := testkit.Must(testkit.Must(svd.DecomposeStream(ctx, cells, svd.Options{K: 1, NoU: true, Preprocess: matrix.Preprocess{Normalize: matrix.NormTotal, Log1p: true}})).Model())
	variances, _, err := m.Variances(ctx, cells, 0)
	if err != nil {
		t.Fatal(err)
	}
	scores := testkit.Must(testkit.Must(model.Transform(ctx, m, cells, matrix.TransformOptions{})).Table(ctx))
	testkit.Near(t, "the variance", variances, []float64{stat.PopVariance(scores.Values.(*matrix.Dense[float64]).Data, nil)}, 1e-10)
}
