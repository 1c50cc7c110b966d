package par

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a thread polls before it sleeps. Waking one takes tens
// of microseconds, as long as many a whole task, and solvers call Do again at
// once. No goroutine outlives a call by more than this.
const patience = 200 * time.Microsecond

// job is one call of Do.
type job struct {
	task             func(worker, i int)
	tasks            int64
	helpers          int32
	joined           atomic.Int32
	next, unfinished atomic.Int64
	done             sync.WaitGroup
	fault            atomic.Pointer[error] // the panic of a task; no other starts after it
}

func (j *job) work(worker int) {
	var finished int64
	for i := j.next.Add(1) - 1; i < j.tasks; i = j.next.Add(1) - 1 {
		if j.fault.Load() == nil {
			j.run(worker, int(i))
		}
		finished++
	}
	if finished > 0 && j.unfinished.Add(-finished) == 0 {
		j.done.Done()
	}
}

func (j *job) run(worker, i int) {
	if err := Catch(func() { j.task(worker, i) }); err != nil {
		j.fault.CompareAndSwap(nil, new(err))
	}
}

// Whoever takes one from idle must either send a job on offers, or be an idle
// helper and leave. So every offer is received.
var (
	idle   atomic.Int32
	offers = make(chan *job, 256)
)

func claimIdle() bool {
	for n := idle.Load(); n > 0; n = idle.Load() {
		if idle.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// offer has one more goroutine work on j: an idle one, or else a new one.
func offer(j *job) {
	if claimIdle() {
		offers <- j
	} else {
		go help(j)
	}
}

func help(j *job) {
	debug.SetPanicOnFault(true)
	for {
		j.work(int(j.joined.Add(1)))
		if idle.Load() >= j.helpers {
			return
		}
		idle.Add(1)
		received := spin(func() bool {
			select {
			case j = <-offers:
				return true
			default:
				return false
			}
		})
		if !received {
			if claimIdle() {
				return
			}
			j = <-offers
		}
	}
}

// spin polls until ready or out of patience, giving way to other goroutines.
func spin(ready func() bool) bool {
	const pollsPerYield = 1024
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range pollsPerYield {
			if ready() {
				return true
			}
		}
	}
	return false
}
