package shift

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/krylov"
	"github.com/eckart-go/eckart/internal/solve/shift/ldl"
)

// side is a direction in which values are sought: from an end of the spectrum, or
// from the middle. Every value between its start and its front has been found, so
// with the shift at the front, the dominant values of the inverse are those missing.
type side struct {
	direction    float64 // 1 for upward, or -1
	start, front float64
	before       int // the values below the start
}

// search is the state of one solution.
type search struct {
	*Solver
	sides []*side
	found []pair // those that have converged, the most wanted first

	shift  float64
	factor *ldl.Factor
	block  *vectors // for refinement

	next   float64 // the likely distance of the first value that was not found
	missed bool    // a count has shown values to be missing
	stalls int     // the rounds that achieved nothing; each makes the next more lenient
}

func newSearch(s *Solver) *search {
	up := &side{direction: 1, start: math.Inf(-1), front: math.Inf(-1)}
	down := &side{direction: -1, start: math.Inf(1), front: math.Inf(1), before: s.a.Rows}
	sides := []*side{up, down}
	switch {
	case s.Which == Smallest:
		sides = sides[:1]
	case s.Which == Largest:
		sides = sides[1:]
	case s.Which == Magnitude && s.high >= -s.low:
		slices.Reverse(sides)
	}
	return &search{Solver: s, sides: sides}
}

// run returns the K pairs, with their errors.
func (s *search) run(ctx context.Context) (found []pair, tied bool, err error) {
	const mostStalls, spareRounds = 5, 40
	if err := s.visit(ctx, s.sides[0]); err != nil {
		return nil, false, err
	}
	wanted := s.K
	for round := 0; s.stalls < mostStalls && round < spareRounds+2*s.K; round++ {
		s.Progress.Report("converging", min(len(s.found), s.K-1), s.K)
		bar, shift := s.bar(), s.shift
		before := s.within(bar)
		leading, err := s.iterate(ctx, min(wanted, s.a.Rows-len(s.found)), round)
		if err != nil {
			return nil, false, err
		}
		gained := s.within(bar) > before
		switch wanted = max(s.K-len(s.found), 1); {
		case leading.Unfinished && s.next < s.bar():
			err = s.advance(ctx, leading)
		case len(s.found) >= s.K:
			var c census
			if c, tied, err = s.prove(ctx); err == nil && c.missing == 0 {
				s.estimate(c)
				s.Progress.Report("converging", s.K, s.K)
				return s.found[:s.K], tied, nil
			} else if err == nil {
				wanted, err = min(max(c.missing, 1), s.K), s.visit(ctx, c.side)
			}
		}
		if err != nil {
			return nil, false, err
		}
		if !gained && s.shift == shift {
			s.stalls++
		}
	}
	return nil, false, s.failure(1)
}

// bar returns the distance that a new value must be under, to be better than a tie.
func (s *search) bar() float64 {
	if len(s.found) < s.K {
		return math.Inf(1)
	}
	last := s.found[s.K-1]
	return last.distance - last.residual - last.noise
}

// within counts the pairs that are nearer than a distance.
func (s *search) within(distance float64) (count int) {
	for count < len(s.found) && s.found[count].distance < distance {
		count++
	}
	return count
}

// iterate seeks more pairs at the present shift, and adds those that converge.
func (s *search) iterate(ctx context.Context, wanted, round int) (*krylov.Leading, error) {
	if s.next = math.Inf(1); wanted == 0 {
		return &krylov.Leading{}, nil
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, "the sparse factor", s.factor.Excess); err != nil {
		return nil, err
	}
	leading, err := krylov.Dominant(ctx, krylov.Transform{
		Size: s.a.Rows, Entries: int(s.plan.Entries), Multiply: s.invert,
		// One more product makes a residual r of the inverse one of r/θ² in A.
		Allowed: func(theta float64) float64 { return 0.9 * s.limit(s.shift+1/theta, 0) * theta * theta },
	}, krylov.Options{K: wanted, Seed: s.Seed + uint64(round)<<32, Threads: s.Threads, MostSteps: (24 + wanted/2) << s.stalls})
	if err != nil {
		return nil, err
	}
	if leading.Next != 0 {
		s.next = s.distance(s.shift + 1/(leading.Next+math.Copysign(leading.NextResidual, leading.Next)))
	}
	return leading, s.admit(ctx, leading.Vectors)
}

// clearance is how far a shift keeps from a point that may be an eigenvalue: well
// above rounding, and below the gaps between most values.
func (s *search) clearance(point float64) float64 { return 0x1p-36 * (s.typical + math.Abs(point)) }

// moveTo factors the matrix at a shift, and reports whether the factor's error is
// small beside the room that the shift has.
func (s *search) moveTo(ctx context.Context, shift, room float64) (sound bool, err error) {
	if s.factor == nil || shift != s.shift {
		s.factor = nil // its memory is needed
		if s.factor, err = s.plan.Factor(ctx, shift); err != nil {
			return false, err
		}
	}
	s.shift = shift
	return 64*eps*s.factor.Growth*(s.typical+math.Abs(shift)) <= room, nil
}

// approach moves a front to a point, less the first of some growing steps at which
// the factor is sound and no value is passed. It gives up at a limit.
func (s *search) approach(ctx context.Context, d *side, point, step, limit float64) (moved bool, err error) {
	for ; step < limit; step *= 8 {
		sound, err := s.moveTo(ctx, point-d.direction*step, step)
		if err != nil {
			return false, err
		}
		if sound && (s.Which == Nearest && math.IsInf(d.start, 0) || s.missing(d, s.shift, s.factor.Below) == 0) {
			d.front = s.shift
			return true, nil
		}
	}
	return false, nil
}

// visit puts the shift at the front of a side, which it opens if need be.
func (s *search) visit(ctx context.Context, d *side) (err error) {
	if !math.IsInf(d.front, 0) {
		_, err = s.moveTo(ctx, d.front, 0)
		return err
	}
	point, definite := s.low, s.positive
	if s.Which == Nearest {
		point, definite = s.Near, false
	} else if d.direction < 0 {
		point, definite = s.high, s.negative
	}
	moved := false
	if definite && d.direction*point < 0 { // such a matrix is often definite, however poor its bound
		moved, err = s.approach(ctx, d, 0, s.clearance(0), 2*s.clearance(0))
	}
	if !moved && err == nil {
		moved, err = s.approach(ctx, d, point, s.clearance(point), 64*(s.norm+s.typical))
	}
	if !moved && err == nil {
		return s.failure(1)
	}
	if s.Which == Nearest && err == nil {
		for _, d := range s.sides {
			d.start, d.front, d.before = s.shift, s.shift, s.factor.Below
		}
	}
	return err
}

// advance moves the shift toward the first value that did not converge.
func (s *search) advance(ctx context.Context, leading *krylov.Leading) error {
	at := slices.IndexFunc(s.sides, func(d *side) bool { return d.direction*leading.Next > 0 })
	if at < 0 || math.IsInf(s.sides[at].front, 0) {
		return nil
	}
	d, size := s.sides[at], math.Abs(leading.Next)
	point := s.shift + 1/leading.Next
	step := max(1/size-1/(size+leading.NextResidual), 1e-4/size, s.clearance(point))
	if moved, err := s.approach(ctx, d, point, step, d.direction*(point-d.front)); moved || err != nil {
		return err
	}
	return s.visit(ctx, d)
}
