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
	if Allocated()-p.last > p.step {
		p.measure()
		p.step += p.step / 8 // so that a long iteration is not slow
	}
	return p.Context.Err()
}

func (p *probe) measure() int64 {
	live := Held()
	p.last, p.peak = Allocated(), max(p.peak, live)
	return live
}

// Live returns the bytes on the heap that are in use, without those in pools.
func Live() int64 {
	runtime.GC() // a pool keeps its items through one collection
	return Held()
}

// Held is [Live] with what has been put in pools since the last collection.
func Held() int64 {
	runtime.GC()
	return int64(metric("/gc/heap/live:bytes"))
}

// Allocated returns the bytes of every allocation so far. Small ones are counted late.
func Allocated() uint64 { return metric("/gc/heap/allocs:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// AllocatesAtMost checks what work allocates in all, garbage included. No other
// test may run beside it. Under the race detector it only runs the work: pools
// then drop items at random, so the sum is not the program's.
func AllocatesAtMost(t *testing.T, name string, limit int64, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	taken := int64(after.TotalAlloc - before.TotalAlloc)
	if taken > limit && !Race {
		t.Errorf("%s: it allocated %d bytes, and the most allowed is %d", name, taken, limit)
	}
}
