package summary

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// shownComponents is how many components the tables of a summary have.
const shownComponents = 5

// analysisJSON is what an analysis adds to a PCA.
type analysisJSON struct {
	SupplementaryRows int                          `json:"supplementary_rows,omitempty"`
	Numbers           []matrix.SupplementaryNumber `json:"supplementary_numbers,omitempty"`
	Factors           []matrix.SupplementaryFactor `json:"supplementary_categories,omitempty"`
	LeadingRows       []pca.LeadingRow             `json:"leading_rows,omitempty"`
}

// Analysis is [PCA] with its rotation, its recall, what is supplementary, and the rows that contribute most. Each may be nil.
func Analysis(model *pca.Model, rotated *pca.Variables, recall *pca.Recall, a *pca.Analysis, leading []pca.LeadingRow) Result {
	r := pcaOf(model)
	r.rotated, r.Recall = rotated, recall
	if a != nil {
		r.analysisJSON = analysisJSON{a.SupplementaryRows, a.Numbers, a.Factors, leading}
	}
	return r
}

// byComponent returns a line of a table: some words, and a cell for each of the first of k components.
func byComponent(k int, cell func(c int) string, words ...string) []string {
	for c := range min(k, shownComponents) {
		words = append(words, cell(c))
	}
	return words
}

func componentName(c int) string { return fmt.Sprint("PC", c+1) }

func (r analysisJSON) printAnalysis(p *page, deviations []float64) {
	if r.LeadingRows != nil {
		p.linef("Rows that contribute most")
		p.table("l", leadingTable(r.LeadingRows))
		p.blank()
	}
	r.printSupplementary(p, deviations, PCATerms())
}

// Terms are a method's words for the results of supplementary columns.
type Terms struct {
	axis        func(c int) string
	Axis, Place string // the nouns for an axis, and for where a category lies
	Counted     string // the heading of a category's size
	Chance      string // how to read a v-test
}

// PCATerms returns those of a PCA.
func PCATerms() Terms {
	return Terms{componentName, "component", "centroid", "rows", "beyond ±2 is unlikely by chance"}
}

// Place returns where a supplementary category is shown.
func Place(c matrix.Category) []float64 {
	if c.Coordinates != nil {
		return c.Coordinates
	}
	return c.Centroid
}

func (r analysisJSON) printSupplementary(p *page, deviations []float64, say Terms) {
	k := len(deviations)
	if r.Numbers != nil {
		p.linef("Supplementary numbers: correlations with the %ss", say.Axis)
		p.table("lr", append([][]string{byComponent(k, say.axis, "")}, abridge(len(r.Numbers), func(i int) []string {
			n := r.Numbers[i]
			return byComponent(k, func(c int) string { return fmt.Sprintf("%+.2f", n.Correlations[c]) }, Shorten(n.Name))
		})...))
		p.blank()
	}
	if r.Factors == nil {
		return
	}
	p.linef("Supplementary categories: %ss, with their v-tests in brackets (%s)", say.Place, say.Chance)
	table := [][]string{byComponent(k, say.axis, "", say.Counted)}
	for _, f := range r.Factors {
		table = append(table, byComponent(k, func(c int) string { return fmt.Sprintf("η² %.3f", f.Eta2[c]) }, Shorten(f.Name), ""))
		table = append(table, abridge(len(f.Categories), func(i int) []string {
			of := f.Categories[i]
			return byComponent(k, func(c int) string {
				return fmt.Sprintf("%s (%+.1f)", centroid(Place(of)[c], deviations[c]), of.VTests[c])
			}, "  "+Shorten(of.Name), Number(of.Count))
		})...)
	}
	p.table("lr", table)
	p.blank()
}

// centroid writes a mean of scores with the decimals that give their standard deviation three digits.
func centroid(mean, deviation float64) string {
	if exponent := math.Floor(math.Log10(deviation)); math.Abs(exponent) <= 5 {
		return fmt.Sprintf("%+.*f", max(0, 2-int(exponent)), mean)
	}
	return fmt.Sprintf("%+.3g", mean)
}

func leadingTable(rows []pca.LeadingRow) (table [][]string) {
	const entries = 4
	for c := range min(len(rows[0].Contributions), shownComponents) {
		line, shares := []string{componentName(c)}, make([]float64, len(rows))
		for i, row := range rows {
			shares[i] = row.Contributions[c]
		}
		for _, i := range columns.Largest(shares, entries) {
			line = append(line, fmt.Sprintf("%.3g%% %s", shares[i], Shorten(rows[i].Name)))
		}
		table = append(table, line)
	}
	return table
}

// printValidation shows the curve of cross-validation, around its least value.
func printValidation(p *page, curve []float64) {
	const shown = 9
	best := slices.Index(curve, slices.Min(curve))
	from := max(0, min(best-shown/2, len(curve)-shown))
	ks, errors := []string{"components"}, []string{"error"}
	for k := from; k < min(from+shown, len(curve)); k++ {
		ks, errors = append(ks, run.Grouped(k)), append(errors, fmt.Sprintf("%#.4g", curve[k]))
	}
	p.linef("Squared error in predicting held-out cells, where that of the means is 1")
	p.table("lr", [][]string{ks, errors})
}

// ScoreDeviations returns the standard deviation of each score, but for the
// factor that UnitOutput takes out of them all.
func ScoreDeviations(model *pca.Model) []float64 {
	deviations := model.ExplainedVariance()
	for c, variance := range deviations {
		if deviations[c] = math.Sqrt(variance); model.Options().Whiten {
			deviations[c] = 1
		}
	}
	return deviations
}
