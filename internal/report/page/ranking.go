package page

import "github.com/eckart-go/eckart/internal/report/figure"

// Ranking is a card of named values as bars, in one panel or several.
type Ranking struct {
	Name           string // see [FigureName]
	Title, Caption string
	Panels         []figure.Panel
}

// Cards returns the panels that have any bars.
func (r Ranking) Cards() []Card {
	bars := figure.Bars{Title: r.Title}
	for _, p := range r.Panels {
		if p.Names = figure.ShortenAll(p.Names, longestLabel); len(p.Values) > 0 {
			bars.Panels = append(bars.Panels, p)
		}
	}
	if bars.Panels == nil {
		return nil
	}
	return []Card{{Name: r.Name, Views: []View{{Figure: bars}}, Caption: r.Caption, Wide: len(bars.Panels) > 2}}
}
