package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/nmf"
)

// nmfRun is one run of the nmf command.
type nmfRun struct {
	fitRun
	opts nmf.Options
}

func nmfCommand(a *app) *cobra.Command {
	r := &nmfRun{fitRun: fitRun{app: a}}
	command := &cobra.Command{
		Use:   "nmf FILE... -k N",
		Short: "Find the parts that add up to rows of counts or amounts",
		Long: "Factor data with no negative value as W H, where W and H have none either (non-negative matrix factorization).\n" +
			"The rows of H are the parts, such as topics or sources, and W says how much of each a row has.",
		Example: "  eckart nmf examples/ratings.csv -k 2 --scores scores.csv --vectors parts.csv\n  eckart nmf examples/documents.csv --triplets document,word,count -k 3 --loss kl",
		Args:    arguments(true, "FILE"),
		RunE:    a.run(r.run),
	}
	flags, o := command.Flags(), &r.opts
	kFlag(command, &o.K, "the number of parts")
	wordFlag(command, &o.Loss, "loss", "what to minimize: the squared error, or the Kullback-Leibler divergence, for counts (default frobenius)", "frobenius", "kl")
	flags.Var(fractionValue(&o.Tol), "tol", "stop when the residual, the distance from a stationary point, is this small (default 1e-4; 1e-3 for kl)")
	flags.Var(countValue(&o.Iterations), "iterations", "stop after so many iterations, even short of --tol (default: an error after 10,000)")
	preprocessFlags(command, &o.Preprocess)
	flags.BoolVar(&o.RawCounts, "raw-counts", false, "do not weight the words of text files (default: --log1p --tfidf --normalize l2, unless --loss kl)")
	r.addFlags(command, "how much of each part each row has", "the parts, as columns")
	r.sheets.add(command)
	weightsFlag(command, &r.input)
	return command
}

func (r *nmfRun) run(ctx context.Context, args []string) error {
	if r.opts.K == 0 {
		return usagef("give the number of parts with -k; it has no default, because the parts of a smaller fit are not among those of a larger one")
	}
	r.opts.Threads, r.opts.Memory, r.opts.Progress = r.threads, r.memory, r.progress.report
	model, err := fitRows(ctx, &r.fitRun, args, r.opts.K, r.opts.Need, func(data matrix.Dataset) (*nmf.Model, error) {
		return nmf.FitStream(ctx, data, r.opts)
	})
	if err != nil {
		return err
	}
	err = r.writeFit(ctx, model,
		func() error { return r.writeComponents(r.vectors, model.Components(), model.Names(), nmf.Prefix) },
		func() error { return r.drawSheets(ctx, &r.sheets, model, r.reader, model.Components(), nmf.Prefix) })
	if err != nil {
		return err
	}
	return r.finish(summary.NMF(model))
}
