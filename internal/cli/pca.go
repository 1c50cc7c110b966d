package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func init() { register(pcaCommand) }

// pcaRun is one run of the pca command.
type pcaRun struct {
	*app
	input                                       format.Options
	opts                                        pca.Options
	meaning                                     meaningFlags
	report                                      reportFlags
	sheets                                      sheetFlags
	model, scores, vectors, covariance, imputed string
}

func pcaCommand(a *app) *cobra.Command {
	r := &pcaRun{app: a}
	command := &cobra.Command{
		Use:   "pca FILE...",
		Short: "Find the principal components of a table",
		Long: "Find the principal components of a table, whose rows are the observations.\n" +
			"Several files, and summaries that 'eckart summarize' wrote, are one data set.",
		Example: "  eckart pca examples/wine.csv --scale\n  eckart pca examples/wine.csv --scale --variance 0.9 --model wine.npz --scores scores.csv",
		Args:    arguments(true, "FILE"),
		RunE:    a.run(r.run),
	}
	pcaFlags(command, &r.opts)
	weightsFlag(command, &r.input)
	fileFlag(command, &r.model, "model", "save the model, as .npz")
	fileFlag(command, &r.scores, "scores", "write each row's scores")
	fileFlag(command, &r.vectors, "vectors", "write the components, as columns of length 1")
	fileFlag(command, &r.covariance, "covariance", "write the covariance matrix; under --scale, the correlations")
	fileFlag(command, &r.imputed, "imputed", "write the table as --missing fit or mean completed it")
	r.meaning.add(command)
	r.sheets.add(command)
	r.report.add(command)
	inputFlags(command, &r.input)
	return command
}

// pcaFlags adds the flags that define a PCA.
func pcaFlags(command *cobra.Command, o *pca.Options) {
	flags := command.Flags()
	kFlag(command, &o.K, "the number of components (default: the numerical rank; 50 for sparse or very large data)")
	flags.Var(shareValue(&o.Variance), "variance", "keep the fewest components that explain this share of the variance")
	wordFlag(command, &o.Choose, "choose", "keep the components that stand out from noise by this rule", "gavish-donoho", "parallel", "mle", "kaiser")
	command.MarkFlagsMutuallyExclusive("components", "variance", "choose")
	flags.BoolVar(&o.Scale, "scale", false, "divide each column by its standard deviation")
	flags.BoolVar(&o.NoCenter, "no-center", false, "leave the means in")
	flags.BoolVar(&o.Whiten, "whiten", false, "give every score a variance of 1")
	flags.BoolVar(&o.UnitOutput, "unit-output", false, "bring each row of scores to length 1")
	choiceFlag(command, "ddof", "divide variances by n - ddof (default 1)", func(word string) { o.Population = word == "0" }, "0", "1")
	signFlag(command, &o.Sign)
	preprocessFlags(command, &o.Preprocess)
	wordFlag(command, &o.Missing, "missing", "what to do with incomplete rows (default: drop them, unless they are over half)", "drop", "mean", "fit", "error")
	solverFlags(command, &o.Solver, &o.Tol, &o.RankTol)
}

// pcaOptions completes options with the flags of every command.
func (a *app) pcaOptions(o pca.Options) pca.Options {
	o.Missing = cmp.Or(o.Missing, pca.MissingDropFew)
	o.Seed, o.Threads, o.Memory, o.Progress = a.seed, a.threads, a.memory, a.progress.report
	return o
}

// pcaFit is a fitted model with what it was fitted to.
type pcaFit struct {
	model    *pca.Model
	reader   *format.Reader // nil if the fit was to summaries
	rows     matrix.Stream  // the reader's rows, with their gaps filled if that was asked
	warnings []string
}

func (r *pcaRun) run(ctx context.Context, args []string) error {
	r.reads(args...)
	err := r.planWithReport(&r.report, append(append(r.meaning.targets(), r.sheets.targets()...), fileTarget("--model", r.model), dataTarget("--scores", r.scores),
		dataTarget("--vectors", r.vectors), dataTarget("--covariance", r.covariance), dataTarget("--imputed", r.imputed))...)
	if err != nil {
		return err
	}
	r.opts = r.pcaOptions(r.opts)
	r.opts.Covariance = r.covariance != ""
	if r.imputed != "" && !r.fills() {
		return usagef("--imputed needs --missing fit or --missing mean")
	}
	if recall := r.meaning.recall; recall.Neighbors == 0 && recall != (pca.RecallOptions{}) {
		return usagef("--metric and --sample need --recall")
	}
	var fit pcaFit
	if summaries, files := splitSummaries(args); summaries != nil {
		fit, err = r.fitSummaries(ctx, summaries, files)
	} else {
		fit, err = r.fitFiles(ctx, files)
	}
	if err != nil {
		return err
	}
	result := newPCAResult(fit.model, append(fit.warnings, r.warnAll(fit.model.Warnings())...))
	if result.rotated, err = r.writeVariables(ctx, fit.model, r.meaning); err != nil {
		return err
	}
	if result.Recall, err = r.measureRecall(ctx, fit); err != nil {
		return err
	}
	if err := r.writeRows(ctx, fit); err != nil {
		return err
	}
	if err := r.drawSheets(ctx, &r.sheets, fit.reader, fit.model.Components(), pcaPrefix, pcaCodec(fit.model, pca.MissingDrop)); err != nil {
		return err
	}
	if err := r.draw(ctx, fit, result); err != nil {
		return err
	}
	if err := r.writeModel(fit.model); err != nil {
		return err
	}
	return r.finish(result)
}

func (r *pcaRun) fills() bool {
	return r.opts.Missing == pca.MissingFit || r.opts.Missing == pca.MissingMean
}

func (r *pcaRun) fitFiles(ctx context.Context, files []string) (fit pcaFit, err error) {
	if fit.reader, err = r.open(ctx, r.input, files...); err != nil {
		return fit, err
	}
	schema := fit.reader.Schema()
	if err := r.settleShape(ctx, &r.sheets, files[0], schema.Cols); err != nil {
		return fit, err
	}
	if err := r.report.color.find(schema, r.input); err != nil {
		return fit, err
	}
	if solve.WantsSpool(schema.Cols, r.opts.Solver) {
		fit.reader.Spool()
	}
	if fit.rows = fit.reader; r.fills() {
		fit.rows, err = pca.Impute(ctx, fit.reader, r.opts)
	}
	if err == nil {
		fit.model, err = pca.FitStream(ctx, fit.rows, r.opts)
	}
	if fit.warnings = r.remarks(fit.reader); err != nil {
		return fit, err
	}
	if r.opts.K == 0 && r.opts.Variance == 0 && r.opts.Choose == "" {
		n, cols := fit.model.Dims()
		r.noteDefaultK(fit.model.K(), schema.Sparse, n, cols, "--variance")
	}
	return fit, nil
}

func (r *pcaRun) fitSummaries(ctx context.Context, summaries, files []string) (fit pcaFit, err error) {
	if r.scores != "" || r.meaning.recall.Neighbors > 0 || r.report.color.name != "" {
		return fit, usagef("--color, --scores and --recall need the rows, and the summary %s does not hold them; save a --model and use 'eckart transform'", summaries[0])
	}
	summary, warnings, err := r.summarize(ctx, summaries, files, r.input, r.opts)
	if err != nil {
		return fit, err
	}
	model, err := pca.FitSummary(ctx, summary, r.opts)
	return pcaFit{model: model, warnings: warnings}, err
}

// again starts another pass over the rows of a fit.
func (a *app) again(fit pcaFit, stage string) (matrix.Stream, error) {
	a.progress.follow(stage, fit.reader.Progress)
	return fit.rows, dataset.Rewind(fit.rows)
}

func (r *pcaRun) measureRecall(ctx context.Context, fit pcaFit) (*recallResult, error) {
	opts := r.meaning.recall
	if opts.Neighbors == 0 {
		return nil, nil
	}
	stream, err := r.again(fit, "sampling")
	if err != nil {
		return nil, err
	}
	opts.Seed, opts.Threads = r.seed, r.threads
	recall, err := fit.model.Recall(ctx, stream, opts)
	return (*recallResult)(recall), err
}

// writeRows writes the outputs that have a row for each row of the data.
func (r *pcaRun) writeRows(ctx context.Context, fit pcaFit) error {
	if r.scores != "" {
		stream, err := r.again(fit, "scoring")
		if err == nil {
			_, err = r.encode(ctx, stream, pcaCodec(fit.model, pca.MissingDrop), r.scores)
		}
		if err != nil {
			return err
		}
	}
	if r.imputed == "" {
		return nil
	}
	stream, err := r.again(fit, "writing")
	if err != nil {
		return err
	}
	unchanged := func(_ context.Context, x matrix.Matrix) (matrix.Matrix, error) { return x, nil }
	_, err = r.convert(ctx, stream, columns.Order{}, unchanged, r.imputed, stream.Schema())
	return err
}

// writeModel writes the outputs that need the model alone.
func (r *pcaRun) writeModel(model *pca.Model) error {
	if r.vectors != "" {
		if err := r.writeTable(r.vectors, byVariable(model.Components().Transpose(), model.Names(), numbered(pcaPrefix, model.K()))); err != nil {
			return err
		}
	}
	if err := r.writeTable(r.covariance, byVariable(model.Covariance(), model.Names(), model.Names())); err != nil {
		return err
	}
	return r.writeFile(r.model, model.Save)
}

// rewind starts another pass over a data set.
func (a *app) rewind(reader *format.Reader, stage string) error {
	a.progress.follow(stage, reader.Progress)
	return reader.Rewind()
}

// noteDefaultK says so if the number of components was cut to the default.
func (a *app) noteDefaultK(k int, sparse bool, rows, cols int, shareFlag string) {
	if k == solve.DefaultK && k < min(rows, cols) && !solve.WholeByDefault(sparse, rows, cols) {
		a.note(fmt.Sprintf("kept %d components, the default for sparse or very large data; -k and %s choose others", k, shareFlag))
	}
}
