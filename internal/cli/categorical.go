package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/report"
)

// categoricalRun is one run of ca, mca or famd.
type categoricalRun struct {
	fitRun
	method                                         categorical.Method
	opts                                           categorical.Options
	contributions, cos2, rowContributions, rowCos2 string
	workbook                                       string
}

func caCommand(a *app) *cobra.Command {
	return categoricalCommand(a, categorical.CA, "column", &cobra.Command{
		Short: "Map the rows and columns of a table of counts",
		Long: "Map the rows and columns of a table of counts (correspondence analysis).\n" +
			"A row or a column of totals is recognized, and left out.",
		Example: "  eckart ca examples/journeys.csv\n  eckart ca examples/journeys.csv -k 2 --scores rows.csv --vectors columns.csv --report journeys.html",
	})
}

func mcaCommand(a *app) *cobra.Command {
	return categoricalCommand(a, categorical.MCA, "category", &cobra.Command{
		Short: "Map answers that are categories, and who gave them",
		Long: "Map answers that are categories, and who gave them (multiple correspondence analysis).\n" +
			"Columns of words, or of a few whole numbers, are analysed. Identifiers, dates and free text stay labels.",
		Example: "  eckart mca examples/survey.csv\n  eckart mca examples/survey.csv -k 2 --model survey.npz --vectors categories.csv --report survey.html",
	})
}

func famdCommand(a *app) *cobra.Command {
	return categoricalCommand(a, categorical.FAMD, "amount and category", &cobra.Command{
		Short: "Analyse numbers and categories together",
		Long: "Analyse numbers and categories together (factor analysis of mixed data).\n" +
			"Columns of words are categories, and columns of numbers are standardized. Identifiers, dates and free text stay labels.",
		Example: "  eckart famd examples/survey.csv\n  eckart famd examples/survey.csv --categories satisfaction -k 2 --scores people.csv --report survey.html",
	})
}

// categoricalCommand completes the command of a method, whose results have an entry for each thing.
func categoricalCommand(a *app, method categorical.Method, thing string, command *cobra.Command) *cobra.Command {
	r := &categoricalRun{fitRun: fitRun{app: a}, method: method}
	command.Use, command.Args, command.RunE = string(method)+" FILE...", arguments(true, "FILE"), a.run(r.run)
	o := &r.opts
	kFlag(command, &o.K, "the number of dimensions to keep (default: all, up to 50)")
	if method == categorical.CA {
		wordFlag(command, &o.Missing, "missing", "what an empty cell means: a count of zero, or a row to leave out", "zero", "drop", "error")
		wordFlag(command, &o.Matrix, "matrix", "the table holds counts, though it looks like distances, measurements or answers", "counts")
	} else {
		columnsFlag(command, &o.Categories, "categories", "`COLUMNS` that hold categories, though they look like amounts or identifiers")
		wordFlag(command, &o.Missing, "missing", "what to do with no answer (default: drop the rows, unless they are over a fifth)", "drop", "category", "error")
		command.Flags().Var(fractionValue(&o.Rare), "rare", "leave out the categories that have under this share of the rows, such as 0.02")
		wordFlag(command, &o.Case, "case", "whether capitals and a final full stop tell answers apart (default ignore)", "ignore", "keep")
	}
	supplementaryFlags(command, &o.Supplementary, &o.SupplementaryCategories)
	weightsFlag(command, &r.input)
	engineFlags(command, &o.Solver, &o.Tol)
	signFlag(command, &o.Sign)
	fileFlag(command, writesRows, &r.contributions, "contributions", "write the percentage of each dimension that is due to each "+thing)
	fileFlag(command, writesRows, &r.cos2, "cos2", "write how well each dimension shows each "+thing)
	fileFlag(command, writesRows, &r.rowContributions, "row-contributions", "write the percentage of each dimension that is due to each row")
	fileFlag(command, writesRows, &r.rowCos2, "row-cos2", "write how well each dimension shows each row")
	workbookFlag(command, &r.workbook)
	r.addFlags(command, "the coordinates of each row", "the coordinates of each "+thing)
	if method != categorical.CA {
		command.Flags().Lookup("real").Usage = "a `TEXT` such as NA or 99 that looks like no value but is an answer; may be repeated"
	}
	return command
}

func (r *categoricalRun) run(ctx context.Context, args []string) error {
	o := &r.opts
	o.Seed, o.Threads, o.Memory, o.Progress = r.seed, r.threads, r.memory, r.progress.report
	r.input.Keep, o.Decimal = slices.Concat(o.Supplementary, o.SupplementaryCategories), r.input.Decimal
	if r.method == categorical.CA { // the fit tells margins from subtotals, and leaves them out
		o.KeepTotals, r.input.KeepTotals = r.input.KeepTotals, true
	} else {
		r.input.Categorical, r.input.Categories, o.Real = true, o.Categories, r.input.Real
	}
	m, err := fitRows(ctx, &r.fitRun, args, o.K, o.Need, func(data matrix.Dataset) (*categorical.Model, error) {
		return categorical.FitStream(ctx, r.method, data, *o)
	})
	if err != nil {
		return err
	}
	byName := func(name string, table func() *matrix.Dense[float64]) func() error {
		return func() error {
			if name == "" {
				return nil
			}
			return r.writeVectors(name, table(), m.Names(), "Dim")
		}
	}
	err = r.writeFit(ctx, m, byName(r.vectors, m.Coordinates), byName(r.contributions, m.Contributions), byName(r.cos2, m.Cos2),
		func() error { return r.writeScores(ctx, r.rowContributions, m.RowContributions(), r.reader) },
		func() error { return r.writeScores(ctx, r.rowCos2, m.RowCos2(), r.reader) },
		func() error { return r.writeBook(ctx, m) })
	if err != nil {
		return err
	}
	return r.finish(summary.Categorical(m))
}

func (r *categoricalRun) writeBook(ctx context.Context, m *categorical.Model) error {
	if r.workbook == "" {
		return nil
	}
	book, err := report.CategoricalWorkbook(ctx, m, r.reader)
	if err != nil {
		return err
	}
	return r.writeWorkbook(ctx, r.workbook, book)
}
