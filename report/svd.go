package report

import (
	"context"

	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/svd"
)

// spectrum is a model of singular values.
type spectrum interface {
	model.Model
	SingularValues() []float64
	ErrorEstimates() []float64
	Norm() float64
	Solver() matrix.Solver
}

// spectrum adds the facts and the figures of the singular values, and returns their axes.
func (d *drawing) spectrum(m spectrum, noun string) page.Axes {
	values, names := m.SingularValues(), m.Contract().Scores
	shares := summary.Energies(values, m.Norm())
	d.addSpectrum(page.Spectrum{Noun: noun, Quantity: "energy", Shares: shares, Singular: values}, solverFact(m.Solver(), m.ErrorEstimates(), "singular values"))
	return page.Axes{Names: names[len(names)-len(values):], Shares: shares}
}

func (d *drawing) svd(ctx context.Context, m *svd.Model) error {
	d.begin("SVD", append(m.Contract().Steps, "not centred"), m)
	v := page.Variables{Axes: d.spectrum(m, "component"), Name: byName(m.Names()), Values: m.Components(), Transposed: true}
	plotted, err := d.plot(ctx, m, v.Axes, nil)
	d.Add("What are they made of?", plotted.Scores("Rows, as U diag(s)"), v.Explain("Columns, as V", "The coefficients of the right singular vectors, which have length 1."))
	return err
}
