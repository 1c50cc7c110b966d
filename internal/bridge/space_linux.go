package bridge

import (
	"fmt"
	"math"
	"os"
	"runtime/metrics"
	"syscall"
)

// addressSpace returns the bytes that the heap can still take under ulimit -v.
func addressSpace() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	var pages int64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &pages)
	}
	idle := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(idle)
	return int64(limit.Cur) - pages*int64(os.Getpagesize()) + int64(idle[0].Value.Uint64()+idle[1].Value.Uint64())
}
