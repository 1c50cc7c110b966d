package report

import (
	"context"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

var (
	categoriesFigure = page.FigureName("categories")
	linksFigure      = page.FigureName("links")
)

// categorical draws a CA, an MCA or a FAMD.
func (d *drawing) categorical(ctx context.Context, m *categorical.Model) error {
	_, width := m.Dims()
	shares, c := summary.Inertias(m), m.Contract()
	d.begin(summary.MethodName(m.Method()), []string{summary.Analysed(m)}, m)
	if m.Method() != categorical.CA {
		d.Facts[1] = page.Fact{Name: "Columns", Value: run.Grouped(c.Cols)}
	}
	d.addSpectrum(page.Spectrum{Noun: "dimension", Quantity: "inertia", Shares: shares, Eigenvalues: m.Eigenvalues()}, solverFact(m.Solver(), m.ErrorEstimates(), "eigenvalues"))
	axes := page.Axes{Names: c.Scores, Shares: shares}
	rows, err := d.plot(ctx, m, axes, nil)
	if err != nil {
		return err
	}
	more := explanation{axes: axes}
	more.Numbers, more.Factors = m.Supplementary()
	if m, err = m.Truncate(explained(m.K(), width)); err != nil {
		return err
	}
	if err := run.Take(ctx, task, tableMemory(width, m.K(), 4)); err != nil {
		return err
	}
	table := func(values *matrix.Dense[float64]) page.Variables {
		return page.Variables{Axes: axes, Name: entryNames(m), Values: values}
	}
	coordinates := table(m.Coordinates())
	if m.Method() == categorical.CA {
		d.Add("What lies close together?", page.Map{
			Name: page.ScoresFigure, Title: "Rows and columns", Axes: axes, Rows: rows, Equal: true,
			Points: append([]page.Points{{Noun: "column", Name: coordinates.Name, Values: coordinates.Values}}, more.categories()...),
			Caption: "Rows that lie close together have similar proportions, and so have columns. A row has more than its share of the columns " +
				"that lie in its direction from the origin; the distance from a row to a column means nothing.",
		}.Cards(), page.Variables{Axes: axes}.Circle(more.arrows()...))
	} else {
		d.answers(m, coordinates, rows, more)
	}
	d.Add("What are the dimensions made of?",
		table(m.Contributions()).Table("Contributions", "The percentage of each dimension's inertia that is due to each."),
		table(m.Cos2()).Table("Quality of representation (cos²)", "The share of each one's squared distance from the origin that a dimension shows."),
		coordinates.Table("Coordinates", "Where each lies on each dimension."))
	d.Add("How do the supplementary columns relate?", more.supplementaryTables(summary.CategoricalTerms(m.Method())))
	return nil
}

// answers draws the categories, the amounts and the rows of an MCA or a FAMD.
func (d *drawing) answers(m *categorical.Model, all page.Variables, rows *page.Rows, more explanation) {
	c, at := m.Contract(), 0
	var amounts, categories []int
	var questions []string
	for j, own := range c.Categories {
		if own == nil {
			amounts, at = append(amounts, at), at+1
		}
		for range own {
			categories, questions, at = append(categories, at), append(questions, c.Names[j]), at+1
		}
	}
	some := func(entries []int) page.Variables {
		v := page.Variables{Axes: all.Axes, Name: func(i int) string { return all.Name(entries[i]) }, Values: matrix.NewDense[float64](len(entries), m.K(), nil)}
		for i, j := range entries {
			copy(v.Values.Row(i), all.Values.Row(j))
		}
		return v
	}
	drawn := some(categories)
	caption := "Categories that lie close together are chosen by the same rows. Those far from the origin are rare, or set their rows apart."
	if m.Method() == categorical.FAMD {
		caption = "Each category lies at the mean of its rows. " + caption
	}
	d.Add("What lies close together?",
		page.Map{
			Name: categoriesFigure, Title: "Categories", Caption: caption, Axes: all.Axes, Equal: true,
			Points: append([]page.Points{{Noun: "category", Name: drawn.Name, Values: drawn.Values, Group: func(i int) string { return questions[i] }}}, more.categories()...),
		}.Cards(),
		rows.Scores("Rows"))
	d.Add("Which columns matter?",
		page.Map{
			Name: linksFigure, Title: "Columns", Axes: all.Axes, Equal: true,
			Points:  append([]page.Points{{Noun: "column", Name: byName(c.Names), Values: m.Links()}}, more.links()...),
			Caption: "The share of each dimension's variance that a column explains by itself, from 0 to 1: η² for categories, and the squared correlation for an amount.",
		}.Cards(),
		some(amounts).Circle(more.arrows()...))
}

// categories returns the supplementary ones as points, named as the others are.
func (e explanation) categories() []page.Points {
	all, of := categories(e.Factors)
	return e.hollow("supplementary category", len(all), func(i int) string { return of[i] + "=" + all[i].Name }, func(i int) []float64 { return all[i].Coordinates })
}

// links returns how much of each dimension a supplementary column explains.
func (e explanation) links() []page.Points {
	var names []string
	var shares [][]float64
	for _, n := range e.Numbers {
		names, shares = append(names, n.Name), append(shares, n.Cos2)
	}
	for _, f := range e.Factors {
		names, shares = append(names, f.Name), append(shares, f.Eta2)
	}
	return e.hollow("supplementary column", len(names), byName(names), func(i int) []float64 { return shares[i] })
}

// entryNames names the rows of a model's tables.
func entryNames(m *categorical.Model) func(int) string {
	name, c := byName(m.Names()), m.Contract()
	return func(j int) string { return name(c.Column(j)) }
}
