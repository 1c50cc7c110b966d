package krylov

import (
	"math"
	"slices"
	"sort"
)

// history holds the least residual so far, at each look at the Ritz pairs.
type history struct {
	steps     []int
	residuals []float64
}

// remaining notes a residual, and returns how many more steps it takes to fall by a
// factor, at its rate over the later half of the steps so far.
func (h *history) remaining(step int, residual, factor float64) float64 {
	if len(h.steps) > 0 {
		residual = min(residual, h.residuals[len(h.steps)-1])
	}
	h.steps, h.residuals = append(h.steps, step), append(h.residuals, residual)
	half := sort.SearchInts(h.steps, step/2+1) - 1
	if half < 0 || residual == 0 {
		return 0
	}
	return math.Log(factor) / math.Log(h.residuals[half]/residual) * float64(step-h.steps[half])
}

// hopeless reports whether the pairs, at the rate seen, will not converge within
// the restarts or within Options.MostSteps.
func (l *lanczos) hopeless(h *history, r *ritz, v verdict) bool {
	if v.narrow || l.size <= v.wanted { // the iteration starts again, or has hardly begun
		*h = history{}
		return false
	}
	if v.worst <= 1 {
		return false
	}
	// An error falls as the square of its residual, at best.
	remaining := h.remaining(l.products, slices.Max(r.residuals[:v.count]), math.Sqrt(v.worst))
	most := l.opts.MostSteps
	if most == 0 {
		// To give up is then final, and the rate is at its worst just before the values
		// part. So it gets the benefit of the doubt, and a small problem all its restarts.
		most, remaining = l.maxRestarts()*l.stepsPerRestart(v.wanted), remaining/1.5
		if float64(most)*l.stepSeconds() < 1 {
			return false
		}
	}
	// The first steps say little: a residual may rise while a better value comes into view.
	return l.products-h.steps[0] >= max(12, min(most/32, 200)) && float64(l.products)+remaining > float64(most)
}
