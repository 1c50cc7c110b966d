package pca_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// survey returns counts in x1 and on, whose rows have a batch, which is "new" for every fifth, and one of three groups.
func survey(rows, cols int) matrix.Table {
	x := mapped[float64](planted(1, rows, cols, 2), func(v float64) float64 { return max(0, math.Round(3*v)) })
	t := matrix.Table{Names: columns.Numbered("x", cols), LabelNames: []string{"batch", "group"}, Block: matrix.Block{Values: x, Labels: make([][]string, 2)}}
	for i := range rows {
		x.Row(i)[0]++
		t.Labels[0] = append(t.Labels[0], map[bool]string{true: "new", false: "old"}[i%5 == 1])
		t.Labels[1] = append(t.Labels[1], []string{"b", "a", ""}[(i+int(x.At(i, 1)))%3])
	}
	return t
}

func results(t *testing.T, table pca.RowTable) (*matrix.Dense[float64], [][]string) {
	t.Helper()
	all := dataset.NewBuffer(table.Schema())
	if err := table.Each(t.Context(), func(b matrix.Block) error { all.Add(b); return nil }); err != nil {
		t.Fatal(err)
	}
	return all.Block().Values.(*matrix.Dense[float64]), all.Block().Labels
}

func columnAt(x matrix.Matrix, j int) (column []float64) {
	for i := range dataset.SchemaOf(x).Rows {
		column = append(column, x.At(i, j))
	}
	return column
}

// Each case is held to a fit of the active rows and columns alone, and to gonum's statistics of its scores.
func TestAnalysisIsAFitOfTheRest(t *testing.T) {
	const rows, cols, k = 150, 7, 6
	for name, c := range map[string]struct {
		opts                 pca.Options
		sparse, gaps, weighs bool
	}{
		"plain":    {},
		"weights":  {opts: pca.Options{Scale: true, Population: true}, weighs: true},
		"whitened": {opts: pca.Options{Whiten: true}},
		"sparse":   {opts: pca.Options{Scale: true}, sparse: true, weighs: true},
		"steps":    {opts: pca.Options{Preprocess: matrix.Preprocess{Log1p: true, TFIDF: true, Normalize: matrix.NormL2}}, sparse: true},
		"dropped":  {opts: pca.Options{Missing: pca.MissingDrop}, gaps: true},
		"means":    {opts: pca.Options{Missing: pca.MissingMean, Scale: true}, gaps: true},
	} {
		t.Run(name, func(t *testing.T) {
			whole := survey(rows, cols)
			for i := range rows {
				if c.weighs {
					whole.Weights = append(whole.Weights, float64(i%4))
				}
			}
			if x := whole.Values.(*matrix.Dense[float64]); c.sparse {
				whole.Values = sparse(t, x)
			} else if c.gaps {
				withGaps(x, 41)
			}
			c.opts.K = k
			a := must(pca.Analyze(t.Context(), &pipe{table: whole, batch: 17}, c.opts,
				pca.AnalysisOptions{Supplementary: []string{"x7,group"}, SupplementaryRows: []string{"batch=new"}}))(t)

			active := slices.DeleteFunc(columns.Count(rows), func(i int) bool { return i%5 == 1 })
			rest := dataset.Select(whole.Block, func(i int) bool { return i%5 != 1 })
			extra := columnAt(rest.Values, cols-1)
			rest.Values = dataset.Pick(rest.Values, columns.Count(cols-1))
			m := fit(t, matrix.Table{Block: rest}, c.opts)
			testkit.Near(t, "variances", a.Model.ExplainedVariance(), m.ExplainedVariance(), 1e-10)
			want := must(m.Transform(t.Context(), dataset.Pick(whole.Values, columns.Count(cols-1)), pca.TransformOptions{Missing: c.opts.Missing}))(t)

			got, labels := results(t, a.RowTable(pca.RowScores, pca.RowContributions, pca.RowCos2))
			shares := make([]float64, k)
			for i := range rows {
				row, role := got.Row(i), labels[len(labels)-1][i]
				if (role == pca.RoleSupplementary) != (i%5 == 1) || math.IsNaN(row[0]) != math.IsNaN(want.At(i, 0)) || math.IsNaN(row[k]) != (i%5 == 1 || math.IsNaN(row[0])) {
					t.Fatalf("row %d is %s, with %v", i, role, row)
				}
				if !math.IsNaN(row[0]) {
					testkit.Near(t, "scores", row[:k], want.Row(i), 1e-8)
					testkit.Near(t, "all the cos²", []float64{floats.Sum(row[2*k:])}, []float64{1}, 1e-10)
				}
				if !math.IsNaN(row[k]) {
					floats.Add(shares, row[k:2*k])
				}
			}
			testkit.Near(t, "all the contributions", shares, slices.Repeat([]float64{100}, k), 1e-8)

			z, group := columns.Pick(columnAt(want, 1), active), columns.Pick(whole.Labels[1], active)
			weights := func(keep func(i int) bool) (w []float64) {
				for i := range active {
					if w = append(w, 1); rest.Weights != nil {
						w[i] = rest.Weights[i]
					}
					if math.IsNaN(want.At(active[i], 1)) || !keep(i) {
						w[i] = 0
					}
				}
				return w
			}
			all, known := weights(func(int) bool { return true }), weights(func(i int) bool { return !math.IsNaN(extra[i]) })
			for i := range active {
				z[i], extra[i] = map[bool]float64{true: z[i]}[all[i] > 0], map[bool]float64{true: extra[i]}[known[i] > 0]
			}
			r := stat.Correlation(extra, z, known)
			testkit.Near(t, "x7", []float64{a.Numbers[0].Count, a.Numbers[0].Correlations[1], a.Numbers[0].Cos2[1]}, []float64{floats.Sum(known), r, r * r}, 1e-9)
			n, variance, between := floats.Sum(all), stat.PopVariance(z, all), 0.0
			for at, value := range []string{"", "a", "b"} {
				w, got := weights(func(i int) bool { return group[i] == value }), a.Factors[0].Categories[at]
				count, mean := floats.Sum(w), stat.Mean(z, w)
				testkit.Near(t, got.Name, []float64{got.Count, got.Centroid[1], got.VTests[1]}, []float64{count, mean, mean / math.Sqrt(variance/count*(n-count)/(n-1))}, 1e-8)
				between += count * mean * mean
			}
			testkit.Near(t, "η²", a.Factors[0].Eta2[1:2], []float64{between / (n * variance)}, 1e-9)
		})
	}
}

func TestFilledRowsKeepTheirPlaces(t *testing.T) {
	whole := survey(200, 6)
	x := withGaps(whole.Values.(*matrix.Dense[float64]), 53)
	opts := pca.Options{K: 2, Missing: pca.MissingFit}
	a := must(pca.Analyze(t.Context(), &tape{pipe{table: whole, batch: 70}}, opts, pca.AnalysisOptions{SupplementaryRows: []string{"batch=new"}}))(t)
	got, _ := results(t, a.RowTable(pca.RowScores, pca.RowContributions))
	fresh, total := must(a.Model.Transform(t.Context(), x, pca.TransformOptions{Missing: pca.MissingFit}))(t), 0.0
	for i := range x.Rows {
		if i%5 == 1 {
			testkit.Near(t, "a supplementary row", got.Row(i)[:2], fresh.Row(i), 1e-10)
		} else {
			total += got.At(i, 2)
		}
	}
	testkit.Near(t, "the contributions", []float64{total}, []float64{100}, 1e-8)
}

func TestCos2OfSparseRowsWithALargeMean(t *testing.T) {
	x := survey(40, 5).Values.(*matrix.Dense[float64])
	for i := range x.Rows {
		x.Row(i)[2] += 1e9
	}
	var cos2 [][]float64
	for _, rows := range []matrix.Matrix{x, sparse(t, x)} {
		got, _ := results(t, must(pca.Analyze(t.Context(), tableOf(rows).Stream(), pca.Options{K: 2}, pca.AnalysisOptions{}))(t).RowTable(pca.RowCos2))
		cos2 = append(cos2, got.Data)
	}
	testkit.Near(t, "cos²", cos2[1], cos2[0], 1e-5)
}

func TestSupplementaryLabelsAreReadWithCare(t *testing.T) {
	for cells, want := range map[string]string{
		"1,5|2,5|NA|4":          "numbers",
		"1e300|-1e300|3|":       "numbers",
		"a|b|3|None":            "categories",
		"1|2|<5|4":              `has "<5" among its numbers`,
		"987|1,234|5|6":         "decimals or thousands",
		"$5|$1,200|$7|":         "only plain numbers",
		"1-2|3-4|2020-01-02|1A": "categories",
		"1|Inf|2|3":             "not finite",
		"||NA|":                 "has no values",
	} {
		table := matrix.Table{Block: matrix.Block{Values: diamond(), Labels: [][]string{strings.Split(cells, "|")}}, LabelNames: []string{"s"}}
		a, err := pca.Analyze(t.Context(), table.Stream(), pca.Options{}, pca.AnalysisOptions{Supplementary: []string{"s"}})
		got := fmt.Sprint(err)
		if err == nil && a.Factors != nil {
			got = "categories"
		} else if err == nil && math.Abs(a.Numbers[0].Correlations[0]) > .01 {
			got = "numbers"
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestAnErrorNamesItsPlaceAmongAllTheRows(t *testing.T) {
	whole := survey(30, 4)
	whole.Values.(*matrix.Dense[float64]).Row(22)[2] = math.Inf(1)
	_, err := pca.Analyze(t.Context(), whole.Stream(), pca.Options{}, pca.AnalysisOptions{Supplementary: []string{"x1"}, SupplementaryRows: []string{"batch=new"}})
	if place := errorOf[*matrix.CellError](t, err).Place; place != `row 23, column "x3"` {
		t.Errorf("the place is %s", place)
	}
}

func TestAnalysisStreamsAndRepeats(t *testing.T) {
	whole := survey(20_000, 20)
	extra := pca.AnalysisOptions{Supplementary: []string{"x20", "group"}, SupplementaryRows: []string{"batch=new"}}
	analyze := func(ctx context.Context, opts pca.Options) (*pca.Analysis, []pca.LeadingRow, error) {
		a, err := pca.Analyze(ctx, &tape{pipe{table: whole, batch: 500}}, opts, extra)
		if err != nil {
			return nil, nil, err
		}
		leading, err := a.LeadingRows(ctx, 3, 2)
		return a, leading, err
	}
	// The limit is half of the data.
	one, leading, err := analyze(t.Context(), pca.Options{K: 2, Threads: 1, Memory: 1.6e6})
	many, same, other := analyze(t.Context(), pca.Options{K: 2, Threads: 5, Memory: 1.6e6})
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	if !bytes.Equal(testkit.Saved(one.Model), testkit.Saved(many.Model)) || !reflect.DeepEqual(one.Numbers, many.Numbers) || !reflect.DeepEqual(one.Factors, many.Factors) || !reflect.DeepEqual(leading, same) {
		t.Error("the threads changed the result")
	}
	shares, _ := results(t, one.RowTable(pca.RowContributions))
	if top := floats.MaxIdx(columnAt(shares, 1)); !slices.ContainsFunc(leading, func(row pca.LeadingRow) bool { return row.Row == top+1 }) || len(leading) > 6 {
		t.Errorf("row %d leads, but got %v", top+1, leading)
	}
}

// Shares add up to a little under or over 1, as they happen to be rounded.
func TestWeightsThatAreShares(t *testing.T) {
	const rows = 32
	analyze := func(sum float64, o pca.Options) (*pca.Analysis, error) {
		table := survey(rows, 5)
		for i := range rows {
			table.Weights = append(table.Weights, float64(1+2*(i%2))*sum/(2*rows))
		}
		return pca.Analyze(t.Context(), table.Stream(), o, pca.AnalysisOptions{Supplementary: []string{"group"}})
	}
	population := pca.Options{K: 2, Scale: true, Population: true}
	want := testkit.Must(analyze(rows, population))
	for _, sum := range []float64{.999, 1, 1 + 0x1p-50, 1.01} {
		for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverDense, matrix.SolverKrylov} {
			if _, err := analyze(sum, pca.Options{K: 2, Scale: true, Solver: solver}); err == nil || !strings.Contains(err.Error(), "so that they average 1") {
				t.Errorf("a sum of %v with the solver %s gives %v", sum, solver, err)
			}
		}
		got := testkit.Must(analyze(sum, population))
		for i, category := range got.Factors[0].Categories {
			testkit.Near(t, "the v-tests", category.VTests, want.Factors[0].Categories[i].VTests, 1e-9)
		}
	}
}
