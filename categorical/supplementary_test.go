package categorical_test

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// A supplementary copy of a column changes nothing, and lies where that column does.
func TestASupplementaryCopyMeetsItsOriginal(t *testing.T) {
	q := cycle("q", "a,b,c,a,,b,b,a,c,c,a")
	for _, method := range []categorical.Method{categorical.MCA, categorical.FAMD} {
		alone := words(q, cycle("r", "x,y,z,z,y,x,x"))
		all, size := words(q, cycle("r", "x,y,z,z,y,x,x"), slices.Concat([]string{"copy"}, q[1:])), testkit.Normal[float64](1, 60, 1)
		all.Values, all.Names = size, []string{"twin"}
		if method == categorical.FAMD {
			alone.Values, alone.Names = size, []string{"size"}
			all.Values, all.Names = matrix.NewDense(2, 60, slices.Repeat(size.Data, 2)).Transpose(), []string{"size", "twin"}
		}
		want := testkit.Must(categorical.Fit(t.Context(), method, alone, categorical.Options{K: 2}))
		m := testkit.Must(categorical.Fit(t.Context(), method, all, categorical.Options{K: 2, Supplementary: []string{"copy", "twin"}}))
		testkit.Near(t, "eigenvalues", m.Eigenvalues(), want.Eigenvalues(), 0)
		of := func(name string) []float64 { return m.Coordinates().Row(slices.Index(m.Names(), name)) }
		numbers, factors := m.Supplementary()
		if len(numbers) != 1 || len(factors) != 1 || len(factors[0].Categories) != 3 {
			t.Fatalf("%s: got %v and %v", method, numbers, factors)
		}
		testkit.Near(t, "η²", factors[0].Eta2, m.Links().Row(slices.Index(m.Contract().Names, "q")), 1e-10)
		for _, c := range factors[0].Categories {
			testkit.Near(t, c.Name, c.Coordinates, of("q="+c.Name), 1e-10)
		}
		if method == categorical.FAMD {
			testkit.Near(t, "correlations", numbers[0].Correlations, of("size"), 1e-10)
		}
	}
}

func TestASupplementaryGroupOfCountsLiesAtItsSum(t *testing.T) {
	counts := matrix.NewDense(5, 3, []float64{9, 1, 2, 30, 14, 5, 1, 8, 3, 2, 2, 9, 42, 25, 19})
	table := matrix.Table{Block: matrix.Block{Values: counts, Labels: [][]string{{"a", "b", "c", "d", "Total"}, {"west", "west", "east", "east", "west"}}},
		Names: []string{"x", "y", "z"}, LabelNames: []string{"site", "side"}}
	m := testkit.Must(categorical.Fit(t.Context(), categorical.CA, table, categorical.Options{Supplementary: []string{"side"}}))
	_, factors := m.Supplementary()
	west := factors[0].Categories[1]
	testkit.Near(t, "west", append(west.Coordinates, west.Count), append(testkit.Must(m.Transform(t.Context(), matrix.NewDense(1, 3, []float64{39, 15, 7}), defaults)).Data, 61), 1e-12)
}
