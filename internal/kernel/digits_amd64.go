//go:build !purego

package kernel

import (
	"math"
	"sync"
)

func vectorPairs(dst []float64, text []byte, sep, point byte) (count, next int) {
	if len(dst) < 2 || len(text) < window {
		return 0, 0
	}
	shapesOnce.Do(fillShapes)
	return pairsAVX2(&dst[0], len(dst)/2, &text[0], len(text), uint64(sep), uint64(point), &shapes[0][0][0].order[0])
}

// edge is 32 bytes of ones and 32 of zeros. A load that starts n bytes before
// the middle gives a mask of n bytes.
var edge = [window / 8]int64{-1, -1, -1, -1}

func vectorDecimals(dst []Decimal, text []byte, sep, point byte) int {
	if len(dst) == 0 || len(text) < window {
		return 0
	}
	return decimalsAVX2(&dst[0].Mantissa, len(dst), &text[0], min(len(text), math.MaxInt32), uint64(sep), uint64(point), &edge[len(edge)/2])
}

// shape says how to read every field with the same sign, length and place of
// the point. It is padded to 32 bytes.
type shape struct {
	order   [16]byte // a byte shuffle that moves the digits to the right and zeroes the rest
	divisor float64
	_       float64
}

// shapes is indexed by the place of the point, the sign and the length. It is
// filled on first use, since most programs read no text.
var (
	shapes     [longest + 1][2][longest + 1]shape
	shapesOnce sync.Once
)

func fillShapes() {
	const zero = 0x80
	for length := range longest + 1 {
		for point := range length + 1 {
			for sign := range 2 {
				s := &shapes[point][sign][length]
				s.divisor = divisors[sign][max(0, length-point-1)]
				free := len(s.order)
				for i := length - 1; i >= sign; i-- {
					if i != point {
						free--
						s.order[free] = byte(i)
					}
				}
				if free == len(s.order) {
					// With no digits, the byte after the field is taken for one, and fails.
					free--
					s.order[free] = byte(length)
				}
				for i := range free {
					s.order[i] = zero
				}
			}
		}
	}
}
