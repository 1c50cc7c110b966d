package svd_test

import (
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// uncounted is a stream that comes once, and does not know its length.
type uncounted struct{ matrix.Stream }

func (u uncounted) Schema() matrix.Schema {
	schema := u.Stream.Schema()
	schema.Rows = 0
	return schema
}

func TestOnlyASmallMatrixKeepsVectorsThatWereNotAskedFor(t *testing.T) {
	opts := svd.Options{NoU: true, NoV: true, VectorsUpTo: 4}
	for shape, small := range map[[2]int]bool{{4, 4}: true, {1, 3}: true, {5, 4}: false, {4, 5}: false} {
		a := testkit.Normal[float64](1, shape[0], shape[1])
		want := decompose(t, a, svd.Options{})
		for _, r := range []*svd.Result{decompose(t, a, opts), testkit.Must(svd.DecomposeStream(t.Context(), uncounted{matrix.TableOf(a).Stream()}, opts))} {
			testkit.Near(t, "the values", r.SingularValues(), want.SingularValues(), 1e-6)
			if (r.U() != nil) != small || (r.V() != nil) != small {
				t.Errorf("%v: U is %v, and V is %v", shape, r.U(), r.V())
			} else if small {
				testkit.Near(t, "the product", testkit.Must(r.Approximation(t.Context())).Data, a.Data, 1e-9)
			}
		}
	}
}
