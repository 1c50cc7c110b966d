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

// suggest adds to the facts a k for a PCA, and returns it. It returns 0 if a rule has
// chosen already, or none can.
func (d *drawing) suggest(ctx context.Context, m *pca.Model) int {
	if m.Rule() != "" {
		return 0
	}
	s := suggestionFor(ctx, m, d.Seed, d.Threads)
	if s.k > 0 {
		d.Facts = append(d.Facts, page.Fact{Name: "Suggested k", Value: run.Grouped(s.k), Detail: s.rule})
	} else if s.k == 0 {
		d.Facts = append(d.Facts, page.Fact{Name: "Suggested k", Value: "none", Detail: "nothing stands out from noise, " + s.rule})
	}
	return max(s.k, 0)
}

// suggestion is a rule's k, or -1 if it has none.
type suggestion struct {
	k    int
	rule string
}

// suggestionFor applies the best rules that are cheap and that suit a fit.
//
// Each of three has its own failing. Gavish and Donoho's keeps far too many if the noise is
// not white, as that of a spectrometer is not. Onatski's keeps too few if the eigenvalues fall
// without a gap, and the elbow if the first ones dwarf the rest. So the middle one is taken.
func suggestionFor(ctx context.Context, m *pca.Model, seed uint64, threads int) suggestion {
	const cheap = 3e6         // multiplications in a simulation
	const many, most = 20, 50 // values that show the noise's level; gaps to look at
	values := nonzeroSpectrum(m)
	bend := suggestion{elbow(values), "at the elbow of the scree plot"}
	gap := func(limit int) suggestion {
		return suggestion{rules.Onatski(values, limit), "at the last clear gap between eigenvalues (Onatski)"}
	}
	s, whole := wholeSpectrum(m)
	size := len(s.Variances)
	if !whole {
		if last := gap(most); last.k > max(bend.k, 0) && len(values) >= many/2 {
			return last
		}
		return bend
	}
	if s.Scaled && float64(size)*float64(size)*float64(len(s.Columns)) <= cheap {
		if k, err := rules.Parallel(ctx, s, seed, threads); err == nil {
			return suggestion{k, "by parallel analysis"}
		}
	}
	k, err := rules.GavishDonoho(s)
	if err != nil || size < many {
		return bend
	}
	three := []suggestion{{k, "by the rule gavish-donoho"}, gap(min(most, size/2)), bend}
	ks := []int{three[0].k, three[1].k, three[2].k}
	return three[slices.Index(ks, slices.Sorted(slices.Values(ks))[1])]
}

// nonzeroSpectrum leaves out the eigenvalues beyond the rank, which are only rounding.
func nonzeroSpectrum(m *pca.Model) []float64 {
	values := m.Spectrum()
	if rank, exact := m.Rank(); exact {
		return values[:min(len(values), max(rank, m.K()))]
	}
	return values
}

// wholeSpectrum returns what the rules judge by, if the fit centred the data and found every eigenvalue.
func wholeSpectrum(m *pca.Model) (s rules.Spectrum, ok bool) {
	rows, cols := m.Dims()
	o, variances := m.Options(), m.Spectrum()
	if o.Scale { // constant columns have no variance
		cols = int(math.Round(m.TotalVariance()))
	}
	size := min(rows-1, cols)
	if o.NoCenter || size < 2 || len(variances) < size {
		return s, false
	}
	rank, _ := m.Rank()
	return rules.Spectrum{Variances: variances[:size], Rank: min(rank, size), Columns: slices.Repeat([]float64{1}, cols), Freedom: rows - 1, Scaled: o.Scale}, true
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
