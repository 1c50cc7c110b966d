package categorical_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

const survey, journeys = "../examples/survey.csv", "../examples/journeys.csv"

// factoMineR returns the references that testdata/factominer.R made, which have 12 digits.
func factoMineR() [][]string {
	file := testkit.Must(os.Open("testdata/factominer.csv"))
	defer file.Close()
	return testkit.Must(csv.NewReader(file).ReadAll())
}

func TestEqualsFactoMineR(t *testing.T) {
	references := factoMineR()
	for name, c := range map[string]struct {
		file string
		read format.Options
		opts categorical.Options
	}{
		"ca":            {file: journeys, read: format.Options{KeepTotals: true}},
		"mca":           {file: survey},
		"mca with gaps": {file: survey, opts: categorical.Options{Missing: categorical.MissingCategory}},
		"famd":          {file: survey},
		"famd weighted": {file: survey, read: format.Options{Weights: "age"}},
	} {
		for _, solver := range []matrix.Solver{matrix.SolverAuto, matrix.SolverCovariance, matrix.SolverKrylov, matrix.SolverDense} {
			t.Run(name+" "+string(solver), func(t *testing.T) {
				method := categorical.Method(strings.Fields(name)[0])
				c.read.Categorical, c.opts.K, c.opts.Solver, c.opts.Tol = method != categorical.CA, 3, solver, 1e-11
				table := testkit.Must(format.Read(t.Context(), c.read, c.file))
				m := reloaded(testkit.Must(categorical.Fit(t.Context(), method, table, c.opts)))
				table.Block = table.Slice(0, 6)
				ofRows := func(m model.Model) *matrix.Dense[float64] {
					return testkit.Must(m.Transform(t.Context(), table, defaults))
				}
				results := map[string]*matrix.Dense[float64]{
					"eigenvalues": matrix.NewDense(1, 3, m.Eigenvalues()), "coord": m.Coordinates(), "contrib": m.Contributions(), "cos2": m.Cos2(), "links": m.Links(),
					"row coord": ofRows(m), "row contrib": ofRows(m.RowContributions()), "row cos2": ofRows(m.RowCos2()),
				}
				for i, weight := range table.Weights { // ours are for one occurrence
					for c := range 3 {
						results["row contrib"].Row(i)[c] *= weight
					}
				}
				var signs [3]float64
				compared := 0
				for _, line := range references {
					if line[0] != name {
						continue
					}
					what, names := line[1], m.Names()
					if own, ok := map[string][]string{"eig": {""}, "row": columns.Numbered("", 6), "lin": m.Contract().Names}[what[:3]]; ok {
						names = own
					}
					for c, got := range results[what].Row(slices.Index(names, line[2])) {
						want := testkit.Must(strconv.ParseFloat(line[3+c], 64))
						if strings.HasSuffix(what, "coord") {
							if signs[c] == 0 {
								signs[c] = math.Copysign(1, got*want)
							}
							got *= signs[c]
						}
						if compared++; !(math.Abs(got-want) <= 1e-8*max(1, math.Abs(want))) {
							t.Errorf("%s of %q on dimension %d is %.12g, want %.12g", what, line[2], c+1, got, want)
						}
					}
				}
				if compared < 9*(len(m.Names())+6) {
					t.Errorf("compared only %d numbers", compared)
				}
			})
		}
	}
}

func TestSupplementaryColumnsEqualFactoMineRs(t *testing.T) {
	districts := testkit.Must(format.Read(t.Context(), format.Options{KeepTotals: true}, journeys))
	districts.LabelNames = append(districts.LabelNames, "km", "side")
	districts.Labels = append(districts.Labels, strings.Fields("0.5 2 3.5 9 4 14 33"), strings.Fields("east west east north west east east"))
	people := testkit.Must(format.Read(t.Context(), format.Options{Categorical: true}, survey))
	for _, c := range []struct {
		method categorical.Method
		table  matrix.Table
		aside  string
	}{{categorical.CA, districts, "km side"}, {categorical.MCA, people, "age travel"}, {categorical.FAMD, people, "age travel"}} {
		m := testkit.Must(categorical.Fit(t.Context(), c.method, c.table, categorical.Options{K: 3, Tol: 1e-11, Supplementary: strings.Fields(c.aside)}))
		numbers, factors := m.Supplementary()
		results := map[string][]float64{"number " + numbers[0].Name: numbers[0].Correlations, "eta2 " + factors[0].Name: factors[0].Eta2}
		for _, category := range factors[0].Categories {
			results["coord "+category.Name], results["v.test "+category.Name] = category.Coordinates, category.VTests
		}
		var signs [3]float64
		for _, line := range factoMineR() {
			if line[0] != string(c.method)+" aside" {
				continue
			}
			what := strings.TrimPrefix(line[1], "supplementary ") + " " + line[2]
			want := make([]float64, 3)
			for d := range want {
				if want[d] = testkit.Must(strconv.ParseFloat(line[3+d], 64)); signs[d] == 0 {
					signs[d] = math.Copysign(1, want[d]*results[what][d])
				}
				if !strings.HasPrefix(what, "eta2") {
					want[d] *= signs[d]
				}
			}
			testkit.Near(t, line[0]+": "+what, results[what], want, 1e-8)
			delete(results, what)
		}
		if len(results) > 0 {
			t.Errorf("%s: no reference for %v", c.method, results)
		}
	}
}

// The values are those of FactoMineR 2.7.
func TestPublishedData(t *testing.T) {
	const penguins = "tables/penguins/penguins.csv"
	for _, c := range []struct {
		method categorical.Method
		file   string
		rows   int
		want   []float64
		total  float64
	}{
		{categorical.MCA, penguins, 333, []float64{0.603543, 0.481689, 0.333189}, 5.0 / 3},
		{categorical.FAMD, penguins, 333, []float64{4.201003, 1.997790, 1.408098}, 9},
		{categorical.CA, "biology/ecology/dune.csv", 20, []float64{0.536005, 0.400144}, 2.115264},
	} {
		table := testkit.Must(format.Read(t.Context(), format.Options{Categorical: c.method != categorical.CA}, testkit.Data(t, c.file)))
		m := testkit.Must(categorical.Fit(t.Context(), c.method, table, categorical.Options{}))
		testkit.Near(t, string(c.method), append(m.Eigenvalues()[:len(c.want)], m.TotalInertia()), append(c.want, c.total), 1e-6)
		if rows, _ := m.Dims(); rows != c.rows {
			t.Errorf("%s: %d rows", c.method, rows)
		}
	}
}
