package main

import (
	"context"
	"errors"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func init() { jobs["transform"] = transform }

// transform answers with the length of each column of scores.
func transform(ctx context.Context, x matrix.Matrix, k int) (call, error) {
	single, ok := x.(*matrix.Dense[float32])
	if !ok {
		return call{}, errors.New("transform needs a matrix of float32")
	}
	model, err := pca.Fit(ctx, x, pca.Options{K: k})
	var scores *matrix.Dense[float32]
	return call{func() (err error) {
		scores, err = model.Transform32(ctx, single, pca.TransformOptions{})
		return err
	}, func() []float64 { return rowLengths(scores.Transpose()) }}, err
}
