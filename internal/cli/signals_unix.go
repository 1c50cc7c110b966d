//go:build unix

package cli

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// raise sends the process a signal, and returns only if it survives.
func raise(s syscall.Signal) {
	if s != syscall.SIGPIPE {
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second) // another thread may be the one to get it
		return
	}
	// Go heeds this one only when a write to standard output causes it.
	if r, w, err := os.Pipe(); err == nil && r.Close() == nil && unix.Dup2(int(w.Fd()), unix.Stdout) == nil {
		_, _ = os.Stdout.WriteString("\n")
	}
}
