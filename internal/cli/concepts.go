package cli

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

func init() { register(conceptsCommand) }

// conceptsRun is one run of the concepts command.
type conceptsRun struct {
	*app
	input                          format.Options
	opts                           concept.Options
	report                         reportFlags
	model, rowTitles, columnTitles string
	test                           string
	holdout                        float64
	top                            int
}

func conceptsCommand(a *app) *cobra.Command {
	r := &conceptsRun{app: a}
	command := &cobra.Command{
		Use:   "concepts FILE",
		Short: "Find the hidden concepts of ratings or documents",
		Long: "Find the hidden concepts of a table in which an empty cell is unrated, or of --triplets.\n" +
			"The model answers 'eckart recommend' and 'eckart similar'.",
		Example: "  eckart concepts examples/ratings.csv --model films.npz\n" +
			"  eckart concepts examples/documents.csv --triplets document,word,count --tfidf -k 3",
		Args: arguments(false, "FILE"),
		RunE: a.run(r.run),
	}
	flags := command.Flags()
	kFlag(command, &r.opts.K, "the number of concepts (default: 90% of the energy; 20 with --predict-ratings)")
	flags.Var(shareValue(&r.opts.Energy), "energy", "keep the fewest concepts that reach this share of the energy")
	fileFlag(command, &r.model, "model", "save a model for recommend, similar, transform and inverse, as .npz")
	fileFlag(command, &r.columnTitles, "column-titles", "read a title for each column's name: a table of names and titles")
	fileFlag(command, &r.rowTitles, "row-titles", "the same for the rows")
	flags.BoolVar(&r.opts.PredictRatings, "predict-ratings", false, "fit biases and factors to the rated entries alone, so that scores are ratings")
	positive := func(v float64) bool { return v > 0 && v <= math.MaxFloat64 }
	flags.Var(floatValue(&r.opts.Regularization, positive, "give a number above 0"), "regularization", "the penalty on those factors (default: chosen by validation)")
	fileFlag(command, &r.test, "test", "read other ratings, laid out like the input, and report how well they are foreseen")
	flags.Var(fractionValue(&r.holdout), "holdout", "the same for this share of each row's ratings, with a fit to the rest")
	flags.Var(countValue(&r.top), "top", "the length of the lists that a test judges (default 10)")
	preprocessFlags(command, &r.opts.Preprocess)
	signFlag(command, &r.opts.Sign)
	wordFlag(command, &r.opts.Solver, "solver", "the engine (default auto: the fastest that is accurate enough)", "auto", "covariance", "qr", "krylov", "dense")
	tolFlag(command, &r.opts.Tol)
	command.MarkFlagsMutuallyExclusive("components", "energy")
	command.MarkFlagsMutuallyExclusive("test", "holdout")
	for _, flag := range []string{"energy", "normalize", "log1p", "tfidf", "solver"} {
		command.MarkFlagsMutuallyExclusive("predict-ratings", flag)
	}
	r.report.add(command)
	inputFlags(command, &r.input)
	return command
}

func (r *conceptsRun) run(ctx context.Context, args []string) error {
	switch {
	case r.opts.Regularization != 0 && !r.opts.PredictRatings:
		return usagef("--regularization goes with --predict-ratings")
	case r.top != 0 && r.test == "" && r.holdout == 0:
		return usagef("--top goes with --test or --holdout")
	}
	r.reads(args[0], r.test, r.rowTitles, r.columnTitles)
	if err := r.planWithReport(&r.report, fileTarget("--model", r.model)); err != nil {
		return err
	}
	r.opts.Seed, r.opts.Threads, r.opts.Memory, r.opts.Progress = r.seed, r.threads, r.memory, r.progress.report
	var err error
	if r.opts.ColumnTitles, err = r.readTitles(ctx, r.columnTitles); err != nil {
		return err
	}
	if r.opts.RowTitles, err = r.readTitles(ctx, r.rowTitles); err != nil {
		return err
	}
	data, err := r.readWhole(ctx, r.input, args[0])
	if err != nil {
		return err
	}
	r.noteLayout(data)
	if err := r.report.color.find(data.reader.Schema(), r.input); err != nil {
		return err
	}
	test, err := r.readTest(ctx, data)
	if err != nil {
		return err
	}
	r.inputs = args // whatever is wrong from here on is about the data
	named := data.Block
	if len(named.Labels) > 1 { // a fit takes the first labels for the names
		named.Labels = append([][]string{data.rows.names}, named.Labels[1:]...)
	}
	model, err := concept.FitStream(ctx, dataset.InMemory(data.reader, named), r.opts)
	if err != nil {
		return err
	}
	result := newConceptsResult(model, append(data.warnings, r.warnAll(model.Warnings())...))
	if err := r.evaluate(ctx, &result, data, test); err != nil {
		return err
	}
	if err := r.draw(model, result, data); err != nil {
		return err
	}
	if err := r.writeFile(r.model, model.Save); err != nil {
		return err
	}
	return r.finish(result)
}

func (r *conceptsRun) readTitles(ctx context.Context, name string) (map[string]string, error) {
	if name == "" {
		return nil, nil
	}
	return format.ReadTitles(ctx, format.Options{Encoding: r.input.Encoding, Stdin: r.stdin, Threads: r.threads}, name)
}

// wholeData is a data set in memory.
type wholeData struct {
	matrix.Table
	reader        *format.Reader
	rows, columns *axis
	warnings      []string
}

// readWhole reads a data set into memory. The label column that --id names, or
// else the first, names the rows.
func (a *app) readWhole(ctx context.Context, opts format.Options, name string) (*wholeData, error) {
	opts.OnePass = true
	reader, err := a.open(ctx, opts, name)
	if err != nil {
		return nil, err
	}
	all, err := dataset.Collect(ctx, reader, a.memory)
	schema := reader.Schema()
	d := &wholeData{Table: matrix.Table{Block: all, Names: schema.Names, LabelNames: schema.LabelNames}, reader: reader, warnings: a.remarks(reader)}
	if err != nil {
		return nil, err
	}
	var rowNames []string
	if len(all.Labels) > 0 {
		chosen := max(0, slices.IndexFunc(schema.LabelNames, func(label string) bool {
			return len(opts.ID) > 0 && source.Fold(label) == source.Fold(opts.ID[0])
		}))
		rowNames = all.Labels[chosen]
		if len(all.Labels) > 1 {
			a.note(fmt.Sprintf("%s: of its %d label columns, %q names the rows; --id NAME chooses another, and --exclude leaves one out", displayName(name), len(all.Labels), schema.LabelNames[chosen]))
		}
	}
	d.rows, d.columns = newAxis("row", all.Len(), rowNames, nil), newAxis("column", schema.Cols, schema.Names, nil)
	return d, nil
}

// noteLayout points out a table that may not be what concepts takes it for.
func (r *conceptsRun) noteLayout(d *wholeData) {
	const fewLines = 12
	switch fields := d.columns.size + len(d.Labels); {
	case !d.reader.Schema().Sparse && (fields == 3 || fields == 4) && d.rows.size > fewLines:
		r.note("each column is read as an item; if each line is one rating, name its fields with --triplets ROW,COLUMN,VALUE")
	case d.rows.names == nil:
		r.note("the rows have no names, so they go by their indices from 0; --id makes a column their names")
	}
	if !d.reader.Schema().Sparse && hasGapsAndZeros(d.Values) {
		r.note("some cells are empty, so those that hold 0 count as rated; --na 0 makes them unrated too")
	}
}

func hasGapsAndZeros(m matrix.Matrix) bool {
	n, cols := m.Dims()
	row := make([]float64, cols)
	var gaps, zeros bool
	for i := 0; i < n && (!gaps || !zeros); i++ {
		m.CopyRow(row, i)
		gaps, zeros = gaps || slices.ContainsFunc(row, math.IsNaN), zeros || slices.Contains(row, 0)
	}
	return gaps && zeros
}
