package run

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// confine calls Confine in a control group of a given size, until the test ends.
func confine(t *testing.T, limit int64, group uint64) {
	t.Helper()
	asked, before := defaultLimit, debug.SetMemoryLimit(-1)
	t.Cleanup(func() {
		defaultLimit, collector.ceiling = asked, 0
		process.Store(nil)
		debug.SetMemoryLimit(before)
	})
	defaultLimit = func() int64 { return shareOf(memlimit.Limit(64e9), memlimit.Limit(group)) }
	if err := Confine(limit); err != nil {
		t.Fatal(err)
	}
}

func TestAControlGroupBindsTheAccountsAndTheCollector(t *testing.T) {
	confine(t, 0, 400e6)
	wantFree(Begin(context.Background(), 0), t, 300e6-footprint)
	wantFree(Begin(context.Background(), 1e9), t, 300e6-footprint)
	heap := debug.SetMemoryLimit(-1)
	if heap < 300e6-footprint || heap+code > 1.1*300e6 {
		t.Errorf("the collector's limit is %d", heap)
	}
	Mapped(100e6)
	during := debug.SetMemoryLimit(-1)
	if Mapped(-100e6); during != heap-100e6 || debug.SetMemoryLimit(-1) != heap {
		t.Errorf("beside a mapped file the collector's limit was %d of %d", during, heap)
	}
}

func TestALowerLimitOfTheCollectorStays(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(50e6))
	t.Run("confined", func(t *testing.T) {
		if confine(t, 500e6, 64e9); debug.SetMemoryLimit(-1) != 50e6 {
			t.Errorf("the collector's limit is %d", debug.SetMemoryLimit(-1))
		}
	})
}

func TestGarbageGoesBeforeALargeAllocation(t *testing.T) {
	confine(t, 100e6, 64e9)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.KeepAlive(make([]byte, 50e6))
	if err := Check(context.Background(), "a test", 60e6); err != nil {
		t.Fatal(err)
	}
	if objects, _, _ := heap(); objects > 25e6 {
		t.Errorf("%d bytes are still on the heap", objects)
	}
}
