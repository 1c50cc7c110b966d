package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

const cacheLine = 64 // bytes

// Grow returns n elements that start on a cache line, reusing buffer if it is
// large enough. Their values are arbitrary.
func Grow[F matrix.Float](buffer []F, n int) []F {
	if n <= cap(buffer) {
		return buffer[:n]
	}
	size := int(unsafe.Sizeof(F(0)))
	buffer = make([]F, n+cacheLine/size)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0]))%cacheLine) / size
	return buffer[skip : skip+n]
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// hide returns p, but hides that from escape analysis, which would otherwise
// move to the heap whatever is passed through a table. No kernel keeps p.
// Instrumented builds must make no call while the pointer is a number, or a stack
// that grows would leave it behind.
//
//go:nocheckptr
//go:norace
func hide[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// borrow is hide for a slice.
func borrow[T any](x []T) []T { return unsafe.Slice(hide(unsafe.SliceData(x)), len(x)) }
