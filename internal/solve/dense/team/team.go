// Package team runs many short rounds of tasks. A reduction has a round per
// column, each of a few microseconds, which is less than it takes to wake a
// thread; so the helpers of a team spin between rounds.
package team

import (
	"runtime"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/par"
)

// MaxSize is the most members that a team can have.
const MaxSize = 64

// patience is how many times a thread polls before it offers its processor to
// other goroutines.
const patience = 1 << 15

// Team is a leader, which calls its methods, and the helpers that it starts.
//
// Each member has its own task, whose data stay in one cache from round to round;
// moving them would cost more than an even load gains. But the leader takes the
// task of a helper that has not begun by the time its own is done, and so never
// waits for one that has no processor. The zero value is ready for use.
type Team struct {
	// What the helpers poll, in one cache line.
	round atomic.Uint64 // counts from 1
	shift atomic.Uint64 // helpers leave when this changes
	task  func(member int)
	_     [104]byte

	shares [MaxSize]share
	size   int
	failed atomic.Pointer[error] // the panic of a task
}

// share is the last rounds in which a member's task was begun and finished.
type share struct {
	begun, finished atomic.Uint64
	_               [112]byte
}

// Run calls task for each member of a team of that size, and waits. Call Rest
// after the last round.
func (t *Team) Run(size int, task func(member int)) {
	if size != t.size {
		t.Rest()
		t.size = size
		for member := 1; member < size; member++ {
			t.shares[member].begun.Store(t.round.Load())
			go t.help(member, t.shift.Load())
		}
	}
	t.task = task
	round := t.round.Add(1)
	for member := range t.size {
		t.work(member, round)
	}
	for member := range t.size {
		for polls := 1; t.shares[member].finished.Load() < round; polls++ {
			if polls%patience == 0 {
				runtime.Gosched()
			}
		}
	}
	if failure := t.failed.Load(); failure != nil {
		t.Rest()
		panic(*failure)
	}
}

// Rest dismisses the helpers until the next Run, which frees their processors.
func (t *Team) Rest() {
	for member := t.size - 1; member > 0; member-- {
		t.shares[member].begun.Store(dismissed)
	}
	t.shift.Add(1)
	t.size = 1
}

// dismissed keeps a helper that has not yet left from beginning another round.
const dismissed = ^uint64(0)

func (t *Team) help(member int, shift uint64) {
	var seen uint64
	for polls := 1; t.shift.Load() == shift; polls++ {
		if round := t.round.Load(); round != seen {
			t.work(member, round)
			seen, polls = round, 0
		} else if polls%patience == 0 {
			runtime.Gosched()
		}
	}
}

// work does a member's task, unless it is begun. Those of a finished round all
// are, so a late helper does nothing.
func (t *Team) work(member int, round uint64) {
	s := &t.shares[member]
	if last := s.begun.Load(); last < round && s.begun.CompareAndSwap(last, round) {
		if err := par.Catch(func() { t.task(member) }); err != nil {
			t.failed.Store(new(err))
		}
		s.finished.Store(round)
	}
}
