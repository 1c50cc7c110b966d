package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func transformCommand(a *app) *cobra.Command {
	var input format.Options
	var opts matrix.TransformOptions
	var k int
	var recall pca.RecallOptions
	output := "-"
	command := &cobra.Command{
		Use:   "transform MODEL FILE...",
		Short: "Encode new rows with a saved model",
		Long: "Encode new rows with a saved model. Columns are matched by name where both sides have names;\n" +
			"extra ones are ignored, and labels are passed on. From a pipe, each row is answered as it comes.",
		Example: "  eckart pca examples/wine.csv --scale --model wine.npz\n  eckart transform wine.npz examples/wine.csv -k 2 -o scores.csv",
		Args:    arguments(true, "MODEL", "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			m, err := a.loadFirst(args[0], k)
			if err != nil {
				return err
			}
			if opts.Missing, err = missingFor(ctx, m, opts.Missing); err != nil {
				return about(args[0], err)
			}
			input.Expect, opts.Threads = m.Contract(), a.threads
			// Scores that nobody can read before the end gain nothing from a live stream.
			input.Live = input.Live && recall == pca.RecallOptions{} && format.Grows(output)
			if recall != (pca.RecallOptions{}) {
				return a.transformWithRecall(ctx, m, input, args[1:], output, opts, recall)
			}
			rows, err := a.apply(ctx, input, args[1:], output, func(data matrix.Stream) (*model.Rows, error) { return model.Transform(ctx, m, data, opts) })
			if err != nil {
				return err
			}
			n, cols := rows.Dims()
			return a.finish(summary.Coding("Encoded", n, cols, rows.Schema().Cols, output))
		}),
	}
	command.PreRun = func(command *cobra.Command, _ []string) {
		if recall.Neighbors > 0 && !command.Flags().Changed("output") {
			output = ""
		}
	}
	fileFlag(command, writesRows, &output, "output", "where the scores go (default: standard output, as CSV; nowhere under --recall)")
	kFlag(command, &k, "use the model's first N components")
	wordFlag(command, &opts.Missing, "missing", "how a PCA scores an incomplete row (default fit: from the values it has; mean for genotypes)", "fit", "mean", "drop", "error")
	a.layoutFlag(command)
	liveFlag(command, &input)
	recallFlags(command, &recall)
	valuesFlag(command, &opts.Values)
	inputFlags(command, &input)
	return command
}

func inverseCommand(a *app) *cobra.Command {
	var input format.Options
	output := "-"
	command := &cobra.Command{
		Use:     "inverse MODEL SCORES",
		Short:   "Decode scores into the original units",
		Long:    "Decode scores into the original units. They may be those of the first components only.",
		Example: "  eckart pca examples/wine.csv --scale -k 5 --model wine.npz --scores scores.csv\n  eckart inverse wine.npz scores.csv -o restored.csv",
		Args:    arguments(false, "MODEL", "SCORES"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			m, err := a.loadFirst(args[0], 0)
			if err != nil {
				return err
			}
			input.Expect.LabelNames = m.Contract().LabelNames
			rows, err := a.apply(ctx, input, args[1:], output, func(scores matrix.Stream) (*model.Rows, error) {
				return model.Inverse(ctx, m, scores, matrix.TransformOptions{Threads: a.threads})
			})
			if err != nil {
				return err
			}
			n, k := rows.Dims()
			if c := m.Contract(); c.Codes != "" { // they may be packed
				k = len(c.Scores)
			}
			return a.finish(summary.Coding("Decoded", n, rows.Schema().Cols, k, output))
		}),
	}
	fileFlag(command, writesRows, &output, "output", "where the rows go (default: standard output, as CSV)")
	a.layoutFlag(command)
	inputFlags(command, &input)
	return command
}

// missingFor returns the value of --missing or its default, if the model takes it.
func missingFor(ctx context.Context, m model.Model, missing matrix.Missing) (matrix.Missing, error) {
	missing = cmp.Or(missing, model.UsualMissing(m))
	_, err := m.Transform(ctx, matrix.NewDense[float64](0, m.Contract().Cols, nil), matrix.TransformOptions{Missing: missing})
	return missing, err
}

// apply reads files once, writes what a model makes of them, and says what it met.
func (a *app) apply(ctx context.Context, input format.Options, files []string, output string, use func(matrix.Stream) (*model.Rows, error)) (*model.Rows, error) {
	input.OnePass, a.inputs = true, files // from here on, what is wrong with the data is not the model's fault
	reader, err := a.open(ctx, input, files...)
	if err != nil {
		return nil, a.withWork(err, func(matrix.Schema, int) float64 { return run.Foreseen(ctx) })
	}
	rows, err := use(reader)
	if err == nil && rows.Schema().Live {
		a.say(rows.Remarks()...) // its end may be months away
		err = a.follow(reader, rows)
	}
	if err == nil {
		err = a.writeRows(ctx, output, rows)
	}
	if err == nil {
		a.say(rows.Remarks()...)
	}
	return rows, err
}
