package hdf5

import (
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/run"
)

// Read fills dst with the numbers from first on, counted in the order of rows. If T
// is an integer, a number that it cannot hold is an error. Chunks are unpacked on
// so many threads; 0 means all.
func Read[T scratch.Scalar](ctx context.Context, a *Array, dst []T, first, threads int) error {
	if !a.Type.Numeric() {
		return a.isNot("numbers")
	}
	return within(a.Path, a.readRange(ctx, sinkOf(dst, a.Type.Number), first, threads))
}

func (a *Array) afford(ctx context.Context, bytes float64) error {
	if bytes <= small {
		return nil
	}
	return run.Check(ctx, fmt.Sprintf("reading %q", a.Path), bytes)
}

// sink is where values go.
type sink struct {
	memory []byte
	size   int // of a value in it
	// convert, unless the values are stored as they are wanted, fills dst from src,
	// which is aligned. If their values have one size, they may be the same memory.
	// It changes src only if they are, or if the bytes must be swapped.
	convert func(dst, src []byte) error
}

func (s sink) part(first, n int) sink {
	s.memory = s.memory[first*s.size:][:n*s.size]
	return s
}

func sinkOf[T scratch.Scalar](values []T, t raw.Type) sink {
	s := sink{memory: scratch.Bytes(values), size: scratch.SizeOf[T]()}
	switch one := T(1); {
	case raw.Holds[T](t):
	case one/2 != 0:
		s.convert = func(dst, src []byte) error {
			raw.Decode(scratch.As[T](dst), src, t)
			return nil
		}
	default:
		s.convert = func(dst, src []byte) error { return toIntegers(scratch.As[T](dst), src, t) }
	}
	return s
}

func toIntegers[T scratch.Scalar](dst []T, src []byte, t raw.Type) error {
	switch (raw.Type{Kind: t.Kind, Size: t.Size}) {
	case raw.Type{Kind: raw.Signed, Size: 1}:
		return narrow[T, int8](dst, src, t)
	case raw.Type{Kind: raw.Signed, Size: 2}:
		return narrow[T, int16](dst, src, t)
	case raw.Type{Kind: raw.Signed, Size: 4}:
		return narrow[T, int32](dst, src, t)
	case raw.Type{Kind: raw.Signed, Size: 8}:
		return narrow[T, int64](dst, src, t)
	case raw.Type{Kind: raw.Unsigned, Size: 1}:
		return narrow[T, uint8](dst, src, t)
	case raw.Type{Kind: raw.Unsigned, Size: 2}:
		return narrow[T, uint16](dst, src, t)
	case raw.Type{Kind: raw.Unsigned, Size: 4}:
		return narrow[T, uint32](dst, src, t)
	case raw.Type{Kind: raw.Unsigned, Size: 8}:
		return narrow[T, uint64](dst, src, t)
	}
	var floats [512]float64
	for len(dst) > 0 {
		part := floats[:min(len(floats), len(dst))]
		raw.Decode(part, src, t)
		if err := exactly(dst, part); err != nil {
			return err
		}
		dst, src = dst[len(part):], src[len(part)*t.Size:]
	}
	return nil
}

func narrow[T, S scratch.Scalar](dst []T, src []byte, t raw.Type) error {
	values := scratch.As[S](src)[:len(dst)]
	if !raw.Holds[S](t) {
		raw.Decode(values, src, t)
	}
	return exactly(dst, values)
}

func exactly[T, S scratch.Scalar](dst []T, values []S) error {
	dst = dst[:len(values)]
	for i, v := range values {
		converted := T(v)
		if S(converted) != v || (converted < 0) != (v < 0) {
			return fmt.Errorf("it holds %v, where a whole number of the type %T is needed", v, converted)
		}
		dst[i] = converted
	}
	return nil
}
