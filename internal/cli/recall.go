package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func recallFlags(command *cobra.Command, o *pca.RecallOptions) {
	command.Flags().Var(countValue(&o.Neighbors), "recall", "report how many of each row's N nearest neighbours survive")
	wordFlag(command, &o.Metric, "metric", "the distance between neighbours (default cosine)", "cosine", "euclidean")
	command.Flags().Var(countValue(&o.Sample), "sample", "the rows that --recall searches (default 10,000)")
}

var errNoRecall = usagef("--metric and --sample need --recall")

func (r *pcaRun) measureRecall(ctx context.Context, m *pca.Model, data matrix.Stream) (*pca.Recall, error) {
	opts := r.meaning.recall
	if opts.Neighbors == 0 {
		return nil, nil
	}
	r.pass("sampling")
	opts.Seed, opts.Threads, opts.Values = r.seed, r.threads, m.Contract().Values
	return m.Recall(ctx, data, opts)
}

// transformWithRecall measures a saved model on some files, and encodes them too if output is not empty.
func (a *app) transformWithRecall(ctx context.Context, m model.Model, input format.Options, files []string, output string, opts matrix.TransformOptions, o pca.RecallOptions) error {
	switch {
	case o.Neighbors == 0:
		return errNoRecall
	case output == "-":
		return usagef("--recall and -o both want standard output; give -o a file")
	}
	input.OnePass, a.inputs = output == "", files
	reader, err := a.open(ctx, input, files...)
	if err != nil {
		return err
	}
	o.Seed, o.Threads, o.Values = a.seed, a.threads, opts.Values
	recall, err := pca.RecallOf(ctx, m, reader, o)
	if err != nil {
		return err
	}
	rows, err := model.Transform(ctx, m, reader, opts)
	if err == nil && output != "" {
		a.pass("scoring")
		err = a.writeRows(ctx, output, rows)
	}
	if err != nil {
		return err
	}
	a.say(rows.Remarks()...)
	n, cols := rows.Dims()
	return a.finish(summary.WithRecall(summary.Coding("Encoded", n, cols, rows.Schema().Cols, cmp.Or(output, "-")), recall))
}
