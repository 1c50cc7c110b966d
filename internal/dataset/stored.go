package dataset

import (
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// StoredRow widens the entries that m stores in row i into space, which it
// grows as needed. The indices are m's own, and nil for a dense row.
func StoredRow(space []float64, m matrix.Matrix, i int) (indices []int32, values []float64) {
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		indices, stored := m.Row(i)
		return indices, append(space[:0], stored...)
	case *matrix.CSR[float32]:
		indices, stored := m.Row(i)
		values = space[:0]
		for _, v := range stored {
			values = append(values, float64(v))
		}
		return indices, values
	}
	_, cols := m.Dims()
	values = slices.Grow(space[:0], cols)[:cols]
	m.CopyRow(values, i)
	return nil, values
}

// Lengths returns the Euclidean length of each row of m.
func Lengths(threads int, m matrix.Matrix) []float64 {
	n, _ := m.Dims()
	lengths, step := make([]float64, n), SegmentRows(Stored(m)/max(n, 1))
	spaces := make([][]float64, par.Threads(threads))
	par.Do(threads, (n+step-1)/step, func(worker, task int) {
		space := spaces[worker]
		for i := task * step; i < min((task+1)*step, n); i++ {
			_, space = StoredRow(space, m, i)
			lengths[i] = blas.Norm(space)
		}
		spaces[worker] = space
	})
	return lengths
}
