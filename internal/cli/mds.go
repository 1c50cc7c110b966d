package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
)

// mdsRun is one run of the mds command.
type mdsRun struct {
	fitRun
	opts         mds.Options
	correlations string
}

func mdsCommand(a *app) *cobra.Command {
	r := &mdsRun{fitRun: fitRun{app: a}}
	command := &cobra.Command{
		Use:     "mds FILE...",
		Aliases: []string{"pcoa"},
		Short:   "Classical scaling (PCoA): a map from distances",
		Long: "Classical scaling, or principal coordinates analysis: a map on which objects lie at about their distances.\n" +
			"FILE is a matrix of distances, or a table whose rows they are computed from.",
		Example: "  eckart mds examples/cities.csv -k 2 --scores map.csv\n  eckart mds examples/meadow.csv --distance bray-curtis -k 3",
		Args:    arguments(true, "FILE"),
		RunE:    a.run(r.run),
	}
	o := &r.opts
	kFlag(command, &o.K, "how many axes to keep (default 10)")
	wordFlag(command, &o.Distance, "distance", "given if FILE holds them, or how to compute them (default: given or euclidean, where that is evident)", "given", "euclidean", "bray-curtis", "jaccard")
	command.Flags().BoolVar(&o.Scale, "scale", false, "standardize each column, for Euclidean distances")
	pairFlags(command, &o.Landmarks, &o.Missing, &o.Matrix, &o.Tol, &o.Preprocess)
	r.addFlags(command, "each object's coordinates", "")
	fileFlag(command, writesRows, &r.correlations, "correlations", "write each column's correlation with each axis")
	return command
}

func (r *mdsRun) run(ctx context.Context, args []string) error {
	o := r.opts
	o.Seed, o.Threads, o.Progress, o.Missing = r.seed, r.threads, r.progress.report, cmp.Or(o.Missing, matrix.MissingDropFew)
	m, err := fitRows(ctx, &r.fitRun, args, o.K, o.Need, func(data matrix.Dataset) (*mds.Model, error) { return mds.FitStream(ctx, data, o) })
	if err != nil {
		return err
	}
	if whole, ok := m.Completed(); ok {
		r.rows = whole.Stream()
	}
	err = r.writeFit(ctx, m, func() error { return r.writeComponents(r.correlations, m.Correlations(), m.Contract().Names, "PCo") })
	if err != nil {
		return err
	}
	return r.finish(summary.MDS(m))
}
