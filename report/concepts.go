package report

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
)

// concepts plots the rows that the model holds, and needs the data only for their colours.
func (d *drawing) concepts(ctx context.Context, m *concept.Model) error {
	rows, cols := summary.Axes(m)
	if d.Color != "" || d.Marker != "" {
		all, err := d.data.Hold(ctx)
		if err != nil {
			return err
		}
		if !slices.Equal(all.RowNames(), rows.Names) {
			return d.otherRows()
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
