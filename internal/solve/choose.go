package solve

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/matrix"
)

// situation is what the choice of an engine depends on.
type situation struct {
	rows, cols int // rows is 0 if it is unknown, and then above cols
	stored     int
	sparse     bool
	element    matrix.Element

	k       int  // 0 if the values decide
	share   bool // they decide by a share, not by the rank
	left    bool
	tail    bool // the power sums of the discarded values are wanted
	stable  bool // the decomposition must be backward stable
	narrow  bool // a sample may find that float32 products will do
	gram    bool // AᵀA is wanted anyway
	rewinds bool
	// inMemory says that the rows are held anyway, so that an engine which needs
	// them all costs no memory.
	inMemory bool
	onDisk   bool // the rows are too large for memory
	remote   bool // the rows are on a cluster

	fits  func(matrix.Solver) bool // whether an engine can run in the memory
	tried []matrix.Solver          // engines that missed the tolerance
}

// Rates in operations a second on two cores. Only their ratios matter. They are
// a compromise: processors differ fivefold in arithmetic per byte of memory read.
const (
	scatterRate = 150e9 // float64 rank-k updates; float32 is twice, 8-bit four times as fast
	qrRate      = 90e9  // blocked Householder QR
	reduceRate  = 45e9  // reductions to condensed form, which wait on memory
	copyRate    = 1.5e9 // entries converted or copied
	pairRate    = 2.5e9 // products of two sparse entries
	sortRate    = 0.2e9 // sparse entries arranged for those
)

// A tall stream of up to onePassCols columns is never brought into memory for
// the Krylov engine, which could save little there.
const onePassCols = 1024

// Up to sparsePassCols columns, sparse rows that are not in memory cost the Krylov
// engine as much as if they stayed on disk. One pass then wins unless few values
// are wanted of few rows, and its time does not depend on how they fall.
const sparsePassCols = 4096

// On a cluster, up to these numbers of columns, one pass that brings back a
// square matrix costs less than the ten or more passes of the Krylov engine.
// Sparse rows are far cheaper to read again.
const remoteDenseCols, remoteSparseCols = 4096, 512

// choose returns the engine of least estimated cost among those that suit the
// situation. If none has the memory it returns one whose refusal gives the size;
// if all were tried, matrix.SolverAuto.
func choose(s situation) matrix.Solver {
	best, bestCost := matrix.SolverAuto, math.Inf(1)
	for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR, matrix.SolverDense, matrix.SolverKrylov} {
		if slices.Contains(s.tried, solver) || !s.suits(solver) {
			continue
		}
		cost := s.cost(solver)
		if !s.fits(solver) {
			cost *= 1e30
		}
		if cost < bestCost {
			best, bestCost = solver, cost
		}
	}
	return best
}

// breakEven plans the search for a share, whose number of values is unknown. The
// Krylov engine is to try for up to k values, if k is not 0, and then leave it to
// the other engine. If that is matrix.SolverAuto, there is nothing to plan.
func (s situation) breakEven() (k int, other matrix.Solver) {
	const fewest = 16 // values that are worth a try
	if !s.share || s.remote || !s.rewinds || !s.suits(matrix.SolverKrylov) {
		return 0, matrix.SolverAuto
	}
	s.share, s.tried = false, []matrix.Solver{matrix.SolverKrylov}
	for s.k = fewest; s.k < min(s.rows, s.cols); k, s.k = s.k, s.k+s.k/4 {
		// Only values that fall slowly need many, and they converge slowly too.
		if other = choose(s); other != matrix.SolverAuto && s.fits(other) && 2*s.cost(matrix.SolverKrylov) > s.cost(other) {
			// A sample of dense rows in memory ends a hopeless try at once, so it risks little.
			if k == 0 && !s.sparse && !s.onDisk && s.cost(matrix.SolverKrylov) < s.cost(other) {
				k = fewest
			}
			return k, other
		}
	}
	return 0, matrix.SolverAuto
}

func (s situation) suits(solver matrix.Solver) bool {
	tall := s.rows == 0 || s.rows >= s.cols
	switch solver {
	case matrix.SolverCovariance:
		return tall && s.rewinds && !s.stable // without a second chance, start on the safe engine
	case matrix.SolverQR:
		return tall && !s.left
	case matrix.SolverDense:
		return s.rows > 0 && !s.sparse
	}
	streams := tall && s.cols <= onePassCols && !s.inMemory && !s.left
	return s.remote || s.rows > 0 && (s.sparse || !s.stable && (s.k > 0 || s.share) && (!streams || !s.fits(matrix.SolverCovariance)))
}

// cost estimates an engine's time in seconds.
func (s situation) cost(solver matrix.Solver) float64 {
	m, n := float64(s.rows), float64(s.cols)
	if s.rows == 0 {
		m = 100 * n
	}
	small, large := min(m, n), max(m, n)
	k := float64(s.likelyK(int(small)))
	vectors := 4 * small * small * k / scatterRate
	svd := 8.0/3*small*small*small/reduceRate + 2*vectors
	switch solver {
	case matrix.SolverCovariance:
		rate, eigen := scatterRate, 4.0/3*n*n*n/reduceRate+vectors
		switch stored := float64(s.stored); {
		case s.sparse && !s.remote: // with a sweep over the total for every half million entries
			return min(stored*stored/m/2/pairRate, m*n*n/rate) + stored/sortRate + stored/1e6*n*n/copyRate + eigen
		case s.sparse:
		case s.element == matrix.Uint8 || s.element == matrix.Int8:
			rate *= 4
		case s.element != matrix.Float64:
			rate *= 2
		case s.narrow:
			rate *= 1.5 // twice, on the data that allows it
		}
		return m*n*n/rate + m*n/copyRate/2 + eigen
	case matrix.SolverQR:
		return 2*m*n*n/qrRate + m*n/copyRate + svd
	case matrix.SolverDense:
		copies := 2.0
		if m < n { // the rows are too long for the caches, so each panel waits on memory
			copies = 6
		}
		return 2*(large-small)*small*small/qrRate + copies*m*n/copyRate + svd + 4*(large-small)*small*k/qrRate
	}
	if s.remote { // the passes cost all the time, and the number of rows is unknown
		if s.cols > remoteDenseCols || s.sparse && s.cols > remoteSparseCols {
			return math.SmallestNonzeroFloat64
		}
		return 1e20
	}
	cost := krylov.Cost(s.rows, s.cols, s.stored, int(k))
	if s.tail { // two products, and some copies of the probes
		cost += float64(tailProbes(s.stored, s.cols, int(k))) * (8*float64(s.stored)/qrRate + 6*n/copyRate)
	}
	if s.onDisk || s.sparse && !s.inMemory && s.cols <= sparsePassCols {
		cost *= 5 // every product reads the file
	}
	if s.gram {
		cost += m * n * n / scatterRate
	}
	if slices.Contains(s.tried, matrix.SolverCovariance) {
		cost *= 3 // the values are far apart, which takes several stages
	}
	return cost
}

// likelyK returns how many of size values will be kept. For a share it is a
// guess: spectra that are worth cutting fall fast.
func (s situation) likelyK(size int) int {
	switch {
	case s.share && s.sparse:
		return min(size, 4*DefaultK)
	case s.share:
		return min(size, max(DefaultK, size/10))
	case s.k == 0:
		return size
	}
	return s.k
}
