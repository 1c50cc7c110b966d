package report

import (
	"context"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
)

// scaling is a kernel PCA or a classical scaling.
type scaling interface {
	fit
	summary.Scaling
	Correlations() *matrix.Dense[float64]
}

func (d *drawing) kpca(ctx context.Context, m *kpca.Model) error {
	o := m.Options()
	d.begin("Kernel PCA", append(scaledSteps(m, o.Scale), summary.KernelWords(o)), m)
	axes := d.eigenvalues(m, page.Spectrum{Noun: "component", Quantity: "variance"}, o.Landmarks)
	plotted, err := d.plot(ctx, m, axes, nil)
	d.Add("What lies close together?", plotted.Scores("Scores"))
	d.explainScaling(m, axes)
	return err
}

func (d *drawing) mds(ctx context.Context, m *mds.Model) error {
	o, negative := m.Options(), m.Negative()
	d.begin("Classical scaling", append(scaledSteps(m, o.Scale), string(o.Distance)+" distances"), m)
	if o.Distance == mds.Given {
		d.Facts = d.Facts[:1]
		d.Facts[0].Name = "Objects"
	}
	spectrum := page.Spectrum{Noun: "coordinate", Quantity: "inertia"}
	if negative.Least < 0 && o.Landmarks == 0 {
		spectrum.Negative, spectrum.NegativeCount = summary.SharesOf(m.NegativeEigenvalues(), m.Total()), negative.Count
		d.Facts = append(d.Facts, page.Fact{Name: "Least eigenvalue", Value: figure.Round(negative.Least, 4), Detail: "so the distances are not Euclidean"})
	}
	d.Notes = append(d.Notes, summary.NegativeLines(m)...)
	axes := d.eigenvalues(m, spectrum, o.Landmarks)
	plotted, err := d.plot(ctx, m, axes, nil)
	if plotted != nil {
		caption := "Each point is an object. Both axes have the same scale, so distances can be read off the map."
		d.Add("What lies close together?", page.Map{Name: page.ScoresFigure, Title: "Principal coordinates", Caption: caption, Axes: axes, Rows: plotted, Equal: true}.Cards())
	}
	if o.Distance != mds.Given {
		d.explainScaling(m, axes)
	}
	return err
}

func scaledSteps(m scaling, scaled bool) []string {
	if scaled {
		return append(m.Contract().Steps, "scaled")
	}
	return m.Contract().Steps
}

// eigenvalues adds their facts and figures, and returns their axes.
func (d *drawing) eigenvalues(m scaling, s page.Spectrum, landmarks int) page.Axes {
	s.Eigenvalues, s.Shares = m.Eigenvalues(), summary.Shares(m)
	solver := solverFact(m.Solver(), m.ErrorEstimates(), "eigenvalues")
	if landmarks > 0 {
		solver.Value = run.Counted(landmarks, "landmark")
	}
	d.addSpectrum(s, solver)
	return page.Axes{Names: m.Contract().Scores, Shares: s.Shares}
}

func (d *drawing) explainScaling(m scaling, axes page.Axes) {
	v := page.Variables{Axes: axes, Name: byName(m.Contract().Names), Values: m.Correlations(), Transposed: true}
	d.Add("What do the axes mean?", v.Circle(),
		v.Explain("Correlations", "Each variable's correlation with an axis. It shows only what rises or falls steadily along the axis."))
}
