// Package shift finds a few eigenpairs of a sparse symmetric matrix A by iterating
// with (A - σI)⁻¹, whose dominant values are those of A near σ. It moves σ toward
// values that converge slowly, and counts by inertia to prove that it missed none
// (Grimes, Lewis and Simon, "A shifted block Lanczos algorithm for solving sparse
// symmetric generalized eigenproblems", 1994).
package shift

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/shift/ldl"
	"github.com/eckart-go/eckart/matrix"
)

const eps = convention.Eps

// Which says which eigenvalues are wanted.
type Which int

// The choices.
const (
	Largest Which = iota
	Smallest
	Magnitude
	Nearest // to Options.Near
)

// Options says what to find. K is from 1 to the size, and Tol is above 0.
type Options struct {
	K         int
	Which     Which
	Near, Tol float64
	Seed      uint64
	Threads   int
	// Needed says that no other solver can take over, so that a refusal for lack of
	// memory is worth the time that it takes to name a figure that is enough.
	Needed   bool
	Progress matrix.Progress
}

// Result holds k values, in descending order, and their vectors as rows.
type Result struct {
	Values, Errors []float64
	Vectors        *matrix.Dense[float64]
	Tied           bool // a value that was left out is as good as the last
}

// Solver is a matrix that has been analysed.
type Solver struct {
	Options
	a        *matrix.CSR[float64] // times 2^-exponent, as are all values here
	exponent int
	plan     *ldl.Plan

	low, high     float64 // Gershgorin's bounds on the values
	norm, typical float64 // the largest absolute sum of a row, and their geometric mean
	// Whether the diagonal allows the matrix to be positive or negative semi-definite.
	positive, negative bool
}

// Memory returns the bytes for k pairs of a matrix, beside its factor.
func Memory(n, stored, k int) float64 {
	return ldl.Memory(n, stored) + heldMemory(n, k) + roundMemory(n, k)
}

// heldMemory is the pairs that have converged, and the blocks of a refined solution.
func heldMemory(n, k int) float64 { return 8 * float64(n) * float64(k+1+3*ldl.Width) }

// roundMemory is the least Krylov basis, or else the copies for a Rayleigh-Ritz step.
func roundMemory(n, k int) float64 {
	size := min(2*k+7*ldl.Width, n)
	return 8*float64(n)*float64(max(5*k+2, 2*k+7*ldl.Width)) + 2*dense.EigenMemory(size, size)
}

// New analyses a, which it scales in place, and refuses a factor that will not fit in
// memory. An entry must be stored if its mirror image is.
func New(ctx context.Context, a *matrix.CSR[float64], opts Options) (*Solver, error) {
	s := &Solver{Options: opts, a: a}
	inner := run.Begin(ctx, 0)
	err := run.Take(inner, "the vectors of shift-and-invert", heldMemory(a.Rows, s.K)+roundMemory(a.Rows, s.K))
	if err == nil {
		s.measure()
		s.plan, err = ldl.NewPlan(inner, s.Threads, a, s.Needed)
	}
	if run.End(inner); err != nil {
		return nil, err
	}
	return s, run.Take(ctx, "the sparse factor", ldl.Memory(a.Rows, len(a.Values)))
}

// measure scales the matrix so that its largest entry is about 1, and bounds its values.
func (s *Solver) measure() {
	var largest float64
	for _, x := range s.a.Values {
		largest = max(largest, math.Abs(x))
	}
	_, s.exponent = math.Frexp(largest)
	s.exponent = max(s.exponent, -1000)
	unit := math.Ldexp(1, -s.exponent)
	s.low, s.high, s.positive, s.negative = math.Inf(1), math.Inf(-1), true, true
	var powers, rows int
	for i := range s.a.Rows {
		var diagonal, sum float64
		columns, values := s.a.Row(i)
		for t := range values {
			values[t] *= unit
			if sum += math.Abs(values[t]); int(columns[t]) == i {
				diagonal = values[t]
			}
		}
		radius := sum*(1+float64(len(values))*eps) - math.Abs(diagonal)
		s.low, s.high, s.norm = min(s.low, diagonal-radius), max(s.high, diagonal+radius), max(s.norm, sum)
		if sum > 0 {
			powers, rows = powers+math.Ilogb(sum), rows+1
			s.positive, s.negative = s.positive && diagonal > 0, s.negative && diagonal < 0
		}
	}
	const least = -100 // keeps the inverse in range
	if s.typical = math.Ldexp(1, least); rows > 0 {
		s.typical = math.Ldexp(1, max(powers/rows, least))
	}
	switch s.Near *= unit; {
	case s.Which != Nearest:
		s.Near = 0
	case s.Near <= s.low:
		s.Which, s.Near = Smallest, 0
	case s.Near >= s.high:
		s.Which, s.Near = Largest, 0
	}
}

// Steps returns about how many steps of plain iteration take as long as Solve.
func (s *Solver) Steps() int {
	const factors = 3
	// In nanoseconds, as measured on grids. Only their ratios matter.
	step := float64(s.a.Rows)*float64(60+s.K) + 3*float64(len(s.a.Values))
	factor, solve := 20*s.plan.Entries+s.plan.Flops/40, 4*s.plan.Entries
	return int(min((factors*factor+float64(12+s.K/3)*(step+solve))/step, math.MaxInt32))
}

// Solve finds the pairs.
func (s *Solver) Solve(ctx context.Context) (*Result, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, "the sparse factor", s.plan.Bytes+heldMemory(s.a.Rows, s.K)); err != nil {
		return nil, err
	}
	found, tied, err := newSearch(s).run(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(x, y pair) int { return cmp.Compare(y.value, x.value) })
	r := &Result{Vectors: stack(s.a.Rows, found, 0), Tied: tied}
	// An error counts as rounding up to that of the sums in a large factor.
	rounding := (1024 + 32*math.Sqrt(float64(s.a.Rows))) * eps * max(s.norm, s.typical)
	for _, p := range found {
		if !(p.error <= max(s.Tol*math.Abs(p.value), rounding)) {
			return nil, s.failure(p.error / math.Abs(p.value))
		}
		value := math.Ldexp(p.value, s.exponent)
		if math.IsInf(value, 0) {
			return nil, &matrix.ShapeError{Problem: "an eigenvalue is beyond the range of float64; scale the matrix down"}
		}
		r.Values, r.Errors = append(r.Values, value), append(r.Errors, math.Ldexp(min(p.error, 2*s.norm), s.exponent))
	}
	return r, nil
}

func (s *Solver) failure(reached float64) error {
	return &matrix.AccuracyError{
		Solver: matrix.SolverShiftInvert, Tolerance: s.Tol, Reached: min(reached, 1),
		Advice: "the factor is too inexact near these values; change Options.K, or loosen Options.Tol",
	}
}

// distance is the less for the values that are wanted more.
func (s *Solver) distance(value float64) float64 {
	switch s.Which {
	case Smallest:
		return value
	case Largest:
		return -value
	case Magnitude:
		return -math.Abs(value)
	}
	return math.Abs(value - s.Near)
}
