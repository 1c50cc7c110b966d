package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// conceptsRun is one run of the concepts command.
type conceptsRun struct {
	fitRun
	opts                    concept.Options
	rowTitles, columnTitles string
	test                    string
	holdout                 float64
	top                     int
}

func conceptsCommand(a *app) *cobra.Command {
	r := &conceptsRun{fitRun: fitRun{app: a}}
	command := &cobra.Command{
		Use:   "concepts FILE|FOLDER",
		Short: "Find the hidden concepts of ratings or documents",
		Long: "Find the hidden concepts of a table in which an empty cell is unrated, of --triplets, or of a folder of text files.\n" +
			"The model answers 'eckart recommend' and 'eckart similar'.",
		Example: "  eckart concepts examples/ratings.csv --model films.npz\n" +
			"  eckart concepts examples/rating-list.csv --triplets person,film --implicit -k 2\n" +
			"  eckart concepts examples/notes -k 3 --model notes.npz",
		Args: arguments(false, "FILE"),
		RunE: a.run(r.run),
	}
	flags := command.Flags()
	kFlag(command, &r.opts.K, "the number of concepts (default: what best ranks held-out values, up to 100; 20 with --predict-ratings, 32 with --implicit)")
	flags.Var(shareValue(&r.opts.Energy), "energy", "keep the fewest concepts that reach this share of the energy")
	fileFlag(command, writesModel, &r.model, "model", "save a model for recommend, similar, transform and inverse, as .npz")
	fileFlag(command, reads, &r.columnTitles, "column-titles", "read a title for each column's name: a table of names and titles")
	fileFlag(command, reads, &r.rowTitles, "row-titles", "the same for the rows")
	flags.BoolVar(&r.opts.PredictRatings, "predict-ratings", false, "fit biases and factors to the rated entries alone, so that scores are ratings")
	flags.BoolVar(&r.opts.Implicit, "implicit", false, "take the values as counts of events, such as plays, and fit confidence-weighted factors")
	wordFlag(command, &r.opts.Zeros, "zeros", "what a 0 means (default auto: unrated, unless empty cells mark that)", "auto", "rated", "unrated")
	flags.BoolVar(&r.opts.Wide, "wide", false, "take each column as an item, though the table looks like a list of ratings")
	flags.Var(positiveValue(&r.opts.Regularization, "give a number above 0"), "regularization", "the penalty on the factors of --predict-ratings or --implicit (default: chosen by validation)")
	flags.Var(positiveValue(&r.opts.Confidence, "give a number above 0"), "confidence", "the extra weight of a cell with the median count, under --implicit (default: chosen by validation)")
	fileFlag(command, reads, &r.test, "test", "read other ratings, laid out like the input, and report how well they are foreseen")
	flags.Var(fractionValue(&r.holdout), "holdout", "the same for this share of each row's ratings, with a fit to the rest")
	flags.Var(countValue(&r.top), "top", "the length of the lists that a test judges (default 10)")
	preprocessFlags(command, &r.opts.Preprocess)
	flags.BoolVar(&r.opts.RawCounts, "raw-counts", false, "do not weight the words of text files (default: --log1p --tfidf --normalize l2)")
	signFlag(command, &r.opts.Sign)
	engineFlags(command, &r.opts.Solver, &r.opts.Tol)
	command.MarkFlagsMutuallyExclusive("components", "energy")
	command.MarkFlagsMutuallyExclusive("test", "holdout")
	for _, flag := range []string{"energy", "normalize", "log1p", "tfidf", "solver"} {
		command.MarkFlagsMutuallyExclusive("predict-ratings", "implicit", flag)
	}
	r.report.add(command)
	inputFlags(command, &r.input)
	command.MarkFlagsMutuallyExclusive("wide", "triplets")
	return command
}

func (r *conceptsRun) run(ctx context.Context, args []string) error {
	switch {
	case r.opts.Regularization != 0 && !r.opts.PredictRatings && !r.opts.Implicit:
		return usagef("--regularization goes with --predict-ratings or --implicit")
	case r.opts.Confidence != 0 && !r.opts.Implicit:
		return usagef("--confidence goes with --implicit")
	case r.top != 0 && r.test == "" && r.holdout == 0:
		return usagef("--top goes with --test or --holdout")
	}
	r.opts.Seed, r.opts.Threads, r.opts.Memory, r.opts.Progress = r.seed, r.threads, r.memory, r.progress.report
	r.input.Expect.Entries = r.opts.Entries()
	var err error
	if r.opts.ColumnTitles, err = r.readTitles(ctx, r.columnTitles); err != nil {
		return err
	}
	if r.opts.RowTitles, err = r.readTitles(ctx, r.rowTitles); err != nil {
		return err
	}
	data, err := r.readNamed(ctx, r.input, args[0])
	if err != nil {
		return r.withWork(err, r.need)
	}
	if r.test != "" || r.holdout > 0 || r.report.wanted() {
		run.Foresee(context.Background(), r.need(data.Schema(), stored(data.Values))) // for the process, as Split takes no context
	}
	if err := r.report.opts.Check(data.Schema()); err != nil {
		return err
	}
	var test matrix.Matrix
	if r.test != "" {
		if test, err = r.readNamed(ctx, r.input, r.test); err != nil {
			return err
		}
	}
	r.inputs = args // whatever is wrong from here on is about the data
	m, err := concept.Fit(ctx, data, r.opts)
	if err != nil {
		return err
	}
	r.say(m.Remarks()...)
	if data.RowNames() == nil {
		r.note("the rows have no names, so they go by their indices from 0; --id makes a column their names")
	}
	evaluation, err := r.evaluate(ctx, m, data, test)
	if err == nil {
		r.rows = data.Stream()
		err = r.writeFit(ctx, m)
	}
	if err != nil {
		return err
	}
	return r.finish(summary.Concepts(m, evaluation))
}

// need bounds the memory of the whole run, beside the data.
func (r *conceptsRun) need(schema matrix.Schema, stored int) float64 {
	need := r.opts.Need(schema, stored)
	if r.holdout > 0 {
		need *= 2 // for the second fit
	}
	if r.holdout > 0 || r.test != "" {
		need += concept.EvaluateOptions{Top: r.top}.Need(schema, stored)
	}
	if r.report.wanted() {
		need += r.report.opts.Need(schema, r.opts.K)
	}
	return need
}

// stored returns how many entries a matrix holds.
func stored(m matrix.Matrix) int {
	if sparse, ok := m.(interface{ Stored() int }); ok {
		return sparse.Stored()
	}
	rows, cols := m.Dims()
	return rows * cols
}

func (r *conceptsRun) readTitles(ctx context.Context, name string) (map[string]string, error) {
	if name == "" {
		return nil, nil
	}
	return format.ReadTitles(ctx, format.Options{Encoding: r.input.Encoding, Stdin: r.stdin, Threads: r.threads}, name)
}

// evaluate returns the outcome of --test or --holdout, or nil.
func (r *conceptsRun) evaluate(ctx context.Context, m *concept.Model, data, test matrix.Matrix) (e *concept.Evaluation, err error) {
	opts := concept.EvaluateOptions{Top: r.top, Threads: r.threads, Memory: r.memory}
	switch {
	case r.holdout > 0:
		e, err = m.Holdout(ctx, data, r.holdout, r.opts, opts)
	case test != nil:
		r.progress.report("testing", 0, 0)
		e, err = m.Evaluate(ctx, data, test, opts)
		if _, placed := errors.AsType[*matrix.CellError](err); !placed {
			err = about(r.test, err)
		}
	default:
		return nil, nil
	}
	if err == nil {
		r.say(e.Remarks...)
	}
	return e, err
}
