package report

import (
	"testing"

	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func TestACopyOfAVariableIsRotatedLikeIt(t *testing.T) {
	x := testkit.Normal[float64](1, 30, 6)
	for i := range x.Rows {
		x.Row(i)[1] *= 3
		x.Row(i)[5] = 7 * x.At(i, 1)
	}
	a, err := pca.Analyze(t.Context(), matrix.TableOf(x).Stream(), pca.Options{K: 3, Whiten: true}, pca.AnalysisOptions{Supplementary: []string{"6"}})
	if err != nil {
		t.Fatal(err)
	}
	rotated, err := a.Model.Variables(t.Context(), pca.VariableOptions{Rotate: pca.Varimax})
	if err != nil {
		t.Fatal(err)
	}
	axes := page.Axes{Names: a.Model.Contract().Scores}
	arrows := explanation{*a, axes}.rotatedArrows(a.Model, rotated, axes)
	testkit.Near(t, "the arrow", arrows[0].Values.Row(0), rotated.Correlations.Row(1), 1e-10)
}
