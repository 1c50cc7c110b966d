package linear

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestSingleScoresKeepWhatFloat32CannotHoldOfTheMean(t *testing.T) {
	const mean = 1e7 + 0.3
	m := New(Spec{Input: matrix.Contract{Cols: 1}, Mean: []float64{mean}, Scale: []float64{1}, Components: matrix.NewDense(1, 1, []float64{1})})
	x, one := matrix.NewDense(1, 1, []float32{1e7 + 1}), make([]float32, 1)
	all, err := m.Transform32(t.Context(), 1, x, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := m.Row32(one, x.Data); err != nil || one[0] != all.Data[0] || math.Abs(float64(one[0])-0.7) > 0x1p-23 {
		t.Errorf("the scores are %v and %v, with error %v; want 0.7", one, all.Data, err)
	}
}
