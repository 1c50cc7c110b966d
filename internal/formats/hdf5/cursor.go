package hdf5

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// huge is above every size, count and address, and a few of it can be added.
const huge = 1 << 60

// times multiplies sizes, up to huge.
func times(factors ...int) int {
	product := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(product, uint64(factor))
		if product = min(low, huge); high != 0 {
			product = huge
		}
	}
	return int(product)
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

func powerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }

// widthOf returns the bytes of a field that holds numbers up to n.
func widthOf(n int) int { return log2(n)/8 + 1 }

// cursor decodes little-endian fields. Past the end they are zero, and short is set.
type cursor struct {
	f     *file
	rest  []byte
	short bool
}

func (f *file) over(data []byte) cursor { return cursor{f: f, rest: data} }

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	field := c.rest[:n:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) skip(n int) { c.bytes(n) }

func (c *cursor) uint(width int) (value uint64) {
	field := c.bytes(width)
	if len(field) == 8 {
		return binary.LittleEndian.Uint64(field)
	}
	for i, b := range field {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// int returns a field, or huge if that is less.
func (c *cursor) int(width int) int { return int(min(c.uint(width), huge)) }

// optional returns a field, or nowhere if all its bits are set.
func (c *cursor) optional(width int) int {
	value := c.uint(width)
	if value == 1<<(8*width)-1 {
		return nowhere
	}
	return int(min(value, huge))
}

func (c *cursor) address() int { return c.optional(c.f.offsets) }

func (c *cursor) length() int { return c.int(c.f.lengths) }

// padded returns n bytes, and skips to a multiple of align.
func (c *cursor) padded(n, align int) []byte {
	field := c.bytes(n)
	c.skip(min(-n&(align-1), len(c.rest)))
	return field
}

// name returns text that a zero byte ends, and skips to a multiple of align.
func (c *cursor) name(align int) string {
	n := bytes.IndexByte(c.rest, 0)
	if n < 0 {
		n = len(c.rest)
	}
	return string(beforeZero(c.padded(n+1, align)))
}

func beforeZero(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

// check returns an error if the fields of a structure went past its end.
func (c *cursor) check(what string) error {
	if c.short {
		return malformed(what)
	}
	return nil
}
