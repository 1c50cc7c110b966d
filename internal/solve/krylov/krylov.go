// Package krylov finds a few singular triplets or eigenpairs of an operator, by
// block Lanczos with full reorthogonalization and thick restarts (Zhou and
// Saad, "Block Krylov-Schur method for large symmetric eigenvalue problems",
// 2008). It stops on residuals, and estimates the error of every value. A large
// SVD iterates in float32, and takes its values and residuals from one product
// in float64.
package krylov

import (
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Options says what to find, and what may be used to find it.
type Options struct {
	K int
	// If K is 0, SVD finds the fewest values whose squares reach Share times
	// the square of Norm, the operator's Frobenius norm.
	Share, Norm float64
	// If MostK is not 0, the search for a share ends with a [*TooManyError] as
	// soon as it is plain, or a sample makes it likely, that more values are needed.
	MostK int
	// Each value is within Tol of the true one, relatively, or within rounding
	// of the largest; each residual is at most Tol times the largest value.
	// The default is 1e-6.
	Tol     float64
	Seed    uint64
	Threads int
	// Left asks SVD for the left vectors too. Without it, a
	// [matrix.GramOperator] with more rows than columns is asked for MulGram
	// alone, and nothing as long as a column is allocated.
	Left bool
	// FewPasses says that a product is a pass over a disk or a cluster, whose
	// cost depends little on the number of vectors.
	FewPasses bool
	// If MostSteps is not 0, [Eigen] fails as soon as it foresees more products than that.
	MostSteps int
	Progress  func(products int, converged, wanted int)
}

// Result holds k values, in descending order, and their vectors as rows.
type Result struct {
	Values, Errors []float64
	Right          *matrix.Dense[float64] // k × cols
	Left           *matrix.Dense[float64] // k × rows, or nil
	// Next is the first value that was left out, or 0 if there is none. Its
	// error may exceed the tolerance.
	Next, NextError float64
	// Tail estimates Σ s, Σ s² and Σ s³ up to a common factor, where s is the square
	// of a value that was left out over that of the first. It is as good as from
	// [sweep.Width] random probes, or else zero.
	Tail     [3]float64
	Products int // with a block of vectors
}

// TooManyError reports that a share needs more than [Options.MostK] values.
type TooManyError struct {
	K int // the fewest that it is likely to need
}

func (e *TooManyError) Error() string { return fmt.Sprintf("the share needs at least %d values", e.K) }

// Operator is an operator that multiplies vectors stored as rows, and knows
// its costs. A [*sweep.Operator] is one; others are adapted.
type Operator interface {
	Apply(ctx context.Context, p sweep.Product, dst, x *matrix.Dense[float64]) error
	Stored() int
	Workspace(width int) float64
}

// tunable is an operator that can trade memory and precision for speed.
type tunable interface {
	Prepare(ctx context.Context, products int, spare float64) error
	Rough(ctx context.Context, p sweep.Product, products int, spare float64) (sweep.Rough, error)
	Sample(rows, cols int) *matrix.Dense[float64]
	Shed() bool
}

var _ tunable = (*sweep.Operator)(nil)

func (opts *Options) check(a matrix.Operator) error {
	if a == nil {
		return &matrix.ShapeError{Problem: "the operator is nil"}
	}
	rows, cols := a.Dims()
	if rows <= 0 || cols <= 0 {
		return matrix.ShapeErrorf("a %d × %d operator has no values", rows, cols)
	}
	if err := convention.CheckK(opts.K, rows, cols); err != nil {
		return err
	}
	if err := convention.CheckShare("Share", opts.Share); err != nil {
		return err
	}
	if opts.K == 0 && (opts.Share == 0 || !(opts.Norm >= 0) || !finite(opts.Norm)) {
		return &matrix.OptionError{Option: "K", Problem: "give a number of values, or a share and the finite norm that it is a share of"}
	}
	err := convention.CheckTolerance("Tol", opts.Tol)
	opts.Tol = convention.Tolerance(opts.Tol, matrix.Float64)
	return err
}
