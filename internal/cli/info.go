package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
)

func infoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "info MODEL",
		Short:   "Describe a saved model",
		Example: "  eckart pca examples/wine.csv --scale -k 2 --model wine.npz\n  eckart info wine.npz",
		Args:    arguments(false, "MODEL"),
		RunE: a.run(func(_ context.Context, args []string) error {
			saved, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			if fit, ok := saved.Content.(interface{ Remarks() []matrix.Remark }); ok {
				a.remarks = worded(fit.Remarks())
			}
			return a.finish(summary.Info(saved, a.remarks))
		}),
	}
}
