package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/report"
)

// analysisFlags are the flags of pca that set parts of the table aside, and that explain its rows.
type analysisFlags struct {
	opts                          pca.AnalysisOptions
	contributions, cos2, workbook string
}

func supplementaryFlags(command *cobra.Command, columns, categories *[]string) {
	columnsFlag(command, columns, "supplementary", "`COLUMNS` to leave out of the fit, and then relate to its components")
	columnsFlag(command, categories, "supplementary-categories", "the same, for `COLUMNS` whose numbers are codes for categories")
}

func (f *analysisFlags) add(command *cobra.Command) {
	supplementaryFlags(command, &f.opts.Supplementary, &f.opts.SupplementaryCategories)
	command.Flags().StringArrayVar(&f.opts.SupplementaryRows, "supplementary-rows", nil, "score the rows with `COLUMN=VALUE`, but leave them out of the fit; may be repeated")
	fileFlag(command, writesRows, &f.contributions, "row-contributions", "write each row's percentage of each component")
	fileFlag(command, writesRows, &f.cos2, "row-cos2", "write the share of each row's squared distance that lies along each component")
	workbookFlag(command, &f.workbook)
}

// check refuses the flags for an input that holds no rows.
func (f *analysisFlags) check(input string) error {
	if f.opts.Columns() == nil && f.contributions+f.cos2 == "" {
		return nil
	}
	return usagef("--supplementary, --supplementary-rows, --row-contributions and --row-cos2 need the rows, and %s does not hold them", input)
}

// beforeFit returns the flags of the report as far as the files can satisfy them: the label of roles comes later.
func (f *analysisFlags) beforeFit(drawn reportFlags) *reportFlags {
	for _, column := range []*string{&drawn.opts.Color, &drawn.opts.Marker} {
		if f.opts.SupplementaryRows != nil && *column == "role" {
			*column = ""
		}
	}
	return &drawn
}

// writeRowResults writes the contributions and cos² of the rows. If it does, it returns those that contribute most.
func (r *pcaRun) writeRowResults(ctx context.Context) ([]pca.LeadingRow, error) {
	const rows, components = 10, 5
	if r.analysis.contributions+r.analysis.cos2 == "" {
		return nil, nil
	}
	write := func(name string, result pca.RowResult) error {
		if name == "" {
			return nil
		}
		table := r.analysed.RowTable(result)
		writer, err := r.create(name, table.Schema())
		if r.pass("explaining the rows"); err != nil {
			return err
		}
		return table.Each(ctx, writer.Write)
	}
	if err := cmp.Or(write(r.analysis.contributions, pca.RowContributions), write(r.analysis.cos2, pca.RowCos2)); err != nil {
		return nil, err
	}
	return r.analysed.LeadingRows(ctx, rows, components)
}

// writeBook writes --workbook.
func (r *pcaRun) writeBook(ctx context.Context, m *pca.Model, rotated *pca.Variables) error {
	if r.analysis.workbook == "" {
		return nil
	}
	ctx = run.Begin(ctx, 0) // the tables are not kept
	defer run.End(ctx)
	book, err := report.Workbook(ctx, m, report.WorkbookOptions{Analysis: r.analysed, Rotated: rotated})
	if err != nil {
		return err
	}
	return r.writeWorkbook(ctx, r.analysis.workbook, book)
}
