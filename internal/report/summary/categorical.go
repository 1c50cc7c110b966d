package summary

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
)

type categoricalResult struct {
	fitJSON
	Method       categorical.Method  `json:"method"`
	Eigenvalues  []float64           `json:"eigenvalues"`
	InertiaRatio []float64           `json:"inertia_ratio"`
	TotalInertia float64             `json:"total_inertia"`
	ChiSquare    *float64            `json:"chi_square,omitempty"`
	Categories   map[string][]string `json:"categories,omitempty"`
	analysisJSON

	model *categorical.Model
}

// Categorical is the result of a CA, an MCA or a FAMD.
func Categorical(m *categorical.Model) Result {
	rows, _ := m.Dims()
	c := m.Contract()
	r := categoricalResult{Method: m.Method(), Eigenvalues: m.Eigenvalues(), InertiaRatio: Inertias(m), TotalInertia: m.TotalInertia(), model: m}
	r.fitJSON = fitJSON{rows, c.Cols, m.K(), m.Solver(), m.ErrorEstimates(), listed(c.Names)}
	r.Numbers, r.Factors = m.Supplementary()
	if m.Method() == categorical.CA {
		_, r.Columns = m.Dims()
		r.ChiSquare = finiteOrNull(m.Count() * m.TotalInertia())
		return r
	}
	r.Categories = map[string][]string{}
	for j, name := range r.Variables {
		if c.Categories[j] != nil {
			r.Categories[name] = listed(c.Categories[j])
		}
	}
	return r
}

// Inertias returns each dimension's share of the total inertia.
func Inertias(m *categorical.Model) []float64 { return SharesOf(m.Eigenvalues(), m.TotalInertia()) }

// Analysed says what the columns of a CA, an MCA or a FAMD are.
func Analysed(m *categorical.Model) string {
	_, width := m.Dims()
	if m.Method() == categorical.CA {
		return run.Counted(width, "column") + " of counts"
	}
	all := m.Contract().Categories
	count := len(all)
	questions := len(slices.DeleteFunc(all, func(categories []string) bool { return categories == nil }))
	amounts, answers := run.Counted(count-questions, "amount"), fmt.Sprintf("%s with %s categories", run.Counted(questions, "column"), run.Grouped(width-count+questions))
	switch questions {
	case 0:
		return amounts
	case count:
		return answers
	}
	return amounts + ", and " + answers
}

// MethodName returns the name of a method in full.
func MethodName(method categorical.Method) string {
	return map[categorical.Method]string{
		categorical.CA: "Correspondence analysis", categorical.MCA: "Multiple correspondence analysis", categorical.FAMD: "Factor analysis of mixed data",
	}[method]
}

func dimensionName(c int) string { return fmt.Sprint("Dim", c+1) }

// CategoricalTerms returns the terms of a CA, an MCA or a FAMD.
func CategoricalTerms(method categorical.Method) Terms {
	say := PCATerms()
	say.axis, say.Axis, say.Place = dimensionName, "dimension", "coordinate"
	if method == categorical.CA {
		say.Counted, say.Chance = "count", "too large unless each count is an independent case"
	}
	return say
}

func (r categoricalResult) print(p *page) {
	m := r.model
	p.linef("%s of %s: %s", MethodName(r.Method), run.Counted(r.Rows, "row"), Analysed(m))
	p.blank()
	p.shares([]string{"", "eigenvalue", "inertia"}, r.InertiaRatio, func(i int) []string {
		return []string{dimensionName(i), Number(r.Eigenvalues[i])}
	})
	p.blank()
	p.linef("Largest contributions, with the side that each lies on")
	p.table("l", r.leaders())
	p.blank()
	r.printSupplementary(p, slices.Repeat([]float64{1}, r.K), CategoricalTerms(r.Method)) // these coordinates have no unit
	if r.ChiSquare != nil {
		p.linef("Total inertia: %s; chi-square %s on %d degrees of freedom", Number(r.TotalInertia), Number(*r.ChiSquare), (r.Rows-1)*(r.Columns-1))
	} else {
		p.linef("Total inertia: %s", Number(r.TotalInertia))
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "eigenvalues"))
}

func (r categoricalResult) leaders() (table [][]string) {
	const dimensions, entries = 3, 3
	m, _ := r.model.Truncate(min(r.K, dimensions)) // it has so many
	contributions, coordinates, c := m.Contributions().Transpose(), m.Coordinates(), m.Contract()
	names := m.Names()
	for i := range m.K() {
		line := []string{dimensionName(i)}
		for _, j := range columns.Largest(contributions.Row(i), entries) {
			name := columns.Called(nil, c.Column(j))
			if names != nil {
				name = names[j]
			}
			line = append(line, fmt.Sprintf("%2.0f%% %s %s", contributions.At(i, j), map[bool]string{true: "-", false: "+"}[coordinates.At(j, i) < 0], shortenCategory(name)))
		}
		table = append(table, line)
	}
	return table
}

// shortenCategory is [Shorten] for question=answer. It cuts the question first.
func shortenCategory(name string) string {
	const room, longestAnswer = 40, 26
	at := strings.LastIndexByte(name, '=')
	if at < 0 || Shorten(name) == name {
		return Shorten(name)
	}
	answer := cutTo(name[at:], longestAnswer)
	return cutTo(name[:at], room-utf8.RuneCountInString(answer)) + answer
}
