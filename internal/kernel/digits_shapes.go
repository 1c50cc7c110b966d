//go:build !purego && (amd64 || arm64)

package kernel

import "sync"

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
