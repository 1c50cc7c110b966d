package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// fitRun is what the commands that fit a model to rows share: the input, and the
// outputs that any model can give.
type fitRun struct {
	*app
	input                  format.Options
	report                 reportFlags
	sheets                 sheetFlags // for a command that adds them
	model, scores, vectors string
	rows                   matrix.Stream // to score and plot: the input, unless the command puts others here
}

// addFlags adds those flags, after the command's own. The words say what --scores
// and --vectors write; without words there is no --vectors.
func (r *fitRun) addFlags(command *cobra.Command, scores, vectors string) {
	fileFlag(command, writesModel, &r.model, "model", "save the model, as .npz")
	fileFlag(command, writesRows, &r.scores, "scores", "write "+scores)
	r.layoutFlag(command)
	if vectors != "" {
		fileFlag(command, writesRows, &r.vectors, "vectors", "write "+vectors)
	}
	r.report.add(command)
	inputFlags(command, &r.input)
}

// fitRows opens the files, fits a model of k components, and prints the remarks.
// The fit's own memory, beside the rows, is need.
func fitRows[M model.Model](ctx context.Context, r *fitRun, files []string, k int, need func(matrix.Schema, int) float64,
	fit func(data matrix.Dataset) (M, error),
) (m M, err error) {
	reader, err := r.openFit(ctx, r.input, files, k, need, &r.sheets, &r.report)
	if err != nil {
		return m, err
	}
	r.rows = reader
	m, err = fit(reader)
	if r.say(reader.Remarks()...); err == nil {
		r.say(m.Remarks()...)
	}
	return m, err
}

// writeFit writes the scores, the command's own outputs, the model and the report.
func (r *fitRun) writeFit(ctx context.Context, m model.Model, own ...func() error) error {
	return inTurn(
		func() error { return r.writeScores(ctx, r.scores, m, r.rows) },
		func() error { return inTurn(own...) },
		func() error { return r.writeFile(r.model, m.Save) },
		func() error { return r.writeReport(ctx, &r.report, r.input, m, r.rows) })
}
