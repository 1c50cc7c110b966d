package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
)

// workbookFlag adds the flag that [app.writeWorkbook] serves.
func workbookFlag(command *cobra.Command, name *string) {
	fileFlag(command, writesWorkbook, name, "workbook", "write the eigenvalues, variables, rows and remarks as the sheets of one .xlsx")
}

// writeWorkbook writes a workbook, with the remarks so far.
func (a *app) writeWorkbook(ctx context.Context, name string, book format.Workbook) error {
	book.Remarks = slices.Clone(a.remarks)
	own, err := book.Check()
	if err != nil {
		return about(name, err)
	}
	if a.say(own...); a.reader != nil {
		a.pass("writing the workbook")
	}
	return a.writeFile(name, func(w io.Writer) error { return book.Write(ctx, w) })
}
