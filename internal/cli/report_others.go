package cli

import (
	"context"
	"fmt"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report"
	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/svd"
)

// describe adds the facts and the figures of a spectrum to a page.
func (r spectrumResult) describe(page *report.Report, noun string) {
	page.Facts = append(page.Facts,
		report.Fact{Name: "Kept", Value: counted(r.K, noun), Detail: fmt.Sprintf("with %.1f%% of the energy", 100*runningSum(r.EnergyRatio)[r.K-1])},
		solverFact(r.fitJSON))
	page.Add("How many "+noun+"s?", report.Spectrum{Noun: noun, Quantity: "energy", Shares: r.EnergyRatio, K: r.K, Singular: r.SingularValues}.Cards())
}

// plotAgain places the rows of a data set in another pass.
func (a *app) plotAgain(ctx context.Context, reader *format.Reader, p plotter) (*report.Rows, error) {
	if err := a.rewind(reader, "plotting"); err != nil {
		return nil, err
	}
	return a.plotRows(ctx, reader, p)
}

func (r *svdRun) draw(ctx context.Context, decomposition *svd.Result, result svdResult, reader *format.Reader) error {
	if !r.report.wanted() {
		return nil
	}
	model, err := decomposition.Model()
	if err != nil {
		return err
	}
	c := newCodec(model, svd.TransformOptions{Threads: 1}, svdPrefix, model.Options().Preprocess)
	axes := report.Axes{Names: c.scores, Shares: result.EnergyRatio}
	plotted, err := r.plotAgain(ctx, reader, plotter{axes: axes, color: &r.report.color, encode: c.encode})
	if err != nil {
		return err
	}
	page := r.newReport("SVD", append(stepNames(r.opts.Preprocess), "not centred"), result.fitJSON, reader)
	result.describe(page, "component")
	v := report.Variables{Axes: axes, Name: byName(model.Names()), Values: model.Components().Transpose()}
	page.Add("What are they made of?", plotted.Scores("Rows, as U diag(s)"), v.Bars("Columns, as V", "The entries of the right singular vectors, which have length 1.", false))
	return r.writeReport(&r.report, page)
}

func (r *conceptsRun) draw(model *concept.Model, result conceptsResult, data *wholeData) error {
	if !r.report.wanted() {
		return nil
	}
	rows, columns := conceptAxes(model)
	axes := report.Axes{Names: numbered("C", result.K), Shares: result.EnergyRatio}
	sample := report.NewSample(axes, r.report.color.name, report.Limits{}, r.seed)
	for i := range rows.size {
		var row report.Row
		copy(row.Scores[:], model.Coordinates().Row(i))
		if r.report.color.describe(&row, data.Block, i); rows.names != nil {
			row.Label = rows.entry(i).String()
		}
		sample.Add(&row)
	}
	treatment := append(stepNames(r.opts.Preprocess), "not centred")
	if r.opts.PredictRatings {
		treatment = []string{"biases and factors fitted to the rated entries; the energy is that of the factors alone"}
	}
	page := r.newReport("Concepts", treatment, result.fitJSON, data.reader)
	result.describe(page, "concept")
	v := report.Variables{Axes: axes, Name: func(j int) string { return columns.entry(j).String() }, Values: model.Components().Transpose()}
	page.Add("What are they made of?", v.Bars("Concepts", "The weights of the columns in each concept.", true))
	page.Add("What lies close together?", sample.Rows().Scores("Rows"), v.Map("Columns", result.SingularValues))
	return r.writeReport(&r.report, page)
}

func (r *autoencoderRun) draw(ctx context.Context, model *autoencoder.Model, result autoencoderResult, reader *format.Reader) error {
	if !r.report.wanted() {
		return nil
	}
	c := autoencoderCodec(model, false)
	plotted, err := r.plotAgain(ctx, reader, plotter{axes: report.Axes{Names: c.scores}, color: &r.report.color, encode: c.encode})
	if err != nil {
		return err
	}
	var training, heldOut []float64
	for _, epoch := range model.History() {
		training, heldOut = append(training, epoch.Training), append(heldOut, epoch.HeldOut)
	}
	page := r.newReport("Autoencoder", result.kind(), result.fitJSON, reader)
	page.Facts = append(page.Facts,
		report.Fact{Name: "Code", Value: counted(result.K, "number"), Detail: "after " + counted(result.Epochs, "epoch")},
		report.Fact{Name: "Mean squared error", Value: figure.Round(result.MSE, 4), Detail: "in the input's units, on " + counted(result.HeldOut, "held-out row")},
		report.Fact{Name: "That of PCA", Value: figure.Round(result.PCAMSE, 4), Detail: "with " + counted(result.K, "component")})
	page.Add("What did it learn?", report.Loss(training, heldOut, result.BestEpoch, result.PCALoss), plotted.Scores("Codes"))
	return r.writeReport(&r.report, page)
}
