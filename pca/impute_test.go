package pca_test

import (
	"math"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/pca"
)

func TestGapsThatDoNotSettleFailTheFit(t *testing.T) {
	x := blas.Product(1, blas.N, blas.N, testkit.Normal[float64](0, 300, 1), testkit.Normal[float64](9, 1, 4))
	for i := 3; i < x.Rows; i++ { // three known cells pull a column only slowly
		x.Row(i)[0] = math.NaN()
	}
	_, err := pca.Fit(t.Context(), x, pca.Options{K: 1, Missing: pca.MissingFit})
	if err == nil || !strings.Contains(err.Error(), "had not settled") {
		t.Errorf("got %v", err)
	}
}
