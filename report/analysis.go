package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

var validationFigure = page.FigureName("cross-validation")

// validationCurve draws the curve by which cross-validation chose, if it did.
func validationCurve(m *pca.Model) []page.Card {
	curve := m.CrossValidation()
	if curve == nil {
		return nil
	}
	// With nearly as many components as variables the error soars, and would flatten the rest.
	best, ks := slices.Index(curve, slices.Min(curve)), make([]float64, len(curve))
	caption := "The squared error in predicting each cell of held-out rows from their other cells. Guessing each column's mean scores 1."
	if end := slices.IndexFunc(curve[best:], func(e float64) bool { return e > 2 }); end > 1 {
		curve, caption = curve[:best+end], caption+" The curve is cut where it passes 2."
	}
	for k := range ks {
		ks[k] = float64(k)
	}
	return page.Curve{
		Name: validationFigure, Title: "Cross-validation", Caption: caption, X: "components", Y: "error",
		Lines: []page.Line{{X: ks[:len(curve)], Y: curve}}, Mark: float64(best), MarkText: "least at " + run.Grouped(best),
	}.Cards()
}

// withAnalysis returns the rows of an analysis, if there is one, and tells its supplementary
// rows apart by their shapes or, if those are taken, by their colours.
func (o *Options) withAnalysis(data matrix.Stream) matrix.Stream {
	switch {
	case o.Analysis == nil:
		return data
	case o.Analysis.Role == "" || o.Color == o.Analysis.Role:
	case o.Marker == "":
		o.Marker = o.Analysis.Role
	case o.Color == "":
		o.Color = o.Analysis.Role
	}
	return o.Analysis.Rows()
}

// explanation is what an analysis adds to a page. Its parts are empty without one.
type explanation struct {
	pca.Analysis
	axes page.Axes
}

func (d *drawing) explanation(axes page.Axes, limits bool) explanation {
	if d.Analysis == nil {
		return explanation{axes: axes}
	}
	if n := d.Analysis.SupplementaryRows; n > 0 {
		if d.Facts[0].Detail = "in the fit, and " + run.Grouped(n) + " supplementary"; limits {
			d.Notes = append(d.Notes, "the limits of T² and Q are for the rows of the fit; supplementary rows are new to it, and so pass them more often")
		}
	}
	return explanation{*d.Analysis, axes}
}

// byAxis returns the table with n rows of a value for each axis.
func (e explanation) byAxis(n int, row func(i int) []float64) *matrix.Dense[float64] {
	values := matrix.NewDense[float64](n, len(e.axes.Names), nil)
	for i := range n {
		copy(values.Row(i), row(i))
	}
	return values
}

// arrows returns the correlations of the supplementary numbers.
func (e explanation) arrows() []page.Variables {
	if e.Numbers == nil {
		return nil
	}
	return []page.Variables{{
		Axes: e.axes, Name: func(i int) string { return e.Numbers[i].Name },
		Values: e.byAxis(len(e.Numbers), func(i int) []float64 { return e.Numbers[i].Correlations }),
	}}
}

// rotatedArrows turns those as the loadings L = Vᵀ diag(σ) were turned into R: by diag(1/σ) V R.
func (e explanation) rotatedArrows(m *pca.Model, rotated *pca.Variables, axes page.Axes) []page.Variables {
	arrows := e.arrows()
	if arrows == nil || rotated == nil {
		return arrows
	}
	turn := blas.Product(1, blas.N, blas.N, m.Components(), rotated.Loadings)
	for c, variance := range m.ExplainedVariance() {
		if variance > 0 {
			blas.Scale(1/math.Sqrt(variance), turn.Row(c))
		} else {
			clear(turn.Row(c))
		}
	}
	arrows[0].Axes, arrows[0].Values = axes, blas.Product(1, blas.N, blas.N, arrows[0].Values, turn)
	return arrows
}

// categories lists those of all the supplementary columns, with the column of each.
func categories(factors []matrix.SupplementaryFactor) (all []matrix.Category, of []string) {
	for _, f := range factors {
		all, of = append(all, f.Categories...), append(of, slices.Repeat([]string{f.Name}, len(f.Categories))...)
	}
	return all, of
}

// centroids returns the categories as points among the rows.
func (e explanation) centroids() []page.Points {
	all, of := categories(e.Factors)
	name := func(i int) string {
		if len(e.Factors) > 1 {
			return of[i] + ": " + all[i].Name
		}
		return all[i].Name
	}
	return e.hollow("centroid", len(all), name, func(i int) []float64 { return all[i].Centroid })
}

// hollow returns n points that had no part in the fit.
func (e explanation) hollow(noun string, n int, name func(i int) string, place func(i int) []float64) []page.Points {
	if n == 0 {
		return nil
	}
	return []page.Points{{Noun: noun, Name: name, Hollow: true, Values: e.byAxis(n, place)}}
}

// table lists n things, with some cells of their own and a number for each of the first components.
func (e explanation) table(title, caption string, header []string, n int, cell func(float64) page.Cell, row func(i int) ([]page.Cell, []float64)) []page.Card {
	const most = 2000
	if n == 0 {
		return nil
	}
	t := page.Table{Title: title, Short: true}
	for i := range min(n, most) {
		cells, values := row(i)
		values = values[:min(len(values), page.MaxAxes)]
		for _, v := range values {
			cells = append(cells, cell(v))
		}
		t.Header, t.Rows = slices.Concat(header, e.axes.Names[:len(values)]), append(t.Rows, cells)
	}
	if n > most {
		caption += " The table has the first " + run.Grouped(most) + " of " + run.Grouped(n) + "."
	}
	return t.Cards(caption)
}

func threeDigits(v float64) page.Cell { return page.Number(v, 3) }

func decimals(n int) func(float64) page.Cell {
	return func(v float64) page.Cell { return page.Fixed(v, n) }
}

// supplementaryTables returns the results of the supplementary columns.
func (e explanation) supplementaryTables(say summary.Terms) []page.Card {
	all, of := categories(e.Factors)
	named := func(i int) []page.Cell {
		return []page.Cell{page.Text(of[i]), page.Text(all[i].Name), page.Number(all[i].Count, 10)}
	}
	header := []string{"variable", "category", say.Counted}
	title, caption := "Centroids", "The mean scores of each category's rows."
	if all != nil && all[0].Coordinates != nil {
		title, caption = "Coordinates of supplementary categories", "Where each lies on each dimension, as its hollow point shows. It had no part in the fit."
	}
	return slices.Concat(
		e.table("Supplementary numbers", "Each one's correlation with a "+say.Axis+", as its dashed arrow shows. It had no part in the fit.", header[:1], len(e.Numbers), decimals(2),
			func(i int) ([]page.Cell, []float64) {
				return []page.Cell{page.Text(e.Numbers[i].Name)}, e.Numbers[i].Correlations
			}),
		e.table("η²", "The share of a "+say.Axis+"'s variance that lies between the categories of a column.", header[:1], len(e.Factors), decimals(3),
			func(i int) ([]page.Cell, []float64) {
				return []page.Cell{page.Text(e.Factors[i].Name)}, e.Factors[i].Eta2
			}),
		e.table(title, caption, header, len(all), threeDigits,
			func(i int) ([]page.Cell, []float64) { return named(i), summary.Place(all[i]) }),
		e.table("v-tests", "How many standard errors each category is from the centre ("+say.Chance+").", header, len(all), decimals(1),
			func(i int) ([]page.Cell, []float64) { return named(i), all[i].VTests }))
}

// leadingTables returns the results of the rows that contribute most.
func (e explanation) leadingTables(rows []pca.LeadingRow) []page.Card {
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b pca.LeadingRow) int { return cmp.Compare(b.Contributions[0], a.Contributions[0]) })
	name, percentage := func(i int) []page.Cell { return []page.Cell{page.Text(rows[i].Name)} }, threeDigits
	if rows != nil && rows[0].Contributions[0] >= 1 {
		percentage = decimals(2)
	}
	return slices.Concat(
		e.table("Contributions of rows (%)", "Each row's percentage of a component's variance, for the rows that lead on some component.", []string{"row"}, len(rows), percentage,
			func(i int) ([]page.Cell, []float64) { return name(i), rows[i].Contributions }),
		e.table("cos² of rows", "The share of a row's squared distance from the centre that lies along a component.", []string{"row"}, len(rows), decimals(2),
			func(i int) ([]page.Cell, []float64) { return name(i), rows[i].Cos2 }))
}
