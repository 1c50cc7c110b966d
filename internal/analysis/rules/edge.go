package rules

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Onatski counts the variances that a gap parts from the noise, which may be correlated
// and of unequal size (Onatski, "Determining the number of factors from empirical
// distribution of eigenvalues", 2010). It needs only the leading variances, in descending
// order, and finds at most so many. It returns -1 if they are too few.
//
// At the edge of any such noise the j-th variance falls as j^(2/3). Twice the slope of
// five of them on that is a step which noise does not take; k is the last step so large,
// and the five are then taken again from after k.
func Onatski(variances []float64, most int) int {
	const fitted, rounds = 5, 10
	if most = min(most, len(variances)-fitted); most < 1 || !(variances[0] > 0) {
		return -1
	}
	k := most
	for range rounds { // it nearly always settles in two or three
		var x, y [fitted]float64
		for i := range fitted {
			x[i], y[i] = math.Pow(float64(k+i), 2./3), variances[k+i]/variances[0]
		}
		_, slope := stat.LinearRegression(x[:], y[:], nil, false)
		next := most
		for next > 0 && (variances[next-1]-variances[next])/variances[0] <= max(-2*slope, 1e-12) {
			next--
		}
		if next == k {
			break
		}
		k = next
	}
	return k
}
