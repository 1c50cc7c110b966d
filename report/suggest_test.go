package report

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/pca"
)

func TestTheElbow(t *testing.T) {
	for want, values := range map[int][]float64{2: {9, 8, 1, .9, .8}, 1: {9, 2, 1.5, 1}, -1: {4, 3, 2, 1}} {
		if got := elbow(values); got != want {
			t.Errorf("the elbow of %v is at %d, want %d", values, got, want)
		}
	}
}

func TestTheSuggestionFindsAKnownRank(t *testing.T) {
	const rows, cols = 50, 120
	for name, c := range map[string]struct {
		strengths []float64
		memory    float64 // the correlation of the noise in neighbouring columns
	}{
		"white noise alone":               {nil, 0},
		"a first value that dwarfs all":   {[]float64{100, 3, 1}, 0},
		"and noise that is far from flat": {[]float64{100, 8, 5}, .9},
	} {
		x := testkit.Normal[float64](1, rows, cols)
		u, v := testkit.Normal[float64](2, 3, rows), testkit.Normal[float64](3, 3, cols)
		for i := range rows {
			row := x.Row(i)
			for j := 1; j < cols; j++ {
				row[j] = c.memory*row[j-1] + math.Sqrt(1-c.memory*c.memory)*row[j]
			}
			for l, strength := range c.strengths {
				for j := range row {
					row[j] += strength * u.At(l, i) * v.At(l, j)
				}
			}
		}
		m := testkit.Must(pca.Fit(t.Context(), x, pca.Options{NoHeldOut: true}))
		if got := suggestionFor(t.Context(), m, 0, 1); got.k != len(c.strengths) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// Six components hold 97.7% of the variance of these spectra. The rule for white noise keeps 23.
func TestTheSuggestionForGasoline(t *testing.T) {
	spectra := testkit.Must(format.Read(t.Context(), format.Options{ID: []string{"octane"}}, testkit.Data(t, "tables/gasoline/gasoline.csv")))
	m := testkit.Must(pca.Fit(t.Context(), spectra, pca.Options{NoHeldOut: true}))
	if got := suggestionFor(t.Context(), m, 0, 1); got.k != 6 {
		t.Errorf("got %v", got)
	}
}
