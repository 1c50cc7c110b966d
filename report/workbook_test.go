package report_test

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/report"
)

// workbookOf analyses a table, and returns its workbook as excelize reads it.
func workbookOf(t *testing.T, table matrix.Table, opts pca.Options, extra pca.AnalysisOptions) *excelize.File {
	t.Helper()
	a, err := pca.Analyze(t.Context(), table.Stream(), opts, extra)
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "pca.xlsx")
	book, err := report.Workbook(t.Context(), a.Model, report.WorkbookOptions{Analysis: a})
	if err = errors.Join(err, book.WriteFile(t.Context(), name)); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenFile(name, excelize.Options{RawCellValue: true})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// The figures are FactoMineR's, whose signs are arbitrary.
func TestWorkbookOfTheDecathlon(t *testing.T) {
	table, err := format.Read(t.Context(), format.Options{}, testkit.Data(t, "tables/decathlon/data_PCA_Decathlon.csv"))
	if err != nil {
		t.Fatal(err)
	}
	book := workbookOf(t, table, pca.Options{K: 2, Scale: true, Population: true}, pca.AnalysisOptions{Supplementary: []string{"Rank,Points,Competition"}})
	for _, c := range []struct {
		sheet, row, column string
		want               float64
	}{
		{"Eigenvalues", "PC1", "eigenvalue", 3.271906}, {"Eigenvalues", "PC3", "percent", 14.04917}, {"Eigenvalues", "PC10", "cumulative percent", 100},
		{"Variables", "100m", "PC1 correlation", 0.774720}, {"Variables", "Shot put", "PC2 contribution", 20.606785},
		{"Rows", "Karpov", "PC1", 4.619987}, {"Rows", "Karpov", "PC1 contribution", 15.91098}, {"Rows", "Karpov", "PC1 cos2", 0.851755},
		{"Supplementary numbers", "Points", "PC1 correlation", 0.956154},
		{"Supplementary categories", "Decastar", "PC1 centroid", 0.600121}, {"Supplementary categories", "Decastar", "PC1 v-test", 1.429753},
		{"Supplementary eta2", "Competition", "PC1 eta2", 0.051105},
	} {
		rows, err := book.GetRows(c.sheet)
		if err != nil {
			t.Fatal(err)
		}
		cell := rows[slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, c.row) })][slices.Index(rows[0], c.column)]
		got, _ := strconv.ParseFloat(cell, 64)
		testkit.Near(t, c.row+", "+c.column, []float64{math.Abs(got)}, []float64{c.want}, 5e-6)
	}
}

func TestTextInAWorkbookStaysText(t *testing.T) {
	names := []string{"=1+1", "007", "SEPT2", "<a>&_x0041_", "1e5", "名前"}
	table := matrix.Table{
		Block: matrix.Block{Values: testkit.Normal[float64](1, 6, 4), Labels: [][]string{names}},
		Names: []string{"=A1", "b", "c", "age"}, LabelNames: []string{"@id"},
	}
	book := workbookOf(t, table, pca.Options{Choose: pca.RuleCV}, pca.AnalysisOptions{Supplementary: []string{"age"}, SupplementaryRows: []string{"@id=007"}})
	if got := strings.Join(book.GetSheetList(), ", "); got != "Eigenvalues, Variables, Rows, Supplementary numbers, Cross-validation, Remarks" {
		t.Errorf("the sheets are %s", got)
	}
	want := map[string]string{"Variables!A2": "=A1", "Rows!A1": "@id", "Rows!C3": "supplementary"}
	for i, name := range names {
		want["Rows!A"+strconv.Itoa(i+2)] = name
	}
	for place, text := range want {
		sheet, cell, _ := strings.Cut(place, "!")
		got, _ := book.GetCellValue(sheet, cell)
		formula, _ := book.GetCellFormula(sheet, cell)
		if kind, _ := book.GetCellType(sheet, cell); got != text || formula != "" || kind != excelize.CellTypeInlineString {
			t.Errorf("%s is %q of type %v, want the text %q", place, got, kind, text)
		}
	}
	if kind, _ := book.GetCellType("Rows", "B2"); kind != excelize.CellTypeUnset {
		t.Errorf("a supplementary number has the type %v", kind)
	}
	if remarks, _ := book.GetCols("Remarks"); !slices.Contains(remarks[1], "supplementary-rows") {
		t.Errorf("the remarks are %q", remarks)
	}
}
