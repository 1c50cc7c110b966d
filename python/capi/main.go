// Capi is Eckart as a C shared library, with the interface of eckart.h. It is the
// only package that uses cgo, and builds without cgo pass it over.
package main

// #include "eckart.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/eckart-go/eckart/internal/bridge"
)

func bytesAt(data unsafe.Pointer, size C.size_t) []byte {
	if data == nil {
		return nil
	}
	return unsafe.Slice((*byte)(data), size)
}

//export eckart_start
func eckart_start(request *C.char, buffers *C.eckart_buffer, count C.size_t, call *C.uint64_t) {
	lent := make([][]byte, count)
	for i, buffer := range unsafe.Slice(buffers, count) {
		lent[i] = bytesAt(buffer.data, buffer.size)
	}
	*call = C.uint64_t(bridge.Start([]byte(C.GoString(request)), lent))
}

//export eckart_wait
func eckart_wait(call C.uint64_t, milliseconds C.int) C.int {
	if bridge.Wait(bridge.Handle(call), time.Duration(milliseconds)*time.Millisecond) {
		return 1
	}
	return 0
}

//export eckart_cancel
func eckart_cancel(call C.uint64_t) { bridge.Cancel(bridge.Handle(call)) }

//export eckart_read
func eckart_read(call C.uint64_t, output C.int, destination unsafe.Pointer, size C.size_t) C.size_t {
	return C.size_t(bridge.Read(bridge.Handle(call), int(output), bytesAt(destination, size)))
}

//export eckart_free
func eckart_free(call C.uint64_t) { bridge.Free(bridge.Handle(call)) }

func main() {}
