package general

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
)

// swap exchanges the diagonal block A at row k with the block B after it, whose
// sizes are given, unless that would be unstable (Bai and Demmel, 1993). If C lies
// between them and A X - X B = C, the columns of [X; -I] span the vectors of B.
func (f form) swap(k, upper, lower int) bool {
	size := upper + lower
	var entries [16]float64
	trial, largest := dense{Rows: size, Cols: size, Stride: 4, Data: entries[:]}, 0.0
	for i := range size {
		for j, x := range f.h.Row(k + i)[k : k+size] {
			if entries[4*i+j] = x; math.Abs(x) > largest {
				largest = math.Abs(x)
			}
		}
	}
	x := sylvester(&entries, upper, lower)
	var span [2][4]float64 // the columns
	for j := range lower {
		copy(span[j][:], x[j*upper:][:upper])
		span[j][upper+j] = -1
	}
	var reflectors [2]kernel.Reflector
	for j := range lower {
		r, _ := newReflector(span[j][j], span[j][j+1], span[j][j+2])
		next := &span[1]
		sum := r.Tau * (next[0] + r.V1*next[1] + r.V2*next[2])
		reflectors[j], next[1], next[2] = r, next[1]-sum*r.V1, next[2]-sum*r.V2
		form{h: &trial}.reflect(r, j, upper+1, 0, size)
	}
	for i := lower; i < size; i++ {
		for j := range lower {
			if !(math.Abs(entries[4*i+j]) <= 10*eps*largest) {
				return false
			}
			entries[4*i+j] = 0
		}
	}
	// A real value moves as it is, however small beside its neighbours.
	if upper == 1 {
		entries[5*lower] = f.at(k, k)
	}
	if lower == 1 {
		entries[0] = f.at(k+upper, k+upper)
	}
	for j, r := range reflectors[:lower] {
		f.reflect(r, k+j, upper+1, k+size, k)
	}
	for i := range size {
		copy(f.h.Row(k + i)[k:k+size], entries[4*i:])
	}
	return true
}

// sylvester returns X, by columns, from the 4 × 4 array that holds [A C; 0 B]. It
// eliminates with complete pivoting, and raises a pivot that is only rounding.
func sylvester(t *[16]float64, upper, lower int) (x [4]float64) {
	const right = 4
	var m [4][right + 1]float64
	for j := range lower {
		for i := range upper {
			row := &m[j*upper+i]
			copy(row[j*upper:], t[4*i:][:upper])
			for l := range lower {
				row[l*upper+i] -= t[4*(upper+l)+upper+j]
			}
			row[right] = t[4*i+upper+j]
		}
	}
	n, least, unknown := upper*lower, negligible, [4]int{0, 1, 2, 3}
	for k := range n {
		row, column, largest := k, k, 0.0
		for i := k; i < n; i++ {
			for j := k; j < n; j++ {
				if size := math.Abs(m[i][unknown[j]]); size > largest {
					row, column, largest = i, j, size
				}
			}
		}
		m[k], m[row], unknown[k], unknown[column] = m[row], m[k], unknown[column], unknown[k]
		pivot := &m[k][unknown[k]]
		if least = max(least, eps*largest); largest < least {
			*pivot = least
		}
		for i := k + 1; i < n; i++ {
			factor := m[i][unknown[k]] / *pivot
			for j := range right + 1 {
				m[i][j] -= factor * m[k][j]
			}
		}
	}
	for k := n - 1; k >= 0; k-- {
		sum := m[k][right]
		for _, j := range unknown[k+1 : n] {
			sum -= m[k][j] * x[j]
		}
		x[unknown[k]] = sum / m[k][unknown[k]]
	}
	return x
}
