package page

import (
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// Spectrum is the strength of every component that a fit found.
type Spectrum struct {
	Noun     string    // what a component is called
	Quantity string    // what the shares are of
	Shares   []float64 // of the components that were kept, and then of any others
	K        int
	// Either of these, if not nil, has a value for each share, and adds a table. The
	// singular values also stand in the scree plot.
	Eigenvalues, Singular []float64
	// Negative has the shares of eigenvalues below 0, the largest in size first. They may be
	// only some of NegativeCount, which is 0 if it is not known.
	Negative      []float64
	NegativeCount int
	// Suggested, unless it is 0, is the k that a rule would keep.
	Suggested int
}

// Cards returns the scree plot and the cumulative shares, with k marked, and the table.
func (s Spectrum) Cards() []Card {
	const fewest, mostBars = 30, 80
	n := min(len(s.Shares), max(fewest, s.K+s.K/2, s.Suggested+1))
	xs, sums, sum := make([]float64, n), make([]float64, n), 0.0
	for i, share := range s.Shares[:n] {
		sum += share
		xs[i], sums[i] = float64(i+1), sum
	}
	x := figure.Axis{Title: s.Noun, Unit: figure.Count, Include: []float64{.5, float64(n) + .5}}
	// split draws the components that were kept in blue, and the rest in grey.
	split := func(ys []float64, bars bool) []figure.Series {
		series := []figure.Series{{X: xs[:s.K], Y: ys[:s.K], Color: figure.Blue, Bars: bars}}
		if from := s.K; s.K < n {
			if !bars { // the line goes on unbroken
				from--
			}
			series = slices.Insert(series, 0, figure.Series{X: xs[from:], Y: ys[from:n], Color: figure.Grey, Bars: bars})
		}
		return series
	}
	scree := figure.Chart{
		Title: "Scree plot", Height: lowChart, X: x, Y: figure.Axis{Title: "share of the " + s.Quantity, Unit: figure.Share},
		Series: split(s.Shares, n <= mostBars), Rules: []figure.Rule{{At: float64(s.K) + .5, Vertical: true, Text: fmt.Sprint("k = ", s.K)}},
	}
	if s.Suggested > 0 && s.Suggested != s.K {
		scree.Rules = append(scree.Rules, figure.Rule{At: float64(s.Suggested) + .5, Vertical: true, Text: fmt.Sprint("suggested: ", s.Suggested)})
	}
	caption := fmt.Sprintf("Each %s's share of the total %s.", s.Noun, s.Quantity)
	if s.Singular != nil {
		scree.Title, scree.Y, scree.Series = "Singular values", figure.Axis{Title: "singular value", Unit: figure.Amount}, split(s.Singular, false)
		caption = "The singular values, in descending order." + logIfWide(&scree)
	}
	if n < len(s.Shares) {
		caption += withCounts(" These are the first %d of the %d that were found.", n, len(s.Shares))
	}
	if m := min(max(n, fewest), len(s.Negative)); m > 0 { // there may be more of them than axes were kept
		places := make([]float64, m)
		for i := range places {
			places[i] = float64(i + 1)
		}
		scree.X.Include = []float64{.5, float64(max(n, m)) + .5}
		scree.Series = append(scree.Series, figure.Series{Name: "negative eigenvalues", X: places, Y: s.Negative[:m], Color: figure.Orange, Bars: n <= mostBars})
		caption = fmt.Sprintf("Each %s's share of the positive eigenvalues. %s An axis that is no larger means little.", s.Noun, s.negativeShown(m))
	}
	cumulative := figure.Chart{
		Title: "Cumulative " + s.Quantity, Height: lowChart, X: x, Y: figure.Axis{Title: "share of the " + s.Quantity, Unit: figure.Share, Include: []float64{1}},
		Series: split(sums, false), Rules: []figure.Rule{{At: float64(s.K), Vertical: true, Text: fmt.Sprintf("k = %d: %s", s.K, percent(sums[s.K-1]))}},
	}
	return append([]Card{
		{Name: screeFigure, Views: []View{{Figure: scree}}, Caption: caption},
		{Name: cumulativeFigure, Views: []View{{Figure: cumulative}}, Caption: fmt.Sprintf("What is kept has %s of the %s, and what is lost %s.",
			percent(sums[s.K-1]), s.Quantity, percent(max(0, 1-sums[s.K-1])))},
	}, s.table(sums)...)
}

// negativeShown says which negative eigenvalues are drawn, if so many are.
func (s Spectrum) negativeShown(drawn int) string {
	switch {
	case s.NegativeCount == 0:
		return "The most negative one hangs below; any others were not computed."
	case s.NegativeCount == 1:
		return "The one negative eigenvalue hangs below."
	case drawn < s.NegativeCount:
		return withCounts("Of the %d negative ones, the largest %d hang below.", s.NegativeCount, drawn)
	}
	return withCounts("The %d negative ones hang below, the largest first.", drawn)
}

func (s Spectrum) table(sums []float64) []Card {
	values, name, title := s.Eigenvalues, "eigenvalue", "Eigenvalues"
	if values == nil {
		values, name, title = s.Singular, "singular value", "The singular values"
	}
	table := Table{Title: title, Header: []string{s.Noun, name, s.Quantity + " (%)", "cumulative (%)"}, Short: true}
	for i, value := range values[:min(len(values), len(sums))] {
		table.Rows = append(table.Rows, []Cell{Whole(i + 1), Number(value, 5), Fixed(100*s.Shares[i], 2), Fixed(100*sums[i], 2)})
	}
	caption := withCounts("The first %d are kept.", s.K)
	if s.K == 1 {
		caption = "The first is kept."
	}
	return table.Cards(caption)
}
