// Package kpca finds principal components in the feature space of a kernel
// (Schölkopf, Smola and Müller, 1998), which can follow data that curves.
//
// With K the kernel's values for all pairs of the n rows and H = I - 11ᵀ/n, a fit
// is the largest eigenvalues λ of H K H, each within the tolerance. The scores of
// those rows are the eigenvectors times √λ. K is held if it fits in memory, and
// otherwise computed anew, in blocks, for each product of the solver.
package kpca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

// Kernel names a function of two rows x and y.
type Kernel string

// The kernels.
const (
	RBF     Kernel = "rbf"     // exp(-γ |x - y|²)
	Poly    Kernel = "poly"    // (γ x·y + c)ᵈ
	Cosine  Kernel = "cosine"  // x·y/(|x| |y|), and 0 for a row of zeros
	Sigmoid Kernel = "sigmoid" // tanh(γ x·y + c)
	Linear  Kernel = "linear"  // x·y, which gives PCA
)

var kind = scaling.Kind{Name: "kpca", Prefix: "PC", Functions: []string{pairwise.RBF, pairwise.Poly, pairwise.Cosine, pairwise.Sigmoid, pairwise.Linear}}

// Options configure a fit. The zero value finds ten components of an RBF kernel.
type Options struct {
	// K is the number of components. A fit keeps fewer if fewer eigenvalues are positive.
	K      int
	Kernel Kernel
	// Gamma is γ. The default is 1 over the total variance of the columns, to which
	// Poly and Sigmoid add the squared means. With Scale, that is 1 over their number.
	// A file in which a few columns lead by their units has no default, but needs Scale or Gamma.
	Gamma  float64
	Degree int      // d; the default is 3
	Coef0  *float64 // c; nil for 1

	Preprocess matrix.Preprocess
	Scale      bool           // centre each column, and divide it by its standard deviation
	Missing    matrix.Missing // rows can be dropped, or gaps taken as zeros
	// Matrix, if it is "rows", says that they are the observations, though the file
	// looks like distances, or seems to have a row for each gene or taxon.
	Matrix string

	// Landmarks, if not 0, approximates K from so many random rows, by the Nyström
	// method. The error is then measured, and not held to Tol.
	Landmarks int
	// Tol is the relative error allowed in an eigenvalue. The default is 1e-6, or
	// 1e-4 for float32 and float16 data.
	Tol  float64
	Seed uint64 // for the landmarks and the solver's start

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) hasGamma() bool { return o.Kernel == RBF || o.hasCoef0() }

func (o Options) hasCoef0() bool { return o.Kernel == Poly || o.Kernel == Sigmoid }

func (o Options) check() error {
	switch err := convention.CheckChoice("Kernel", o.Kernel, RBF, Poly, Cosine, Sigmoid, Linear); {
	case err != nil:
		return err
	case !(o.Gamma >= 0) || math.IsInf(o.Gamma, 0):
		return matrix.OptionErrorf("Gamma", "%g is not a positive number", o.Gamma)
	case o.Degree < 0:
		return matrix.OptionErrorf("Degree", "%d is negative", o.Degree)
	case o.Coef0 != nil && !(math.Abs(*o.Coef0) <= math.MaxFloat64):
		return matrix.OptionErrorf("Coef0", "%g is not a finite number", *o.Coef0)
	case o.Gamma != 0 && !o.hasGamma():
		return matrix.OptionErrorf("Gamma", "the %s kernel has none", o.Kernel)
	case o.Degree != 0 && o.Kernel != Poly:
		return matrix.OptionErrorf("Degree", "the %s kernel has none; it is for Options.Kernel poly", o.Kernel)
	case o.Coef0 != nil && !o.hasCoef0():
		return matrix.OptionErrorf("Coef0", "the %s kernel has none", o.Kernel)
	}
	return nil
}

// Need returns about the least memory of a fit to such rows, beside the rows.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	schema.Stored = max(schema.Stored, stored)
	return o.shared().Need(schema, false)
}

func (o Options) shared() scaling.Options {
	p := pairwise.Problem{K: o.K, Landmarks: o.Landmarks, Tol: o.Tol, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress}
	return scaling.Options{Problem: p, Preprocess: o.Preprocess, Scale: o.Scale, Missing: o.Missing, Matrix: o.Matrix}
}

// Fit finds the kernel principal components of the rows of x. If x is a
// [matrix.Table], the model keeps its names.
func Fit(ctx context.Context, x matrix.Matrix, opts Options) (*Model, error) {
	return FitStream(ctx, matrix.TableOf(x).Stream(), opts)
}

// FitStream is [Fit] for a stream of rows without weights, which it holds in float64:
// as sparse rows if nearly all their values are 0, and otherwise as dense ones.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	opts.Kernel = cmp.Or(opts.Kernel, RBF)
	shared := opts.shared()
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err = cmp.Or(opts.check(), shared.Check(), err); err != nil {
		return nil, err
	}
	rows, err := scaling.ReadRows(ctx, kind, data, string(opts.Kernel), shared)
	if err != nil {
		return nil, err
	}
	usual := 1 / cmp.Or(rows.MeanSquare(), 1)
	if opts.hasGamma() && opts.Gamma == 0 {
		if err := rows.CheckUnits(fmt.Sprintf("Options.Gamma %.4g", usual)); err != nil {
			return nil, err
		}
	}
	if opts.hasGamma() {
		rows.Gamma = cmp.Or(opts.Gamma, usual)
	}
	if opts.hasCoef0() {
		rows.Coef0 = *cmp.Or(opts.Coef0, new(1.0))
	}
	if opts.Kernel == Poly {
		rows.Degree = cmp.Or(opts.Degree, 3)
	}
	var sample likeness
	m, err := rows.Fit(ctx, sample.add)
	misfit := sample.judge(opts, rows.Gamma, usual)
	if misfit != nil && opts.Gamma != 0 && errors.As(err, new(*matrix.AccuracyError)) {
		return nil, &matrix.OptionError{Option: "Gamma", Problem: misfit[0].Text}
	}
	if err != nil {
		return nil, err
	}
	m.Add(misfit...)
	return &Model{m}, nil
}
