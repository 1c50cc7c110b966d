package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Squares returns the squared length of each row of x as the components see it:
// preprocessed, centred and scaled. It is NaN where the scores are. Sparse rows stay sparse.
func (m *Map) Squares(ctx context.Context, threads int, x matrix.Matrix, fill Fill) ([]float64, error) {
	rows, _ := x.Dims()
	squares, cols := make([]float64, rows), m.Components.Cols
	return squares, m.eachSegment(ctx, threads, x, m.step(x), func(from, to int, s *space) error {
		changed, dropped, err := m.prepare(x, from, to, s)
		if err != nil {
			return err
		}
		var zero zeroRow
		if dataset.SchemaOf(changed).Sparse {
			zero = m.zeroRow()
		}
		var indices []int32
		var values []float64
		for i := range to - from {
			square := math.NaN()
			if _, left := slices.BinarySearch(dropped, i); left {
				squares[from+i] = square
				continue
			}
			if zero.Map != nil {
				indices, values = dataset.StoredRow(values, changed, i)
				square = zero.with(indices, values)
			}
			if math.IsNaN(square) {
				row := s.row[:cols]
				changed.CopyRow(row, i)
				if err := m.centre(row, from+i, fill); err != nil {
					return err
				}
				floats.Div(row, m.Scale)
				square = blas.Dot(row, row)
			}
			squares[from+i] = square
		}
		return nil
	})
}

// zeroRow has the squared length of a row of zeros. That leaves out the heavy columns,
// beside which the entries of a row would be lost in rounding.
type zeroRow struct {
	*Map
	square float64
	heavy  []int
}

func (m *Map) zeroRow() zeroRow {
	z := zeroRow{Map: m, heavy: m.sparse().heavy}
	for j := range m.Mean {
		if _, heavy := slices.BinarySearch(z.heavy, j); !heavy {
			z.square += z.term(j, 0)
		}
	}
	return z
}

func (z zeroRow) term(j int, v float64) float64 {
	v = (v - z.Mean[j]) / z.Scale[j]
	return v * v
}

// with returns the squared length of the row with these entries.
func (z zeroRow) with(indices []int32, values []float64) float64 {
	square := z.square
	for at, j := range indices {
		if _, heavy := slices.BinarySearch(z.heavy, int(j)); !heavy {
			square -= z.term(int(j), 0)
		}
		square += z.term(int(j), values[at])
	}
	for _, j := range z.heavy {
		if _, stored := slices.BinarySearch(indices, int32(j)); !stored {
			square += z.term(j, 0)
		}
	}
	return square
}
