package matrix

// Solver names an engine. Every engine meets the same tolerance or fails.
type Solver string

// The engines.
const (
	SolverAuto       Solver = ""           // the cheapest that is accurate enough
	SolverCovariance Solver = "covariance" // tall data in one pass; squares the condition number
	SolverQR         Solver = "qr"         // tall data in one pass, however ill-conditioned
	SolverKrylov     Solver = "krylov"     // the top k of wide, square or sparse data
	SolverDense      Solver = "dense"      // all of a matrix in memory
	SolverPower      Solver = "power"      // power iteration with deflation
	// SolverShiftInvert finds some eigenvalues of a sparse symmetric matrix, with a factor of it.
	SolverShiftInvert Solver = "shift-invert"
)

// Sign is the rule that settles which of v and -v is reported.
type Sign int

const (
	// SignLargest makes the entry of largest size positive; of entries that
	// tie within the tolerance, the first.
	SignLargest Sign = iota
	// SignFirst makes the first nonzero entry positive.
	SignFirst
)

// Progress receives reports on long work: done of total steps of a stage, with
// total 0 if it is unknown. It is not called concurrently.
type Progress func(stage string, done, total int)

// Report calls p, unless it is nil.
func (p Progress) Report(stage string, done, total int) {
	if p != nil {
		p(stage, done, total)
	}
}

// Norm names a way to bring rows to a common size.
type Norm string

// The row normalizations. A row of zeros stays as it is.
const (
	NormNone  Norm = ""
	NormL2    Norm = "l2"    // Euclidean length 1
	NormTotal Norm = "total" // sum 10,000, as is usual for counts of genes
)

// Preprocess selects steps that change each row before a fit. They keep zeros
// zero, are stored in the model, and are applied again to new rows, always in
// the order NormTotal, Log1p, TFIDF, NormL2.
type Preprocess struct {
	Normalize Norm
	// Log1p replaces x by ln(1 + x).
	Log1p bool
	// TFIDF multiplies a column by 1 + ln((1 + n)/(1 + d)), where d of the n
	// rows of the fit are not zero in it.
	TFIDF bool
}
