package linear

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// sparseWeights applies the map without filling in a sparse row: the scores
// are x W - mean W. That cancels where a column's mean is far above its spread,
// so the few columns with large means are centred first.
type sparseWeights struct {
	light        *matrix.Dense[float64] // columns × k, with zeros for the heavy columns
	offset       []float64              // -mean·light
	heavy        []int
	heavyMean    []float64
	heavyWeights *matrix.Dense[float64]
}

func (m *Map) foldSparse() *sparseWeights {
	w := &sparseWeights{light: m.double().rows.Transpose(), offset: make([]float64, m.Components.Rows)}
	w.heavy = heavyColumns(m.Mean, m.Scale)
	w.heavyWeights = matrix.NewDense[float64](len(w.heavy), w.light.Cols, nil)
	for h, j := range w.heavy {
		w.heavyMean = append(w.heavyMean, m.Mean[j])
		copy(w.heavyWeights.Row(h), w.light.Row(j))
		clear(w.light.Row(j))
	}
	blas.Gemv(blas.T, -1, w.light, m.Mean, 0, w.offset)
	return w
}

// heavyColumns returns the columns whose scaled means could cost a score more
// than three digits beside a spread of 1.
func heavyColumns(mean, scale []float64) (columns []int) {
	for j := range mean {
		if math.Abs(mean[j]) > 1e3*scale[j] {
			columns = append(columns, j)
		}
	}
	return columns
}

func (w *sparseWeights) multiply(z *matrix.Dense[float64], x matrix.Matrix) {
	sweep.Multiply(1, z, x, w.light)
	for i := range z.Rows {
		blas.Axpy(1, w.offset, z.Row(i))
		for h, j := range w.heavy {
			blas.Axpy(x.At(i, j)-w.heavyMean[h], w.heavyWeights.Row(h), z.Row(i))
		}
	}
}
