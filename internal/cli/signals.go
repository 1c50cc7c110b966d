package cli

import (
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
)

// ending is how signals end a run.
type ending struct {
	// tidying tells an interrupt to wait for the command, which has something
	// to save or to stop, until a second one comes.
	tidying atomic.Bool
	caught  atomic.Int32 // the first signal, or 0
	placing sync.Mutex   // held while outputs are put in place, which no signal may cut short
	placed  bool         // some were, so the run has succeeded
	// live is the stream that an interrupt ends in place of the work, or nil.
	live atomic.Pointer[format.Reader]
}

// watchSignals cancels the work at an interrupt. If that does not end it soon, as
// when it waits on a terminal, it ends the process.
func (a *app) watchSignals(cancel func()) {
	// A closed pipe must first be an error, or temporary files would stay. Child
	// processes would inherit an ignored signal, so it is caught.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	interrupts := make(chan os.Signal, 2)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, or in a script's background
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		caught := (<-interrupts).(syscall.Signal)
		a.caught.Store(int32(caught))
		var patience <-chan time.Time
		if live := a.live.Load(); live != nil {
			live.Stop()
			patience = time.After(30 * time.Second) // for the report and the other outputs
		} else if cancel(); !a.tidying.Load() {
			patience = time.After(time.Second)
		}
		select {
		case <-interrupts:
		case <-patience:
		}
		a.placing.Lock()
		defer a.placing.Unlock()
		if a.placed {
			return
		}
		atomicfile.RemovePending(func() {
			time.AfterFunc(time.Second, func() { endBy(caught) }) // standard error may be a full pipe
			a.progress.stop()
			fmt.Fprintln(a.stderr, "eckart:", a.interruption())
			endBy(caught)
		})
	}()
}

// endBy ends the process by a signal, which alone tells a shell to stop its loop.
// Where it cannot, the exit code is the one that a shell would report.
func endBy(s syscall.Signal) {
	signal.Reset(s)
	if os.Getpid() != 1 { // a container's first process is immune
		raise(s)
	}
	os.Exit(128 + int(s))
}
