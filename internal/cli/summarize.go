package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func summarizeCommand(a *app) *cobra.Command {
	var input format.Options
	var opts pca.Options
	var output string
	command := &cobra.Command{
		Use:   "summarize FILE... -o SUMMARY",
		Short: "Reduce rows to a mergeable summary, which pca takes as input",
		Long: "Reduce rows to a summary whose size depends only on the columns. 'eckart pca' takes summaries\n" +
			"and data files together, and gives what one fit over all the rows would, for any k or scaling.",
		Example: "  eckart summarize examples/wine.csv -o wine-summary.npz\n  eckart pca wine-summary.npz --scale -k 3",
		Args:    arguments(true, "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			total, err := a.summarize(ctx, args, input, a.pcaOptions(opts))
			if err != nil {
				return err
			}
			if err := a.writeFile(output, total.Save); err != nil {
				return err
			}
			a.say(total.Remarks()...)
			return a.finish(summary.Summarized(total))
		}),
	}
	fileFlag(command, writesModel, &output, "output", "where the summary goes, as .npz")
	_ = command.MarkFlagRequired("output") // the flag exists
	wordFlag(command, &opts.Solver, "solver", "keep the QR factor (default), or the scatter, which is faster and less accurate", "auto", "qr", "covariance")
	wordFlag(command, &opts.Missing, "missing", "what to do with incomplete rows (default drop)", "drop", "error")
	preprocessFlags(command, &opts.Preprocess)
	weightsFlag(command, &input)
	inputFlags(command, &input)
	return command
}

// summarize merges saved summaries and the rows of data files.
func (a *app) summarize(ctx context.Context, files []string, input format.Options, opts pca.Options) (*pca.Summary, error) {
	open := func(input format.Options, names ...string) (matrix.Dataset, error) {
		reader, err := a.open(ctx, input, names...)
		if err != nil {
			return nil, a.withWork(err, opts.Need)
		}
		return reader, nil
	}
	total, remarks, err := model.Summarize(ctx, model.Parts{Files: files, Read: input, Open: open}, opts)
	if a.say(remarks...); a.reader != nil {
		a.say(a.reader.Remarks()...)
	}
	if errors.Is(err, model.ErrNothingToRead) {
		return nil, usagef("the flags that choose or read columns do not apply to the summary %s; give them to 'eckart summarize' with the data", files[0])
	}
	return total, err
}
