package page

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// Spectrum is the strength of every component that a fit found.
type Spectrum struct {
	Noun     string    // what a component is called
	Quantity string    // what the shares are of
	Shares   []float64 // of the components that were kept, and then of any others
	K        int
	// Singular, if not nil, has values for the scree plot in place of the shares.
	Singular []float64
}

// Cards returns the scree plot and the cumulative shares, with k marked.
func (s Spectrum) Cards() []Card {
	const fewest, mostBars = 30, 80
	n := min(len(s.Shares), max(fewest, s.K+s.K/2))
	xs, sums, sum := make([]float64, n), make([]float64, n), 0.0
	for i, share := range s.Shares[:n] {
		sum += share
		xs[i], sums[i] = float64(i+1), sum
	}
	x := figure.Axis{Title: s.Noun, Unit: figure.Count, Include: []float64{.5, float64(n) + .5}}
	// split draws the components that were kept in blue, and the rest in grey.
	split := func(ys []float64, bars bool) []figure.Series {
		series := []figure.Series{{X: xs[:s.K], Y: ys[:s.K], Color: figure.Blue, Bars: bars}}
		if from := s.K - map[bool]int{false: 1}[bars]; s.K < n {
			series = slices.Insert(series, 0, figure.Series{X: xs[from:], Y: ys[from:n], Color: figure.Grey, Bars: bars})
		}
		return series
	}
	scree := figure.Chart{
		Title: "Scree plot", Height: lowChart, X: x, Y: figure.Axis{Title: "share of the " + s.Quantity, Unit: figure.Share},
		Series: split(s.Shares, n <= mostBars), Rules: []figure.Rule{{At: float64(s.K) + .5, Vertical: true, Text: fmt.Sprint("k = ", s.K)}},
	}
	caption := fmt.Sprintf("Each %s's share of the total %s.", s.Noun, s.Quantity)
	if s.Singular != nil {
		scree.Title, scree.Y, scree.Series = "Singular values", figure.Axis{Title: "singular value", Unit: figure.Amount}, split(s.Singular, false)
		caption = "The singular values, in descending order." + logIfWide(&scree)
	}
	if n < len(s.Shares) {
		caption += sprintf(" These are the first %d of the %d that were found.", n, len(s.Shares))
	}
	cumulative := figure.Chart{
		Title: "Cumulative " + s.Quantity, Height: lowChart, X: x, Y: figure.Axis{Title: "share of the " + s.Quantity, Unit: figure.Share, Include: []float64{1}},
		Series: split(sums, false), Rules: []figure.Rule{{At: float64(s.K), Vertical: true, Text: fmt.Sprintf("k = %d: %s", s.K, percent(sums[s.K-1]))}},
	}
	return []Card{
		{Name: "scree", Views: []View{{Figure: scree}}, Caption: caption},
		{Name: "cumulative", Views: []View{{Figure: cumulative}}, Caption: fmt.Sprintf("What is kept has %s of the %s, and what is lost %s.",
			percent(sums[s.K-1]), s.Quantity, percent(max(0, 1-sums[s.K-1])))},
	}
}

// logIfWide makes the y axis logarithmic if the series are positive and span
// more than two powers of ten, and then returns a sentence that says so.
func logIfWide(chart *figure.Chart) string {
	low, high := math.Inf(1), 0.0
	for _, s := range chart.Series {
		low, high = min(low, slices.Min(s.Y)), max(high, slices.Max(s.Y))
	}
	if !(low > 0 && high > 100*low) {
		return ""
	}
	chart.Y.Unit = figure.Exponent
	for i, s := range chart.Series {
		chart.Series[i].Y = make([]float64, len(s.Y))
		for j, y := range s.Y {
			chart.Series[i].Y[j] = math.Log10(y)
		}
	}
	return " The scale is logarithmic."
}

// Loss returns the curves of a training, beside PCA's loss on the held-out rows.
// The best epoch counts from 1, and is 0 if none improved on the first weights.
func Loss(training, heldOut []float64, best int, pca float64) []Card {
	chart := figure.Chart{
		Title: "Loss", Height: tallChart, X: figure.Axis{Title: "epoch", Unit: figure.Count}, Y: figure.Axis{Title: "mean squared error", Unit: figure.Amount},
	}
	add := func(s figure.Series, losses []float64) {
		for i, loss := range losses {
			if !math.IsNaN(0 * loss) {
				s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, loss)
			}
		}
		if s.X != nil {
			chart.Series = append(chart.Series, s)
		}
	}
	add(figure.Series{Name: "PCA, held out", Color: figure.Grey}, slices.Repeat([]float64{pca}, len(heldOut)))
	add(figure.Series{Name: "training", Color: figure.GroupStyle(1).Color}, training)
	add(figure.Series{Name: "held out", Color: figure.Blue}, heldOut)
	if chart.Series == nil {
		return nil
	}
	if best > 0 {
		chart.Rules = []figure.Rule{{At: float64(best), Vertical: true, Text: fmt.Sprint("kept: epoch ", best)}}
	}
	caption := "The error after each epoch, beside that of a PCA with as many components." + logIfWide(&chart)
	return []Card{{Name: "loss", Views: []View{{Figure: chart}}, Caption: caption}}
}
