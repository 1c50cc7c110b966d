package dataset

import (
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestSparseRowsAreReordered(t *testing.T) {
	m := &matrix.CSR[float32]{Rows: 2, Cols: 3, Offsets: []int{0, 3, 4}, Indices: []int32{0, 1, 2, 1}, Values: []float32{1, 2, 3, 4}}
	got := NewPicker(matrix.Schema{Cols: 2, Sparse: true, Element: matrix.Float32}, []int{2, 0}, 3, nil).Pick(m, nil)
	if got.Validate() != nil || got.At(0, 0) != 3 || got.At(0, 1) != 1 || got.At(1, 0) != 0 || got.At(1, 1) != 0 {
		t.Fatalf("got %+v", got)
	}
}
