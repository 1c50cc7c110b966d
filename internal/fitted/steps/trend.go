package steps

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// trend gives a gene the dispersion limit + extra/mean (Love, Huber and Anders,
// 2014, equation 6).
type trend struct{ limit, extra float64 }

// Below this a dispersion cannot be told from none.
const leastDispersion = 1e-6

// fitTrend fits the trend to the counts of some genes, a row for each.
func fitTrend(ctx context.Context, threads int, counts *matrix.Dense[float64], sizes []float64) (trend, error) {
	means, all := make([]float64, counts.Rows), make([]float64, counts.Rows)
	err := par.Try(ctx, threads, counts.Rows, func(_, g int) error {
		for i, size := range sizes {
			means[g] += counts.Row(g)[i] / size / float64(len(sizes))
		}
		if overdispersed(counts.Row(g), sizes, means[g]) {
			all[g] = dispersion(counts.Row(g), sizes, means[g])
		}
		return nil
	})
	var inverse, found []float64
	for g, alpha := range all {
		if alpha > leastDispersion {
			inverse, found = append(inverse, 1/means[g]), append(found, alpha)
		}
	}
	switch {
	case err != nil:
		return trend{}, err
	case found == nil:
		return trend{}, matrix.OptionErrorf("VST", "no gene varies more than Poisson counts do, so these do not seem to be raw counts of different samples; "+
			"give those, or use Options.Normalize total with Options.Log1p")
	}
	if t, ok := regress(inverse, found); ok {
		return t, nil
	}
	return trend{limit: stat.Mean(found, nil)}, nil // the dispersion does not fall with the mean
}

// overdispersed reports whether the counts over their sizes vary more than Poisson
// counts would. Other genes have no dispersion to find.
func overdispersed(counts, sizes []float64, mean float64) bool {
	n, variance, poisson := float64(len(sizes)), 0.0, 0.0
	for i, size := range sizes {
		deviation := counts[i]/size - mean
		variance, poisson = variance+deviation*deviation/(n-1), poisson+mean/size/n
	}
	return variance > poisson
}

// dispersion maximizes the negative binomial likelihood of one gene's counts, with
// the adjustment of Cox and Reid for their fitted mean (equation 7).
func dispersion(counts, sizes []float64, mean float64) float64 {
	const leastMean = .5 // which steadies the fit of nearly empty genes, as in DESeq2
	likelihood := func(logAlpha float64) (sum float64) {
		alpha, information := math.Exp(logAlpha), 0.0
		base, _ := math.Lgamma(1 / alpha)
		for i, y := range counts {
			mu := max(mean*sizes[i], leastMean)
			raised, _ := math.Lgamma(y + 1/alpha)
			sum += raised - base + y*logAlpha - (y+1/alpha)*math.Log1p(alpha*mu)
			information += mu / (1 + alpha*mu)
		}
		return sum - math.Log(information)/2
	}
	// A golden-section search, to about four digits.
	low, high := math.Log(leastDispersion/10), math.Log(max(10, float64(len(counts))))
	a, b := high-(high-low)/math.Phi, low+(high-low)/math.Phi
	for atA, atB := likelihood(a), likelihood(b); high-low > 1e-4; {
		if atA > atB {
			high, b, atB = b, a, atA
			a = high - (high-low)/math.Phi
			atA = likelihood(a)
		} else {
			low, a, atA = a, b, atB
			b = low + (high-low)/math.Phi
			atB = likelihood(b)
		}
	}
	return math.Exp((low + high) / 2)
}

// regress fits y = limit + extra·x with gamma errors, by reweighted least squares.
// As the paper has it, each round leaves out the genes that are over 15 times the
// last fit, or under a ten-thousandth. It fails unless both terms are positive.
func regress(x, y []float64) (_ trend, ok bool) {
	const rounds, steps, settled = 20, 50, 1e-6
	moved := func(a, b trend) float64 {
		return math.Pow(math.Log(a.limit/b.limit), 2) + math.Pow(math.Log(a.extra/b.extra), 2)
	}
	t, weights := trend{.1, 1}, make([]float64, len(x))
	for range rounds {
		last := t
		for range steps {
			for g := range x {
				fitted := t.limit + t.extra*x[g]
				if ratio := y[g] / (last.limit + last.extra*x[g]); ratio > 1e-4 && ratio < 15 {
					weights[g] = 1 / (fitted * fitted)
				} else {
					weights[g] = 0
				}
			}
			before := t
			t.limit, t.extra = stat.LinearRegression(x, y, weights, false)
			if t.limit*0 != 0 || t.extra*0 != 0 {
				return t, false
			}
			for t.limit <= 0 || t.extra <= 0 { // the step went too far
				t = trend{(t.limit + before.limit) / 2, (t.extra + before.extra) / 2}
			}
			if moved(t, before) < settled*settled {
				break
			}
		}
		if t.limit < leastDispersion || t.extra < leastDispersion {
			return t, false
		}
		if moved(t, last) < settled {
			break
		}
	}
	return t, true
}
