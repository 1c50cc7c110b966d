//go:build !purego

package kernel

import "math"

func vectorPairs(dst []float64, text []byte, sep, point byte) (count, next int) {
	if len(dst) < 2 || len(text) < window {
		return 0, 0
	}
	shapesOnce.Do(fillShapes)
	return pairsNEON(&dst[0], len(dst)/2, &text[0], len(text), uint64(sep), uint64(point), &shapes[0][0][0].order[0])
}

func vectorDecimals(dst []Decimal, text []byte, sep, point byte) int {
	if len(dst) == 0 || len(text) < window {
		return 0
	}
	return decimalsNEON(&dst[0].Mantissa, len(dst), &text[0], min(len(text), math.MaxInt32), uint64(sep), uint64(point))
}
