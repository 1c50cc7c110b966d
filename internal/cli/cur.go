package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
)

// curRun is one run of the cur command.
type curRun struct {
	*app
	input   format.Options
	opts    cur.Options
	c, u, r string
}

func curCommand(a *app) *cobra.Command {
	r := &curRun{app: a}
	command := &cobra.Command{
		Use:   "cur FILE",
		Short: "Choose real rows and columns that explain the rest",
		Long: "Approximate a matrix as C U R, where C is some of its columns and R some of its rows,\n" +
			"and compare the error with the least that rank k allows. Sparse input gives a sparse C and R.",
		Example: "  eckart cur examples/ratings.csv -k 2\n  eckart cur examples/ratings.csv --pick-columns Alien,Casablanca --pick-rows Jenny,Jack --u u.csv",
		Args:    arguments(false, "FILE"),
		RunE:    a.run(r.run),
	}
	flags := command.Flags()
	kFlag(command, &r.opts.K, "the rank to aim at (default: the smaller count, if one is given)")
	wordFlag(command, &r.opts.Method, "method", "how to choose (default deim; the others draw at random)", "deim", "leverage", "norm", "textbook")
	flags.Var(countValue(&r.opts.RowCount), "row-count", "how many rows to choose (default k)")
	flags.Var(countValue(&r.opts.ColumnCount), "column-count", "how many columns to choose (default k)")
	flags.StringArrayVar(&r.opts.PickRowNames, "pick-rows", nil, "your own choice of `ROWS`: names, or indices from 0 (a,b,c)")
	flags.StringArrayVar(&r.opts.PickColumnNames, "pick-columns", nil, "your own choice of `COLUMNS`")
	fileFlag(command, writesRows, &r.c, "c", "write the chosen columns")
	fileFlag(command, writesRows, &r.u, "u", "write the middle matrix")
	fileFlag(command, writesRows, &r.r, "r", "write the chosen rows")
	engineFlags(command, &r.opts.Solver, &r.opts.Tol)
	inputFlags(command, &r.input)
	return command
}

func (r *curRun) run(ctx context.Context, args []string) error {
	if r.opts.K+r.opts.RowCount+r.opts.ColumnCount == 0 && r.opts.PickRowNames == nil && r.opts.PickColumnNames == nil {
		return usagef("say how many rows and columns to choose with -k N, or which with --pick-rows and --pick-columns")
	}
	data, err := r.readNamed(ctx, r.input, args[0])
	if err != nil {
		return r.withWork(err, r.opts.Need)
	}
	opts := r.opts
	opts.Seed, opts.Threads, opts.Memory, opts.Progress = r.seed, r.threads, r.memory, r.progress.report
	result, err := cur.Decompose(ctx, data, opts)
	if err != nil {
		return err
	}
	r.say(result.Remarks()...)
	if err := r.write(result, data); err != nil {
		return err
	}
	return r.finish(summary.CUR(result, data))
}

func (r *curRun) write(result *cur.Result, data matrix.Table) error {
	rowNames, columnNames := result.Names()
	c := matrix.Table{Block: matrix.Block{Values: result.C(), Labels: data.Labels}, Names: columnNames, LabelNames: data.LabelNames}
	rows := matrix.Table{Block: matrix.Block{Values: result.R(), Labels: make([][]string, len(data.Labels))}, Names: data.Names, LabelNames: data.LabelNames}
	for _, i := range result.RowIndices() {
		for at, labels := range data.Labels {
			rows.Labels[at] = append(rows.Labels[at], labels[i])
		}
	}
	u := byVariable(result.U(), columnNames, distinctNames(rowNames, result.RowIndices()))
	return cmp.Or(r.writeTable(r.c, c), r.writeTable(r.u, u), r.writeTable(r.r, rows))
}

// distinctNames lets rows head columns: if two share a label, as those of a
// class do, each gets its index as well.
func distinctNames(names []string, indices []int) []string {
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
		return names
	}
	distinct := make([]string, len(names))
	for at, name := range names {
		distinct[at] = fmt.Sprintf("%s (row %d)", name, indices[at])
	}
	return distinct
}
