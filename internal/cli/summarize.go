package cli

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

const summaryKind = "summary"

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
			summaries, files := splitSummaries(args)
			total, err := a.summarize(ctx, summaries, files, input, a.pcaOptions(opts))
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

// splitSummaries tells saved summaries from data files.
func splitSummaries(names []string) (summaries, files []string) {
	for _, name := range names {
		if model.IsSummary(name) {
			summaries = append(summaries, name)
		} else {
			files = append(files, name)
		}
	}
	return summaries, files
}

// summarize merges saved summaries and the rows of data files, which are
// treated as the summaries were unless the options say otherwise.
func (a *app) summarize(ctx context.Context, summaries, files []string, input format.Options, opts pca.Options) (total *pca.Summary, err error) {
	add := func(name string, part *pca.Summary) (err error) {
		if total == nil {
			total = part
		} else if total, err = pca.Merge(total, part); err != nil {
			return about(name, fmt.Errorf("it cannot be merged with %s: %w", summaries[0], err))
		}
		return nil
	}
	for i, name := range summaries {
		if slices.Contains(summaries[:i], name) {
			a.say(matrix.Warning.Remark("file-repeated", "the rows of %s count twice, as it is given again", name))
		}
		part, err := loadModel[*pca.Summary](a, name, summaryKind)
		if err == nil {
			err = add(name, part)
		}
		if err != nil {
			return nil, err
		}
	}
	if total != nil {
		if opts, err = total.Complete(opts); err != nil {
			return nil, about(summaries[0], err)
		}
	}
	if files == nil {
		if !reflect.ValueOf(input).IsZero() {
			return nil, usagef("the flags that choose or read columns do not apply to the summary %s; give them to 'eckart summarize' with the data", summaries[0])
		}
		return total, nil
	}
	if input.OnePass = true; total != nil {
		input.Expect.Coding = total.Contract().Coding
	}
	reader, err := a.open(ctx, input, files...)
	if err != nil {
		return nil, a.withWork(err, opts.Need)
	}
	part, err := pca.Summarize(ctx, reader, opts)
	if a.say(reader.Remarks()...); err == nil {
		err = add(files[0], part)
	}
	return total, err
}
