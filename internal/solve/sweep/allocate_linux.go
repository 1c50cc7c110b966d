package sweep

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// allocate returns n zeros. It asks for huge pages, which spare a block that is
// walked at random its misses in the TLB, and a basis most of its page faults.
func allocate(n int) []float64 {
	data := make([]float64, n)
	if 8*n >= hugePage {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*n), unix.MADV_HUGEPAGE) // only advice
	}
	return data
}

// Release gives the pages of data back to the system now; the collector might
// wait until the heap has doubled. The values become arbitrary.
func Release(data []float64) {
	if 8*len(data) < hugePage {
		return
	}
	all, page := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*len(data)), unix.Getpagesize()
	whole := all[-uintptr(unsafe.Pointer(&all[0]))%uintptr(page):]
	_ = unix.Madvise(whole[:len(whole)/page*page], unix.MADV_DONTNEED) // only advice
}
