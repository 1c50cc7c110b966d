package report

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// CategoricalWorkbook returns a CA, an MCA or a FAMD as the sheets of an Excel file. If data is not
// nil, it has the rows, which are read when the workbook is written.
func CategoricalWorkbook(ctx context.Context, m *categorical.Model, data matrix.Stream) (format.Workbook, error) {
	c, values, shares := m.Contract(), m.Eigenvalues(), summary.Inertias(m)
	_, width := m.Dims()
	if err := run.Check(ctx, "the workbook", tableMemory(width, m.K(), 4)); err != nil {
		return format.Workbook{}, err
	}
	cumulative, name := floats.CumSum(slices.Clone(shares), shares), entryNames(m)
	coordinates, contributions, cos2, means := m.Coordinates(), m.Contributions(), m.Cos2(), m.Means()
	book := format.Workbook{Remarks: m.Remarks(), Sheets: []format.Sheet{
		{Name: "Eigenvalues", Rows: lazyRows{[]string{"dimension"}, []string{"eigenvalue", "percent", "cumulative percent"}, m.K(), func(i int) ([]string, []float64) {
			return c.Scores[i : i+1], []float64{values[i], 100 * shares[i], 100 * min(1, cumulative[i])}
		}}},
		{Name: "Variables", Rows: lazyRows{[]string{"variable"}, append([]string{"mean or share"}, headers(c.Scores, "coordinate", "contribution", "cos2")...), width, func(j int) ([]string, []float64) {
			return []string{name(j)}, slices.Concat(means[j:j+1], coordinates.Row(j), contributions.Row(j), cos2.Row(j))
		}}},
	}}
	if links := m.Links(); links != nil {
		book.Sheets = append(book.Sheets, format.Sheet{Name: "Columns", Rows: lazyRows{[]string{"column"}, headers(c.Scores, "eta2"), c.Cols, func(j int) ([]string, []float64) {
			return []string{columns.Called(c.Names, j)}, links.Row(j)
		}}})
	}
	for i, measure := range []model.Model{m, m.RowContributions(), m.RowCos2()} {
		if data == nil {
			break
		}
		rows, err := model.Transform(ctx, measure, data, matrix.TransformOptions{Missing: matrix.MissingDrop})
		if err != nil {
			return book, err
		}
		book.Sheets = append(book.Sheets, format.Sheet{Name: []string{"Rows", "Row contributions", "Row cos2"}[i], Rows: rows})
	}
	numbers, factors := m.Supplementary()
	addSupplementary(&book, numbers, factors, c.Scores, summary.CategoricalTerms(m.Method()))
	return book, nil
}
