package solve

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestOverlappingUpdatesGiveOneFactor(t *testing.T) {
	for _, cols := range []int{37, ownFactorCols + 9} {
		size, _ := factorSegment(cols)
		x := testkit.Normal[float64](1, 5*size+3, cols)
		factor := func(threads int) (*Factor, error) {
			return accumulateFactor(t.Context(), dataset.Of(matrix.Block{Values: x}), threads, &dropper{})
		}
		want, err := factor(1)
		if err != nil {
			t.Fatal(err)
		}
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, matrix.ToGonum(x), nil)
		covariance.ScaleSym(float64(x.Rows-1), &covariance)
		testkit.Near(t, "the scatter", gramOf(1, want.F).Data, mat.DenseCopyOf(&covariance).RawMatrix().Data, float64(cols*x.Rows)*testkit.Eps)
		for _, threads := range []int{2, 8} {
			if got, err := factor(threads); err != nil || !slices.Equal(got.F.Data, want.F.Data) {
				t.Errorf("%d columns: %d threads give another factor than one, or the error %v", cols, threads, err)
			}
		}

		// The segments behind one that fails must not wait for it.
		x.Row(2 * size)[0] = math.Inf(1)
		_, err = factor(8)
		if cell, ok := errors.AsType[*matrix.CellError](err); !ok || cell.Row != 2*size {
			t.Errorf("%d columns: an infinity in row %d gave the error %v", cols, 2*size, err)
		}
	}
}
