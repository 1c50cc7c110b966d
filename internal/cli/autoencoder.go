package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
)

// autoencoderRun is one run of the autoencoder command.
type autoencoderRun struct {
	fitRun
	opts    autoencoder.Options
	history string
}

func autoencoderCommand(a *app) *cobra.Command {
	r := &autoencoderRun{fitRun: fitRun{app: a}}
	command := &cobra.Command{
		Use:   "autoencoder FILE...",
		Short: "Train an encoder and a decoder, and compare them with PCA",
		Long: "Train an encoder and a decoder, linear or with hidden layers, and compare them with PCA on held-out rows.\n" +
			"After Ctrl-C, the best model so far is saved beside --model, as NAME.partial.npz.",
		Example: "  eckart autoencoder examples/wine.csv --scale -k 2\n  eckart autoencoder examples/wine.csv --scale -k 2 --hidden 32 --model wine.npz --scores codes.csv",
		Args:    arguments(true, "FILE"),
		RunE:    a.run(r.run),
	}
	flags, o := command.Flags(), &r.opts
	kFlag(command, &o.K, "the length of the code (default 2)")
	flags.Var(&checkedValue{kind: "N,...", set: r.setHidden}, "hidden", "the widths of the encoder's hidden layers, such as 512,128; the decoder mirrors them")
	wordFlag(command, &o.Activation, "activation", "of the hidden layers (default relu)", "relu", "silu", "tanh", "sigmoid")
	flags.BoolVar(&o.Tied, "tied", false, "make a linear decoder the encoder's transpose")
	command.MarkFlagsMutuallyExclusive("hidden", "tied")
	flags.BoolVar(&o.Scale, "scale", false, "divide each column by its standard deviation, so that all count alike")
	flags.Var(countValue(&o.Epochs), "epochs", "the most passes over the data (default 20, more for few rows; 500 if linear)")
	flags.Var(countValue(&o.Batch), "batch", "the rows in a step (default 256, fewer for few rows)")
	flags.Var(positiveValue(&o.LearningRate, "give a positive number"), "learning-rate", "the largest step (default 0.002; 1 if linear)")
	flags.Var(floatValue(&o.Validation, func(v float64) bool { return v > 0 && v <= 0.5 }, "give a share above 0 and at most 0.5"),
		"validation", "the share of the rows to hold out (default 0.1)")
	flags.Var(countValue(&o.Patience), "patience", "stop after N epochs without a better loss (default: a third of the epochs)")
	r.addFlags(command, "each row's code", "the ordered components of a linear decoder, as columns")
	fileFlag(command, writesRows, &r.history, "history", "write the losses of each epoch")
	r.sheets.add(command)
	return command
}

func (r *autoencoderRun) setHidden(text string) error {
	r.opts.Hidden = nil
	for part := range strings.SplitSeq(text, ",") {
		var width int
		if countValue(&width).Set(strings.TrimSpace(part)) != nil {
			return errors.New("give whole numbers from 1 up, such as 256 or 512,128")
		}
		r.opts.Hidden = append(r.opts.Hidden, width)
	}
	return nil
}

func (r *autoencoderRun) run(ctx context.Context, args []string) error {
	switch {
	case r.opts.Hidden != nil && (r.vectors != "" || r.sheets.components != ""):
		return usagef("a network with --hidden layers has no components for --vectors or --component-sheet; --reconstruction-sheet shows what it learnt")
	case r.opts.Hidden == nil && r.opts.Activation != "":
		return usagef("--activation needs --hidden layers to act on")
	}
	if err := r.plan(target{"the model that an interrupt saves", r.partialName(), writesModel}); err != nil {
		return err
	}
	r.opts.Seed, r.opts.Threads, r.opts.Memory = r.seed, r.threads, r.memory
	r.opts.Progress = func(stage string, done, total int) {
		// The rows have all been read by now, so an interrupt is soon heeded.
		r.tidying.Store(r.partialName() != "")
		r.progress.report(stage, done, total)
	}
	model, err := fitRows(ctx, &r.fitRun, args, r.opts.K, anyWork, func(data matrix.Dataset) (*autoencoder.Model, error) {
		return autoencoder.FitStream(ctx, data, r.opts)
	})
	if stopped, ok := errors.AsType[*autoencoder.InterruptedError](err); ok {
		return r.savePartial(stopped.Model, err)
	}
	if err != nil {
		return err
	}
	err = r.writeFit(ctx, model,
		func() error { return r.writeComponents(r.vectors, model.Components(), model.Names(), "PC") },
		func() error { return r.writeTable(r.history, historyTable(model.History())) },
		func() error { return r.drawSheets(ctx, &r.sheets, model, r.reader, model.Components(), "PC") })
	if err != nil {
		return r.savePartial(model, err)
	}
	return r.finish(summary.Autoencoder(model))
}

// partialName returns where an interrupted run leaves its model, or "".
func (r *autoencoderRun) partialName() string {
	if r.model == "" || r.model == "-" || atomicfile.IsDevice(r.model) {
		return ""
	}
	name := r.model
	if strings.EqualFold(filepath.Ext(name), ".npz") {
		name = name[:len(name)-len(".npz")]
	}
	return name + ".partial.npz"
}

// savePartial saves a model, and nothing else, if cause is an interrupt. It
// returns the error that ends the command.
func (r *autoencoderRun) savePartial(model *autoencoder.Model, cause error) error {
	name := r.partialName()
	if name == "" || !errors.Is(cause, context.Canceled) {
		return cause
	}
	r.outputs.pending = nil
	if err := inTurn(func() error { return r.writeFile(name, model.Save) }, r.flush, r.commit); err != nil {
		return fmt.Errorf("interrupted, and the best model so far could not be saved: %w", err)
	}
	mse, _ := model.MSE()
	return fmt.Errorf("interrupted after %s; the best model so far (mse %s) is saved as %s", run.Counted(len(model.History()), "epoch"), summary.Number(mse), name)
}

func historyTable(history []autoencoder.Epoch) matrix.Table {
	values := matrix.NewDense[float64](len(history), 3, nil)
	for i, epoch := range history {
		copy(values.Row(i), []float64{float64(i + 1), epoch.Training, epoch.HeldOut})
	}
	return matrix.Table{Block: matrix.Block{Values: values}, Names: []string{"epoch", "training_loss", "held_out_loss"}}
}
