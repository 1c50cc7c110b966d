package pca_test

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// In two columns, one component and the noise describe the whole covariance.
func TestDensityOfTheDiamond(t *testing.T) {
	peak := -math.Log(2 * math.Pi * 8 / 3)
	for _, opts := range []pca.Options{{K: 1}, {K: 2}, {K: 1, Scale: true, Whiten: true}} {
		d := fit(t, diamond(), opts).Density()
		testkit.Near(t, "the covariance", must(d.Covariance(t.Context()))(t).Data, []float64{10. / 3, 2, 2, 10. / 3}, 1e-13)
		testkit.Near(t, "the precision", must(d.Precision(t.Context()))(t).Data, []float64{15. / 32, -9. / 32, -9. / 32, 15. / 32}, 1e-13)
		logs := must(d.Log(t.Context(), dense(2, 0, 0, 2, 2, 2, -2), pca.TransformOptions{}))(t)
		testkit.Near(t, "the logarithms", logs, []float64{peak, peak - 0.75, peak - 3}, 1e-13)
	}
}

func TestRowsOnALineHaveNoDensity(t *testing.T) {
	line := dense(2, 1, 1, 2, 2, 4, 4)
	_, err := fit(t, line, pca.Options{K: 1}).Density().Log(t.Context(), line, pca.TransformOptions{})
	wantError[*matrix.OptionError](t, err)
}

func TestVariancesOfASummary(t *testing.T) {
	for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR} {
		s := must(pca.Summarize(t.Context(), tableOf(diamond()).Stream(), pca.Options{Solver: solver}))(t)
		along, total, err := s.Variances(dense(2, 1, 0, math.Sqrt2/2, math.Sqrt2/2))
		testkit.Near(t, "the variances", append(must(along, err)(t), total), []float64{2.5, 4, 5}, 1e-13)
	}
}
