package heldout

import "math"

// downdate takes a row z out of a scatter with the descending eigenvalues poles,
// which leaves diag(poles) - z zᵀ. Given the squares of z, it sets left[i] to the
// squared distance of z from the first i + 1 eigenvectors of that.
//
// Each new eigenvalue μ is a root of Σ z²/(pole - μ) = 1, and lies between a pole
// and the next. The squared score of z on its vector is 1/Σ z²/(pole - μ)².
func downdate(left, poles, squares []float64) {
	sum := 0.0
	for _, square := range squares {
		sum += square
	}
	beyond := 0.0
	for m := len(poles) - 1; m >= 0; m-- {
		if m < len(left) {
			left[m] = beyond
		}
		gap := 2 * sum
		if m+1 < len(poles) {
			gap = poles[m] - poles[m+1]
		}
		if m > 0 && gap > 0 { // a repeated value keeps a vector that is orthogonal to z
			beyond += score(poles, squares, m, gap)
		}
	}
}

// score returns the squared score on the eigenvector whose value lies within gap
// below pole m. It bisects the logarithm of the root's distance from the nearer
// end, which may be far below the rounding of the poles.
func score(poles, squares []float64, m int, gap float64) float64 {
	origin, side := poles[m], -1.0
	above := func(offset float64) bool { // whether origin + offset is above the root
		sum := 0.0
		for j, pole := range poles {
			sum += squares[j] / (pole - origin - offset)
		}
		return sum > 1
	}
	if m+1 < len(poles) && above(-gap/2) {
		origin, side = poles[m+1], 1
	}
	near, far := 0x1p-90, .5
	for range 22 {
		if middle := math.Sqrt(near * far); above(side*middle*gap) == (side > 0) {
			far = middle
		} else {
			near = middle
		}
	}
	if near == 0x1p-90 { // z has no part along this pole's vector
		return 0
	}
	offset, slope := side*math.Sqrt(near*far)*gap, 0.0
	for j, pole := range poles {
		distance := pole - origin - offset
		slope += squares[j] / distance / distance
	}
	return 1 / slope
}

// lump stands two eigenvalues in for all those up to top whose first three power
// sums are given, and says what part of their sum each has. With one of them at
// top (the Gauss-Radau rule), it errs towards larger residuals.
func lump(sums [3]float64, top float64) (poles, parts []float64) {
	if !(sums[0] > 0) {
		return nil, nil
	}
	mean := min(sums[1]/sums[0], top)
	variance, reach := sums[2]/sums[0]-mean*mean, top-mean
	if variance <= 0 || reach <= 0 {
		return []float64{mean}, []float64{1}
	}
	variance = min(variance, mean*reach) // estimated sums may ask for a negative value
	part := variance / (variance + reach*reach)
	return []float64{top, mean - variance/reach}, []float64{part, 1 - part}
}
