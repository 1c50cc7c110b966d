package testkit

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

// Suffices checks that work refuses one byte of memory with a figure that is
// enough, and that its live heap then stays within 1.2 times that figure, which
// it returns. The work must use one thread, and no other test may run beside it.
func Suffices(t *testing.T, name string, work func(ctx context.Context, memory int64) error) int64 {
	t.Helper()
	err := work(t.Context(), 1)
	refusal, ok := errors.AsType[*matrix.MemoryError](err)
	if !ok {
		t.Errorf("%s: one byte gave %v", name, err)
		return 0
	}
	p := &probe{Context: t.Context(), step: uint64(refusal.Need / 4)}
	runtime.GC() // a pool keeps what earlier work left in it through one collection
	before := p.measure()
	if err := work(p, refusal.Need); err != nil {
		t.Errorf("%s: it asked for %d bytes, and then: %v", name, refusal.Need, err)
	}
	peak := p.peak - before
	share := float64(peak) / float64(refusal.Need)
	t.Logf("%s: it asked for %d bytes, and held %d, or %.2f of that", name, refusal.Need, peak, share)
	if share > 1.2 {
		t.Errorf("%s: it held more than 1.2 times what it asked for", name)
	}
	return refusal.Need
}

// probe measures the live heap when work asks whether to go on, if a step has
// been allocated since the last time. Unlike a timer, that is repeatable.
type probe struct {
	context.Context
	mu         sync.Mutex
	step, last uint64
	peak       int64
}

func (p *probe) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if allocated()-p.last > p.step {
		p.measure()
		p.step += p.step / 8 // so that a long iteration is not slow
	}
	return p.Context.Err()
}

func (p *probe) measure() int64 {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	p.last, p.peak = allocated(), max(p.peak, live)
	return live
}

// Allocated returns how many bytes work allocates in all.
func Allocated(work func()) int64 {
	before := allocated()
	work()
	return int64(allocated() - before)
}
