package categorical_test

import (
	"fmt"
	"slices"
	"strings"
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

func TestSupplementaryAnswersAreReadLikeTheOthers(t *testing.T) {
	type options = categorical.Options
	for _, c := range []struct {
		cells  string
		opts   options
		want   string
		merged bool
	}{
		{"yes,Yes,yes,no,yes.,no", options{}, "no 20, yes 40", true},
		{"yes,Yes,yes", options{Case: categorical.CaseKeep}, "Yes 20, yes 40", false},
		{"a  b,a b,NA,,N/A,None", options{}, "(missing) 30, None 10, a b 20", false},
		{"a,N/A,", options{Real: []string{"N/A"}}, "(missing) 20, N/A 20, a 20", false},
		{"1,2.0,2,3 or more", options{}, "1 15, 2 30, 3 or more 15", false},
		{"10,9,10", options{}, "9 20, 10 40", false},
	} {
		c.opts.Supplementary = []string{"s"}
		m := testkit.Must(categorical.Fit(t.Context(), categorical.MCA, words(cycle("q", "a,b,c,a"), cycle("r", "x,y,z,z,y"), cycle("s", c.cells)), c.opts))
		_, factors := m.Supplementary()
		var got []string
		for _, f := range factors {
			for _, category := range f.Categories {
				got = append(got, fmt.Sprint(category.Name, " ", category.Count))
			}
		}
		if strings.Join(got, ", ") != c.want || slices.Contains(codes(m), "categories-merged") != c.merged {
			t.Errorf("%s gives %q, with the remarks %v", c.cells, got, codes(m))
		}
	}
}

// The positions are those of the table, though a supplementary column leaves its place.
func TestCategoriesAreNamedBeforeColumnsAreSetAside(t *testing.T) {
	table := words(cycle("q", "a,b,c,a"))
	table.Names, table.Values = []string{"site", "grade", "size"}, testkit.Normal[float64](1, 60, 3)
	for i := range 60 {
		copy(table.Values.(*matrix.Dense[float64]).Row(i), []float64{float64(i % 20), float64(i % 3)})
	}
	m := testkit.Must(categorical.Fit(t.Context(), categorical.FAMD, table, categorical.Options{K: 2, Categories: []string{"1", "2"}, Supplementary: []string{"site"}}))
	if _, factors := m.Supplementary(); len(factors) != 1 || len(factors[0].Categories) != 20 {
		t.Errorf("the supplementary categories are %v", factors)
	}
	if got := strings.Join(m.Names(), " "); got != "grade=0 grade=1 grade=2 size q=a q=b q=c" {
		t.Errorf("analysed %s", got)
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
