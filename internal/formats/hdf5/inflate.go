package hdf5

import "encoding/binary"

// inflater undoes zlib (RFC 1950 and 1951). A chunk and its size are known whole, so
// it needs no window and no state between symbols, which makes it about twice as
// fast as a reader of streams.
type inflater struct {
	symbols, distances huffman
	bitReader
}

// bitReader holds the next bits of src, the first in the lowest place. Beyond the
// end they are zero.
type bitReader struct {
	src  []byte
	at   int
	bits uint64
	held uint
}

// refill leaves at least 56 bits held, which are enough for a whole match.
func (r *bitReader) refill() {
	r.bits |= wordOrRest(r.src, r.at) << (r.held & 63)
	r.at += int(63-r.held) >> 3
	r.held |= 56
}

func wordOrRest(src []byte, at int) (rest uint64) {
	if at+8 <= len(src) {
		return word(src, at)
	}
	for i := len(src) - 1; i >= at; i-- {
		rest = rest<<8 | uint64(src[i])
	}
	return rest
}

func (r *bitReader) take(n uint) int {
	r.refill()
	value := r.bits & (1<<n - 1)
	r.bits, r.held = r.bits>>n, r.held-n
	return int(value)
}

// wholeBytes returns the n bytes after the one that is begun, or nil if src lacks them.
func (r *bitReader) wholeBytes(n int) []byte {
	from := r.at - int(r.held>>3)
	r.at, r.bits, r.held = from+n, 0, 0
	if r.at > len(r.src) {
		return nil
	}
	return r.src[from:r.at]
}

// zlib fills dst with what src unpacks to.
func (z *inflater) zlib(dst, src []byte) error {
	const deflate, dictionary = 8, 0x20
	z.bitReader = bitReader{src: src}
	head := z.wholeBytes(2)
	if head == nil || head[0]&15 != deflate || head[1]&dictionary != 0 || binary.BigEndian.Uint16(head)%31 != 0 {
		return errChunk
	}
	out := 0
	for last := false; !last; {
		last = z.take(1) == 1
		switch kind := z.take(2); {
		case kind == 0:
			out = z.storedBlock(dst, out)
		case kind == 1 && z.fixedCodes(), kind == 2 && z.readCodes():
			out = z.codedBlock(dst, out)
		default:
			out = failed
		}
		if out == failed {
			return errChunk
		}
	}
	switch sum := z.wholeBytes(4); {
	case sum == nil || out != len(dst):
		return errChunk
	case binary.BigEndian.Uint32(sum) != adler32(dst):
		return errChecksum
	}
	return nil
}

// failed is what a block returns in place of the end of its output.
const failed = -1

func (z *inflater) storedBlock(dst []byte, out int) int {
	head := z.wholeBytes(4)
	if head == nil {
		return failed
	}
	n := binary.LittleEndian.Uint16(head)
	if n != ^binary.LittleEndian.Uint16(head[2:]) || copy(dst[out:], z.wholeBytes(int(n))) != int(n) {
		return failed
	}
	return out + int(n)
}

func (z *inflater) fixedCodes() bool {
	var lengths [allSymbols + allDistances]uint8
	for i := range lengths {
		switch {
		case i >= allSymbols:
			lengths[i] = 5
		case i >= 144 && i < 256:
			lengths[i] = 9
		case i >= 256 && i < 280:
			lengths[i] = 7
		default:
			lengths[i] = 8
		}
	}
	return z.buildCodes(lengths[:], allSymbols)
}

func (z *inflater) buildCodes(lengths []uint8, symbols int) bool {
	return z.symbols.build(lengths[:symbols], symbolMeanings[:], symbolBits) && z.distances.build(lengths[symbols:], distanceMeanings[:], distanceBits)
}

// readCodes reads the lengths of a block's codes, which are themselves coded.
func (z *inflater) readCodes() bool {
	const longest = 7
	symbols, distances, given := z.take(5)+257, z.take(5)+1, z.take(4)+4
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var ofLengths [len(order)]uint8
	for _, i := range order[:given] {
		ofLengths[i] = uint8(z.take(3))
	}
	if !z.distances.build(ofLengths[:], symbolMeanings[:], longest) {
		return false
	}
	lengths := make([]uint8, 0, allSymbols+allDistances)
	for len(lengths) < symbols+distances {
		z.refill()
		e := z.distances[z.bits&(1<<longest-1)]
		z.take(e.width())
		length, n := uint8(e.value()), 1
		switch {
		case e&literalEntry == 0 || length == 16 && len(lengths) == 0:
			return false
		case length == 16:
			length, n = lengths[len(lengths)-1], 3+z.take(2)
		case length == 17:
			length, n = 0, 3+z.take(3)
		case length == 18:
			length, n = 0, 11+z.take(7)
		}
		if len(lengths)+n > symbols+distances {
			return false
		}
		for range n {
			lengths = append(lengths, length)
		}
	}
	return z.buildCodes(lengths, symbols)
}

// codedBlock keeps the reader's fields in variables, so that they stay in registers.
func (z *inflater) codedBlock(dst []byte, out int) int {
	next, held := z.bits, z.held
	for {
		next |= wordOrRest(z.src, z.at) << (held & 63)
		z.at += int(63-held) >> 3
		held |= 56
		e := z.symbols[next&(1<<symbolBits-1)]
		if e&tableEntry != 0 {
			e = z.symbols.below(e, next>>symbolBits)
		}
		if e&literalEntry != 0 {
			for {
				if uint(out) >= uint(len(dst)) {
					return failed
				}
				dst[out] = byte(e.value())
				out, next, held = out+1, next>>e.width(), held-e.width()
				if e = z.symbols[next&(1<<symbolBits-1)]; e&literalEntry == 0 || held < symbolBits {
					break
				}
			}
			continue
		}
		n := e.plusExtra(next)
		next, held = next>>e.width(), held-e.width()
		if e&numberEntry == 0 {
			if z.bits, z.held = next, held; e == 0 {
				return failed
			}
			return out
		}
		if e = z.distances[next&(1<<distanceBits-1)]; e&tableEntry != 0 {
			e = z.distances.below(e, next>>distanceBits)
		}
		distance := e.plusExtra(next)
		next, held = next>>e.width(), held-e.width()
		from, end := out-distance, out+n
		switch {
		case e == 0 || from < 0 || end > len(dst):
			return failed
		case end+16 > len(dst): // no room to write beyond the match
			for ; out < end; from, out = from+1, out+1 {
				dst[out] = dst[from]
			}
		case distance >= 16:
			for ; out < end; from, out = from+16, out+16 {
				*(*[16]byte)(dst[out : out+16 : out+16]) = [16]byte(dst[from : from+16 : from+16])
			}
		case distance >= 8:
			for ; out < end; from, out = from+8, out+8 {
				putWord(dst, out, word(dst, from))
			}
		default:
			p := &periods[distance&7]
			for pattern := word(dst, from) & p.mask * p.copies; out < end; out += p.step {
				putWord(dst, out, pattern)
			}
		}
		out = end
	}
}

// periods fill a word with copies of its first few bytes, of which step are whole periods.
var periods = func() (all [8]struct {
	mask, copies uint64
	step         int
},
) {
	for n := 1; n < 8; n++ {
		all[n].mask, all[n].step = 1<<(8*n)-1, 8-8%n
		for at := 0; at < 8; at += n {
			all[n].copies |= 1 << (8 * at)
		}
	}
	return all
}()
