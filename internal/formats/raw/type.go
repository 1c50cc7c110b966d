// Package raw reads matrices whose numbers all have one width and lie one after
// another, as in .npy, IDX and .fvecs files.
package raw

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// Kind is a family of number types, by NumPy's letter for it.
type Kind byte

// The kinds.
const (
	Float    Kind = 'f'
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
	Bool     Kind = 'b'
)

// Type is how a number is stored.
type Type struct {
	Kind Kind
	Size int  // in bytes: 1, 2, 4 or 8
	Big  bool // whether the most significant byte is first
}

// BigHost is whether this machine stores the most significant byte first.
var BigHost = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// TypeOf returns the type in which blocks of an element are held in memory.
func TypeOf(e matrix.Element) Type {
	switch e {
	case matrix.Float32, matrix.Float16:
		return Type{Float, 4, BigHost}
	case matrix.Uint8:
		return Type{Unsigned, 1, BigHost}
	case matrix.Int8:
		return Type{Signed, 1, BigHost}
	}
	return Type{Float, 8, BigHost}
}

// Element returns what the type's values are delivered as.
func (t Type) Element() matrix.Element {
	switch {
	case t.Kind == Float && t.Size == 4:
		return matrix.Float32
	case t.Kind == Float && t.Size == 2:
		return matrix.Float16
	case t.Kind == Signed && t.Size == 1:
		return matrix.Int8
	case t.Size == 1:
		return matrix.Uint8
	}
	return matrix.Float64
}

// Long reports whether the type has whole numbers that a float64 has not.
func (t Type) Long() bool { return t.Kind != Float && t.Size == 8 }

// Marks returns the numbers among some marks of a missing value, as a column of
// an element would store them.
func Marks(marks []string, e matrix.Element) (values []float64) {
	for _, mark := range marks {
		value, err := strconv.ParseFloat(mark, 64)
		stored := value
		switch e {
		case matrix.Float32:
			stored = float64(float32(value))
		case matrix.Float16: // 11 bits, and none below 2^-24
			_, exponent := math.Frexp(value)
			unit := math.Ldexp(1, max(exponent-11, -24))
			stored = math.RoundToEven(value/unit) * unit
		}
		if err == nil && (stored != 0 || value == 0) { // an underflow must not mark the zeros
			values = append(values, stored)
		}
	}
	return values
}

// Holds reports whether values of type t are Ts as they lie in memory.
func Holds[T scratch.Scalar](t Type) bool {
	kind := Unsigned
	if one := T(1); one/2 != 0 {
		kind = Float
	} else if -one < 0 {
		kind = Signed
	}
	return t.Kind == kind && t.Size == scratch.SizeOf[T]() && (t.Size == 1 || t.Big == BigHost)
}

// Decode fills dst from the values of type t at the start of src, which must be
// aligned for them. It may change src.
func Decode[T scratch.Scalar](dst []T, src []byte, t Type) {
	src = src[:len(dst)*t.Size]
	if t.Big != BigHost {
		swap(src, t.Size)
	}
	switch t.Big = false; t {
	case Type{Kind: Float, Size: 8}:
		convert[T, float64](dst, src)
	case Type{Kind: Float, Size: 4}:
		convert[T, float32](dst, src)
	case Type{Kind: Float, Size: 2}:
		for i, bits := range scratch.As[uint16](src) {
			dst[i] = T(Half(bits))
		}
	case Type{Kind: Signed, Size: 8}:
		convert[T, int64](dst, src)
	case Type{Kind: Signed, Size: 4}:
		convert[T, int32](dst, src)
	case Type{Kind: Signed, Size: 2}:
		convert[T, int16](dst, src)
	case Type{Kind: Signed, Size: 1}:
		convert[T, int8](dst, src)
	case Type{Kind: Unsigned, Size: 8}:
		convert[T, uint64](dst, src)
	case Type{Kind: Unsigned, Size: 4}:
		convert[T, uint32](dst, src)
	case Type{Kind: Unsigned, Size: 2}:
		convert[T, uint16](dst, src)
	case Type{Kind: Unsigned, Size: 1}:
		convert[T, uint8](dst, src)
	case Type{Kind: Bool, Size: 1}:
		for i, b := range src {
			dst[i] = T(min(b, 1))
		}
	}
}

func convert[T, S scratch.Scalar](dst []T, src []byte) {
	for i, v := range scratch.As[S](src)[:len(dst)] {
		dst[i] = T(v)
	}
}

func swap(values []byte, size int) {
	for value := range slices.Chunk(values, size) {
		slices.Reverse(value)
	}
}

// Half returns the IEEE 754 binary16 number with the given bits.
func Half(bits uint16) float32 {
	sign, rest := uint32(bits&0x8000)<<16, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	// The product moves the exponent's bias from 15 to 127, subnormals included.
	return math.Float32frombits(sign|rest) * 0x1p112
}
