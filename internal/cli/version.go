package cli

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/kernel"
)

func init() { register(versionCommand) }

// version returns the module's version, which Go takes from the tag or commit
// that was built.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type versionResult struct {
	Version  string `json:"version"`
	Kernel   string `json:"kernel"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (r versionResult) print(p *page) {
	p.linef("eckart %s", r.Version)
	p.linef("kernel: %s", r.Kernel)
	p.linef("built with %s for %s", r.Go, r.Platform)
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the version and the kernel in use",
		Long:    "Show the version and the kernel in use. Set " + kernel.Variable + " to portable or avx2 to force a lower one.",
		Example: "  eckart version",
		Args:    arguments(false),
		RunE: a.run(func(context.Context, []string) error {
			return a.finish(versionResult{version(), kernel.Name(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH})
		}),
	}
}
