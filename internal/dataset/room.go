package dataset

import "github.com/eckart-go/eckart/matrix"

// NewSparse returns an m × n matrix with room for count entries, to be appended
// row by row.
func NewSparse(m, n, count int) *matrix.CSR[float64] {
	return &matrix.CSR[float64]{Rows: m, Cols: n, Offsets: make([]int, 1, m+1), Indices: make([]int32, 0, count), Values: make([]float64, 0, count)}
}
