package dense

import "github.com/eckart-go/eckart/internal/solve/dense/householder"

// EigenMemory returns the peak bytes of Eigen for k vectors of an n × n
// matrix, the matrix included.
func EigenMemory(n, k int) float64 {
	return 8 * (float64(n)*float64(n) + copyOf(n, n) + padded(k, n) + workspace(n, k) + householder.NewPlan(0).TileEntries(n))
}

// SVDMemory returns the peak bytes of SVD for k vectors of an m × n matrix,
// the matrix included.
func SVDMemory(m, n, k int, opts SVDOptions) float64 {
	entries, transposed := float64(m)*float64(n), m < n
	if transposed {
		m, n, opts.Left, opts.Right = n, m, opts.Right, opts.Left
	}
	left, reduced := k, m
	switch {
	case opts.Full:
		k, left = n, m
	case !opts.Left && !opts.Right:
		k = 0
	}
	switch {
	case qrFirst(m, n) && opts.Left: // the reflectors, the pieces' triangles, and U before Q is applied
		reduced = n
		entries += 1.15*padded(m, n) + padded(n, n) + padded(k, n) + padded(k, m)/15
		entries += min(float64(left), 400) * min(float64(m), 2048) // the matrix products' panels
	case qrFirst(m, n):
		reduced = n
		entries += padded(n, n) + min(padded(m, n)/15, 64*padded(n, n)) + padded(n, min(m, 1<<12))
	case transposed:
		entries += padded(m, n)
	default:
		entries += copyOf(m, n)
	}
	if opts.Left {
		entries += padded(n, reduced) + padded(left, m)
	}
	if opts.Right {
		entries += padded(k, n)
	}
	return 8 * (entries + workspace(reduced, k))
}

func padded(rows, cols int) float64 { return (float64(rows) + 7) * (float64(cols) + 7) }

// copyOf returns the entries of the copy that is made of a matrix with ragged edges.
func copyOf(rows, cols int) float64 {
	if rows%8 == 0 && cols%8 == 0 {
		return 0
	}
	return padded(rows, cols)
}

// workspace returns the entries that k vectors of length n need beside their
// own: the tree and the bands, and the halves' vectors or the coordinates.
func workspace(n, k int) float64 {
	size := float64(n)
	return size * (min(size+64, 600) + min(2*float64(k), size))
}
