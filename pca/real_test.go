package pca_test

import (
	"math"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func open(t *testing.T, path string) *format.Reader {
	t.Helper()
	reader := must(format.Open(t.Context(), format.Options{}, path))(t)
	t.Cleanup(func() { reader.Close() })
	return reader
}

// Known cells are hidden, and the error of filling them in is measured in
// standard deviations.
func TestFitBeatsMean(t *testing.T) {
	for name, path := range map[string]func(*testing.T) string{
		"wine":  func(t *testing.T) string { return filepath.Join(testkit.Root(t), "examples", "wine.csv") },
		"ozone": func(t *testing.T) string { return testkit.Data(t, "tables/ozone/ozoneNA.csv") },
	} {
		t.Run(name, func(t *testing.T) {
			x := must(dataset.Collect(t.Context(), open(t, path(t))))(t).Values.(*matrix.Dense[float64])
			scale := fit(t, x, pca.Options{Scale: true, Missing: pca.MissingMean}).Scale()
			wrong := map[pca.Missing]float64{}
			for _, policy := range []pca.Missing{pca.MissingMean, pca.MissingFit} {
				var errors []float64
				for seed := range uint64(5) {
					holes := hide(seed, x, .1)
					stream := must(pca.Impute(t.Context(), tableOf(holes).Stream(), pca.Options{Scale: true, Missing: policy}))(t)
					filled := must(stream.Next(t.Context()))(t).Values
					for at, v := range x.Data {
						if i, j := at/x.Cols, at%x.Cols; math.IsNaN(holes.Data[at]) && !math.IsNaN(v) {
							errors = append(errors, (filled.At(i, j)-v)/scale[j])
						}
					}
				}
				wrong[policy] = floats.Norm(errors, 2) / math.Sqrt(float64(len(errors)))
			}
			if t.Log(wrong); !(wrong[pca.MissingFit] < .85*wrong[pca.MissingMean]) {
				t.Error("fit is not clearly better than mean")
			}
		})
	}
}

func TestFashionMNIST(t *testing.T) {
	if testing.Short() {
		t.Skip("47 million values")
	}
	bytes := must(dataset.Collect(t.Context(), open(t, testkit.FashionMNIST(t, "train-images-idx3-ubyte.gz"))))(t).Values
	for _, x := range []matrix.Matrix{bytes, dataset.Widen(0, bytes)} {
		m := fit(t, x, pca.Options{K: 50})
		testkit.Near(t, "variances", m.ExplainedVariance()[:3], []float64{1288132.61, 787596.49, 267002.83}, .005)
		testkit.Near(t, "share", []float64{floats.Sum(m.ExplainedVarianceRatio())}, []float64{.8626917}, 5e-8)
	}
	for share, k := range map[float64]int{.9: 84, .95: 187} {
		if got := fit(t, bytes, pca.Options{Variance: share}).K(); got != k {
			t.Errorf("%g of the variance takes %d components, want %d", share, got, k)
		}
	}
}
