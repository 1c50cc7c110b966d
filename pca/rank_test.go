package pca_test

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// inSingle returns so many rows of x, over and over, plus mean, in float32.
func inSingle(x *matrix.Dense[float64], rows int, mean float64) *matrix.Dense[float32] {
	single := matrix.NewDense[float32](rows, x.Cols, nil)
	for i := range single.Data {
		single.Data[i] = float32(x.Data[i%len(x.Data)] + mean)
	}
	return single
}

func TestALargeMeanHidesOnlyWhatItsRoundingCould(t *testing.T) {
	x := testkit.Normal[float64](1, 1000, 100)
	for i := range x.Rows {
		blas.Scale(10, x.Row(i)[:3])
	}
	for mean, want := range map[float64]int{1e6: 100, 1e7: 3} {
		m := fit(t, inSingle(x, x.Rows, mean), pca.Options{})
		said := slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "rank-cut" })
		if m.K() != want || said != (want < x.Cols) {
			t.Errorf("a mean of %g: kept %d, with %v", mean, m.K(), m.Remarks())
		}
	}
}

func TestRoundingAddsNoRankHoweverFewRowsDiffer(t *testing.T) {
	for _, distinct := range []int{4, 12, 600} {
		x := blas.Product(0, blas.N, blas.N, testkit.Normal[float64](1, distinct, 2), testkit.Normal[float64](2, 2, 300))
		for _, mean := range []float64{0, 1000} {
			if k := fit(t, inSingle(x, 600, mean), pca.Options{}).K(); k != 2 {
				t.Errorf("%d distinct rows, a mean of %g: the rank is %d", distinct, mean, k)
			}
		}
	}
}
