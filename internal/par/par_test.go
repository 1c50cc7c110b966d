package par

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestDoRunsEachTaskOnceOnAFreeWorker(t *testing.T) {
	for round := range 300 {
		threads, n := 1+round%7, round%23
		runs, busy := make([]int, n), make([]atomic.Bool, min(threads, n))
		Do(threads, n, func(worker, i int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d runs two tasks at once", worker)
			}
			var inner atomic.Int32
			Do(threads, 3, func(_, _ int) { inner.Add(1) })
			runs[i] += int(inner.Load())
			busy[worker].Store(false)
		})
		for i, count := range runs {
			if count != 3 {
				t.Fatalf("task %d of %d on %d threads counted %d, want 3", i, n, threads, count)
			}
		}
	}
}

// Tasks may wait for each other, so no helper may be lost, not even one that
// is giving up just as it is called.
func TestEveryWorkerStarts(t *testing.T) {
	for round := range 200 {
		var all sync.WaitGroup
		all.Add(5)
		Do(5, 5, func(_, _ int) {
			all.Done()
			all.Wait()
		})
		for start := time.Now(); time.Since(start) < patience*time.Duration(round)/100; {
			continue
		}
	}
	for deadline := time.Now().Add(5 * time.Minute); idle.Load() > 0; time.Sleep(patience) {
		if time.Now().After(deadline) {
			t.Fatal("idle helpers do not leave")
		}
	}
}

func TestTry(t *testing.T) {
	err := Try(t.Context(), 4, 100, func(_, i int) error {
		if i%10 == 7 {
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "task 7" {
		t.Errorf("got %v, want the error of task 7", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Try(ctx, 4, 100, func(_, _ int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
