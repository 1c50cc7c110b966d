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

// Variability names a way to rank columns by how much they vary.
type Variability string

// The rankings.
const (
	ByVariance Variability = "variance" // the default
	// ByDispersion is Seurat's ranking of genes: ln(variance/mean) before the
	// logarithm, standardized among the genes of like mean.
	ByDispersion Variability = "dispersion"
)

// Values says what the numbers are, to steps that are for counts. By default such
// steps stop, with an [*AmbiguityError], at numbers that are plainly logarithms.
type Values string

// The answers to that stop.
const (
	ValuesCounts Values = "counts" // go on
	ValuesLogged Values = "logged" // leave out NormTotal and Log1p
)

// Preprocess selects steps that change the rows before a fit. They are stored in
// the model and applied again to new rows, always in the order of these fields,
// but that NormL2 follows TFIDF. A zero turns a step off. Only a PCA takes them
// all; other methods take Normalize, Hellinger, Log1p and TFIDF.
type Preprocess struct {
	// MinGenes keeps the rows, or cells, that are not zero in so many columns. A
	// row that this or another filter leaves out has NaN scores.
	MinGenes int
	// MinCells keeps the columns, or genes, that are not zero in so many of those
	// rows. The others count towards nothing that follows.
	MinCells int
	// MaxGenes keeps the cells that have fewer genes than this.
	MaxGenes int
	// MaxMito keeps the cells that have under this share of their counts in genes
	// whose names start with MT-, mt- or mt:.
	MaxMito float64

	Normalize Norm
	// Hellinger replaces x by the root of its share of the row's total.
	Hellinger bool
	// CLR replaces x by ln(x + Pseudocount), less the row's mean of that. If there
	// are zeros, the Pseudocount of whole numbers is 1 by default.
	CLR         bool
	Pseudocount float64
	// VST divides a sample's counts by their median ratio to the genes' geometric
	// means, and stabilizes their variance on a scale of log₂, as DESeq2 does.
	VST bool
	// Log1p replaces x by ln(1 + x).
	Log1p bool

	// TopVariable keeps so many columns, those that vary most by VariableBy.
	TopVariable int
	VariableBy  Variability
	// TFIDF multiplies a column by 1 + ln((1 + n)/(1 + d)), where d of the n
	// rows of the fit are not zero in it.
	TFIDF bool
	// Clip holds each column within so many standard deviations of its mean. If
	// the fit scales, it does so by those deviations, from before the clipping.
	Clip float64

	Values Values
}
