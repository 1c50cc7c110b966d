// Package rules decides how many principal components stand out from noise.
package rules

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// Spectrum is what the rules judge by. Constant columns are left out of it.
type Spectrum struct {
	Variances []float64 // all min(Freedom, len(Columns)) of them, descending
	Rank      int       // how many are above rounding
	Columns   []float64 // the variance of each column
	Freedom   int       // the number of rows, less one if they were centred
	Scaled    bool
}

func countAbove(values []float64, level float64) int {
	k := 0
	for k < len(values) && values[k] > level {
		k++
	}
	return k
}

// Kaiser keeps the components that explain more than one scaled column does.
func Kaiser(s Spectrum) (int, error) {
	if !s.Scaled {
		return 0, errors.New("it compares each variance with 1, which means something only for scaled columns; scale them")
	}
	return countAbove(s.Variances, 1+1e-12), nil
}

// GavishDonoho applies the hard threshold that is optimal for white noise of
// unknown level (Gavish and Donoho, 2014): λ*(β)/√μ times the median singular
// value, where β is the matrix's aspect ratio and μ the median of the
// Marchenko-Pastur law.
func GavishDonoho(s Spectrum) (int, error) {
	n := len(s.Variances)
	if n < 4 {
		return 0, fmt.Errorf("it reads the noise from the median singular value, and there are only %d", n)
	}
	if s.Rank <= n/2 {
		return 0, fmt.Errorf("the data has rank %d and no noise to measure; keep that many", s.Rank)
	}
	median := (math.Sqrt(s.Variances[(n-1)/2]) + math.Sqrt(s.Variances[n/2])) / 2
	threshold := omega(float64(n)/float64(max(s.Freedom, len(s.Columns)))) * median
	return countAbove(s.Variances, threshold*threshold), nil
}

func omega(beta float64) float64 {
	optimal := 2*(beta+1) + 8*beta/(beta+1+math.Sqrt(beta*beta+14*beta+1))
	// With x = 1 + β - 2√β cos t the law has the smooth density (2/π) sin²t / x.
	x := func(t float64) float64 { return 1 + beta - 2*math.Sqrt(beta)*math.Cos(t) }
	density := func(t float64) float64 { return 2 / math.Pi * math.Sin(t) * math.Sin(t) / x(t) }
	low, high := 0.0, math.Pi
	for range 40 {
		if middle := (low + high) / 2; quad.Fixed(density, 0, middle, 100, nil, 0) < .5 {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Sqrt(optimal / x(low))
}

// Minka picks the k of greatest evidence under probabilistic PCA, by Laplace's
// approximation (Minka, "Automatic choice of dimensionality for PCA", 2000).
func Minka(s Spectrum) (int, error) {
	d, n := len(s.Columns), float64(s.Freedom)
	switch {
	case s.Freedom < d:
		return 0, errors.New("it needs more rows than columns")
	case s.Rank < d:
		return 0, fmt.Errorf("it needs noise in every direction, but the data has rank %d in %d columns", s.Rank, d)
	}
	// The evidence is the same in any unit, and in this one nothing overflows.
	lambda, rest := make([]float64, d), make([]float64, d+1)
	for i := d - 1; i >= 0; i-- {
		lambda[i] = s.Variances[i] / s.Variances[0]
		rest[i] = rest[i+1] + lambda[i]
	}
	best, bestEvidence := 0, -n*float64(d)/2*math.Log(rest[0]/float64(d))
	settled := 0.0 // the terms that do not involve the noise level
	for k := 1; k < d; k++ {
		last, free := lambda[k-1], float64(d-k)
		if last-lambda[k] <= 1e-12*last {
			if k == 1 {
				return 0, errors.New("its approximation fails where variances are tied, as the first two are")
			}
			break
		}
		gamma, _ := math.Lgamma((free + 1) / 2)
		settled += gamma - (free+1)/2*math.Log(math.Pi) - math.Ln2 - n/2*math.Log(last) + (free+1)/2*math.Log(2*math.Pi/n)
		for _, other := range lambda[k:] {
			settled -= math.Log(last-other) / 2
		}
		for _, other := range lambda[:k-1] {
			settled -= math.Log(1/last-1/other) / 2
		}
		noise := rest[k] / free
		evidence := settled - n*free/2*math.Log(noise)
		for _, kept := range lambda[:k] {
			evidence -= free / 2 * math.Log(1/noise-1/kept)
		}
		if evidence > bestEvidence {
			best, bestEvidence = k, evidence
		}
	}
	return best, nil
}
