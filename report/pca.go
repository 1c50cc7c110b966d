package report

import (
	"context"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func (d *drawing) pca(ctx context.Context, m *pca.Model) error {
	total, axes := m.TotalVariance(), page.Axes{Names: m.Contract().Scores, Shares: m.ExplainedVarianceRatio()}
	d.begin("PCA", summary.Treatment(m), m)
	if plain := m.Plain(); plain != m {
		m, d.Notes = plain, append(d.Notes, "the figures show the principal components, before the scores are aligned, rotated or quantized")
	}
	if rows, _ := m.Dims(); rows == 0 { // a covariance matrix does not say
		d.Facts[0].Value = "unknown"
	}
	d.Facts = append(d.Facts, page.Fact{Name: "Components", Value: run.Grouped(m.K()), Detail: d.ReasonForK})
	suggested := d.suggest(ctx, m)
	d.Facts = append(d.Facts,
		page.Fact{Name: "Variance kept", Value: percent(axes.Shares), Detail: "of a total of " + summary.Number(total)},
		solverFact(m.Solver(), m.ErrorEstimates(), "singular values"))
	monitor, err := m.Monitor(pca.MonitorOptions{Confidence: confidence, Training: true, Missing: pca.MissingDrop, Threads: 1})
	if d.data == nil {
		d.Notes = append(d.Notes, "the fit was to summaries or a covariance matrix, or its rows are not at hand, so there are no scores and no distances")
	} else if rows, _ := m.Dims(); err == nil && m.K() >= rows-1 {
		monitor, d.Notes = nil, append(d.Notes, "T² and Q are not shown: with so many components every row has the same T², and no Q; keep fewer to find odd rows")
	} else if err != nil {
		d.Notes = append(d.Notes, "T² and Q are not shown: "+err.Error())
	}
	d.watchFit(m, monitor)
	plotted, err := d.plot(ctx, m, axes, monitor)
	if err != nil {
		return err
	}
	shown, err := m.Truncate(explained(m.K(), m.Components().Cols))
	if err != nil {
		return err
	}
	variables, err := shown.Variables(ctx, pca.VariableOptions{})
	if err != nil {
		return err
	}
	name, meaning, remark := byName(m.Names()), "What do the components mean?", ""
	loadings, more := page.Variables{Axes: axes, Name: name, Values: variables.Loadings}, d.explanation(axes, monitor != nil)
	var dashed []page.Variables
	if m.Options().Scale { // only then are correlations in the units of the loadings
		dashed = more.arrows()
	}
	if d.Rotated != nil {
		variables, meaning, remark = d.Rotated, "What do the components mean, after varimax?", " Like the scores, they are not rotated."
		axes = page.Axes{Names: columns.Numbered(summary.RotatedPrefix, m.K()), Shares: summary.SharesOf(variables.Variance, total)}
	}
	table := func(values *matrix.Dense[float64]) page.Variables {
		return page.Variables{Axes: axes, Name: name, Values: values}
	}
	d.Add("How many components?", page.Spectrum{Noun: "component", Quantity: "variance", Shares: summary.SharesOf(nonzeroSpectrum(m), total), K: m.K(), Eigenvalues: nonzeroSpectrum(m), Suggested: suggested}.Cards(),
		validationCurve(m))
	d.Add("Where do the rows lie?", plotted.Scores("Scores", more.centroids()...), plotted.Biplot(loadings, summary.ScoreDeviations(m), remark, dashed...),
		more.leadingTables(d.LeadingRows))
	bars := table(variables.Loadings).Explain("Loadings", "A loading is an entry of a component, times the component's standard deviation.")
	contributions := table(variables.Contributions).Table("Contributions (%)",
		"Each variable's percentage of a component's variance. An equal share would be "+figure.Round(100/float64(variables.Contributions.Rows), 3)+".")
	if !bars[0].Wide { // they fit beside the circle
		bars, contributions = contributions, bars
	}
	d.Add(meaning, table(variables.Correlations).Circle(more.rotatedArrows(m, d.Rotated, axes)...), contributions, bars,
		table(variables.Correlations).Table("Correlations", "Each variable's correlation with a component."),
		table(variables.Cos2).Table("cos²", "The share of a variable's variance that a component explains."))
	d.Add("How do the supplementary columns relate?", more.supplementaryTables(summary.PCATerms()))
	d.Add("Which rows are odd?", plotted.Distances())
	d.addHistory()
	return nil
}
