package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/report"
)

func outliersCommand(a *app) *cobra.Command {
	var input format.Options
	var output, contributions, normal string
	var alarmCode int
	var figures reportFlags
	opts := pca.MonitorOptions{Confidence: .99}
	command := &cobra.Command{
		Use:   "outliers MODEL FILE",
		Short: "Find the rows that do not fit a PCA model",
		Long: "Measure each row by T², its distance within the components, and Q, its distance from them.\n" +
			"The limits come from the model, or from --calibrate. A row above either is an outlier.\n" +
			"From a pipe, each row is answered as it comes.",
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
			var watch *report.Monitoring
			_, err = a.apply(ctx, input, args[1:], output, func(data matrix.Stream) (_ *model.Rows, err error) {
				if verdicts, err = model.Outliers(ctx, m, data, opts); err != nil {
					return nil, err
				}
				if figures.wanted() {
					if watch, err = report.Watch(ctx, m, verdicts, a.reportOptions(&figures, input)); err != nil {
						return nil, err
					}
				}
				return verdicts.Rows, a.writeContributions(contributions, verdicts)
			})
			if err == nil && watch != nil {
				err = a.writeDrawn(&figures, watch.Report(a.remarks...))
			}
			if err != nil {
				return err
			}
			tally := verdicts.Tally()
			if tally.Alarms > 0 {
				a.success = alarmCode
			} else if tally.Blind() && alarmCode != 0 {
				a.success = alarmCode + 1
			}
			return a.finish(summary.Outliers(m, opts, tally))
		}),
	}
	fileFlag(command, writesRows, &output, "output", "write each row's t2, q, outlier (0 or 1) and the variables that add most")
	fileFlag(command, writesRows, &contributions, "contributions", "write what each variable adds to each row's t2 and q")
	command.Flags().Var(countValue(&opts.Run), "run", "raise an alarm only at so many outliers in a row, and add the column alarm to -o")
	command.Flags().Var(exitCodeValue(&alarmCode), "alarm-exit", "exit with CODE after an alarm, or else with CODE + 1 after a bad row or too few rows")
	command.Flags().Var(floatValue(&opts.Confidence, func(v float64) bool { return v >= .5 && v < 1 }, "give a number from 0.5 to below 1, such as 0.99"),
		"confidence", "the share of normal rows within each limit (default 0.99)")
	command.Flags().BoolVar(&opts.Training, "training", false, "the rows are those of the fit, which have lower limits")
	wordFlag(command, &opts.Limit, "limit", "where the Q limit comes from (default held-out; theory with --training)", "held-out", "theory")
	fileFlag(command, reads, &normal, "calibrate", "set both limits from these normal rows, which the fit did not see")
	command.MarkFlagsMutuallyExclusive("calibrate", "limit")
	command.MarkFlagsMutuallyExclusive("calibrate", "training")
	wordFlag(command, &opts.Missing, "missing", "what to do with an incomplete row (default error; mean for genotypes)", "fit", "mean", "drop", "error")
	figures.add(command)
	liveFlag(command, &input)
	valuesFlag(command, &opts.Values)
	inputFlags(command, &input)
	return command
}

// writeContributions has the coming pass write them, unless name is empty.
func (a *app) writeContributions(name string, verdicts *model.Verdicts) error {
	if name == "" {
		return nil
	}
	writer, err := a.create(name, verdicts.ContributionSchema())
	if err == nil {
		verdicts.Contributions(writer.Write)
	}
	return err
}

// calibrate measures a file of normal rows.
func (a *app) calibrate(ctx context.Context, m *pca.Model, input format.Options, name string, opts pca.MonitorOptions) (*pca.Calibration, error) {
	input.OnePass, input.Live, a.inputs = true, false, []string{name}
	reader, err := a.open(ctx, input, name)
	if err != nil {
		return nil, a.withWork(err, anyWork)
	}
	return m.Calibrate(ctx, reader, opts)
}

// exitCodeValue accepts the codes that neither the command nor a shell has a use for, nor for the next.
func exitCodeValue(code *int) pflag.Value {
	return &checkedValue{kind: "CODE", set: func(text string) (err error) {
		if *code, err = strconv.Atoi(text); err != nil || *code <= exitMisuse || *code > 124 {
			return errors.New("give a code from 3 to 124")
		}
		return nil
	}}
}
