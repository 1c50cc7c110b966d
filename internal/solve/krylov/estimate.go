package krylov

import (
	"math"
	"slices"
)

// roundingSlack is how many times the rounding of the largest value an error
// may be, however small its own value.
const roundingSlack = 8

// rounding returns the error that rounding gives a Ritz value, relative to the
// operator's norm. It grows slowly with the length of the sums, and as a random
// walk with the restarts.
func (l *lanczos) rounding() float64 {
	longest := float64(max(l.rows, l.cols))
	return eps * min(8+math.Sqrt(longest)/8, 64) * math.Sqrt(1+float64(l.restarts)/2)
}

// ownError estimates the distance from Ritz value i to the eigenvalue that it
// is converging to. That is at most the residual, and about residual²/gap when
// the other eigenvalues are a gap away (Parlett, The Symmetric Eigenvalue
// Problem, 11.7). The gap is known only from the neighbours, hence the margin.
func (r *ritz) ownError(i int) float64 {
	const margin = 16
	residual := r.residuals[i]
	if i+1 == len(r.keys) {
		return residual
	}
	gap := r.keys[i] - r.keys[i+1] - r.residuals[i+1]
	if i > 0 {
		gap = min(gap, r.keys[i-1]-r.keys[i]-r.residuals[i-1])
	}
	if margin*residual >= gap {
		return residual
	}
	return residual * (margin * residual / gap)
}

// sharpErrors is ownError for the first count values, but with the gap that
// counts. A residual is orthogonal to the other Ritz vectors, so a neighbour that
// has converged takes no part in it: the gap reaches down to the first value that
// has not. With e = rᵢrⱼ/gap, value j then moves value i by at most e, and by
// about e²/distance (Mathias, "Quadratic residual bounds for the Hermitian
// eigenvalue problem", 1998).
func (r *ritz) sharpErrors(count, width int) []float64 {
	const (
		margin = 4
		apart  = 16 // the residuals by which a converged value stands above the end of its block
		small  = 32 // the residuals in a gap, for first order to be enough
	)
	errors, end := make([]float64, len(r.keys)), len(r.keys)
	for i := len(r.keys) - 1; i >= 0; i-- {
		errors[i] = r.ownError(i)
		if far := i + width - 1; i >= r.spanned || far >= len(r.keys) || apart*r.residuals[i] > r.keys[i]-r.keys[far] {
			end = i
			continue
		}
		gap := r.keys[i] - r.keys[end] - r.residuals[end]
		if small*r.residuals[i] >= gap {
			continue
		}
		var sum float64
		for j := range end {
			e := margin * r.residuals[i] * (r.residuals[j] / gap)
			sum += e * min(1, ratio(e, math.Abs(r.keys[i]-r.keys[j])))
		}
		passed := r.keys[i+1] + errors[i+1] - r.keys[i] // the next value may yet rise above this one
		errors[i] = min(errors[i], max(sum, passed))
	}
	return errors[:count]
}

// blur is how many residuals apart two values may be, and yet be equal.
const blur = 4

// cluster is a run of Ritz values that cannot be told apart, and fills a block.
//
// A Krylov space holds no more copies of a value than its block is wide, and no
// residual shows that others are missing. So each value after such a run may
// be standing in for another copy.
type cluster struct {
	start, end int     // the bounds of the shortest such run
	key        float64 // of its first value
	residual   float64 // the largest in it
}

// firstCluster returns the first that starts within count values, or nil.
func (l *lanczos) firstCluster(r *ritz, count int, noise float64) *cluster {
	run := l.width - 1 // one copy may lag, if the random block barely met it
	for i := 0; i < count && i+run <= len(r.keys) && l.next > 0; i++ {
		residual := slices.Max(r.residuals[i : i+run])
		spread := residual + noise
		if l.rough != nil {
			spread += roughness * r.keys[i]
		}
		if r.keys[i]-r.keys[i+run-1] <= blur*spread {
			return &cluster{i, i + run, r.keys[i], residual}
		}
	}
	return nil
}

// shift returns how far value i would move if the cluster had more members, and
// whether the cluster has converged so far that only a wider block will tell.
func (c *cluster) shift(r *ritz, i int) (distance float64, settled bool) {
	switch {
	case c == nil || i < c.start:
		return 0, false
	case i < c.end:
		return blur * c.residual, false
	}
	distance = c.key - r.keys[i]
	return max(distance, blur*c.residual), c.residual <= distance/1000
}

// criteria turns figures for G into errors of the values that are reported.
type criteria struct {
	noise float64                         // the error that the products give an eigenvalue of G
	value func(i int) float64             // the size of reported value i
	error func(i int, of float64) float64 // its error, given that of the eigenvalue
	floor float64                         // an error that counts as rounding
	top   float64                         // the largest value
}

// allowed returns the error that value i may have.
func (c criteria) allowed(i int, tol float64) float64 { return max(tol*c.value(i), c.floor) }

// assess judges the first v.count pairs, and estimates the error of one more.
func (l *lanczos) assess(r *ritz, v *verdict, c criteria) {
	// However loose the tolerance, the space must have had the time to meet a
	// value that stands apart: a few steps, and residuals small beside the spread.
	const leastSteps, early = 3, 1.0 / 64
	ripe := max(early*(slices.Max(r.values)-slices.Min(r.values)), c.noise)
	count := min(v.count+1, len(r.keys))
	cluster := l.firstCluster(r, count, c.noise)
	// The cautious estimate decides when to stop, and the sharp one is reported.
	for i, sharp := range r.sharpErrors(count, l.width) {
		shift, settled := cluster.shift(r, i)
		estimate, allowed := c.error(i, max(r.ownError(i), shift)+c.noise), c.allowed(i, l.opts.Tol)
		v.errors = append(v.errors, c.error(i, max(sharp, shift)+c.noise))
		v.narrow = v.narrow || (settled && c.error(i, shift+c.noise) > allowed)
		if i < v.count {
			residual := ratio(c.error(i, r.residuals[i]+c.noise), max(l.opts.Tol*c.top, c.floor))
			v.tally(max(ratio(estimate, allowed), residual, ratio(r.residuals[i], ripe)))
		}
	}
	if l.next > 0 && (l.size <= v.count || (l.restarts == 0 && l.size < leastSteps*l.width)) {
		v.worst = max(v.worst, 2)
	}
}
