package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// Shape describes the operands of a [Strip]. Distances are in elements.
type Shape struct {
	M, N, K       int // c is M × N, and K is the inner dimension; all at least 1
	ARow, AStep   int // a(i, p) is a[i·ARow + p·AStep]
	BStep, BPanel int // b(p, j) is b[j/Cols·BPanel + p·BStep + j%Cols]
	CRow          int // c(i, j) is c[i·CRow + j]

	// The kernel may prefetch for its next call, one address for each p. It takes
	// Rows addresses, AheadStep apart from a[Ahead], and then moves them all on
	// by AheadBytes. They need not be valid, but should be: to prefetch an
	// unmapped page walks the page tables every time, at the cost of many steps.
	Ahead, AheadStep, AheadBytes int
}

// StopPrefetch is for the calls that have nothing ahead of them.
func (s *Shape) StopPrefetch() { s.Ahead, s.AheadStep, s.AheadBytes = 0, 0, 0 }

// AheadBytes returns the [Shape.AheadBytes] with which a strip of n columns
// just gets through Rows runs of k elements.
func AheadBytes[F matrix.Float](t Tile, k, n int) int {
	run, rounds := k*int(unsafe.Sizeof(F(0)))+cacheLine, (k+t.Rows-1)/t.Rows*((n+t.Cols-1)/t.Cols)
	return (run + rounds - 1) / rounds
}

// Strip sets c = alpha a b + beta c for at most [Tile.Rows] rows, and does not
// read c if beta is 0. The rows of b must be readable to a whole number of
// vectors. Every entry is summed in the order of p, wherever it lies in the
// strip, so a result does not depend on how c is cut up.
type Strip[F, C matrix.Float] func(s Shape, alpha C, a, b []F, beta C, c []C)

// Tile gives the sizes that the products work in.
type Tile struct {
	Rows, Cols int // of the tile of c that is held in registers
	Lanes      int // the elements in a vector
	Depth      int // the usual inner dimension of one call
	Block      int // the packed elements that stay in the second-level cache
}

// Products holds the kernels of the matrix products for one type. The assembly
// checks no bounds; packages blas and moments do.
//
// An operand is packed into panels. A panel holds [Tile.Cols] columns, row
// after row, and the last one is padded with zeros to whole vectors. The tile's
// height divides its width, so a panel can serve as either operand.
type Products[F matrix.Float] struct {
	Tile
	Multiply Strip[F, F]

	pack func(k, n int, src []F, stride int, dst []F, panel int)
	// centre does the work of [PackCentred], so only float64 needs it.
	centre func(k, n int, src []F, stride int, dst []F, panel int, shift, scale []F)
	tally  func(k, n int, src []F, stride int, weights, origin, sum, squares, varies []float64)
	// mix does the work of [Mix] for k pairs of rows and whole vectors. It may be nil.
	mix func(k, n int, src []F, stride int, dst []float32, panel int, shift, scale, turns []float64)
	// transpose turns turned rows of k elements, k a multiple of 4, into
	// columns of dst, whose rows are width apart.
	transpose func(k int, src []F, stride int, dst []F, width int)
	turned    int

	dot   func(x, y []F) F
	dot4  func(a []F, stride int, x []F) (s0, s1, s2, s3 F)
	axpy  func(alpha F, x, y []F)
	axpy4 func(s0, s1, s2, s3 F, a []F, stride int, y []F)
	scale func(alpha F, x []F)
	// axpyEach takes a multiple of 8 elements.
	axpyEach func(alpha float64, x []F, factors, y []float64)
}

// For returns a table's products for F.
func For[F matrix.Float](t *Table) *Products[F] {
	if unsafe.Sizeof(F(0)) == 8 {
		return (*Products[F])(unsafe.Pointer(&t.Float64))
	}
	return (*Products[F])(unsafe.Pointer(&t.Float32))
}
