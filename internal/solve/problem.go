// Package solve finds the leading singular values and vectors of a data set's
// rows, perhaps weighted, centred and scaled. It chooses among the covariance,
// QR, Krylov and dense engines, hands over when one cannot reach the tolerance,
// and applies the conventions on k, rank and signs. The packages pca and svd
// are two views of it.
package solve

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const eps = convention.Eps

// Problem asks for the SVD of A = diag(√w)(X - 1 meanᵀ)diag(1/scale).
type Problem struct {
	Center, Scale bool
	// Statistical says that the rows are a sample, so that there must be two,
	// their weights must suit DDOF, and constant columns deserve a warning.
	Statistical bool
	DDOF        float64

	K           int
	Share       float64
	ShareOption string // what the caller calls Share
	All         bool   // keep the numerical rank whatever the size
	Full        bool   // keep every value, and complete the vectors to square matrices

	Tol, RankTol float64
	Solver       matrix.Solver
	Sign         matrix.Sign
	Missing      Missing

	Left       bool // also the left vectors; only without centring and scaling
	ValuesOnly bool // the caller needs no vectors
	Tail       bool // also the power sums of the discarded values
	Covariance bool // also AᵀA

	Seed     uint64
	Threads  int
	Progress matrix.Progress
}

// Check reports an option that is wrong whatever the data.
func (p Problem) Check() error {
	switch {
	case p.K < 0:
		return matrix.OptionErrorf("K", "%d is out of range; give 1 or more", p.K)
	case p.K > 0 && p.Share != 0:
		return &matrix.OptionError{Option: p.ShareOption, Problem: "it chooses the number of components, which is already given; use one of the two"}
	}
	return cmp.Or(
		convention.CheckShare(p.ShareOption, p.Share),
		convention.CheckTolerance("Tol", p.Tol),
		convention.CheckTolerance("RankTol", p.RankTol),
		convention.CheckSign(p.Sign),
		convention.CheckChoice("Solver", p.Solver,
			matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense, matrix.SolverPower),
	)
}

// When neither K nor Share is given, a dense matrix with a side of at most
// wholeLimit is decomposed to its numerical rank, and any other to DefaultK.
const (
	wholeLimit = 2000
	DefaultK   = 50
)

// wholeByDefault reports whether data of this kind is decomposed to its
// numerical rank when no number of components is asked for.
func wholeByDefault(sparse bool, rows, cols int) bool {
	return !sparse && min(rows, cols) <= wholeLimit
}

// fixedK returns the number of values to compute, or 0 if the values decide.
func (p Problem) fixedK(sparse bool, rows, cols int) int {
	if p.K > 0 || p.Share > 0 || p.All || p.Full || wholeByDefault(sparse, rows, cols) {
		return p.K
	}
	return min(DefaultK, rows, cols)
}

// checkSize reports data that is too small for the problem.
func (p Problem) checkSize(rows, cols int, count float64) error {
	var problem string
	switch {
	case rows == 0:
		problem = "the data has no rows"
	case p.Statistical && rows == 1:
		problem = "the data has one row, and variances need at least two; if the observations are in columns, transpose it"
	case p.Statistical:
		return cmp.Or(convention.CheckWeights(count, p.DDOF), convention.CheckK(p.K, rows, cols))
	default:
		return convention.CheckK(p.K, rows, cols)
	}
	return &matrix.ShapeError{Problem: problem}
}
