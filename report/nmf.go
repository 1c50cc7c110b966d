package report

import (
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/nmf"
)

var sharesFigure = page.FigureName("shares")

func (d *drawing) nmf(ctx context.Context, m *nmf.Model) error {
	const mostBars = 40
	o, axes := m.Options(), page.Axes{Names: m.Contract().Scores, Shares: m.Shares()}
	whole, size := "the sum of squares", "length 1"
	if o.Loss == nmf.KL {
		whole, size = "the sum of the values", "a sum of 1"
	}
	ofMatrix := func(distance float64) string { return percent([]float64{distance / m.Norm()}) + " of the matrix" }
	verdict := map[bool]string{true: "converged in ", false: "not converged after "}[m.Converged()]
	d.begin("NMF", append(m.Contract().Steps, summary.Objective(o.Loss)), m)
	d.Facts = append(d.Facts,
		page.Fact{Name: "Frobenius error", Value: figure.Round(m.FrobeniusError(), 4), Detail: ofMatrix(m.FrobeniusError())},
		page.Fact{Name: fmt.Sprint("Best of rank ", m.K()), Value: figure.Round(m.BestFrobeniusError(), 4), Detail: ofMatrix(m.BestFrobeniusError())},
		page.Fact{Name: "Residual", Value: fmt.Sprintf("%.1e", m.Residual()), Detail: verdict + run.Counted(m.Iterations(), "iteration")})

	v := page.Variables{Axes: axes, Name: byName(m.Names()), Values: m.Components(), Transposed: true}
	caption := "The coefficients of the columns in each part, which has " + size + "."
	d.Add("What are the parts?", v.Explain("Parts", caption), v.Table("Coefficients", caption))

	shares := figure.Panel{Title: "% of " + whole, Names: axes.Names[:min(m.K(), mostBars)]}
	for c := range shares.Names {
		shares.Values = append(shares.Values, 100*axes.Shares[c])
	}
	plotted, err := d.plot(ctx, m, axes, nil)
	d.Add("How much of each is there?", plotted.Scores("Rows, by their scores"),
		page.Ranking{Name: sharesFigure, Title: "Shares", Caption: "How much of " + whole + " each part accounts for.", Panels: []figure.Panel{shares}}.Cards())
	return err
}
