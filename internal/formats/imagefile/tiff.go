package imagefile

import (
	"encoding/binary"
	"errors"
	"image"
)

// directory is one list of tags in a TIFF structure (TIFF 6.0, section 2). One that
// is absent or cut off has no tags.
type directory struct {
	tiff    []byte
	order   binary.ByteOrder
	entries []byte
	link    int64 // the place of the next one's offset
}

const entrySize = 12

func firstDirectory(tiff []byte) directory {
	d := directory{tiff: tiff, order: binary.BigEndian, link: 4}
	if len(tiff) > 0 && tiff[0] == 'I' {
		d.order = binary.LittleEndian
	}
	return d.next()
}

func (d directory) next() directory {
	link := piece(d.tiff, d.link, 4)
	if len(link) < 4 {
		return directory{}
	}
	start := int64(d.order.Uint32(link))
	count := piece(d.tiff, start, 2)
	if start == 0 || len(count) < 2 {
		return directory{}
	}
	size := entrySize * int64(d.order.Uint16(count))
	d.entries, d.link = piece(d.tiff, start+2, size), start+2+size
	return d
}

// number returns the value of a tag that holds one whole number.
func (d directory) number(tag uint16, absent int) int {
	const long = 4
	for entries := d.entries; len(entries) >= entrySize; entries = entries[entrySize:] {
		switch {
		case d.order.Uint16(entries) != tag:
		case d.order.Uint16(entries[2:]) == long:
			return int(d.order.Uint32(entries[8:]))
		default:
			return int(d.order.Uint16(entries[8:]))
		}
	}
	return absent
}

var errStack = errors.New("it is a stack of pictures, and all but the first would be lost; save each as a file of its own")

// isStack reports whether a TIFF has a second picture. A preview or a mask is none.
func isStack(file []byte) bool {
	const subfile, width, height = 254, 256, 257
	const reduced, mask = 1, 4
	const mostLooked = 32 // a damaged chain may never end
	first := firstDirectory(file)
	for d, n := first.next(), 0; d.entries != nil && n < mostLooked; d, n = d.next(), n+1 {
		// Many writers do not mark their previews.
		small := 2*d.number(width, 0) <= first.number(width, 0)+1 && 2*d.number(height, 0) <= first.number(height, 0)+1
		if d.number(subfile, 0)&(reduced|mask) == 0 && !small {
			return true
		}
	}
	return false
}

// correctFax inverts a Group 3 or 4 TIFF with BlackIsZero. The code's "white" runs
// stand for zero bits, which are black there, but the decoder makes them white.
func correctFax(img image.Image, file []byte) {
	const compression, photometric, blackIsZero = 259, 262, 1
	grey, ok := img.(*image.Gray)
	tags := firstDirectory(file)
	if scheme := tags.number(compression, 1); ok && (scheme == 3 || scheme == 4) && tags.number(photometric, 0) == blackIsZero {
		for i, v := range grey.Pix {
			grey.Pix[i] = ^v
		}
	}
}
