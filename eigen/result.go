package eigen

import (
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// Result holds k eigenpairs of an n × n matrix. It never changes, and is safe
// for concurrent use. Methods that return a slice return a copy; the matrices
// are the result's own, which the caller must not write to.
type Result struct {
	n, threads           int
	values, imag, errors []float64
	vectors, vectorsImag transposed
	symmetric            bool
	asymmetry            float64
	definiteness         Definiteness
	distribution         []float64
	solver               matrix.Solver
	remarks              []matrix.Remark
}

// transposed puts off the transposition of vectors until someone asks for them.
type transposed struct {
	once    sync.Once
	vectors *matrix.Dense[float64] // as rows until then
}

func (c *transposed) get(threads int) *matrix.Dense[float64] {
	c.once.Do(func() {
		if c.vectors != nil {
			c.vectors = dense.TransposeOwn(threads, c.vectors)
		}
	})
	return c.vectors
}

// K returns the number of pairs.
func (r *Result) K() int { return len(r.values) }

// Dims returns the shape of the matrix that was decomposed.
func (r *Result) Dims() (rows, cols int) { return r.n, r.n }

// Eigenvalues returns the real parts of the k values, in descending order
// whichever were asked for. Of a complex pair, the value with the positive
// imaginary part comes first.
func (r *Result) Eigenvalues() []float64 { return append([]float64{}, r.values...) }

// EigenvaluesImag returns their imaginary parts.
func (r *Result) EigenvaluesImag() []float64 {
	parts := make([]float64, len(r.values))
	copy(parts, r.imag)
	return parts
}

// ErrorEstimates returns a realistic absolute error for each value.
func (r *Result) ErrorEstimates() []float64 { return append([]float64{}, r.errors...) }

// Vectors returns the real parts of the eigenvectors as the columns of an n × k
// matrix, or nil under NoVectors. Each vector has unit length, and those of a
// symmetric matrix are orthogonal. The entry of a complex vector that the sign
// rule picks is made real and positive.
func (r *Result) Vectors() *matrix.Dense[float64] { return r.vectors.get(r.threads) }

// VectorsImag returns their imaginary parts, or nil if all k values are real.
func (r *Result) VectorsImag() *matrix.Dense[float64] { return r.vectorsImag.get(r.threads) }

// Symmetric reports whether the matrix was taken as symmetric.
func (r *Result) Symmetric() bool { return r.symmetric }

// Asymmetry returns the largest difference between an entry and its mirror image
// that was averaged away to make the matrix symmetric.
func (r *Result) Asymmetry() float64 { return r.asymmetry }

// Definiteness returns the kind of a symmetric matrix.
func (r *Result) Definiteness() Definiteness { return r.definiteness }

// Distribution returns the stationary distribution of a stochastic matrix, one
// whose columns are probabilities that sum to 1: the vector of the value 1,
// scaled to sum to 1. It is nil for any other matrix, if that vector was not
// computed, if it is not the only one, or if a warning says that it is uncertain.
func (r *Result) Distribution() []float64 { return slices.Clone(r.distribution) }

// Solver returns the engine that produced the result.
func (r *Result) Solver() matrix.Solver { return r.solver }

// Remarks returns what the caller should know about the decomposition.
func (r *Result) Remarks() []matrix.Remark { return slices.Clone(r.remarks) }
