package run

import (
	"runtime/debug"

	"github.com/eckart-go/eckart/internal/kernel"
)

// Version returns the module's version, which Go takes from the tag or commit
// that was built.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// KernelVariable names the environment variable that forces a lower kernel.
const KernelVariable = kernel.Variable

// Kernel names the kernels in use.
func Kernel() string { return kernel.Name() }

// KernelError reports a value of that variable which this machine cannot honour.
func KernelError() error { return kernel.Err() }
