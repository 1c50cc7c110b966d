package run

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/eckart-go/eckart/matrix"
)

const (
	// code is about what the command's instructions and tables keep resident,
	// with those of pictures and fonts. The collector knows nothing of them.
	code = 25e6
	// footprint adds the runtime.
	footprint = code + 4e6
	// LeastLimit is the smallest limit that the command can keep to.
	LeastLimit = 36e6
)

// process is the account around all others, once [Confine] has opened it.
var process atomic.Pointer[account]

// collector keeps garbage within the limit of the process.
var collector struct {
	sync.Mutex
	ceiling   int64  // for the heap and the mapped files together; 0 unless confined
	mapped    int64  // bytes of files
	allocated uint64 // in all, at the last collection; 0 if there has been garbage since
}

// Confine holds the whole process to limit bytes of resident memory or, for 0,
// to three quarters of what the machine or its control group has. All accounts
// then lie within one, from which the program's own footprint is drawn. Only a
// main program may call it, because it sets the collector's limit.
//
// The peak may be a fifth above the limit. That margin is for garbage, and for
// the buffers that [Workers] allows.
func Confine(limit int64) error {
	assumed := limit == 0
	if assumed {
		limit = max(defaultLimit(), LeastLimit)
	}
	if limit < LeastLimit {
		return matrix.OptionErrorf("Memory", "give at least %s, since the program itself takes %s", matrix.Bytes(LeastLimit), matrix.Bytes(footprint))
	}
	all := &account{limit: limit, assumed: assumed}
	all.draw(footprint)
	process.Store(all)

	collector.Lock()
	defer collector.Unlock()
	collector.ceiling = int64(min(1.05*float64(limit)-code, float64(debug.SetMemoryLimit(-1)), 1<<62)) // GOMEMLIMIT may be lower
	debug.SetMemoryLimit(heapLimit())
	return nil
}

// Mapped tells the collector, which cannot see them, that so many bytes of a file
// are about to be mapped or, if negative, have been unmapped. Whoever holds the
// rows draws them from an account as well, like any others.
func Mapped(bytes int64) {
	collector.Lock()
	defer collector.Unlock()
	if collector.mapped += bytes; collector.ceiling == 0 {
		return
	}
	debug.SetMemoryLimit(heapLimit())
	if _, resident, _ := heap(); bytes > 0 && resident > heapLimit() {
		debug.FreeOSMemory()
	}
}

func heapLimit() int64 { return max(collector.ceiling-collector.mapped, collector.ceiling/16) }

// makeRoom collects the garbage if a large allocation would not fit beside it.
// The runtime by itself would allocate first, and collect afterwards.
func makeRoom(bytes float64) {
	collector.Lock()
	defer collector.Unlock()
	large := collector.ceiling / 32
	if large == 0 || bytes < float64(large) {
		return
	}
	objects, _, allocated := heap()
	// A buffer that grows is checked again and again, with little new garbage.
	if float64(objects)+bytes > float64(heapLimit()) && allocated-collector.allocated > uint64(large) {
		runtime.GC()
		collector.allocated = allocated
	}
}

// released notes that memory which was drawn has become garbage.
func released() {
	collector.Lock()
	defer collector.Unlock()
	collector.allocated = 0
}

// heap returns the bytes of live and dead objects, of all that the runtime keeps
// resident, and of every allocation so far.
func heap() (objects, resident int64, allocated uint64) {
	s := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(s)
	return int64(s[0].Value.Uint64()), int64(s[1].Value.Uint64() - s[2].Value.Uint64()), s[3].Value.Uint64()
}
