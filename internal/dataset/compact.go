package dataset

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// span is an array in a store, in the narrowest type that holds all of it exactly.
type span struct {
	at    int64
	width int // bytes: 1 and 2 for whole numbers, 4 and 8 for the array's own kind, 0 if all are 1
}

// appendIndices appends indices to data, which it first aligns.
func appendIndices(data []byte, indices []int32) ([]byte, span) {
	var all int32
	for _, j := range indices {
		all |= j
	}
	if uint32(all) <= math.MaxUint16 {
		return appendAs[uint16](data, indices)
	}
	return appendAs[int32](data, indices)
}

// appendValues is appendIndices for values.
func appendValues[T matrix.Float](data []byte, values []T) ([]byte, span) {
	switch widthOf(values) {
	case 0:
		return data, span{}
	case 1:
		return appendAs[uint8](data, values)
	case 2:
		return appendAs[uint16](data, values)
	case 4:
		return appendAs[float32](data, values)
	}
	return appendAs[float64](data, values)
}

func widthOf[T matrix.Float](values []T) int {
	var all, notOne int32
	for t, v := range values {
		whole := int32(v)
		if T(whole) != v || uint32(whole) > math.MaxUint16 {
			for _, v := range values[t:] {
				if T(float32(v)) != v && !math.IsNaN(float64(v)) {
					return 8
				}
			}
			return 4
		}
		all, notOne = all|whole, notOne|(whole^1)
	}
	switch {
	case notOne == 0:
		return 0
	case all <= math.MaxUint8:
		return 1
	}
	return 2
}

func appendAs[S, T scratch.Scalar](data []byte, values []T) ([]byte, span) {
	at, width := (len(data)+7)&^7, scratch.SizeOf[S]()
	data = slices.Grow(data, 8+width*len(values))[:at+width*len(values)]
	if width == scratch.SizeOf[T]() {
		copy(data[at:], scratch.Bytes(values))
	} else {
		convert(scratch.As[S](data[at:]), values)
	}
	return data, span{int64(at), width}
}

func convert[D, S scratch.Scalar](dst []D, src []S) {
	for ; len(src) >= 4 && len(dst) >= 4; src, dst = src[4:], dst[4:] {
		dst[0], dst[1], dst[2], dst[3] = D(src[0]), D(src[1]), D(src[2]), D(src[3])
	}
	for t, v := range src {
		dst[t] = D(v)
	}
}

// readSpan fills dst from element first of an array that was stored from such a slice.
func readSpan[T int32 | matrix.Float](store *scratch.Store, s span, first int, dst []T, buffer *[]byte) error {
	if s.width == 0 {
		for t := range dst {
			dst[t] = 1
		}
		return nil
	}
	stored, same := scratch.Bytes(dst), s.width == scratch.SizeOf[T]()
	if !same {
		stored = scratch.Carve(buffer, s.width*len(dst))[0]
	}
	if n, err := store.ReadAt(stored, s.at+int64(first*s.width)); n < len(stored) {
		return unreadable(err)
	}
	switch {
	case same:
	case s.width == 1:
		convert(dst, stored)
	case s.width == 2:
		convert(dst, scratch.As[uint16](stored))
	default:
		convert(dst, scratch.As[float32](stored))
	}
	return nil
}

// appendStore writes data to a store, and moves its spans there.
func appendStore(store *scratch.Store, data []byte, spans ...*span) error {
	for _, s := range spans {
		s.at += store.Size()
	}
	_, err := store.Write(data)
	return err
}
