package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

func init() { register(curCommand) }

// curRun is one run of the cur command.
type curRun struct {
	*app
	input                 format.Options
	opts                  cur.Options
	pickRows, pickColumns []string
	c, u, r               string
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
	flags.StringArrayVar(&r.pickRows, "pick-rows", nil, "your own choice of `ROWS`: names, or indices from 0 (a,b,c)")
	flags.StringArrayVar(&r.pickColumns, "pick-columns", nil, "your own choice of `COLUMNS`")
	fileFlag(command, &r.c, "c", "write the chosen columns")
	fileFlag(command, &r.u, "u", "write the middle matrix")
	fileFlag(command, &r.r, "r", "write the chosen rows")
	wordFlag(command, &r.opts.Solver, "solver", "the engine (default auto: the fastest that is accurate enough)", "auto", "covariance", "qr", "krylov", "dense")
	tolFlag(command, &r.opts.Tol)
	inputFlags(command, &r.input)
	return command
}

func (r *curRun) run(ctx context.Context, args []string) error {
	if r.opts.K+r.opts.RowCount+r.opts.ColumnCount == 0 && r.pickRows == nil && r.pickColumns == nil {
		return usagef("say how many rows and columns to choose with -k N, or which with --pick-rows and --pick-columns")
	}
	r.reads(args[0])
	if err := r.plan(dataTarget("--c", r.c), dataTarget("--u", r.u), dataTarget("--r", r.r)); err != nil {
		return err
	}
	data, err := r.readWhole(ctx, r.input, args[0])
	if err != nil {
		return err
	}
	opts := r.opts
	opts.Seed, opts.Threads, opts.Memory, opts.Progress = r.seed, r.threads, r.memory, r.progress.report
	if opts.PickRows, err = r.picks("--pick-rows", data.rows, r.pickRows); err != nil {
		return about(args[0], err)
	}
	if opts.PickColumns, err = r.picks("--pick-columns", data.columns, r.pickColumns); err != nil {
		return about(args[0], err)
	}
	result, err := cur.Decompose(ctx, data.Values, opts)
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		cell.Place = dataset.Place(data.reader, cell.Row, cell.Column)
	}
	if err != nil {
		return err
	}
	summary := newCURResult(result, data, append(data.warnings, r.warnAll(result.Warnings())...))
	if err := r.write(result, data, summary); err != nil {
		return err
	}
	return r.finish(summary)
}

// picks reads a list of names and indices. Where names are numbers, a list of
// numbers is read as a whole: as names if it can be, and otherwise as indices.
func (r *curRun) picks(flag string, x *axis, values []string) ([]int, error) {
	var texts []string
	for _, value := range values {
		if i, _ := x.named(value, false); i >= 0 {
			texts = append(texts, value)
		} else {
			texts = append(texts, strings.Split(value, ",")...)
		}
	}
	indices, byName := make([]int, len(texts)), make([]int, len(texts))
	var numbers, names int
	for at, text := range texts {
		var err error
		if byName[at], err = x.named(text, false); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if indices[at], err = strconv.Atoi(strings.TrimSpace(text)); err == nil {
			numbers++
		} else if indices[at], err = x.find(text); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if byName[at] >= 0 {
			names++
		}
	}
	if numbers == len(texts) && names < len(texts) {
		if names > 0 {
			r.note(flag + ": not all of these are names, so all are taken as indices from 0")
		}
		return indices, nil
	}
	for at, i := range byName {
		if i >= 0 && i != indices[at] {
			r.note(flag + ": numbers that are names are taken as names, not as indices")
			break
		}
	}
	for at, i := range byName {
		if i >= 0 {
			indices[at] = i
		}
	}
	return indices, nil
}

func (r *curRun) write(result *cur.Result, data *wholeData, summary curResult) error {
	columns, chosenRows := data.Table, data.Table
	columns.Values, columns.Names = result.C(), summary.ColumnNames
	chosenRows.Values, chosenRows.Labels = result.R(), nil
	for _, labels := range data.Labels {
		chosenRows.Labels = append(chosenRows.Labels, chosenNames(labels, summary.RowIndices))
	}
	return cmp.Or(r.writeTable(r.c, columns), r.writeTable(r.u, byVariable(result.U(), summary.ColumnNames, distinctNames(summary.RowNames, summary.RowIndices))), r.writeTable(r.r, chosenRows))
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

// chosenNames returns the names at some indices, or nil if there are none.
func chosenNames(names []string, indices []int) (chosen []string) {
	for _, i := range indices {
		if names != nil {
			chosen = append(chosen, names[i])
		}
	}
	return chosen
}

type curResult struct {
	fitJSON
	Method             cur.Method `json:"method"`
	RowIndices         []int      `json:"row_indices"`
	ColumnIndices      []int      `json:"column_indices"`
	RowNames           []string   `json:"row_names"`
	ColumnNames        []string   `json:"column_names"`
	FrobeniusError     float64    `json:"frobenius_error"`
	BestFrobeniusError float64    `json:"best_frobenius_error"`
	FrobeniusNorm      float64    `json:"frobenius_norm"`
	SingularValues     []float64  `json:"singular_values"`
}

func newCURResult(r *cur.Result, data *wholeData, warnings []string) curResult {
	m, n := r.Dims()
	return curResult{
		fitJSON{m, n, r.K(), r.Solver(), r.ErrorEstimates(), warnings}, r.Method(), r.RowIndices(), r.ColumnIndices(),
		chosenNames(data.rows.names, r.RowIndices()), chosenNames(data.columns.names, r.ColumnIndices()),
		r.FrobeniusError(), r.BestFrobeniusError(), r.Norm(), r.SingularValues(),
	}
}

func (r curResult) print(p *page) {
	p.linef("CUR of %s and %s, with %s and %s (method: %s)", counted(r.Rows, "row"), counted(r.Columns, "column"),
		counted(len(r.RowIndices), "row"), counted(len(r.ColumnIndices), "column"), r.Method)
	p.blank()
	cells := func(indices []int, names []string, at int) []string {
		switch {
		case at >= len(indices):
			return []string{"", ""}
		case names == nil:
			return []string{strconv.Itoa(indices[at]), ""}
		}
		return []string{strconv.Itoa(indices[at]), shorten(names[at])}
	}
	const most = 50
	count := max(len(r.RowIndices), len(r.ColumnIndices))
	table := [][]string{{"row", "", "column", ""}}
	for at := range min(count, most) {
		table = append(table, slices.Concat(cells(r.RowIndices, r.RowNames, at), cells(r.ColumnIndices, r.ColumnNames, at)))
	}
	p.table("rlrl", table)
	if count > most {
		p.linef("... and more; --json lists them all.")
	}
	p.blank()
	line := func(label string, e float64) []string {
		return []string{label, number(e), percent(e / r.FrobeniusNorm)}
	}
	p.table("lr", [][]string{{"", "Frobenius error", "of the matrix"}, line("C U R", r.FrobeniusError), line(fmt.Sprint("best of rank ", r.K), r.BestFrobeniusError)})
	p.blank()
	if r.BestFrobeniusError > 1e-9*r.FrobeniusNorm { // a ratio to rounding says nothing
		p.linef("The error is %.3f times the best.", r.FrobeniusError/r.BestFrobeniusError)
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}
