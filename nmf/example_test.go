package nmf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/nmf"
)

func ExampleFit() {
	ctx := context.Background()
	// Each row is a mixture of two recipes.
	counts := matrix.NewDense(4, 4, []float64{
		6, 2, 0, 0,
		0, 0, 1, 1,
		3, 1, 2, 2,
		9, 3, 1, 1,
	})
	m, err := nmf.Fit(ctx, counts, nmf.Options{K: 2, Loss: nmf.KL})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := m.Transform(ctx, matrix.NewDense(1, 4, []float64{3, 1, 5, 5}), nmf.TransformOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("parts %.2f and %.2f\n", m.Components().Row(0), m.Components().Row(1))
	fmt.Printf("the new row has %.1f of them\n", scores.Row(0))
	// Output:
	// parts [0.75 0.25 0.00 0.00] and [0.00 0.00 0.50 0.50]
	// the new row has [4.0 10.0] of them
}
