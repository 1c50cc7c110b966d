// Package par spreads numbered tasks over threads. Callers cut their work into
// tasks by its size alone, so that no result depends on the thread count.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads returns requested if it is positive, and otherwise every processor
// that the program may use. Threads beyond the processors only cost memory and
// time, so a request is cut to their number, or to 8 on a small machine.
func Threads(requested int) int {
	if requested > 0 {
		return min(requested, max(runtime.NumCPU(), 8))
	}
	return runtime.GOMAXPROCS(0)
}

// Pieces returns how many pieces of a size it takes to cover n: the quotient, rounded up.
func Pieces(n, size int) int { return (n + size - 1) / size }

// Do runs task for every i below n, starting them in order, and waits. The
// worker argument is below min(Threads(threads), n), and no two tasks with the
// same worker run at once, so it can index scratch space.
//
// A task's panic (see [Catch]) becomes a panic of the caller once the running
// tasks have ended, so a task that others wait for must release them in a defer.
func Do(threads, n int, task func(worker, i int)) {
	workers := min(Threads(threads), n)
	if workers <= 1 {
		for i := range n {
			task(0, i)
		}
		return
	}
	j := &job{task: task, tasks: int64(n), helpers: int32(workers - 1)}
	j.unfinished.Store(j.tasks)
	j.done.Add(1)
	for range j.helpers {
		offer(j)
	}
	j.work(0)
	if !spin(func() bool { return j.unfinished.Load() == 0 }) {
		j.done.Wait()
	}
	if fault := j.fault.Load(); fault != nil {
		panic(*fault)
	}
}

// Try is Do for tasks that can fail or be cancelled. It returns the error of
// the lowest task that failed, and skips the tasks after it.
func Try(ctx context.Context, threads, n int, task func(worker, i int) error) error {
	var mutex sync.Mutex
	var first error
	var failed atomic.Int64
	failed.Store(int64(n))
	Do(threads, n, func(worker, i int) {
		if int64(i) > failed.Load() {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = task(worker, i)
		}
		if err == nil {
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		if int64(i) < failed.Load() {
			failed.Store(int64(i))
			first = err
		}
	})
	return first
}
