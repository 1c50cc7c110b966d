package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/report"
)

// fitRun is what the commands that fit a model to rows share: the input, and the
// outputs that any model can give.
type fitRun struct {
	*app
	input                  format.Options
	report                 reportFlags
	sheets                 sheetFlags // for a command that adds them
	model, scores, vectors string
	rows                   matrix.Stream // to score and plot: the input, unless the command puts others here, or nil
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

// openFit opens the data of a fit of k components, and checks the flags that draw it.
// The fit's own memory, beside the rows, is need.
func (r *fitRun) openFit(ctx context.Context, files []string, k int, need func(matrix.Schema, int) float64, f *reportFlags) (*format.Reader, error) {
	s := &r.sheets
	drawing := func(schema matrix.Schema) (bytes float64) {
		k := min(cmp.Or(k, report.SheetComponents), schema.Cols) // a guess, if the values decide
		if f.wanted() {
			bytes = f.opts.Need(schema, k)
		}
		if s.wanted() && s.shape.Width > 0 {
			bytes = max(bytes, report.SheetNeed(s.shape, k))
		}
		return bytes
	}
	reader, err := r.open(ctx, r.input, files...)
	if err != nil {
		return nil, r.withWork(err, func(schema matrix.Schema, stored int) float64 { return need(schema, stored) + drawing(schema) })
	}
	schema := reader.Schema()
	err = cmp.Or(s.settle(schema.Cols, schema.Pixels), f.opts.Check(schema))
	run.Foresee(context.Background(), drawing(schema)) // for the process, where no phase of the fit replaces it
	return reader, err
}

// fitRows opens the files, fits a model of k components, and prints the remarks.
// The fit's own memory, beside the rows, is need.
func fitRows[M interface{ Remarks() []matrix.Remark }](ctx context.Context, r *fitRun, files []string, k int, need func(matrix.Schema, int) float64,
	fit func(data matrix.Dataset) (M, error),
) (m M, err error) {
	reader, err := r.openFit(ctx, files, k, need, &r.report)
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
		func() error { return r.writeReport(ctx, m) })
}

// writeReport writes the page and the figures that were asked for.
func (r *fitRun) writeReport(ctx context.Context, m model.Model) error {
	if !r.report.wanted() {
		return nil
	}
	if r.reader != nil {
		r.pass("plotting")
	}
	drawn, err := report.New(ctx, m, r.rows, r.reportOptions(&r.report, r.input))
	if err != nil {
		return err
	}
	return r.writeDrawn(&r.report, drawn)
}
