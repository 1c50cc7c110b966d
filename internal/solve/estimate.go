package solve

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/solve/moments"
)

// exactRounding is about what float64 products leave in a scatter.
const exactRounding = 128 * eps

// deviations is how many standard deviations of a random error an estimate
// covers. The variances are themselves upper bounds.
const deviations = 5

// scatterError says how far the eigenpairs of a computed AᵀA are from the true
// ones. Everything is in the units of A, divided by its largest singular value.
type scatterError struct {
	unit     float64   // that value
	squares  []float64 // the eigenvalues, without those of columns of zeros
	lengths  []float64 // of the centred columns
	unseen   float64   // the most that ‖u‖₁‖u‖₂ can be; see along
	rounding float64   // see [moments.Moments.Rounding]

	noise        []moments.Noise // nil for exact products
	total, worst moments.Noise   // its sums and its largest fields
	trace        float64         // of the centred scatter
	// refined counts the leading eigenpairs that are Ritz pairs of the exact AᵀA.
	refined int
}

// newScatterError describes a spectrum whose first active values come from a
// scatter with the true diagonal squares and the given errors.
func newScatterError(s *Spectrum, active int, squares []float64, rounding float64, noise []moments.Noise) *scatterError {
	all := slices.Concat(s.Values, s.Rest)
	e := &scatterError{unit: all[0], squares: all[:min(len(all), active)], rounding: rounding, noise: slices.Clone(noise)}
	for i, value := range e.squares {
		e.squares[i] = (value / e.unit) * (value / e.unit)
	}
	for a, square := range squares {
		length := math.Sqrt(square) / s.Scale[a] / e.unit
		e.lengths, e.trace = append(e.lengths, length), e.trace+length*length
		if noise == nil || square == 0 {
			continue
		}
		n, f := &e.noise[a], length*length
		n.Entry, n.Sum, n.Bias = n.Entry/square*f, n.Sum/square*f, n.Bias/square*f
		e.total.Entry, e.total.Sum = e.total.Entry+n.Entry, e.total.Sum+n.Sum
		e.worst = moments.Noise{Entry: max(e.worst.Entry, n.Entry), Sum: max(e.worst.Sum, n.Sum), Bias: max(e.worst.Bias, n.Bias)}
	}
	e.unseen = math.Sqrt(e.trace) * slices.Max(e.lengths)
	return e
}

// along returns what the errors amount to along the unit vector v: the noise,
// weighted by the squares of v, and ‖u‖₁‖u‖₂ for u = lengths∘v. For nil it gives
// the most that any vector could meet.
func (e *scatterError) along(v []float64) (n moments.Noise, weight float64) {
	if v == nil {
		return e.worst, e.unseen
	}
	var sum, squares float64
	for a, x := range v {
		u := e.lengths[a] * x
		sum, squares = sum+math.Abs(u), squares+u*u
	}
	for a, c := range e.noise {
		w := v[a] * v[a]
		n.Entry, n.Sum, n.Bias = n.Entry+w*c.Entry, n.Sum+w*c.Sum, n.Bias+w*c.Bias
	}
	return n, sum * math.Sqrt(squares)
}

// residual returns the expected ‖(XᵀE + EᵀX + EᵀE + F) v‖ for an eigenvector v
// that meets the noise n. See [moments.Noise] for E and F.
func (e *scatterError) residual(square float64, n moments.Noise) float64 {
	return math.Sqrt(e.trace*n.Entry + square*e.total.Entry + e.worst.Bias*n.Bias + e.total.Sum*n.Sum)
}

// norm bounds the 2-norm of the noise. That of a random symmetric matrix is twice
// the length of a row.
func (e *scatterError) norm() float64 { return 2 * e.residual(1, e.worst) }

// of returns the absolute error of singular value i, whose vector is v or, if it
// is not at hand, nil; and the vector's residual as a share of the largest value.
//
// Rounding r moves an eigenvalue λ by r(λ + ‖u‖₁‖u‖₂), and the eigensolver adds
// roundings of the largest. Noise moves it by vᵀ(2XᵀE + EᵀE + F)v, and further by
// the square of such a term over the gap to each other eigenvalue, which matters
// in a cluster. A Ritz value is off only by the squared residual over the gap to
// the eigenvalues that were left out (Parlett, The Symmetric Eigenvalue Problem,
// section 11.7).
func (e *scatterError) of(i int, v []float64) (absolute, residual float64) {
	square := e.squares[i]
	n, weight := e.along(v)
	shift := e.rounding*(square+weight) + eps*(8+math.Sqrt(float64(len(e.squares))))
	if e.noise != nil {
		residual = e.residual(square, n)
		deviation := math.Sqrt(4*square*n.Entry + 2*n.Sum*n.Sum)
		crowding := e.norm()
		if v != nil && deviation > 0 {
			sum := 0.0
			for _, other := range e.squares {
				sum += 2 * deviation * deviation / max(math.Abs(other-square), deviation)
			}
			crowding = min(crowding, sum-2*deviation) // less the value's own term
		}
		random := deviations*deviation + n.Bias + crowding
		if i < e.refined {
			if gap := square - e.squares[e.refined] - e.norm(); gap > 0 {
				random = min(random, 4*residual*residual/gap)
			}
		}
		shift += random
	}
	value := math.Sqrt(square)
	if residual > 0 {
		residual /= value
	}
	if square <= shift {
		return e.unit * math.Sqrt(shift), residual
	}
	return e.unit * shift / (value + math.Sqrt(square-shift)), residual
}

// assess fills in the errors of s, whose vectors may go on beyond its values. It
// returns the worst relative error or residual. If holdTail is set, that includes
// the error of the distance to the approximation.
func (j job) assess(s *Spectrum, e *scatterError, holdTail bool) (worst float64) {
	k, active := len(s.Values), len(e.squares)
	if active == 0 {
		return 0
	}
	errorOf := func(i int) (absolute, residual float64) {
		if i < s.Right.Rows {
			return e.of(i, s.Right.Row(i))
		}
		return e.of(i, nil)
	}
	// The discarded squares add up to the whole less those that were kept, whose
	// errors are known, as is the sum of all the errors.
	kept, doubt := 0.0, 0.0
	for i, value := range s.Values[:min(k, active)] {
		absolute, residual := errorOf(i)
		s.Errors[i], worst = absolute, max(worst, absolute/value, residual)
		kept, doubt = kept+(value/s.Norm)*(value/s.Norm), doubt+2*(value/s.Norm)*(absolute/s.Norm)
	}
	if k >= active {
		s.RankKnown = true
		return worst
	}
	doubt += math.Abs(kept+s.Tail[0]-1) + 16*eps
	if holdTail {
		worst = max(worst, doubt/s.Tail[0]/2)
	}
	// The rank is known if no other value could lie on either side of the threshold.
	s.RankKnown = true
	each := 0.0
	for i, value := range s.Rest[:active-k] {
		absolute, _ := errorOf(k + i)
		each, s.RankKnown = math.Hypot(each, absolute), s.RankKnown && math.Abs(value-s.Threshold) > absolute
		if i == 0 && !j.Statistical { // an SVD reports the next value, as the error of its approximation
			s.NextError, worst = absolute, max(worst, absolute/value)
		}
	}
	if !j.Statistical {
		s.TailError = min(each, s.Norm*doubt/math.Sqrt(s.Tail[0]))
	}
	if !s.RankKnown {
		cutByRank := j.wantsRank() && k >= s.Rank
		if s.Rank = min(s.Rank, k); cutByRank {
			return 1
		}
	}
	return worst
}
