package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the version and the kernel in use",
		Long:    "Show the version and the kernel in use. Set " + run.KernelVariable + " to portable or avx2 to force a lower one.",
		Example: "  eckart version",
		Args:    arguments(false),
		RunE: a.run(func(context.Context, []string) error {
			return a.finish(summary.Version{Version: run.Version(), Kernel: run.Kernel(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH})
		}),
	}
}
