package sweep

import (
	"context"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Multiply sets dst = a x for a valid a. Shapes that do not agree are a fault
// of the caller, and panic. For a sparse a and at least Width columns of x it
// copies nothing, so a single row is cheap.
func Multiply(threads int, dst *matrix.Dense[float64], a matrix.Matrix, x *matrix.Dense[float64]) {
	s, sparse := kernel.SparseOf(a)
	if !sparse || x.Cols < Width || dst.Rows != s.Rows || dst.Cols != x.Cols {
		if err := inMemory(matrix.Block{Values: a}, Options{Threads: threads}).Mul(context.Background(), dst, x); err != nil {
			panic(err)
		}
		return
	}
	var start [Width]float64
	inRuns(threads, s.Rows, 1+s.Stored()/max(s.Rows, 1), func(from, to int) {
		for g := 0; g < x.Cols; g += Width {
			first := min(g, x.Cols-Width) // the last panel overlaps the one before
			kernel.Active.Skinny.Gather(dst.Slice(from, to, first, first+Width), s.Slice(from, to), x.Slice(0, x.Rows, first, first+Width), &start)
		}
	})
}
