package columns

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Largest returns the indices of the n entries of largest size, in order.
func Largest(values []float64, n int) []int {
	var top []int
	for j, v := range values {
		if n > 0 && len(top) == n && math.Abs(v) <= math.Abs(values[top[n-1]]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, math.Abs(v), func(kept int, size float64) int {
			return cmp.Or(cmp.Compare(size, math.Abs(values[kept])), -1)
		})
		if at < n {
			top = slices.Insert(top, at, j)[:min(n, len(top)+1)]
		}
	}
	return top
}

// CompareNaturally orders runs of digits by their value, so that part-2 comes before part-10.
func CompareNaturally(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if restA == a || restB == b {
			x, y, restA, restB = a[:1], b[:1], a[1:], b[1:]
		}
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
