package pca

import (
	"context"

	"github.com/eckart-go/eckart/internal/bridge"
)

func init() {
	bridge.Offer(func(ctx context.Context, opts Options, names []string, find bridge.Solve) (*Model, error) {
		problem, err := opts.problem()
		if err != nil {
			return nil, err
		}
		spectrum, steps, err := find(problem, opts.Preprocess)
		if err != nil {
			return nil, err
		}
		return newModel(ctx, spectrum, names, steps, opts)
	})
}
