package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// svdRun is one run of the svd command.
type svdRun struct {
	*app
	input                     format.Options
	opts                      svd.Options
	report                    reportFlags
	sheets                    sheetFlags
	u, v, approx, pinv, model string
	rightSide, solution       string
}

func svdCommand(a *app) *cobra.Command {
	r := &svdRun{app: a}
	command := &cobra.Command{
		Use:   "svd FILE",
		Short: "Compute a singular value decomposition",
		Long: "Compute the singular value decomposition A = U diag(s) V' of a matrix, which is not centred:\n" +
			"to its numerical rank, truncated with -k or --energy, or in full.",
		Example: "  eckart svd examples/wine.csv\n  eckart svd examples/wine.csv -k 2 --u u.csv --v v.csv --approx rank2.csv",
		Args:    arguments(false, "FILE"),
		RunE:    a.run(r.run),
	}
	svdFlags(command, &r.opts)
	command.Flags().BoolVar(&r.opts.Compact, "compact", false, "keep the numerical rank, also of sparse or very large data")
	command.Flags().BoolVar(&r.opts.Full, "full", false, "keep every value, with square U and V")
	command.MarkFlagsMutuallyExclusive("components", "energy", "compact", "full")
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
	reader, err := r.openFit(ctx, r.input, args, &r.sheets, &r.report)
	if err != nil {
		return err
	}
	result, err := svd.DecomposeStream(ctx, reader, r.options())
	if r.say(reader.Remarks()...); err != nil {
		return err
	}
	r.say(result.Remarks()...)
	if err := inTurn(func() error { return r.write(ctx, result, reader) }, func() error { return r.writeModel(ctx, result, reader) }); err != nil {
		return err
	}
	return r.finish(summary.SVD(result, reader.Schema().Names))
}

// options asks for no more vectors than the outputs need.
func (r *svdRun) options() svd.Options {
	o := r.opts
	o.Seed, o.Threads, o.Memory, o.Progress = r.seed, r.threads, r.memory, r.progress.report
	inverts := r.pinv != "" || r.solution != ""
	both := inverts || r.approx != ""
	o.NoU, o.NoV = !both && r.u == "", !both && r.v == "" && r.model == "" && !r.sheets.wanted() && !r.report.wanted()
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

func (r *svdRun) write(ctx context.Context, result *svd.Result, reader *format.Reader) error {
	names := reader.Schema().Names
	byRow := matrix.Table{LabelNames: reader.Schema().LabelNames}
	if byRow.LabelNames != nil && r.u+r.approx+r.pinv+r.solution != "" {
		byRow.Labels = make([][]string, len(byRow.LabelNames))
		err := r.eachBlock(ctx, "reading labels", reader, func(b matrix.Block) error {
			for c, column := range b.Labels {
				byRow.Labels[c] = append(byRow.Labels[c], column...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	outputs := []struct {
		name  string
		table func() (matrix.Table, error)
	}{
		{r.u, func() (matrix.Table, error) {
			byRow.Values, byRow.Names = result.U(), summary.Numbered("U", result.U().Cols)
			return byRow, nil
		}},
		{r.v, func() (matrix.Table, error) {
			return byVariable(result.V(), names, summary.Numbered("V", result.V().Cols)), nil
		}},
		{r.approx, func() (_ matrix.Table, err error) {
			byRow.Names = names
			byRow.Values, err = result.Approximation(ctx)
			return byRow, err
		}},
		{r.pinv, func() (matrix.Table, error) {
			inverse, err := result.Pseudoinverse(ctx)
			if err != nil {
				return matrix.Table{}, err
			}
			rowNames := summary.Numbered("row", inverse.Cols)
			if len(byRow.Labels) > 0 && len(slices.Compact(slices.Sorted(slices.Values(byRow.Labels[0])))) == len(rowNames) {
				rowNames = byRow.Labels[0]
			}
			return byVariable(inverse, names, rowNames), nil
		}},
		{r.solution, func() (matrix.Table, error) { return r.solve(ctx, result, names, byRow.Labels) }},
	}
	for _, output := range outputs {
		if output.name == "" {
			continue
		}
		table, err := output.table()
		if err == nil {
			err = r.writeTable(output.name, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeModel writes the outputs that need the result's model.
func (r *svdRun) writeModel(ctx context.Context, result *svd.Result, reader *format.Reader) error {
	if r.model == "" && !r.sheets.wanted() && !r.report.wanted() {
		return nil
	}
	m, err := result.Model()
	if err != nil {
		return err
	}
	return inTurn(
		func() error { return r.drawSheets(ctx, &r.sheets, m, reader, m.Components(), "SV") },
		func() error { return r.writeFile(r.model, m.Save) },
		func() error { return r.writeReport(ctx, &r.report, r.input, m, reader) })
}

func (r *svdRun) solve(ctx context.Context, result *svd.Result, names []string, labels [][]string) (matrix.Table, error) {
	like := format.Options{Encoding: r.input.Encoding, Decimal: r.input.Decimal, Thousands: r.input.Thousands, NA: r.input.NA, Real: r.input.Real}
	b, err := r.readWhole(ctx, like, r.rightSide)
	if err != nil {
		return matrix.Table{}, err
	}
	if len(labels) > 0 && len(b.Labels) > 0 && len(labels[0]) == b.Len() &&
		!slices.ContainsFunc(labels, func(column []string) bool { return slices.Equal(column, b.Labels[0]) }) {
		return matrix.Table{}, about(r.rightSide, errors.New("its rows are not labelled as the matrix's are; put them in the same order, or remove the labels"))
	}
	x, err := result.Solve(ctx, b)
	return byVariable(x, names, b.Names), err
}
