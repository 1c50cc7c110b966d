// Package vecs reads the little-endian vector files of nearest-neighbour search:
// TEXMEX's .fvecs, .bvecs and .ivecs, and float32 values without any header. It writes .fvecs.
package vecs

import (
	"context"
	"encoding/binary"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// Opener returns the opener of files in which each vector follows its length.
func Opener(kind raw.Kind, size int) source.Opener {
	return func(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
		length, err := in.Reader.Peek(4)
		if err != nil {
			return nil, in.Errorf("the file is cut short before its first vector")
		}
		cols := int(int32(binary.LittleEndian.Uint32(length)))
		if cols < 1 || cols > source.MaxColumns {
			return nil, in.Errorf("it does not begin with the length of a vector, but with %d; if it holds bare values, give Options.Format f32 and Options.Width", cols)
		}
		return raw.Open(ctx, in, raw.Layout{Type: raw.Type{Kind: kind, Size: size}, Rows: raw.ToEnd, Cols: cols, Counted: true}, opts)
	}
}

// OpenBare reads float32 values in rows of opts.Width.
func OpenBare(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	if opts.Width < 1 {
		return nil, in.Errorf("raw float32 does not say how many values make a row; give Options.Width")
	}
	return raw.Open(ctx, in, raw.Layout{Type: raw.Type{Kind: raw.Float, Size: 4}, Rows: raw.ToEnd, Cols: opts.Width}, opts)
}
