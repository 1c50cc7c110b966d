package cli

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
)

// kpcaRun is one run of the kpca command.
type kpcaRun struct {
	fitRun
	opts         kpca.Options
	coef0        float64
	correlations string
}

func kpcaCommand(a *app) *cobra.Command {
	r := &kpcaRun{fitRun: fitRun{app: a}, coef0: 1}
	command := &cobra.Command{
		Use:   "kpca FILE...",
		Short: "Kernel PCA, for data that curves",
		Long: "Kernel PCA: principal components of how alike each pair of rows is, which can follow data that curves.\n" +
			"The saved model holds the rows of the fit, since new rows are compared with them.",
		Example: "  eckart kpca examples/wine.csv --scale -k 3\n  eckart kpca examples/wine.csv --scale --kernel poly --degree 2 --model wine.npz --scores scores.csv",
		Args:    arguments(true, "FILE"),
		RunE:    a.run(r.run),
	}
	flags, o := command.Flags(), &r.opts
	kFlag(command, &o.K, "how many components to keep (default 10)")
	wordFlag(command, &o.Kernel, "kernel", "how alike two rows are (default rbf)", "rbf", "poly", "cosine", "sigmoid", "linear")
	flags.Var(positiveValue(&o.Gamma, "give a positive number"), "gamma", "the kernel's factor; larger is narrower (default: 1 over the total variance)")
	flags.Var(countValue(&o.Degree), "degree", "of the poly kernel (default 3)")
	flags.Var(floatValue(&r.coef0, func(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }, "give a number"), "coef0", "the constant in the poly and sigmoid kernels (default 1)")
	flags.BoolVar(&o.Scale, "scale", false, "standardize each column, so that all count alike")
	pairFlags(command, &o.Landmarks, &o.Missing, &o.Matrix, &o.Tol, &o.Preprocess)
	r.addFlags(command, "each row's scores", "")
	fileFlag(command, writesRows, &r.correlations, "correlations", "write each variable's correlation with each component")
	return command
}

// pairFlags adds the flags of the methods that compare all pairs of rows.
func pairFlags(command *cobra.Command, landmarks *int, missing *matrix.Missing, holds *string, tol *float64, p *matrix.Preprocess) {
	command.Flags().Var(countValue(landmarks), "landmarks", "approximate from N random rows (Nyström), and measure the error")
	wordFlag(command, missing, "missing", "what to do with gaps (default: drop their rows, unless those are over half)", "drop", "zero", "error")
	wordFlag(command, holds, "matrix", "the rows are the observations, though they look like distances, genes or taxa", "rows")
	tolFlag(command, tol)
	preprocessFlags(command, p)
}

func (r *kpcaRun) run(ctx context.Context, args []string) error {
	o := r.opts
	o.Seed, o.Threads, o.Progress, o.Missing = r.seed, r.threads, r.progress.report, cmp.Or(o.Missing, matrix.MissingDropFew)
	if r.coef0 != 1 {
		o.Coef0 = &r.coef0
	}
	m, err := fitRows(ctx, &r.fitRun, args, o.K, o.Need, func(data matrix.Dataset) (*kpca.Model, error) { return kpca.FitStream(ctx, data, o) })
	if err != nil {
		return err
	}
	err = r.writeFit(ctx, m, func() error { return r.writeComponents(r.correlations, m.Correlations(), m.Contract().Names, "PC") })
	if err != nil {
		return err
	}
	return r.finish(summary.KernelPCA(m))
}
