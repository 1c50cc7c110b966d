// Package page describes a fit in figures and tables, for one web page that
// needs no other file, and for picture files.
package page

import (
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/run"
)

// Report is what a page says.
type Report struct {
	Title, Subtitle string
	Facts           []Fact
	Notes, Warnings []string
	Sections        []Section
	Command         string // that made the page, if one did
	Footer          string
	Elsewhere       Elsewhere
}

// Elsewhere tells a reader how to get the rows and the variables that a page does not hold.
type Elsewhere struct {
	Rows      string `json:"rows"`
	Variables string `json:"variables"`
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
	Name    string // of a figure's file; see [FigureName]
	Caption string
	Views   []View // of which the page shows one at a time, and a file the first
	Choice  string // what the views differ in
	Wide    bool   // it takes the page's whole width

	someVariables, allVariables bool // it names them
}

// What the views of a card may differ in.
const (
	axesChoice       = "Axes"
	componentsChoice = "Components"
)

// View is a figure or a table, on one choice of axes or components.
type View struct {
	Name   string
	Figure figure.Figure
	Table  *Table
}

// Title returns that of the figure or the table.
func (v View) Title() string {
	switch f := v.Figure.(type) {
	case figure.Chart:
		return f.Title
	case figure.Bars:
		return f.Title
	}
	return v.Table.Title
}

// Size returns the card's class in the style sheet.
func (c Card) Size() string {
	chart, _ := c.Views[0].Figure.(figure.Chart)
	switch table := c.Views[0].Table; {
	case c.Wide:
		return "wide"
	case chart.Height == lowChart || table != nil && table.Short:
		return "low"
	}
	return "half"
}

var figureNames []string

// FigureName declares the name of a figure's file, so that the files which a report
// may write are known before the fit. Call it to initialize a package's variable.
func FigureName(name string) string {
	if !slices.Contains(figureNames, name) {
		figureNames = append(figureNames, name)
	}
	return name
}

// FigureNames lists every name that a figure may have.
func FigureNames() []string { return slices.Clone(figureNames) }

// The figures that this package names. A method that draws its own map of the rows calls it ScoresFigure too.
var (
	screeFigure      = FigureName("scree")
	cumulativeFigure = FigureName("cumulative")
	ScoresFigure     = FigureName("scores")
	biplotFigure     = FigureName("biplot")
	circleFigure     = FigureName("circle")
	loadingsFigure   = FigureName("loadings")
	columnsFigure    = FigureName("columns")
	outliersFigure   = FigureName("outliers")
)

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
			if card.Views[0].Figure != nil {
				cards = append(cards, card)
			}
		}
	}
	return cards
}

// withCounts puts counts, with their digits grouped, in the places of a text's %d.
func withCounts(text string, counts ...int) string {
	for _, n := range counts {
		text = strings.Replace(text, "%d", run.Grouped(n), 1)
	}
	return text
}
