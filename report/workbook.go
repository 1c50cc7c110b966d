package report

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// WorkbookOptions configure [Workbook]. The zero value will do.
type WorkbookOptions struct {
	// Analysis, if it is not nil, adds the rows and whatever is supplementary.
	Analysis *pca.Analysis
	// Rotated, if it is not nil, adds a sheet of rotated variables.
	Rotated *pca.Variables
	// Remarks are by default those of the model.
	Remarks []matrix.Remark
}

// Workbook returns a PCA as the sheets of an Excel file. The rows are read when it is written.
func Workbook(ctx context.Context, m *pca.Model, opts WorkbookOptions) (format.Workbook, error) {
	m = m.Plain()
	book := format.Workbook{Remarks: opts.Remarks}
	if book.Remarks == nil {
		book.Remarks = m.Remarks()
	}
	variables, err := m.Variables(ctx, pca.VariableOptions{})
	if err != nil {
		return book, err
	}
	scores := m.Contract().Scores
	addSheet(&book, "Eigenvalues", eigenvalueRows(m))
	addSheet(&book, "Variables", variableRows(m, variables, scores))
	if opts.Rotated != nil {
		addSheet(&book, "Rotated variables", variableRows(m, opts.Rotated, columns.Numbered(summary.RotatedPrefix, m.K())))
	}
	if a := opts.Analysis; a != nil {
		book.Sheets = append(book.Sheets, format.Sheet{Name: "Rows", Rows: a.RowTable(pca.RowScores, pca.RowContributions, pca.RowCos2)})
		addSupplementary(&book, a.Numbers, a.Factors, scores, summary.PCATerms())
	}
	curve := m.CrossValidation()
	addSheet(&book, "Cross-validation", lazyRows{nil, []string{"components", "error"}, len(curve), func(k int) ([]string, []float64) { return nil, []float64{float64(k), curve[k]} }})
	return book, nil
}

// headers names a column for each quantity of each component.
func headers(components []string, quantities ...string) (names []string) {
	for _, quantity := range quantities {
		for _, component := range components {
			names = append(names, component+" "+quantity)
		}
	}
	return names
}

// eigenvalueRows lists every component that the fit found, up to the numerical rank.
func eigenvalueRows(m *pca.Model) lazyRows {
	variances := nonzeroSpectrum(m)
	shares, names := summary.SharesOf(variances, m.TotalVariance()), columns.Numbered("PC", len(variances))
	cumulative := floats.CumSum(slices.Clone(shares), shares)
	return lazyRows{[]string{"component", "kept"}, []string{"eigenvalue", "standard deviation", "percent", "cumulative percent"}, len(variances),
		func(i int) ([]string, []float64) {
			return []string{names[i], map[bool]string{true: "yes", false: "no"}[i < m.K()]},
				[]float64{variances[i], math.Sqrt(variances[i]), 100 * shares[i], 100 * min(1, cumulative[i])}
		}}
}

func variableRows(m *pca.Model, v *pca.Variables, components []string) lazyRows {
	name := byName(m.Names())
	return lazyRows{[]string{"variable"}, headers(components, "loading", "correlation", "contribution", "cos2"), v.Loadings.Rows,
		func(j int) ([]string, []float64) {
			return []string{name(j)}, slices.Concat(v.Loadings.Row(j), v.Correlations.Row(j), v.Contributions.Row(j), v.Cos2.Row(j))
		}}
}

// addSupplementary adds the sheets of the supplementary columns.
func addSupplementary(book *format.Workbook, numbers []matrix.SupplementaryNumber, factors []matrix.SupplementaryFactor, scores []string, say summary.Terms) {
	addSheet(book, "Supplementary numbers", lazyRows{[]string{"variable"}, append([]string{"count"}, headers(scores, "correlation", "cos2")...), len(numbers),
		func(i int) ([]string, []float64) {
			n := numbers[i]
			return []string{n.Name}, slices.Concat([]float64{n.Count}, n.Correlations, n.Cos2)
		}})
	all, of := categories(factors)
	addSheet(book, "Supplementary categories", lazyRows{[]string{"variable", "category"}, append([]string{"count"}, headers(scores, say.Place, "v-test")...), len(all),
		func(i int) ([]string, []float64) {
			c := all[i]
			return []string{of[i], c.Name}, slices.Concat([]float64{c.Count}, summary.Place(c), c.VTests)
		}})
	addSheet(book, "Supplementary eta2", lazyRows{[]string{"variable"}, headers(scores, "eta2"), len(factors),
		func(i int) ([]string, []float64) { return []string{factors[i].Name}, factors[i].Eta2 }})
}

// addSheet adds a table, unless it is empty.
func addSheet(book *format.Workbook, name string, t lazyRows) {
	if t.rows > 0 {
		book.Sheets = append(book.Sheets, format.Sheet{Name: name, Rows: t})
	}
}

// lazyRows is a table whose rows are put together as they are written.
type lazyRows struct {
	labelNames, names []string
	rows              int
	row               func(i int) (labels []string, values []float64)
}

func (t lazyRows) Schema() matrix.Schema {
	return matrix.Schema{Rows: t.rows, Cols: len(t.names), Names: t.names, LabelNames: t.labelNames}
}

func (t lazyRows) Each(_ context.Context, use func(matrix.Block) error) (err error) {
	for i := 0; i < t.rows && err == nil; i++ {
		labels, values := t.row(i)
		err = use(matrix.Block{Values: matrix.NewDense(1, len(values), values), Labels: slices.Collect(slices.Chunk(labels, 1))})
	}
	return err
}
