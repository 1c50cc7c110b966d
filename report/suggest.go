package report

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/rules"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/pca"
)

// suggest adds to the facts a k for a PCA, by the best rule that is cheap and that
// applies, and returns it. It returns 0 if a rule has chosen already, or none can.
func (d *drawing) suggest(ctx context.Context, m *pca.Model) int {
	if m.Rule() != "" {
		return 0
	}
	k, rule := againstNoise(ctx, m, d.Seed, d.Threads)
	if bend := elbow(nonzeroSpectrum(m)); rule == "" {
		k, rule = bend, "at the elbow of the scree plot"
	} else if bend > 0 && k > 2*bend { // the rules take noise to be white, which that of a spectrometer is not
		rule += "; the elbow is at " + run.Grouped(bend)
	}
	if k > 0 {
		d.Facts = append(d.Facts, page.Fact{Name: "Suggested k", Value: run.Grouped(k), Detail: rule})
	} else if rule != "" && k == 0 {
		d.Facts = append(d.Facts, page.Fact{Name: "Suggested k", Value: "none", Detail: "nothing stands out from noise, " + rule})
	}
	return max(k, 0)
}

// nonzeroSpectrum leaves out the eigenvalues beyond the rank, which are only rounding.
func nonzeroSpectrum(m *pca.Model) []float64 {
	values := m.Spectrum()
	if rank, exact := m.Rank(); exact {
		return values[:min(len(values), max(rank, m.K()))]
	}
	return values
}

// againstNoise applies a rule that needs every eigenvalue, if the fit found them.
func againstNoise(ctx context.Context, m *pca.Model, seed uint64, threads int) (k int, rule string) {
	const cheap, many = 3e6, 20 // multiplications in a simulation; values that show the noise's level
	rows, cols := m.Dims()
	o, variances := m.Options(), m.Spectrum()
	s := rules.Spectrum{Freedom: rows - 1, Scaled: o.Scale}
	if o.Scale { // constant columns have no variance
		cols = int(math.Round(m.TotalVariance()))
	}
	size := min(s.Freedom, cols)
	if o.NoCenter || size < 2 || len(variances) < size {
		return 0, ""
	}
	s.Variances, s.Columns = variances[:size], slices.Repeat([]float64{1}, cols)
	rank, _ := m.Rank()
	s.Rank = min(rank, size)
	if o.Scale && float64(size)*float64(size)*float64(cols) <= cheap {
		if k, err := rules.Parallel(ctx, s, seed, threads); err == nil {
			return k, "by parallel analysis"
		}
	}
	if k, err := rules.GavishDonoho(s); err == nil && size >= many {
		return k, "by the rule gavish-donoho"
	}
	return 0, ""
}

// elbow returns how many values come before the one that lies furthest below the
// line from the first to the last, or -1 if they are too few or have no bend.
func elbow(values []float64) int {
	const fewest = 4
	k, deepest, last := -1, 0.0, len(values)-1
	for i := 1; i < last && len(values) >= fewest; i++ {
		if depth := values[0] + (values[last]-values[0])*float64(i)/float64(last) - values[i]; depth > deepest+1e-9*values[0] {
			k, deepest = i, depth
		}
	}
	return k
}
