package hdf5

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// The filters that can be undone.
const (
	gzipFilter     = 1
	shuffleFilter  = 2
	fletcherFilter = 3
	lzfFilter      = 32000
)

// otherFilters names the commonest of The HDF Group's registered filters.
var otherFilters = map[int]string{
	4: "szip", 5: "n-bit", 6: "scale-offset", 305: "LZO", 307: "bzip2", 32001: "Blosc", 32004: "LZ4",
	32008: "bitshuffle", 32013: "ZFP", 32015: "Zstandard", 32017: "SZ", 32024: "SZ3", 32026: "Blosc2",
}

type filter struct {
	id    int
	width int // of the values that were shuffled
}

// pipeline is the filters in the order in which they were applied.
type pipeline []filter

func (s *storage) parseFilters(m message) error {
	c, err := s.f.content(m)
	if err != nil {
		return err
	}
	version, n := c.int(1), c.int(1)
	if version == 1 {
		c.skip(6)
	}
	compressors := 0
	for range n {
		id, nameSize := c.int(2), 0
		if version == 1 || id >= 256 {
			nameSize = c.int(2)
		}
		c.skip(2)
		count := c.int(2)
		c.skip(nameSize)
		if version == 1 {
			count += count % 2
		}
		settings := s.f.over(c.bytes(4 * count))
		s.filters = append(s.filters, filter{id, settings.int(4)})
		switch id {
		case gzipFilter, lzfFilter:
			if compressors++; compressors > 1 {
				s.refusal = unsupported("data that is compressed twice")
			}
		case shuffleFilter, fletcherFilter:
		default:
			name, known := otherFilters[id]
			if !known {
				name = fmt.Sprint("number ", id)
			}
			s.refusal = fmt.Errorf("the filter %s is not supported; write the file again with gzip, LZF or no compression, as h5repack -f GZIP=4 OLD NEW does", name)
		}
	}
	c.short = c.short || n > 32
	return c.check("its list of filters")
}

// bestRatio is the most bytes that one compressed byte can stand for.
const bestRatio = 1032

// unpack fills dst, which is a whole chunk, by undoing the filters on src.
func (w *worker) unpack(dst, src []byte, filters pipeline, skipped uint32) error {
	// The last filter that moves bytes writes to dst, unless a checksum goes with them.
	size, last := len(dst), -1
	for i, f := range slices.Backward(filters) {
		switch {
		case skipped>>i&1 != 0:
		case f.id == fletcherFilter:
			size += 4
			last = -1
		default:
			last = i
		}
	}
	spare := 0
	for i, f := range slices.Backward(filters) {
		if skipped>>i&1 != 0 {
			continue
		}
		if f.id == fletcherFilter {
			n := len(src) - 4
			if n < 0 || !fletcher32(src[:n], binary.LittleEndian.Uint32(src[n:])) {
				return errChecksum
			}
			src, size = src[:n], size-4
			continue
		}
		n := size
		if f.id == shuffleFilter {
			n = len(src)
		}
		out := dst
		if i != last || n != len(dst) {
			out, spare = grow(&w.stages[spare], n), 1-spare
		}
		var err error
		switch f.id {
		case shuffleFilter:
			unshuffle(out, src, f.width)
		case lzfFilter:
			err = unLZF(out, src)
		default:
			err = w.inflater.zlib(out, src)
		}
		if err != nil {
			return err
		}
		src = out
	}
	if len(src) != len(dst) {
		return errChunk
	}
	if &src[0] != &dst[0] {
		copy(dst, src)
	}
	return nil
}

var (
	errChecksum = damaged("a chunk fails its checksum")
	errChunk    = damaged("a chunk does not unpack to its size")
)

// unLZF undoes LZF, which is a row of literal runs and matches. A first byte below
// 32 counts literals; any other holds 3 bits of a length and 5 of a distance.
func unLZF(dst, src []byte) error {
	const wide = 32 // what one move copies, where there is room
	in, out := 0, 0
	for in+1 < len(src) {
		control := int(src[in])
		in++
		if control < 32 {
			n := control + 1
			switch {
			case in+wide <= len(src) && out+wide <= len(dst):
				*(*[16]byte)(dst[out:]) = [16]byte(src[in:])
				*(*[16]byte)(dst[out+16:]) = [16]byte(src[in+16:])
			case in+n <= len(src) && out+n <= len(dst):
				copy(dst[out:], src[in:in+n])
			default:
				return errChunk
			}
			in, out = in+n, out+n
			continue
		}
		n := control>>5 + 2
		if n == 9 {
			n += int(src[in])
			if in++; in == len(src) {
				return errChunk
			}
		}
		distance := control&31<<8 + int(src[in]) + 1
		in++
		switch {
		case distance > out || out+n > len(dst):
			return errChunk
		case n <= 16 && n <= distance && out+16 <= len(dst):
			*(*[16]byte)(dst[out:]) = [16]byte(dst[out-distance:])
		default:
			repeat(dst[out-distance:out+n], distance)
		}
		out += n
	}
	if in != len(src) || out != len(dst) {
		return errChunk
	}
	return nil
}

// repeat fills data with copies of its first n bytes.
func repeat(data []byte, n int) {
	for n < len(data) {
		n += copy(data[n:], data[:n])
	}
}
