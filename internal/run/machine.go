package run

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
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

// Threads returns how many threads a request for so many gets.
func Threads(requested int) int { return par.Threads(requested) }

// defaultLimit asks the system once: that takes longer than a small decomposition.
var defaultLimit = sync.OnceValue(func() int64 { return shareOf(memlimit.FromSystem, memlimit.FromCgroup) })

// shareOf returns three quarters of the machine's memory, or of its control group's
// if that is less.
func shareOf(machine, group memlimit.Provider) int64 {
	total, err := machine()
	if err != nil {
		total = 8 << 30 // where the system does not tell
	}
	if limit, err := group(); err == nil {
		total = min(total, limit)
	}
	return int64(total / 4 * 3)
}
