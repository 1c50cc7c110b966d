package hdf5

import (
	"fmt"
	"slices"
)

// Array is the values of a data set, of an attribute, or of a member of either.
type Array struct {
	Path  string
	Shape []int // empty for a scalar
	Type  Type
	Chunk []int // the shape of a chunk; nil if there are none

	s       *storage
	chunk   []int // also of the pieces of an array that has no chunks
	strides []int // the bytes between neighbours in a chunk
	offset  int   // of a chunk's first value
}

func (s *storage) array(path string, t Type) (*Array, error) {
	return Array{Shape: s.shape, s: s, chunk: s.chunk, strides: stridesOf(s.chunk, s.element)}.part(path, t, 0)
}

// part returns what has the type t at an offset in each value. If that is an array,
// its sides become the last of the shape.
func (a Array) part(path string, t Type, offset int) (*Array, error) {
	a.Path, a.offset = path, a.offset+offset
	a.Shape, a.chunk = slices.Concat(a.Shape, t.Dims), slices.Concat(a.chunk, t.Dims)
	a.strides = slices.Concat(a.strides, stridesOf(t.Dims, t.Size))
	if len(a.Shape) > maxRank {
		return nil, unsupported("an array of more than %d dimensions", maxRank)
	}
	if a.s.chunked {
		a.Chunk = a.chunk
	}
	a.Type = t
	a.Type.Dims = nil
	return &a, nil
}

func stridesOf(shape []int, size int) []int {
	strides := make([]int, len(shape))
	for i, n := range slices.Backward(shape) {
		strides[i], size = size, size*n
	}
	return strides
}

// Len returns the number of values.
func (a *Array) Len() int { return times(a.Shape...) }

// Packed reports whether chunks have to be unpacked whole, so that a read is
// quickest if it begins and ends where they do.
func (a *Array) Packed() bool { return len(a.s.filters) > 0 }

// Buffers returns the bytes that each thread of a read holds.
func (a *Array) Buffers() float64 {
	if a.s.chunked {
		return taskBytes + float64(1+min(len(a.s.filters), 2))*float64(a.s.chunkBytes())
	}
	return taskBytes + float64(a.s.element)
}

// Member returns a column of a compound.
func (a *Array) Member(name string) (*Array, error) {
	for _, m := range a.Type.Members {
		if m.Name == name {
			member, err := a.part(a.Path+"."+name, m.Type, m.offset)
			return member, within(a.Path, err)
		}
	}
	return nil, within(a.Path+"."+name, ErrNotFound)
}

// isNot returns the error for values of another type than is wanted.
func (a *Array) isNot(wanted string) error {
	if a.Type.Class == Unsupported {
		return within(a.Path, fmt.Errorf("it holds %v, which are not supported; write it again as ordinary numbers or text", a.Type))
	}
	return within(a.Path, fmt.Errorf("it holds %v, not %s", a.Type, wanted))
}
