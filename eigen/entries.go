package eigen

import (
	"iter"

	"github.com/eckart-go/eckart/matrix"
)

// nonzeros yields the columns and values of the entries of row i that are not zero.
func nonzeros(a matrix.Matrix, i int) iter.Seq2[int, float64] {
	switch a := a.(type) {
	case *matrix.CSR[float64]:
		return storedNonzeros(a, i)
	case *matrix.CSR[float32]:
		return storedNonzeros(a, i)
	}
	return func(yield func(int, float64) bool) {
		_, n := a.Dims()
		for j := range n {
			if x := a.At(i, j); x != 0 && !yield(j, x) {
				return
			}
		}
	}
}

func storedNonzeros[T matrix.Float](a *matrix.CSR[T], i int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		columns, values := a.Row(i)
		for t, x := range values {
			if x != 0 && !yield(int(columns[t]), float64(x)) {
				return
			}
		}
	}
}

func nonnegative(a matrix.Matrix) bool {
	n, _ := a.Dims()
	for i := range n {
		for _, x := range nonzeros(a, i) {
			if x < 0 {
				return false
			}
		}
	}
	return true
}
