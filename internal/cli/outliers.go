package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func outliersCommand(a *app) *cobra.Command {
	var input format.Options
	var output, normal string
	opts := pca.MonitorOptions{Confidence: .99}
	command := &cobra.Command{
		Use:   "outliers MODEL FILE",
		Short: "Find the rows that do not fit a PCA model",
		Long: "Measure each row by T², its distance within the components, and Q, its distance from them.\n" +
			"The limits come from the model, or from --calibrate. A row above either is an outlier.",
		Example: "  eckart pca examples/wine.csv --scale -k 3 --model wine.npz\n  eckart outliers wine.npz examples/wine.csv --training -o outliers.csv",
		Args:    arguments(false, "MODEL", "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			done := foreseeUse(args[0])
			m, err := loadModel[*pca.Model](a, args[0], "pca")
			if done(); err != nil {
				return err
			}
			input.Expect, opts.Threads = m.Contract(), a.threads
			if normal != "" {
				if opts.Calibrate, err = a.calibrate(ctx, m, input, normal, opts); err != nil {
					return err
				}
			}
			if _, err := m.Monitor(opts); err != nil {
				return about(args[0], err)
			}
			var verdicts *model.Verdicts
			_, err = a.apply(ctx, input, args[1:], output, func(data matrix.Stream) (_ *model.Rows, err error) {
				if verdicts, err = model.Outliers(ctx, m, data, opts); err != nil {
					return nil, err
				}
				return verdicts.Rows, nil
			})
			if err != nil {
				return err
			}
			return a.finish(summary.Outliers(m, opts, verdicts.Tally()))
		}),
	}
	fileFlag(command, writesRows, &output, "output", "write each row's t2, q, outlier (0 or 1) and the variables that add most")
	command.Flags().Var(floatValue(&opts.Confidence, func(v float64) bool { return v >= .5 && v < 1 }, "give a number from 0.5 to below 1, such as 0.99"),
		"confidence", "the share of normal rows within each limit (default 0.99)")
	command.Flags().BoolVar(&opts.Training, "training", false, "the rows are those of the fit, which have lower limits")
	wordFlag(command, &opts.Limit, "limit", "where the Q limit comes from (default held-out; theory with --training)", "held-out", "theory")
	fileFlag(command, reads, &normal, "calibrate", "set both limits from these normal rows, which the fit did not see")
	command.MarkFlagsMutuallyExclusive("calibrate", "limit")
	command.MarkFlagsMutuallyExclusive("calibrate", "training")
	wordFlag(command, &opts.Missing, "missing", "what to do with an incomplete row (default error; mean for genotypes)", "fit", "mean", "drop", "error")
	valuesFlag(command, &opts.Values)
	inputFlags(command, &input)
	return command
}

// calibrate measures a file of normal rows.
func (a *app) calibrate(ctx context.Context, m *pca.Model, input format.Options, name string, opts pca.MonitorOptions) (*pca.Calibration, error) {
	input.OnePass, a.inputs = true, []string{name}
	reader, err := a.open(ctx, input, name)
	if err != nil {
		return nil, a.withWork(err, anyWork)
	}
	return m.Calibrate(ctx, reader, opts)
}
