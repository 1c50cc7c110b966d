package report

import (
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func TestTheCommandLosesItsFoldersAndNothingElse(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("secret", 0o700); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields("eckart pca /secret/a.csv secret/*/b,c.csv ../d.csv s3://secret/e.csv --model=secret/m.npz -osecret/z.csv --columns km/h,@secret/list --id @/secret/ids it's")
	want := `eckart pca a.csv b,c.csv d.csv e.csv --model=m.npz -oz.csv --columns km/h,@list --id @ids 'it'\''s'`
	if got := commandLine(words); got != want {
		t.Errorf("the command is %s, want %s", got, want)
	}
}

func TestRunningCorrelationsAgreeWithTwoPasses(t *testing.T) {
	data, sums := testkit.Normal[float64](1, 50, 3), newComoments(3, 1)
	for i := range data.Rows {
		row := data.Row(i)
		sums.add([]float64{1e6 + row[0], row[1], 7}, row[2:])
	}
	sums.add([]float64{math.NaN(), 1, 2}, []float64{3})
	columns, got := data.Transpose(), sums.correlations().Row(0)
	for j, want := range []float64{stat.Correlation(columns.Row(0), columns.Row(2), nil), stat.Correlation(columns.Row(1), columns.Row(2), nil), 0} {
		if !(math.Abs(got[j]-want) < 1e6*50*0x1p-52) {
			t.Errorf("correlation %d is %v, want %v", j, got[j], want)
		}
	}
}

func TestAGeneColoursByItsNormalizedLogarithm(t *testing.T) {
	// The first gene is the same share of every cell, and so is not among the variables.
	counts := matrix.TableOf(matrix.NewDense(4, 3, []float64{1, 1, 8, 10, 80, 10, 100, 450, 450, 2, 18, 0}))
	counts.Names = []string{"steady", "a", "b"}
	m, err := pca.Fit(t.Context(), counts, pca.Options{K: 1, Preprocess: matrix.Preprocess{Normalize: matrix.NormTotal, Log1p: true, TopVariable: 2, VariableBy: matrix.ByVariance}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(t.Context(), m, counts.Stream(), Options{Color: "steady"})
	var html strings.Builder
	if err != nil || r.WriteHTML(&html) != nil {
		t.Fatal(err)
	}
	_, field, _ := strings.Cut(html.String(), `"name":"steady, preprocessed"`)
	if field, _, _ = strings.Cut(field, "}"); !strings.Contains(field, "[6.909,6.909,6.909,6.909]") { // ln(1 + 10,000/10)
		t.Errorf("the colours are %s", field)
	}
}
