package page

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// MaxAxes is the number of leading components that maps offer.
const MaxAxes = 8

// Axes names the components of a fit.
type Axes struct {
	Names  []string
	Shares []float64 // of the variance or the energy; nil if they have none
}

// shown returns how many of them are offered.
func (a Axes) shown() int { return min(len(a.Names), MaxAxes) }

func (a Axes) title(c int) string {
	if a.Shares == nil {
		return a.Names[c]
	}
	return fmt.Sprintf("%s (%s)", a.Names[c], percent(a.Shares[c]))
}

func (a Axes) axis(c int) figure.Axis { return figure.Axis{Title: a.title(c), Column: c} }

// pairs returns a view of each pair of axes.
func (a Axes) pairs(chart func(x, y int) figure.Chart) (views []View) {
	for x := range a.shown() {
		for y := x + 1; y < a.shown(); y++ {
			views = append(views, View{Name: a.Names[x] + " and " + a.Names[y], Figure: chart(x, y)})
		}
	}
	return views
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
