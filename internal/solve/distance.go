package solve

import "math"

// Distance returns the Frobenius distance from A to its best approximation of
// rank k. TailError says how far off it may be.
func (s *Spectrum) Distance() float64 { return s.Norm * math.Sqrt(s.Tail[0]) }

// boundTail sets the error of a tail whose values were not found one by one.
// Subtraction left the share rest, to within doubt. If there were probes, so many
// gave the tail instead.
func (s *Spectrum) boundTail(rest, doubt float64, probes int) {
	distance, next := s.Distance(), s.Next+s.NextError
	others := float64(min(s.Rows, len(s.Mean)) - len(s.Values))
	low := max(s.Norm*math.Sqrt(max(rest-doubt, 0)), s.Next-s.NextError)
	high := min(s.Norm*math.Sqrt(rest+doubt), next*math.Sqrt(others))
	if probes > 0 {
		// The root mean square of the probes has a standard deviation of at
		// most σ/√probes, where σ is the largest value that they meet.
		high = min(high, distance+5*next/math.Sqrt(float64(probes)))
	}
	s.TailError = max(math.Abs(distance-low), math.Abs(high-distance))
}
