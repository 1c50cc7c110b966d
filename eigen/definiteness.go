package eigen

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
)

// Definiteness says which signs the eigenvalues of a symmetric matrix have. A
// value within its error counts as zero. So does one within the rounding of the
// entries, if it is negligible beside the largest value that was returned.
type Definiteness string

// The kinds. A matrix of zeros is PositiveSemidefinite.
const (
	// Undetermined is for a matrix that is not symmetric, or of which too few
	// values were found to tell.
	Undetermined         Definiteness = ""
	PositiveDefinite     Definiteness = "positive definite"
	PositiveSemidefinite Definiteness = "positive semi-definite"
	Indefinite           Definiteness = "indefinite"
	NegativeSemidefinite Definiteness = "negative semi-definite"
	NegativeDefinite     Definiteness = "negative definite"
)

// classify judges by the values that were found, and by the diagonal, whose
// entries lie between the extreme values.
func (p *problem) classify(found *pairs) Definiteness {
	values, complete := found.values, p.K == p.n
	if found.spectrum != nil {
		values, complete = found.spectrum, true
	}
	high, low := values[0], values[len(values)-1]
	var entries float64 // what the rounding of the entries can do
	if complete {
		entries = min(blas.Norm(values), math.MaxFloat64) * p.element.Epsilon()
	}
	for i := 0; p.a != nil && !complete && i < p.n; i++ {
		x := p.a.At(i, i)
		high, low, entries = max(high, x), min(low, x), math.Hypot(entries, p.element.Epsilon()*x)
	}
	// An iterative solver's error is relative, so that of a large value says
	// nothing of a small one's.
	nearest := 0
	for i, v := range found.values {
		if math.Abs(v) < math.Abs(found.values[nearest]) {
			nearest = i
		}
	}
	// A value that shows beside the others is no zero. If the rounding of the entries
	// may have given it its sign, it still does not make the matrix indefinite.
	shown := max(found.values[0], -found.values[len(found.values)-1])
	slack, sure := found.errors[nearest]+min(entries, p.Tol*shown), found.errors[nearest]+entries
	lowest, highest := complete || p.Which == Smallest, complete || p.Which == Largest
	switch {
	case high > sure && low < -sure:
		return Indefinite
	case lowest && low > slack:
		return PositiveDefinite
	case lowest && low >= -slack:
		return PositiveSemidefinite
	case highest && high < -slack:
		return NegativeDefinite
	case highest && high <= slack && low < -slack:
		return NegativeSemidefinite
	}
	return Undetermined
}
