package eckart_test

import (
	"context"
	"fmt"
	"log"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/pca"
)

// The README's program.
func Example() {
	ctx := context.Background()
	wine, err := format.Read(ctx, format.Options{}, "examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := pca.Fit(ctx, wine, pca.Options{K: 2, Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", fit.ExplainedVariance())
	// Output: [4.706 2.497]
}
