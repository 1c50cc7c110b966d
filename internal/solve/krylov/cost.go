package krylov

import "math"

// The seconds here were fitted on two cores with AVX-512, which together reach
// 200 GFLOP/s and read 20 GB/s. Only their ratios decide anything.

// cachedEntries is the number of float64 values that the caches hold.
const cachedEntries = 1 << 21

// Cost estimates the seconds that sweep.New and [SVD] take for the top k of a
// float64 matrix in memory with so many stored entries, at the default
// tolerance. It assumes values that fall as a power of their rank; a flat
// spectrum takes up to six times as long, and a steep one half.
func Cost(rows, cols, stored, k int) float64 {
	length, width := min(rows, cols), widthInMemory(rows, cols, stored, k)
	steps := min(8+2.4*float64(k)/float64(width), math.Ceil(float64(length)/float64(width)))
	size := min(int(steps)*width, 2*k+8*width, length)
	product := productSeconds(rows, cols, stored, width)
	seconds := (steps+1)*product + steps*basisSeconds(length, size*3/4, width) + 5*ritzSeconds(size)
	if rows < cols { // the right vectors take half a product, and are made orthonormal
		seconds += productSeconds(rows, cols, stored, k)/2 + passSeconds(float64(cols)*float64(k), k, 2)
	}
	return seconds
}

func isSparse(rows, cols, stored int) bool { return float64(stored) < float64(rows)*float64(cols) }

// passSeconds is the time to multiply so many entries by a block, twice, and
// to fetch them so many times.
func passSeconds(entries float64, width, fetches int) float64 {
	seconds := 2e-11 * float64(width) * entries
	if entries >= cachedEntries {
		seconds += 3.5e-10 * float64(fetches) * entries
	}
	return seconds
}

// productSeconds is the time of a Gram product.
func productSeconds(rows, cols, stored, width int) float64 {
	sides := 1e-9 * float64(width) * (float64(rows) + float64(cols))
	if isSparse(rows, cols, stored) {
		return sides + 2.5e-10*float64(width)*float64(stored)
	}
	return sides + passSeconds(float64(stored), width, 1)
}

// basisSeconds is the time to orthogonalize a block against a basis.
func basisSeconds(length, size, width int) float64 {
	return 3e-5 + passSeconds(float64(length)*float64(size+6*width), width, 2)
}

// ritzSeconds is the time to solve a projected problem.
func ritzSeconds(size int) float64 {
	n := float64(size)
	return 5e-8*n*n + 5e-11*n*n*n
}

// stored returns the entries that a product reads, or 0 if that is not known.
func (l *lanczos) stored() int {
	if native, ok := l.a.(Operator); ok {
		return native.Stored()
	}
	return 0
}

func (l *lanczos) stepSeconds() float64 {
	return productSeconds(l.rows, l.cols, l.stored(), l.width) + basisSeconds(l.length, l.size, l.width)
}
