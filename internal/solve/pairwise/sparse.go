package pairwise

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

type sparse = matrix.CSR[float64]

// WorthSparse reports whether points with so many entries that are not 0 are best held as sparse
// rows. Two rows then cost a scalar step for each column that they share, in place of a
// vector's lane for every column.
func WorthSparse(rows, cols, entries int) bool {
	const oneIn = 16
	return oneIn*float64(entries) <= float64(rows)*float64(cols)
}

// SparsePanelBytes returns what the panels of so many sparse points take, with so many entries in all.
func SparsePanelBytes(objects, cols int, entries float64) float64 {
	return 12*entries + 24*float64(objects) + 8*float64(cols+2)*float64(par.Pieces(objects, PanelCols))
}

// PickSparse returns a copy of some rows.
func PickSparse(x *sparse, objects []int) *sparse {
	entries := 0
	for _, i := range objects {
		entries += x.Offsets[i+1] - x.Offsets[i]
	}
	rows := dataset.NewSparse(len(objects), x.Cols, entries)
	for _, i := range objects {
		indices, values := x.Row(i)
		rows.Indices, rows.Values = append(rows.Indices, indices...), append(rows.Values, values...)
		rows.Offsets = append(rows.Offsets, len(rows.Values))
	}
	return rows
}

// meet sets dst to factor times the products of point i with some others, or for
// Bray-Curtis to the sums of the lesser amounts.
func (p *Points) meet(dst []float64, i int, factor float64, others *sparse) {
	clear(dst)
	columns, amounts := p.sparse.Row(i)
	for e, j := range columns {
		holders, values := others.Row(int(j))
		if x := amounts[e]; p.Name == BrayCurtis {
			for at, other := range holders {
				dst[other] += min(x, values[at])
			}
		} else {
			for at, other := range holders {
				dst[other] += factor * x * values[at]
			}
		}
	}
}

// Combine returns v X, for the rows X of the points.
func (p *Points) Combine(threads int, v *block) *block {
	if p.sparse == nil {
		return blas.Product(threads, blas.N, blas.N, v, p.dense)
	}
	sums := matrix.NewDense[float64](v.Rows, p.cols, nil)
	par.Do(threads, v.Rows, func(_, g int) {
		sum := sums.Row(g)
		for i, weight := range v.Row(g) {
			indices, values := p.sparse.Row(i)
			for e, j := range indices {
				sum[j] += weight * values[e]
			}
		}
	})
	return sums
}

// project sets dst to t Xᵀ.
func (p *Points) project(threads int, dst, t *block) {
	if p.sparse == nil {
		blas.Gemm(threads, blas.N, blas.T, 1, t, p.dense, 0, dst)
		return
	}
	par.Do(threads, t.Rows, func(_, g int) {
		direction := t.Row(g)
		for i := range p.Len() {
			indices, values := p.sparse.Row(i)
			sum := 0.0
			for e, j := range indices {
				sum += direction[j] * values[e]
			}
			dst.Row(g)[i] = sum
		}
	})
}
