// Package bridge lets code inside the module build the result of a public
// package from a spectrum that it finds its own way, as on a cluster, without
// that being part of the public API.
package bridge

import (
	"context"

	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Solve learns a preprocessing from some rows, and answers a problem on them.
type Solve func(solve.Problem, matrix.Preprocess) (*solve.Spectrum, prep.Steps, error)

// Fit is a public package's fit, with solve in place of its own pass over rows
// whose columns have these names.
type Fit[Options, Result any] func(ctx context.Context, opts Options, names []string, solve Solve) (Result, error)

// fits is keyed by type, since this package cannot import those that fill it.
var fits = map[any]any{}

// Offer makes a fit available; call it from init.
func Offer[Options, Result any](fit Fit[Options, Result]) { fits[(*Fit[Options, Result])(nil)] = fit }

// For returns the fit that was offered for these types.
func For[Options, Result any]() Fit[Options, Result] {
	return fits[(*Fit[Options, Result])(nil)].(Fit[Options, Result])
}
