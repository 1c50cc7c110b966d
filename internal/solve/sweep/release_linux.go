package sweep

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Release gives the pages of data back to the system now; the collector might
// wait until the heap has doubled. The values become arbitrary.
func Release(data []float64) {
	const least = 2 << 20 // bytes that are worth a call
	if 8*len(data) < least {
		return
	}
	all, page := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*len(data)), unix.Getpagesize()
	whole := all[-uintptr(unsafe.Pointer(&all[0]))%uintptr(page):]
	_ = unix.Madvise(whole[:len(whole)/page*page], unix.MADV_DONTNEED) // only advice
}
