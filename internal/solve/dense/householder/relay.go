package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/par"
)

// runner is a task that follows the one before it over the same ground, so that
// the ground sees them in order however many run at once.
type runner struct {
	ahead, after chan struct{} // each gets a token for every stretch that is finished
}

// relay runs n tasks, each of which passes at most that many stretches.
func relay(ctx context.Context, threads, n, stretches int, task func(worker, i int, r runner)) error {
	links := make([]chan struct{}, n+1)
	for i := range links {
		links[i] = make(chan struct{}, stretches)
	}
	close(links[0])
	par.Do(threads, n, func(worker, i int) {
		defer close(links[i+1])
		if ctx.Err() == nil {
			task(worker, i, runner{links[i], links[i+1]})
		}
	})
	return ctx.Err()
}

// wait returns once the task ahead has passed one more stretch, or has ended.
// It polls first, as the wait is mostly shorter than a sleep.
func (r runner) wait() {
	const polls = 1 << 13
	for range polls {
		select {
		case <-r.ahead:
			return
		default:
		}
	}
	<-r.ahead
}

// pass lets the next task into one more stretch.
func (r runner) pass() { r.after <- struct{}{} }
