package shift

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/solve/shift/ldl"
)

// census is a count of the values that are nearer than a distance.
type census struct {
	distance float64
	doubt    float64 // how far rounding may have moved the distance
	missing  int     // how many of them were not found
	side     *side   // where most of those are
}

// missing returns how many values between the start of a side and a point were not
// found, given how many there are below the point.
func (s *search) missing(d *side, point float64, below int) int {
	count := below - d.before
	for _, p := range s.found {
		if p.value < point {
			count--
		}
		if p.value < d.start {
			count++
		}
	}
	return int(d.direction) * count
}

// count takes a census by inertia.
func (s *search) count(ctx context.Context, distance float64) (c census, err error) {
	if s.Which == Nearest && distance <= 0 {
		return census{}, nil
	}
	var noise float64
	for _, p := range s.found[:s.K] {
		noise = max(noise, p.noise)
	}
	c = census{distance: distance, side: s.sides[0]}
	most := 0
	for _, d := range s.sides {
		point := s.Near + d.direction*distance
		var inertia ldl.Inertia
		if point > s.high {
			inertia.Below = s.a.Rows
		} else if point > s.low {
			if inertia, err = s.plan.Inertia(ctx, point); err != nil {
				return c, err
			}
		}
		missing := s.missing(d, point, inertia.Below)
		if missing > most {
			most, c.side = missing, d
		}
		c.missing, c.doubt = c.missing+missing, max(c.doubt, inertia.Growth*(noise/4+eps*math.Abs(point)))
	}
	return c, nil
}

// prove returns a census that settles whether the first K pairs are the wanted ones.
// It counts up to the gap after them. If the last is tied there is no gap, and it is
// enough that nothing is missing short of the tie.
func (s *search) prove(ctx context.Context) (c census, tied bool, err error) {
	last := s.found[s.K-1]
	beyond, next := last.distance+max(s.Tol*math.Abs(last.value), 4*last.limit), s.next
	if len(s.found) > s.K {
		tied, next = s.found[s.K].distance-s.found[s.K].residual <= beyond, min(next, s.found[s.K].distance)
	}
	// A wide gap makes for sharp estimates.
	if wide := last.distance + (next-last.distance)/4; !tied && !s.missed && wide > beyond && !math.IsInf(wide, 0) {
		if c, err = s.count(ctx, wide); err != nil || c.missing == 0 {
			return c, false, err
		}
	}
	if c, err = s.count(ctx, s.shortOfTie()); err != nil || c.missing != 0 || tied {
		s.missed = true
		return c, tied, err
	}
	if whole, err := s.count(ctx, beyond); err != nil || whole.missing == 0 && whole.doubt < beyond-last.distance {
		return whole, false, err
	}
	return c, true, nil
}

// shortOfTie returns a distance a little under that of pair K, and clear of all pairs.
func (s *search) shortOfTie() float64 {
	last := s.found[s.K-1].distance
	margin := math.Inf(1)
	for i := s.K - 1; i >= 0 && s.found[i].distance > last-margin; i-- {
		margin = min(margin, max(s.Tol*math.Abs(s.found[i].value)/4, 2*s.found[i].limit))
	}
	distance := last - margin
	for i := s.K - 1; i >= 0; i-- {
		if p := s.found[i]; math.Abs(p.distance-distance) < p.residual+p.noise {
			distance = p.distance - p.residual - p.noise
		}
	}
	return distance
}

// estimate bounds the errors, given a census that found nothing missing. Pairs whose
// residuals overlap are within the norm of those of as many values (Parlett, The
// Symmetric Eigenvalue Problem, 11.5). The census puts a gap between the pairs inside
// it and all other values, which squares that bound (Mathias, 1998).
func (s *search) estimate(c census) {
	var squares float64
	for _, p := range s.found[:s.within(c.distance)] {
		squares += p.residual * p.residual
	}
	for i := range s.K {
		p := &s.found[i]
		for _, q := range s.found {
			if math.Abs(p.value-q.value) <= p.residual+q.residual {
				p.error = math.Hypot(p.error, q.residual)
			}
		}
		if gap := c.distance - c.doubt - p.distance; gap > 0 {
			p.error = min(p.error, 2*squares/gap)
		} else { // a value that was not found may lie between the census and this one
			p.error = max(p.error, -gap)
		}
		p.error += p.noise
	}
}
