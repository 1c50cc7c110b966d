package eigen

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/dense/general"
	"github.com/eckart-go/eckart/internal/solve/shift"
	"github.com/eckart-go/eckart/matrix"
)

// Need returns a Memory that is enough for a matrix of a schema that stores so many
// entries. It errs on the high side; but if some pairs are wanted and no solver is
// named, it takes the matrix to be symmetric, and it can only guess at a sparse factor.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	n := schema.Cols
	switch o.K = min(cmp.Or(o.K, n), n); {
	case o.Solver == matrix.SolverPower:
		return powerMemory(n, o.K)
	case o.Solver == matrix.SolverDense, o.Solver == matrix.SolverAuto && (o.K == n || o.which() == Nearest && !schema.Sparse):
		if o.Symmetry == SymmetryYes {
			return o.denseMemory(n)
		}
		return max(o.denseMemory(n), generalMemory(n))
	case o.Solver == matrix.SolverShiftInvert, o.which() == Nearest:
		if !schema.Sparse {
			stored = n * n
		}
		return shiftMemory(n, stored, o.K) + likelyFactor(n, stored)
	}
	return solve.Memory(solve.Problem{K: o.K}, matrix.Schema{Rows: n, Cols: n}) + symmetricPartMemory(n)
}

// denseMemory holds the vectors twice, as rows and as columns.
func (o Options) denseMemory(n int) float64 {
	if o.NoVectors {
		o.K = 0
	}
	return dense.EigenMemory(n, o.K) + 8*float64(n)*float64(o.K)
}

// generalMemory is the solver's, or its vectors beside their real and imaginary
// parts as rows and as columns.
func generalMemory(n int) float64 { return max(general.Memory(n), 8*5*float64(n)*float64(n)) }

// shiftMemory is all that shift-and-invert needs but the factor.
func shiftMemory(n, stored, k int) float64 {
	return sparseMemory(n, stored) + shift.Memory(n, stored, k)
}

func sparseMemory(n, stored int) float64 { return 8*float64(n) + 12*float64(stored) }

// likelyFactor is ample for a mesh in the plane. Only an ordering can tell the true size.
func likelyFactor(n, stored int) float64 { return min(200*float64(stored), 32*float64(n)*float64(n)) }

// powerMemory is five copies of the pairs and of two more that check them, their
// small eigenproblem, and the vectors of a product.
func powerMemory(n, k int) float64 {
	return 8*float64(n)*float64(5*(k+2)+64) + dense.EigenMemory(k+2, k+2)
}

// symmetricPartMemory is the second product, and the copies that an operator of
// our own would not need.
func symmetricPartMemory(n int) float64 { return 8 * 40 * float64(n) }
