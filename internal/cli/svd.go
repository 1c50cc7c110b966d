package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// svdRun is one run of the svd command.
type svdRun struct {
	fitRun
	opts                svd.Options
	u, v, approx, pinv  string
	rightSide, solution string
	gram                bool
}

func svdCommand(a *app) *cobra.Command {
	r := &svdRun{fitRun: fitRun{app: a}}
	command := &cobra.Command{
		Use:   "svd FILE",
		Short: "Compute a singular value decomposition",
		Long: "Compute the singular value decomposition A = U diag(s) V' of a matrix, which is not centred:\n" +
			"to its numerical rank, truncated with -k or --energy, or in full. The factors of a small matrix are printed.",
		Example: "  eckart svd '1 2; 2 1; 3 4; 4 3'\n  eckart svd examples/wine.csv -k 2 --u u.csv --v v.csv --approx rank2.csv",
		Args:    arguments(false, "FILE"),
		RunE:    a.run(r.run),
	}
	svdFlags(command, &r.opts)
	command.Flags().BoolVar(&r.opts.Compact, "compact", false, "keep the numerical rank, also of sparse or very large data")
	command.Flags().BoolVar(&r.opts.Full, "full", false, "keep every value, with square U and V")
	command.MarkFlagsMutuallyExclusive("components", "energy", "compact", "full")
	command.Flags().BoolVar(&r.gram, "gram", false, "print M'M and MM' of a small matrix, with their eigenpairs")
	fileFlag(command, writesRows, &r.u, "u", "write the left vectors, as columns")
	fileFlag(command, writesRows, &r.v, "v", "write the right vectors, as columns")
	fileFlag(command, writesRows, &r.approx, "approx", "write the best approximation of rank k")
	fileFlag(command, writesRows, &r.pinv, "pinv", "write the Moore-Penrose pseudoinverse")
	fileFlag(command, reads, &r.rightSide, "solve", "read right-hand sides b, as columns, for the least-squares problem A x = b")
	fileFlag(command, writesRows, &r.solution, "solution", "write its solution x of least norm")
	command.MarkFlagsRequiredTogether("solve", "solution")
	fileFlag(command, writesModel, &r.model, "model", "save a model for transform and inverse, as .npz")
	r.sheets.add(command)
	r.report.add(command)
	inputFlags(command, &r.input)
	return command
}

// svdFlags adds the flags that define a truncated SVD.
func svdFlags(command *cobra.Command, o *svd.Options) {
	kFlag(command, &o.K, "the number of values (default: the numerical rank; 50 for sparse or very large data)")
	command.Flags().Var(shareValue(&o.Energy), "energy", "keep the fewest values whose squares reach this share of the total")
	command.MarkFlagsMutuallyExclusive("components", "energy")
	signFlag(command, &o.Sign)
	preprocessFlags(command, &o.Preprocess)
	solverFlags(command, &o.Solver, &o.Tol, &o.RankTol)
}

func (r *svdRun) run(ctx context.Context, args []string) error {
	opts := r.options()
	result, err := fitRows(ctx, &r.fitRun, args, opts.K, opts.Need, func(data matrix.Dataset) (*svd.Result, error) { return svd.DecomposeStream(ctx, data, opts) })
	if err == nil {
		err = r.checkGram(result)
	}
	if err != nil {
		return err
	}
	reader := r.reader // which --solve replaces
	if err := inTurn(func() error { return r.write(ctx, result, reader) }, func() error { return r.writeModel(ctx, result) }); err != nil {
		return err
	}
	described, err := r.describe(ctx, result, reader, opts)
	if err != nil {
		return err
	}
	return r.finish(described)
}

// options asks for no more vectors than the outputs need.
func (r *svdRun) options() svd.Options {
	o := r.opts
	o.Seed, o.Threads, o.Memory, o.Progress = r.seed, r.threads, r.memory, r.progress.report
	inverts := r.pinv != "" || r.solution != ""
	both := inverts || r.approx != ""
	o.NoU, o.NoV = !inverts && r.u == "", !both && r.v == "" && r.model == "" && !r.sheets.wanted() && !r.report.wanted()
	o.VectorsUpTo = summary.SmallSide // which the summary prints
	if both && o.Preprocess != (matrix.Preprocess{}) {
		r.note("the outputs are those of the preprocessed matrix; --model and 'eckart inverse' lead back to the original units")
	}
	if inverts && o.K == 0 && o.Energy == 0 && !o.Full {
		o.Compact = true
	} else if inverts && !o.Full {
		r.note("only the kept values are inverted, which gives the pseudoinverse of the approximation")
	}
	return o
}

// writeModel writes the outputs that need the result's model.
func (r *svdRun) writeModel(ctx context.Context, result *svd.Result) error {
	if r.model == "" && !r.sheets.wanted() && !r.report.wanted() {
		return nil
	}
	m, err := result.Model()
	if err != nil {
		return err
	}
	return r.writeFit(ctx, m, func() error { return r.drawSheets(ctx, &r.sheets, m, r.rows, m.Components(), "SV") })
}
