package report

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/report/figure"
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

// shownAxes returns the components that a page shows, as columns.
func shownAxes(components *matrix.Dense[float64]) *matrix.Dense[float64] {
	return components.Slice(0, min(components.Rows, page.MaxAxes), 0, components.Cols).Transpose()
}

func (d *drawing) svd(ctx context.Context, m *svd.Model) error {
	d.begin("SVD", append(m.Contract().Steps, "not centred"), m)
	v := page.Variables{Axes: d.spectrum(m, "component"), Name: byName(m.Names()), Values: shownAxes(m.Components())}
	plotted, err := d.plot(ctx, m, v.Axes, nil)
	d.Add("What are they made of?", plotted.Scores("Rows, as U diag(s)"), v.Bars("Columns, as V", "The entries of the right singular vectors, which have length 1.", false))
	return err
}

// concepts plots the rows that the model holds, and needs the data only for their colours.
func (d *drawing) concepts(ctx context.Context, m *concept.Model) (err error) {
	rows, cols := summary.Axes(m)
	var all matrix.Table
	if d.color.Color != "" {
		if all, err = d.data.Hold(ctx); err != nil {
			return err
		}
		if all.Len() != rows.Size || !slices.Equal(all.RowNames(), rows.Names) {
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
	v := page.Variables{Axes: d.spectrum(m, "concept"), Name: cols.Label, Values: shownAxes(m.Components())}
	sample := page.NewSample(v.Axes, d.color.Color, page.Limits{}, d.Seed)
	for i := range rows.Size {
		var row page.Row
		copy(row.Scores[:], m.Coordinates().Row(i))
		if d.color.describe(&row, all.Block, i); rows.Names != nil {
			row.Label = rows.Label(i)
		}
		sample.Add(&row)
	}
	d.Add("What are they made of?", v.Bars("Concepts", "The weights of the columns in each concept.", true))
	d.Add("What lies close together?", sample.Rows().Scores("Rows"), v.Map("Columns", m.SingularValues()))
	return nil
}

func (d *drawing) autoencoder(ctx context.Context, m *autoencoder.Model) error {
	var training, heldOut []float64
	for _, epoch := range m.History() {
		training, heldOut = append(training, epoch.Training), append(heldOut, epoch.HeldOut)
	}
	mse, _ := m.MSE()
	pcaLoss := m.Baseline()
	d.begin("Autoencoder", summary.Network(m.Options()), m)
	d.Facts = append(d.Facts,
		page.Fact{Name: "Code", Value: run.Counted(m.K(), "number"), Detail: "after " + run.Counted(len(training), "epoch")},
		page.Fact{Name: "Mean squared error", Value: figure.Round(mse, 4), Detail: "in the input's units, on " + run.Counted(m.Tested(), "held-out row")},
		page.Fact{Name: "That of PCA", Value: figure.Round(m.PCAMSE(), 4), Detail: "with " + run.Counted(m.K(), "component")})
	plotted, err := d.plot(ctx, m, page.Axes{Names: m.Contract().Scores}, nil)
	d.Add("What did it learn?", page.Loss(training, heldOut, m.BestEpoch(), pcaLoss), plotted.Scores("Codes"))
	return err
}
