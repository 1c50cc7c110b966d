package report

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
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
	k, shares := len(values), summary.Energies(values, m.Norm())
	d.Facts = append(d.Facts,
		page.Fact{Name: "Kept", Value: run.Counted(k, noun), Detail: "with " + percent(shares) + " of the energy"},
		solverFact(m.Solver(), m.ErrorEstimates()))
	d.Add("How many "+noun+"s?", page.Spectrum{Noun: noun, Quantity: "energy", Shares: shares, K: k, Singular: values}.Cards())
	return page.Axes{Names: names[len(names)-k:], Shares: shares}
}

func (d *drawing) svd(ctx context.Context, m *svd.Model) error {
	d.begin("SVD", append(m.Contract().Steps, "not centred"), m)
	v := page.Variables{Axes: d.spectrum(m, "component"), Name: byName(m.Names()), Values: m.Components(), Transposed: true}
	plotted, err := d.plot(ctx, m, v.Axes, nil)
	d.Add("What are they made of?", plotted.Scores("Rows, as U diag(s)"), v.Explain("Columns, as V", "The coefficients of the right singular vectors, which have length 1."))
	return err
}

// concepts plots the rows that the model holds, and needs the data only for their colours.
func (d *drawing) concepts(ctx context.Context, m *concept.Model) error {
	rows, cols := summary.Axes(m)
	if d.Color != "" || d.Marker != "" {
		all, err := d.data.Hold(ctx)
		if err != nil {
			return err
		}
		if !slices.Equal(all.RowNames(), rows.Names) {
			return &matrix.OptionError{Option: "Color", Problem: "the rows are not those that the model was fitted to"}
		}
	}
	treatment := append(m.Contract().Steps, "not centred")
	if m.Options().PredictRatings {
		treatment = []string{"biases and factors fitted to the rated entries; the energy is that of the factors alone"}
	} else if m.Options().Implicit {
		treatment = []string{"factors fitted to implicit feedback; the energy is that of the factors alone"}
	}
	d.begin("Concepts", treatment, m)
	v := page.Variables{Axes: d.spectrum(m, "concept"), Name: cols.Label, Values: m.Components(), Transposed: true}
	label := rows.Label
	if rows.Names == nil {
		label = nil
	}
	d.followSteps(m)
	plotted, err := d.plotHeld(ctx, v.Axes, m.Coordinates(), label)
	d.Add("What are they made of?", v.Explain("Concepts", "The coefficients of the columns in each concept."))
	d.Add("What lies close together?", plotted.Scores("Rows"), v.Map("Columns", m.SingularValues()))
	return err
}
