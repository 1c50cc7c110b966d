package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
)

var lossFigure = page.FigureName("loss")

func (d *drawing) autoencoder(ctx context.Context, m *autoencoder.Model) error {
	mse, _ := m.MSE()
	d.begin("Autoencoder", summary.Network(m.Options()), m)
	d.Facts = append(d.Facts,
		page.Fact{Name: "Code", Value: run.Counted(m.K(), "number"), Detail: "after " + run.Counted(len(m.History()), "epoch")},
		page.Fact{Name: "Mean squared error", Value: figure.Round(mse, 4), Detail: "in the input's units, on " + run.Counted(m.Tested(), "held-out row")},
		page.Fact{Name: "That of PCA", Value: figure.Round(m.PCAMSE(), 4), Detail: "with " + run.Counted(m.K(), "component")})
	plotted, explained, err := d.plotAndCorrelate(ctx, m, page.Axes{Names: m.Contract().Scores})
	d.Add("What did it learn?", losses(m).Cards(), plotted.Scores("Codes"))
	d.Add("What do the codes mean?", explained)
	return err
}

func losses(m *autoencoder.Model) page.Curve {
	var training, heldOut []float64
	for _, epoch := range m.History() {
		training, heldOut = append(training, epoch.Training), append(heldOut, epoch.HeldOut)
	}
	curve := page.Curve{
		Name: lossFigure, Title: "Loss", X: "epoch", Y: "mean squared error", Tall: true,
		Caption: "The error after each epoch, beside that of a PCA with as many components.",
		Lines: []page.Line{
			{Name: "PCA, held out", Y: slices.Repeat([]float64{m.Baseline()}, len(heldOut)), Reference: true},
			{Name: "held out", Y: heldOut}, {Name: "training", Y: training},
		},
	}
	if best := m.BestEpoch(); best > 0 { // or none improved on the first weights
		curve.Mark, curve.MarkText = float64(best), fmt.Sprint("kept: epoch ", best)
	}
	return curve
}
