package report_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/report"
)

func ExampleWorkbook() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "workbook")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	wine, err := format.Open(ctx, format.Options{}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	defer wine.Close()

	a, err := pca.Analyze(ctx, wine, pca.Options{K: 2, Scale: true}, pca.AnalysisOptions{Supplementary: []string{"cultivar"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: η² %.2f\n", a.Factors[0].Name, a.Factors[0].Eta2)
	book, err := report.Workbook(ctx, a.Model, report.WorkbookOptions{Analysis: a})
	if err != nil {
		log.Fatal(err)
	}
	if err := book.WriteFile(ctx, filepath.Join(dir, "wine.xlsx")); err != nil {
		log.Fatal(err)
	}
	// Output: cultivar: η² [0.80 0.72]
}
