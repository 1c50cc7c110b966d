package svd

import (
	"context"

	"github.com/eckart-go/eckart/internal/bridge"
)

func init() {
	bridge.Offer(func(_ context.Context, opts Options, names []string, find bridge.Solve) (*Result, error) {
		problem, err := opts.problem()
		if err != nil {
			return nil, err
		}
		spectrum, steps, err := find(problem, opts.Preprocess)
		if err != nil {
			return nil, err
		}
		return newResult(spectrum, names, steps, opts), nil
	})
}
