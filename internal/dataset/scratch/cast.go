package scratch

import "unsafe"

// Scalar is a type whose values are plain bytes.
type Scalar interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// SizeOf returns the bytes in a T.
func SizeOf[T Scalar]() int { return int(unsafe.Sizeof(T(0))) }

// Bytes returns the memory of values.
func Bytes[T Scalar](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*SizeOf[T]())
}

// Make returns n zeros. It asks for huge pages, which spare a large array most
// of its page faults.
func Make[T Scalar](n int) []T {
	values := make([]T, n)
	askForHugePages(Bytes(values))
	return values
}

// As returns memory, as values. Some processors need it to be aligned for T.
func As[T Scalar](memory []byte) []T {
	if len(memory) < SizeOf[T]() {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/SizeOf[T]())
}

// Aligned reports whether memory starts at a multiple of size.
func Aligned(memory []byte, size int) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(memory)))%uintptr(size) == 0
}

// Carve cuts *buffer, which it replaces if too small, into parts of the given
// sizes that are aligned for every scalar. Their content is arbitrary.
func Carve(buffer *[]byte, sizes ...int) (parts [4][]byte) {
	const line = 64
	total := 0
	for _, size := range sizes {
		total += (size + line - 1) / line * line
	}
	if cap(*buffer) < total || !Aligned(*buffer, 8) {
		*buffer = Bytes(make([]uint64, total/8))
	}
	at := 0
	for i, size := range sizes {
		parts[i] = (*buffer)[at : at+size : at+size]
		at += (size + line - 1) / line * line
	}
	return parts
}
