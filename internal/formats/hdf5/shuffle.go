package hdf5

import "encoding/binary"

// unshuffle joins values of width bytes, of which src has all the first bytes, then
// all the second, and so on. Bytes beyond the last whole value were left in place.
func unshuffle(dst, src []byte, width int) {
	width = max(width, 1)
	n, done := len(src)/width, 0
	switch width {
	case 1:
		done = copy(dst, src)
	case 4:
		done = unshuffle4(dst, src, n)
	case 8:
		done = unshuffle8(dst, src, n)
	}
	for plane := 0; plane < width && done < n; plane++ {
		for i, b := range src[plane*n+done : (plane+1)*n] {
			dst[(done+i)*width+plane] = b
		}
	}
	copy(dst[n*width:], src[n*width:])
}

// Masks of the lower half of every 16, 32 and 64 bits.
const (
	evenBytes = 0x00ff00ff00ff00ff
	evenPairs = 0x0000ffff0000ffff
	lowerHalf = 0x00000000ffffffff
)

// exchange swaps the odd fields of a with the even fields of b: one step in
// transposing a square of bytes whose rows are words.
func exchange(a, b uint64, bits uint, even uint64) (uint64, uint64) {
	differ := (a>>bits ^ b) & even
	return a ^ differ<<bits, b ^ differ
}

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8 : at+8]) }

func putWord(data []byte, at int, value uint64) {
	binary.LittleEndian.PutUint64(data[at:at+8:at+8], value)
}

// unshuffle4 joins eight values at a time, and returns how many it joined.
func unshuffle4(dst, src []byte, n int) (i int) {
	for ; i+8 <= n; i += 8 {
		a, b := exchange(word(src, i), word(src, n+i), 8, evenBytes)
		c, d := exchange(word(src, 2*n+i), word(src, 3*n+i), 8, evenBytes)
		a, c = exchange(a, c, 16, evenPairs)
		b, d = exchange(b, d, 16, evenPairs)
		a, b = exchange(a, b, 32, lowerHalf)
		c, d = exchange(c, d, 32, lowerHalf)
		out := dst[4*i : 4*i+32 : 4*i+32]
		putWord(out, 0, a)
		putWord(out, 8, c)
		putWord(out, 16, b)
		putWord(out, 24, d)
	}
	return i
}

func unshuffle8(dst, src []byte, n int) (i int) {
	for ; i+8 <= n; i += 8 {
		a, b := exchange(word(src, i), word(src, n+i), 8, evenBytes)
		c, d := exchange(word(src, 2*n+i), word(src, 3*n+i), 8, evenBytes)
		a, c = exchange(a, c, 16, evenPairs)
		b, d = exchange(b, d, 16, evenPairs)
		e, f := exchange(word(src, 4*n+i), word(src, 5*n+i), 8, evenBytes)
		g, h := exchange(word(src, 6*n+i), word(src, 7*n+i), 8, evenBytes)
		e, g = exchange(e, g, 16, evenPairs)
		f, h = exchange(f, h, 16, evenPairs)
		out := dst[8*i : 8*i+64 : 8*i+64]
		putHalves(out, 0, a, e)
		putHalves(out, 8, b, f)
		putHalves(out, 16, c, g)
		putHalves(out, 24, d, h)
	}
	return i
}

func putHalves(out []byte, at int, a, b uint64) {
	a, b = exchange(a, b, 32, lowerHalf)
	binary.LittleEndian.PutUint64(out[at:], a)
	binary.LittleEndian.PutUint64(out[at+32:], b)
}
