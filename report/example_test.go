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

// Write a page for a PCA of wines, coloured by their cultivar.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wine")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	wine, err := format.Read(ctx, format.Options{}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := pca.Fit(ctx, wine, pca.Options{K: 2, Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	page, err := report.New(ctx, m, wine.Stream(), report.Options{Color: "cultivar"})
	if err != nil {
		log.Fatal(err)
	}
	if err := page.WriteFile(filepath.Join(dir, "wine.html")); err != nil {
		log.Fatal(err)
	}
	for _, figure := range page.Figures() {
		fmt.Println(figure.Name)
	}
	// Output:
	// scree
	// cumulative
	// scores
	// biplot
	// circle
	// loadings
	// outliers
	// causes
}
