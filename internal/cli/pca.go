package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// pcaRun is one run of the pca command.
type pcaRun struct {
	fitRun
	settleRecipe        func() error
	opts                pca.Options
	meaning             meaningFlags
	analysis            analysisFlags
	analysed            *pca.Analysis // nil after summaries or a covariance matrix
	index               indexFlags
	covariance, imputed string
}

func pcaCommand(a *app) *cobra.Command {
	r := &pcaRun{fitRun: fitRun{app: a}}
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
	r.settleRecipe = countFlags(command, &r.opts)
	wordFlag(command, &r.opts.Matrix, "matrix", "what the table holds: observations, or covariances or correlations", "rows", "covariance", "correlation")
	command.Flags().Var(countValue(&r.opts.Observations), "observations", "how many rows a covariance matrix came from, for --choose")
	genotypeFlags(command, &r.opts.Genotypes)
	weightsFlag(command, &r.input)
	r.addFlags(command, "each row's scores", "the coefficients: the components as columns of length 1")
	fileFlag(command, writesRows, &r.covariance, "covariance", "write the covariance matrix; under --scale, the correlations")
	fileFlag(command, writesRows, &r.imputed, "imputed", "write the table as --missing fit or mean completed it")
	r.meaning.add(command)
	r.analysis.add(command)
	r.index.add(command)
	r.sheets.add(command)
	return command
}

// pcaFlags adds the flags that define a PCA.
func pcaFlags(command *cobra.Command, o *pca.Options) {
	flags := command.Flags()
	kFlag(command, &o.K, "the number of components (default: the numerical rank; 50 for sparse or very large data)")
	flags.Var(shareValue(&o.Variance), "variance", "keep the fewest components that explain this share of the variance")
	wordFlag(command, &o.Choose, "choose", "keep the components that stand out from noise by this rule", "gavish-donoho", "parallel", "mle", "kaiser", "cv")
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

func genotypeFlags(command *cobra.Command, o *pca.GenotypeOptions) {
	flags := command.Flags()
	flags.Var(floatValue(&o.MAF, func(v float64) bool { return v >= 0 && v <= .5 }, "give a frequency from 0 to 0.5, such as 0.01"),
		"maf", "leave out variants whose minor allele is rarer than this")
	flags.BoolVar(&o.AllChromosomes, "all-chromosomes", false, "keep the sex chromosomes and the mitochondrion")
	flags.BoolVar(&o.NoScale, "no-scale", false, "do not scale by allele frequency")
}

// pcaOptions completes options with the flags of every command.
func (a *app) pcaOptions(o pca.Options) pca.Options {
	o.Missing = cmp.Or(o.Missing, pca.MissingDropFew)
	o.Seed, o.Threads, o.Memory, o.Progress = a.seed, a.threads, a.memory, a.progress.report
	return o
}

func (r *pcaRun) run(ctx context.Context, args []string) error {
	if err := r.settleRecipe(); err != nil {
		return err
	}
	r.opts = r.pcaOptions(r.opts)
	r.opts.Covariance = r.covariance != ""
	r.opts.NoHeldOut = r.model == ""
	if r.opts.Matrix == pca.MatrixCorrelation {
		r.opts.Matrix = pca.MatrixCovariance
	}
	if r.opts.Matrix == pca.MatrixCovariance && (r.model+r.imputed+r.scores+r.sheets.reconstructions+r.report.opts.Color != "" || r.meaning.recall.Neighbors > 0) {
		return usagef("--model, --scores, --imputed, --color, --recall and --reconstruction-sheet need the rows or their means, and a covariance matrix holds neither; --vectors and --loadings write the components")
	}
	if err := r.analysis.check("a covariance matrix"); err != nil && r.opts.Matrix == pca.MatrixCovariance {
		return err
	}
	r.input.Keep, r.analysis.opts.Decimal = r.analysis.opts.Columns(), r.input.Decimal
	if r.imputed != "" && !r.opts.Missing.Fills() {
		return usagef("--imputed needs --missing fit or --missing mean")
	}
	if err := r.prepareIndex(); err != nil {
		return err
	}
	var m *pca.Model
	var err error
	var data matrix.Dataset // nil after summaries or a covariance matrix; with its gaps filled, if that was asked
	if at := slices.IndexFunc(args, model.IsSummary); at >= 0 {
		m, err = r.fitSummaries(ctx, args, args[at])
	} else {
		m, data, err = r.fitFiles(ctx, args)
	}
	if err != nil {
		return err
	}
	r.say(m.Remarks()...)
	if err := m.Prepare(ctx); err != nil {
		return err
	}
	if m, err = r.fitIndex(ctx, m, data); err != nil {
		return err
	}
	drawn := &r.report.opts
	drawn.ReasonForK = r.reasonForK()
	if drawn.Rotated, err = r.writeVariables(ctx, m, r.meaning); err != nil {
		return err
	}
	recall, err := r.measureRecall(ctx, m, data)
	if err != nil {
		return err
	}
	if r.analysed != nil {
		data = r.analysed.Rows()
	}
	drawn.Analysis = r.analysed
	if drawn.LeadingRows, err = r.writeRowResults(ctx); err != nil {
		return err
	}
	r.rows = data
	err = r.writeFit(ctx, m,
		func() error { return r.writeImputed(ctx, data) },
		func() error { return r.drawSheets(ctx, &r.sheets, m, r.reader, m.Components(), "PC") },
		func() error { return r.writeBook(ctx, m, drawn.Rotated) },
		func() error { return r.writeComponents(r.vectors, m.Components(), m.Names(), "PC") },
		func() error { return r.writeTable(r.covariance, byVariable(m.Covariance(), m.Names(), m.Names())) })
	if err != nil {
		return err
	}
	return r.finish(summary.Analysis(m, drawn.Rotated, recall, r.analysed, drawn.LeadingRows))
}

func (r *pcaRun) fitFiles(ctx context.Context, files []string) (m *pca.Model, data matrix.Dataset, err error) {
	if data, err = r.openFit(ctx, files, r.opts.K, r.need, r.analysis.beforeFit(r.report)); err != nil {
		return nil, nil, err
	}
	if r.opts.Matrix == pca.MatrixCovariance {
		if m, err = pca.FitStream(ctx, data, r.opts); err != nil { // a model has those of the reader's remarks that still hold
			r.say(r.reader.Remarks()...)
		}
		return m, nil, err
	}
	run.Foresee(ctx, r.outputMemory(data.Schema()))
	if r.imputed != "" && data.Schema().Variants != nil {
		_, err = pca.Impute(ctx, data, r.opts) // which says why it cannot
	}
	if err == nil {
		r.analysed, err = pca.Analyze(ctx, data, r.opts, r.analysis.opts)
	}
	if r.say(r.reader.Remarks()...); err != nil {
		return nil, nil, err
	}
	return r.analysed.Model, r.analysed.Active(), nil
}

// outputMemory returns the memory of the outputs, after the fit.
func (r *pcaRun) outputMemory(schema matrix.Schema) float64 {
	k := cmp.Or(r.opts.K, min(schema.Cols, cmp.Or(schema.Rows, schema.Cols), 50)) // a guess, if the values decide
	return r.meaning.memory(k, schema, r.analysis.workbook != "") + r.index.memory(k, schema)
}

// need returns the memory of the fit and its outputs, beside the rows.
func (r *pcaRun) need(schema matrix.Schema, stored int) float64 {
	return max(r.opts.Need(schema, stored), r.outputMemory(schema))
}

// fitSummaries fits files among which there are summaries, of which first is one.
func (r *pcaRun) fitSummaries(ctx context.Context, files []string, first string) (*pca.Model, error) {
	switch {
	case r.scores != "" || r.meaning.recall.Neighbors > 0 || r.report.opts.Color != "":
		return nil, usagef("--color, --scores and --recall need the rows, and the summary %s does not hold them; save a --model and use 'eckart transform'", first)
	case r.sheets.reconstructions != "":
		return nil, usagef("--reconstruction-sheet needs the rows, and a summary does not hold them")
	}
	if err := r.analysis.check("the summary " + first); err != nil {
		return nil, err
	}
	total, err := r.summarize(ctx, files, r.input, r.opts)
	if err == nil {
		err = r.sheets.settle(total.Contract().Cols, total.Contract().Pixels)
	}
	if err != nil {
		return nil, err
	}
	return pca.FitSummary(ctx, total, r.opts)
}

func (r *pcaRun) writeImputed(ctx context.Context, data matrix.Dataset) error {
	if r.imputed == "" {
		return nil
	}
	writer, err := r.create(r.imputed, data.Schema())
	if err != nil {
		return err
	}
	return r.eachBlock(ctx, "writing", data, writer.Write)
}

func (r *pcaRun) reasonForK() string {
	switch {
	case r.opts.Choose != "":
		return "by the rule " + string(r.opts.Choose)
	case r.opts.Variance > 0:
		return fmt.Sprintf("the fewest for %.6g%% of the variance", 100*r.opts.Variance)
	case r.opts.K > 0:
		return "as asked"
	}
	return "by default; see -k and --choose"
}
