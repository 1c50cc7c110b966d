package npz

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// array is a member whose values are wanted as T, in the order in which they are stored.
type array[T scratch.Scalar] struct {
	name   string
	in     source.Input // at the next value
	header npyheader.Header
	stored raw.Type
	count  int
	buffer []byte
}

func openArray[T scratch.Scalar](a *archive, name string) (*array[T], error) {
	h, in, err := a.header(name)
	if err != nil {
		return nil, err
	}
	t, err := npy.TypeOf(h)
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	count := 1.0
	for _, side := range h.Shape {
		count *= float64(side)
	}
	if have := float64(a.members[name].UncompressedSize64) - float64(h.Size); count*float64(t.Size) != have {
		return nil, in.Errorf("its header claims %.0f values, but %.0f bytes follow", count, have)
	}
	return &array[T]{name: name, in: in, header: h, stored: t, count: int(count)}, nil
}

// decode fills dst from the bytes that fetch gives, a part at a time: one is
// small enough to be in the cache still when its checksum is taken.
func (x *array[T]) decode(dst []T, buffer *[]byte, fetch func(stored []byte) error) error {
	same := raw.Holds[T](x.stored)
	for part := range slices.Chunk(dst, 1<<15) {
		stored := scratch.Bytes(part)
		if !same {
			stored = scratch.Carve(buffer, len(part)*x.stored.Size)[0]
		}
		if err := fetch(stored); err != nil {
			return err
		}
		if indices, ok := any(part).([]int32); ok && !same {
			narrow(indices, stored, x.stored)
		} else if !same {
			raw.Decode(part, stored, x.stored)
		}
	}
	return nil
}

// narrow decodes indices so that one too large for 32 bits stays out of range.
func narrow(indices []int32, stored []byte, t raw.Type) {
	var wide [512]int64
	for part := range slices.Chunk(indices, len(wide)) {
		raw.Decode(wide[:len(part)], stored[:len(part)*t.Size], t)
		for n := range part {
			part[n] = int32(max(-1, min(wide[n], math.MaxInt32)))
		}
		stored = stored[len(part)*t.Size:]
	}
}

// next reads the next values.
func (x *array[T]) next(ctx context.Context, dst []T) error {
	return x.decode(dst, &x.buffer, func(stored []byte) error {
		_, err := io.ReadFull(x.in.Reader, stored)
		return cmp.Or(ctx.Err(), x.damaged(err))
	})
}

// skip passes over so many values.
func (x *array[T]) skip(count int) error {
	_, err := io.CopyN(io.Discard, x.in.Reader, int64(count)*int64(x.stored.Size))
	return x.damaged(err)
}

// end reads what is left, which verifies the checksum.
func (x *array[T]) end() error {
	_, err := io.Copy(io.Discard, x.in.Reader)
	return x.damaged(err)
}

func (x *array[T]) damaged(err error) error {
	if errors.Is(err, io.EOF) {
		err = zip.ErrFormat
	}
	if err != nil {
		return x.in.Errorf("the archive is damaged: %w", err)
	}
	return nil
}

// at reads values of a member that is not compressed. It is safe for concurrent use.
func (x *array[T]) at(dst []T, first int) error {
	var buffer []byte
	offset := x.header.Size + int64(first)*int64(x.stored.Size)
	return x.decode(dst, &buffer, func(stored []byte) error {
		offset += int64(len(stored))
		return raw.ReadAt(x.in, stored, offset-int64(len(stored)))
	})
}

// read sets *values to a whole array, which it draws, and verifies its checksum.
func read[T scratch.Scalar](ctx context.Context, a *archive, name string, values *[]T) error {
	x, err := openArray[T](a, name)
	if err == nil {
		err = run.Take(ctx, "reading "+x.in.Name, float64(x.count)*float64(scratch.SizeOf[T]()))
	}
	if err != nil {
		return err
	}
	if *values = scratch.Make[T](x.count); x.in.At != nil && raw.Holds[T](x.stored) {
		return a.verify(ctx, name, x.in, scratch.Bytes(*values))
	}
	if err := x.next(ctx, *values); err != nil {
		return err
	}
	return x.end()
}
