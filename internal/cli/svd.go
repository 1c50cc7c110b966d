package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

func init() { register(svdCommand) }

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
	fileFlag(command, &r.u, "u", "write the left vectors, as columns")
	fileFlag(command, &r.v, "v", "write the right vectors, as columns")
	fileFlag(command, &r.approx, "approx", "write the best approximation of rank k")
	fileFlag(command, &r.pinv, "pinv", "write the Moore-Penrose pseudoinverse")
	fileFlag(command, &r.rightSide, "solve", "read right-hand sides b, as columns, for the least-squares problem A x = b")
	fileFlag(command, &r.solution, "solution", "write its solution x of least norm")
	command.MarkFlagsRequiredTogether("solve", "solution")
	fileFlag(command, &r.model, "model", "save a model for transform and inverse, as .npz")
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
	r.reads(args[0], r.rightSide)
	err := r.planWithReport(&r.report, append(r.sheets.targets(), dataTarget("--u", r.u), dataTarget("--v", r.v), dataTarget("--approx", r.approx),
		dataTarget("--pinv", r.pinv), dataTarget("--solution", r.solution), fileTarget("--model", r.model))...)
	if err != nil {
		return err
	}
	reader, err := r.open(ctx, r.input, args[0])
	if err != nil {
		return err
	}
	schema, opts := reader.Schema(), r.options()
	if err := r.settleShape(ctx, &r.sheets, args[0], schema.Cols); err != nil {
		return err
	}
	if err := r.report.color.find(schema, r.input); err != nil {
		return err
	}
	if solve.WantsSpool(schema.Cols, opts.Solver) || !opts.NoU {
		reader.Spool()
	}
	result, err := svd.DecomposeStream(ctx, reader, opts)
	warnings := r.remarks(reader)
	if err != nil {
		return err
	}
	if n, cols := result.Dims(); opts.K == 0 && opts.Energy == 0 && !opts.Compact && !opts.Full {
		r.noteDefaultK(result.K(), schema.Sparse, n, cols, "--energy")
	}
	if err := r.write(ctx, result, reader); err != nil {
		return err
	}
	summary := newSVDResult(result, append(warnings, r.warnAll(result.Warnings())...))
	if err := r.draw(ctx, result, summary, reader); err != nil {
		return err
	}
	return r.finish(summary)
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

func (r *svdRun) write(ctx context.Context, result *svd.Result, reader *format.Reader) (err error) {
	names := reader.Schema().Names
	byRow := matrix.Table{LabelNames: reader.Schema().LabelNames}
	if byRow.LabelNames != nil && r.u+r.approx+r.pinv+r.solution != "" {
		if byRow.Labels, err = r.readLabels(ctx, reader); err != nil {
			return err
		}
	}
	outputs := []struct {
		name  string
		table func() (matrix.Table, error)
	}{
		{r.u, func() (matrix.Table, error) {
			byRow.Values, byRow.Names = result.U(), numbered("U", result.U().Cols)
			return byRow, nil
		}},
		{r.v, func() (matrix.Table, error) {
			return byVariable(result.V(), names, numbered("V", result.V().Cols)), nil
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
			rowNames := numbered("row", inverse.Cols)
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
	if r.model == "" && !r.sheets.wanted() {
		return nil
	}
	model, err := result.Model()
	if err != nil {
		return err
	}
	c := newCodec(model, svd.TransformOptions{Threads: 1}, svdPrefix, model.Options().Preprocess)
	if err := r.drawSheets(ctx, &r.sheets, reader, model.Components(), svdPrefix, c); err != nil {
		return err
	}
	return r.writeFile(r.model, model.Save)
}

func (r *svdRun) solve(ctx context.Context, result *svd.Result, names []string, labels [][]string) (matrix.Table, error) {
	like := format.Options{Encoding: r.input.Encoding, Decimal: r.input.Decimal, Thousands: r.input.Thousands, NA: r.input.NA, OnePass: true}
	reader, err := r.open(ctx, like, r.rightSide)
	if err != nil {
		return matrix.Table{}, err
	}
	b, err := dataset.Collect(ctx, reader, r.memory)
	if r.remarks(reader); err != nil {
		return matrix.Table{}, err
	}
	if len(labels) > 0 && len(b.Labels) > 0 && len(labels[0]) == b.Len() &&
		!slices.ContainsFunc(labels, func(column []string) bool { return slices.Equal(column, b.Labels[0]) }) {
		return matrix.Table{}, about(r.rightSide, errors.New("its rows are not labelled as the matrix's are; put them in the same order, or remove the labels"))
	}
	x, err := result.Solve(ctx, b.Values)
	return byVariable(x, names, reader.Schema().Names), dataset.Locate(reader, err)
}

// readLabels gathers a data set's labels in another pass.
func (a *app) readLabels(ctx context.Context, reader *format.Reader) ([][]string, error) {
	if err := a.rewind(reader, "reading labels"); err != nil {
		return nil, err
	}
	labels := make([][]string, len(reader.Schema().LabelNames))
	err := dataset.Segments{Stream: reader, Labels: true}.Each(ctx, 1, segmentRows(reader.Schema()), func(_ int, b matrix.Block, _ int) error {
		for c, column := range b.Labels {
			labels[c] = append(labels[c], column...)
		}
		return nil
	}, nil)
	return labels, err
}
