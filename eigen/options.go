package eigen

import (
	"cmp"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Which says which K eigenvalues are wanted.
type Which string

// Complex values count by their real parts, except under Magnitude and Nearest.
const (
	Largest   Which = "largest"   // the highest; the default
	Smallest  Which = "smallest"  // the lowest, which may be negative
	Magnitude Which = "magnitude" // the furthest from zero
	Nearest   Which = "nearest"   // the nearest to Options.Near
)

// Symmetry says whether a matrix is to be taken as symmetric.
type Symmetry string

// The choices.
const (
	// SymmetryAuto takes a matrix as symmetric if it is so up to the rounding
	// of its entries, binary or decimal.
	SymmetryAuto Symmetry = ""
	// SymmetryYes takes the symmetric part, (A + Aᵀ)/2, of any matrix.
	SymmetryYes Symmetry = "yes"
	// SymmetryNo takes the entries as exact.
	SymmetryNo Symmetry = "no"
	// SymmetryRequired is SymmetryAuto, but refuses a matrix that is not symmetric.
	SymmetryRequired Symmetry = "required"
)

// Options configure a decomposition. The zero value asks for every pair.
type Options struct {
	K         int // how many pairs; 0 for all
	Which     Which
	Near      float64 // the target of Nearest, which any Near but 0 implies
	NoVectors bool    // find the values alone, which saves time and memory
	Symmetry  Symmetry
	Sign      matrix.Sign

	// Tol is the relative error allowed in an eigenvalue by the iterative
	// solvers. The default is 1e-6, or 1e-4 for float32 and float16 data.
	Tol float64
	// Solver is the dense one, the Krylov one or shift-and-invert for some pairs
	// of a symmetric matrix, or power iteration. By default the cheapest is chosen.
	// One that misses the tolerance hands over to another, with a warning.
	Solver matrix.Solver
	Seed   uint64 // for the iterative solvers' starts

	// These three are for power iteration alone.
	Start    []float64  // the first vector; nil for all ones
	MaxSteps int        // the most steps toward one pair; 0 for 10,000
	Trace    func(Step) // is told of each step

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

// Step is the state of power iteration after a product with the matrix.
type Step struct {
	// Run counts the starting vectors from 1. Number counts the run's steps,
	// and is 0 for its start.
	Run, Number int
	Vector      []float64 // x, of unit length
	// Value is xᵀAx, and Residual is ‖Ax - Value x‖, for the matrix without
	// the pairs that were deflated before.
	Value, Residual float64
	Remark          string // how x came about, if not by a plain step
	Deflated        bool   // the pair has converged, and is removed from the matrix
}

// check reports an option that is wrong whatever the matrix.
func (o Options) check() error {
	err := cmp.Or(
		convention.CheckChoice("Which", o.Which, Largest, Smallest, Magnitude, Nearest),
		convention.CheckChoice("Symmetry", o.Symmetry, SymmetryYes, SymmetryNo, SymmetryRequired),
		convention.CheckChoice("Solver", o.Solver, matrix.SolverDense, matrix.SolverKrylov, matrix.SolverShiftInvert, matrix.SolverPower),
		convention.CheckTolerance("Tol", o.Tol), convention.CheckSign(o.Sign),
	)
	const onlyPower = "only the power solver takes it"
	switch power := o.Solver == matrix.SolverPower; {
	case err != nil:
		return err
	case math.IsNaN(o.Near) || math.IsInf(o.Near, 0):
		return matrix.OptionErrorf("Near", "%g is not a finite number", o.Near)
	case o.Near != 0 && o.which() != Nearest:
		return matrix.OptionErrorf("Near", "it asks for other values than Options.Which %s does; leave one out", o.Which)
	case power && o.which() == Nearest:
		return &matrix.OptionError{Option: "Solver", Problem: "power iteration finds only the ends of the spectrum; leave the solver out"}
	case o.MaxSteps < 0:
		return matrix.OptionErrorf("MaxSteps", "%d is negative", o.MaxSteps)
	case !power && o.Start != nil:
		return &matrix.OptionError{Option: "Start", Problem: onlyPower}
	case !power && o.MaxSteps > 0:
		return &matrix.OptionError{Option: "MaxSteps", Problem: onlyPower}
	case !power && o.Trace != nil:
		return &matrix.OptionError{Option: "Trace", Problem: onlyPower}
	case o.Start != nil && !(blas.Norm(o.Start) > 0 && blas.Norm(o.Start) <= math.MaxFloat64):
		return &matrix.OptionError{Option: "Start", Problem: "its entries must be finite, and not all zero"}
	}
	return nil
}

// checkShape reports a shape that is not square, or that the options do not suit.
func (o Options) checkShape(rows, cols int) error {
	if rows != cols || rows < 0 {
		return matrix.ShapeErrorf(
			"only a square matrix has eigenvalues, and this one is %d × %d; the SVD and PCA take any shape", rows, cols)
	}
	if o.Start != nil && len(o.Start) != cols {
		return matrix.OptionErrorf("Start", "it has %d entries, but the matrix is %d × %d", len(o.Start), rows, cols)
	}
	return convention.CheckK(o.K, rows, cols)
}

// which returns Which, or its default.
func (o Options) which() Which {
	if o.Near != 0 {
		return cmp.Or(o.Which, Nearest)
	}
	return cmp.Or(o.Which, Largest)
}

// merit is the larger for the values that are wanted more.
func (o *Options) merit(re, im float64) float64 {
	switch o.Which {
	case Nearest:
		return -math.Hypot(re-o.Near, im)
	case Smallest:
		return -re
	case Magnitude:
		return math.Hypot(re, im)
	}
	return re
}
