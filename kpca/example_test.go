package kpca_test

import (
	"context"
	"fmt"
	"log"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/kpca"
)

func ExampleFit() {
	ctx := context.Background()
	table, err := format.Read(ctx, format.Options{}, "../examples/rings.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := kpca.Fit(ctx, table, kpca.Options{K: 2, Gamma: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", m.Eigenvalues())
	// Output: [15 11]
}
