package hdf5

import (
	"cmp"
	"encoding/binary"

	"github.com/eckart-go/eckart/internal/par"
)

// fractalHeap holds links or attributes. Its space is a table whose rows have
// width blocks each, twice as large as those of the row before, except that the
// first two rows are alike. A block above the largest direct size is such a table too.
type fractalHeap struct {
	f                        *file
	idSize                   int
	checksums                bool // of direct blocks
	hugeTree                 int
	width, first, largest    int
	offsetWidth, lengthWidth int
	root, rootRows           int
}

func (f *file) fractalHeap(address int) (*fractalHeap, error) {
	c, err := f.marked("FRHP", address, 9)
	if err != nil {
		return nil, err
	}
	if c.skip(3); c.int(2) != 0 {
		return nil, unsupported("a group whose names are compressed")
	}
	if c, err = f.block("FRHP", address, 26+12*f.lengths+3*f.offsets); err != nil {
		return nil, err
	}
	version := c.int(1)
	h := &fractalHeap{f: f, idSize: c.int(2)}
	c.skip(2)
	h.checksums = c.int(1)&2 != 0
	largestObject := c.int(4)
	c.length()
	h.hugeTree = c.address()
	c.skip(9*f.lengths + f.offsets) // statistics, and the list of free space
	h.width, h.first, h.largest = c.int(2), c.length(), c.length()
	h.offsetWidth = par.Pieces(c.int(2), 8)
	c.skip(2)
	h.root, h.rootRows = c.address(), c.int(2)
	h.lengthWidth = min(par.Pieces(log2(h.largest), 8), widthOf(largestObject))
	if version != 0 || !powerOfTwo(h.width) || !powerOfTwo(h.first) || !powerOfTwo(h.largest) || h.first > h.largest || h.largest > 1<<32 {
		return nil, malformed("a heap")
	}
	return h, nil
}

// object returns the bytes that an ID stands for.
func (h *fractalHeap) object(id cursor) ([]byte, error) {
	id = h.f.over(id.bytes(h.idSize))
	var data []byte
	switch first := id.int(1); first >> 4 {
	case 0:
		offset, size := id.int(h.offsetWidth), id.int(h.lengthWidth)
		block, start, err := h.blockOf(offset)
		if err != nil {
			return nil, err
		}
		block.skip(offset - start)
		data = block.bytes(size)
		id.short = id.short || block.short
	case 1:
		return h.hugeObject(id)
	case 2: // so small that it is in the ID
		data = id.bytes(first&15 + 1)
	default:
		id.short = true
	}
	return data, id.check("a heap")
}

func (h *fractalHeap) hugeObject(id cursor) ([]byte, error) {
	if len(id.rest) < h.f.offsets+h.f.lengths { // the ID is a key, and not the place itself
		key := id.int(min(len(id.rest), 8))
		t, err := h.f.tree(h.hugeTree, hugeRecords)
		if err != nil {
			return nil, err
		}
		var found bool
		id, found, err = t.find(func(record cursor) int {
			record.skip(h.f.offsets + h.f.lengths)
			return cmp.Compare(record.length(), key)
		})
		if !found {
			return nil, cmp.Or(err, malformed("a heap"))
		}
	}
	c, err := h.f.at(id.address(), id.length())
	return c.rest, err
}

// blockOf returns the direct block that an offset lies in, and where that starts.
func (h *fractalHeap) blockOf(offset int) (block cursor, start int, err error) {
	prefix := 5 + h.f.offsets + h.offsetWidth
	address, size := h.root, h.first
	for rows := h.rootRows; rows > 0; {
		row := log2((offset-start)/(h.width*h.first)) + 1
		if row >= rows {
			return block, 0, malformed("a heap")
		}
		size = h.first << max(row-1, 0)
		if row > 0 {
			start += h.width * size
		}
		column := (offset - start) / size
		start += column * size
		c, err := h.f.block("FHIB", address, prefix+rows*h.width*h.f.offsets+4)
		if err != nil {
			return block, 0, err
		}
		c.skip(prefix - 4 + (row*h.width+column)*h.f.offsets)
		address, rows = c.address(), 0
		if size > h.largest {
			rows = log2(size) - log2(h.width*h.first) + 1 // fewer than before
		}
	}
	data, err := h.f.blocks.get(blockKey{address, size, "FHDB"}, func() ([]byte, int, error) {
		c, err := h.f.at(address, size)
		if err != nil {
			return nil, 0, err
		}
		if size < prefix+4 || string(c.rest[:4]) != "FHDB" {
			return nil, 0, h.f.misplaced("FHDB", address)
		}
		if field := c.rest[prefix : prefix+4]; h.checksums {
			sum := binary.LittleEndian.Uint32(field)
			if clear(field); !matches(c.rest, sum) {
				return nil, 0, h.f.corrupt(address)
			}
		}
		return c.rest, size, nil
	})
	return h.f.over(data), start, err
}
