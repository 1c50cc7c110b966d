// Package idx reads the big-endian IDX format of MNIST and Fashion-MNIST.
package idx

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// types are indexed by the third byte of the file.
var types = [256]raw.Type{
	0x08: {Kind: raw.Unsigned, Size: 1},
	0x09: {Kind: raw.Signed, Size: 1},
	0x0b: {Kind: raw.Signed, Size: 2, Big: true},
	0x0c: {Kind: raw.Signed, Size: 4, Big: true},
	0x0d: {Kind: raw.Float, Size: 4, Big: true},
	0x0e: {Kind: raw.Float, Size: 8, Big: true},
}

const maxSides = 8

// Begins reports whether a file starts with two zeros, a type and a number of sides.
func Begins(head string) bool {
	return len(head) >= 4 && head[:2] == "\x00\x00" && types[head[2]].Size > 0 && head[3] >= 1 && head[3] <= maxSides
}

// Open reads an array as a matrix with a row for each index of its first side.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	var magic [4]byte
	if _, err := io.ReadFull(in.Reader, magic[:]); err != nil || !Begins(string(magic[:])) {
		return nil, in.Errorf("it is not an IDX file; if its name misleads, give its Options.Format")
	}
	sides := make([]uint32, magic[3])
	err := binary.Read(in.Reader, binary.BigEndian, sides)
	if err != nil {
		return nil, in.Errorf("the file is cut short within its IDX header")
	}
	var shape []int
	for _, side := range sides {
		shape = append(shape, int(side))
	}
	layout := raw.Layout{Type: types[magic[2]], Offset: int64(4 + 4*len(sides))}
	if layout.Rows, layout.Cols, err = raw.Flatten(in, shape); err != nil {
		return nil, err
	}
	return raw.Open(ctx, in, layout, opts)
}
