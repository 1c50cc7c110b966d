package svd_test

import (
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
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
