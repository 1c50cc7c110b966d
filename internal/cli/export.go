package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/model"
)

func exportCommand(a *app) *cobra.Command {
	var output string
	var k int
	command := &cobra.Command{
		Use:   "export MODEL -o FILE.onnx",
		Short: "Write a saved model as ONNX",
		Long: "Write a linear model, or an autoencoder's encoder, as ONNX, with its preprocessing.\n" +
			"The graph takes a float32 batch called rows, and gives one called scores.",
		Example: "  eckart pca examples/wine.csv --scale -k 2 --model wine.npz\n  eckart export wine.npz -o wine.onnx",
		Args:    arguments(false, "MODEL"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			m, err := a.loadFirst(args[0], k)
			if err != nil {
				return err
			}
			if err := a.writeFile(output, func(w io.Writer) error { return model.WriteONNX(ctx, w, m) }); err != nil {
				return about(args[0], err)
			}
			return a.finish(summary.Exported(m.Contract(), output))
		}),
	}
	fileFlag(command, writesONNX, &output, "output", "where the graph goes")
	_ = command.MarkFlagRequired("output") // the flag exists
	kFlag(command, &k, "use the model's first N components")
	return command
}
