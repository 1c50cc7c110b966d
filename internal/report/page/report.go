// Package page describes a fit in figures and tables, for one web page that
// needs no other file, and for picture files.
package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// MaxAxes is the number of leading components that figures and tables offer.
const MaxAxes = 8

// Report is what a page says.
type Report struct {
	Title, Subtitle string
	Facts           []Fact
	Notes, Warnings []string
	Sections        []Section
	Footer          string
}

// Fact is a line of the summary.
type Fact struct{ Name, Value, Detail string }

// Section is a question, and the cards that answer it.
type Section struct {
	Title string
	Cards []Card
}

// Card is a figure or a table with its caption.
type Card struct {
	Name    string // of a figure's file; one of [FigureNames]
	Caption string
	Views   []View // a figure's choices of axes; a file gets the first
	Table   *Table
}

// View is a figure on one choice of axes.
type View struct {
	Name   string
	Figure figure.Figure
}

// FigureNames lists every name that a figure may have.
func FigureNames() []string {
	return []string{"scree", "cumulative", "scores", "biplot", "circle", "loadings", "columns", "outliers", "loss"}
}

// Add appends a section, unless it has no cards.
func (r *Report) Add(title string, cards ...[]Card) {
	if all := slices.Concat(cards...); len(all) > 0 {
		r.Sections = append(r.Sections, Section{title, all})
	}
}

// Figures returns the cards that are figures.
func (r *Report) Figures() (cards []Card) {
	for _, section := range r.Sections {
		for _, card := range section.Cards {
			if card.Views != nil {
				cards = append(cards, card)
			}
		}
	}
	return cards
}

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
			views = append(views, View{a.Names[x] + " and " + a.Names[y], chart(x, y)})
		}
	}
	return views
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// sprintf groups the digits of whole numbers.
func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// strongest returns, in order, the at most n indices below count of largest size.
func strongest(n, count int, size func(i int) float64) []int {
	best := keeper[int]{limit: n}
	for i := range count {
		if key := -math.Abs(size(i)); best.wants(key) {
			best.add(key, i)
		}
	}
	return best.items()
}

// keeper keeps the items of least key, and of equal ones the first, in bounded memory.
type keeper[T any] struct {
	limit   int
	entries []keyed[T]
	added   int
	full    bool
	worst   float64 // once it is full
}

type keyed[T any] struct {
	key  float64
	turn int
	item T
}

func (k *keeper[T]) wants(key float64) bool { return !k.full || key < k.worst }

func (k *keeper[T]) add(key float64, item T) {
	k.added++
	if k.entries = append(k.entries, keyed[T]{key, k.added, item}); len(k.entries) >= 2*k.limit {
		k.trim()
	}
}

func (k *keeper[T]) trim() {
	slices.SortFunc(k.entries, func(a, b keyed[T]) int { return cmp.Or(cmp.Compare(a.key, b.key), a.turn-b.turn) })
	if len(k.entries) >= k.limit {
		k.entries, k.full, k.worst = k.entries[:k.limit], true, k.entries[k.limit-1].key
	}
}

func (k *keeper[T]) items() []T {
	k.trim()
	items := make([]T, len(k.entries))
	for i, e := range k.entries {
		items[i] = e.item
	}
	return items
}
