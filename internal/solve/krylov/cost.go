package krylov

import (
	"math"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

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
	steps := likelySteps(length, k, width)
	size := min(int(steps)*width, 2*k+8*width, length)
	product := productSeconds(rows, cols, stored, width)
	iterating := steps * (product + basisSeconds(length, size*3/4, width))
	rest := product + 5*ritzSeconds(size)
	if rows < cols { // the right vectors are made orthonormal
		rest += passSeconds(float64(cols)*float64(k), k, 2)
	}
	if !roughPays(length, stored, k, convention.Tolerance(0, matrix.Float64)) {
		if rows < cols { // and take half a product
			rest += productSeconds(rows, cols, stored, k) / 2
		}
		return iterating + rest
	}
	// Copying the data takes some products' time, and the check is one product.
	block, count := productSeconds(rows, cols, stored, sweep.Width), padded(k+1)
	copying, checking := 1.5*block, 0.55*block*float64(count/sweep.Width)
	if isSparse(rows, cols, stored) {
		copying, checking = 3*block, 0.7*block*float64(count/sweep.Width)
	}
	return copying + roughShare*iterating + checking + passSeconds(float64(length)*float64(3*count), count, 1) + rest
}

// roughShare is the time of a rough step, as a share of an exact one.
const roughShare = 0.45

// likelySteps returns the steps that values take which fall as a power of their rank.
func likelySteps(length, k, width int) float64 {
	return min(8+2.4*float64(k)/float64(width), math.Ceil(float64(length)/float64(width)))
}

// likelyProducts counts in blocks of [sweep.Width] vectors.
func (p plan) likelyProducts() int {
	return int(likelySteps(p.length, p.k, p.width)) * p.width / sweep.Width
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
	seconds := productSeconds(l.rows, l.cols, l.stored(), l.width) + basisSeconds(l.length, l.size, l.width)
	if l.rough != nil {
		seconds *= roughShare
	}
	return seconds
}
