package hdf5

import (
	"encoding/binary"
	"math/bits"
)

// sealed reports whether a block ends with the checksum of the rest of it.
func sealed(block []byte) bool {
	n := len(block) - 4
	return n >= 0 && matches(block[:n], binary.LittleEndian.Uint32(block[n:]))
}

// matches is a variable so that fuzzing can reach what lies behind a checksum.
var matches = func(data []byte, sum uint32) bool { return lookup3(data) == sum }

// lookup3 is Bob Jenkins's hash of that name, with an initial value of 0.
func lookup3(data []byte) uint32 {
	start := 0xdeadbeef + uint32(len(data))
	v := [3]uint32{start, start, start}
	for len(data) > 0 {
		var words [12]byte
		data = data[copy(words[:], data):]
		for i := range v {
			v[i] += binary.LittleEndian.Uint32(words[4*i:])
		}
		if len(data) > 0 {
			for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
				x, y, z := &v[i%3], &v[(i+1)%3], &v[(i+2)%3]
				*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
				*z += *y
			}
			continue
		}
		for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
			x, y := &v[(i+2)%3], v[(i+1)%3]
			*x = (*x ^ y) - bits.RotateLeft32(y, turn)
		}
	}
	return v[2]
}

// fletcher32 reports whether sum is Fletcher's checksum of big-endian words. Its
// halves are sums modulo 65,535, in which zero has two forms.
func fletcher32(data []byte, sum uint32) bool {
	const modulus = 1<<16 - 1
	var low, high uint64
	for len(data) > 0 {
		part := data[:min(len(data), 1<<20)] // so that the sums do not overflow
		data = data[len(part):]
		for ; len(part) >= 8; part = part[8:] {
			words := binary.BigEndian.Uint64(part)
			a, b, c, d := words>>48, words>>32&modulus, words>>16&modulus, words&modulus
			high += 4*(low+a) + 3*b + 2*c + d
			low += a + b + c + d
		}
		for len(part) > 0 {
			var word [2]byte
			part = part[copy(word[:], part):]
			low += uint64(binary.BigEndian.Uint16(word[:]))
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	return low == uint64(sum&modulus)%modulus && high == uint64(sum>>16)%modulus
}
