//go:build !purego

package kernel

import "math"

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
