package mds_test

import (
	"context"
	"fmt"
	"log"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/mds"
)

func ExampleFit() {
	ctx := context.Background()
	table, err := format.Read(ctx, format.Options{}, "../examples/cities.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := mds.Fit(ctx, table, mds.Options{K: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", m.Eigenvalues())
	// Output: [8390352 4979890]
}
