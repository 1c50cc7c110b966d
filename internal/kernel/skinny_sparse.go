package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// lookahead is how many entries ahead the sparse routines prefetch.
const lookahead = 128

// Sparse is a view of a CSR matrix of either element type.
type Sparse struct {
	Rows, Cols int
	Offsets    []int

	indices []int32
	values  *byte
	kind    kind
}

// SparseOf returns a view of m, or false if m is dense. The routines trust the
// indices, so m must be valid.
func SparseOf(m matrix.Matrix) (Sparse, bool) {
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		return Sparse{m.Rows, m.Cols, m.Offsets, m.Indices, firstByte(m.Values), kindFloat64}, true
	case *matrix.CSR[float32]:
		return Sparse{m.Rows, m.Cols, m.Offsets, m.Indices, firstByte(m.Values), kindFloat32}, true
	}
	return Sparse{}, false
}

// Slice returns rows from to to, the end excluded.
func (a Sparse) Slice(from, to int) Sparse {
	a.Rows, a.Offsets = to-from, a.Offsets[from:to+1]
	return a
}

// Stored returns the number of stored entries.
func (a Sparse) Stored() int { return a.Offsets[a.Rows] - a.Offsets[0] }

// Gather sets t = 1 startᵀ + a x. Both have Width columns.
func (k *Skinny) Gather(t *matrix.Dense[float64], a Sparse, x *matrix.Dense[float64], start *[Width]float64) {
	a.run(k.gather[a.kind], x, t, start)
}

// Scatter adds aᵀt to x, and the rows of t to total. Both have Width columns.
func (k *Skinny) Scatter(x *matrix.Dense[float64], total *[Width]float64, a Sparse, t *matrix.Dense[float64]) {
	a.run(k.scatter[a.kind], x, t, total)
}

// GatherRow is Gather for one row, given by its entries: it adds their product with
// x to y. It trusts the indices.
func (k *Skinny) GatherRow(y *[Width]float64, indices []int32, values []float64, x [][Width]float64) {
	offsets := [2]int{0, len(indices)}
	k.gather[kindFloat64](hide(&offsets[0]), 1, unsafe.SliceData(indices), firstByte(values[:len(indices)]), 0, &x[0][0], 8*Width, &y[0], 0, y)
}

// ScatterRow is the transpose of GatherRow: it adds multiples of y to rows of x.
func (k *Skinny) ScatterRow(x [][Width]float64, indices []int32, values []float64, y *[Width]float64) {
	offsets, total := [2]int{0, len(indices)}, [Width]float64{}
	k.scatter[kindFloat64](hide(&offsets[0]), 1, unsafe.SliceData(indices), firstByte(values[:len(indices)]), 0, &x[0][0], 8*Width, &y[0], 0, hide(&total))
}

func (a Sparse) run(routine sparseFunc, x, t *matrix.Dense[float64], extra *[Width]float64) {
	if x.Cols != Width || t.Cols != Width || x.Rows != a.Cols || t.Rows != a.Rows {
		panic("kernel: shapes do not agree")
	}
	call := func(from, to, ahead int) {
		if from < to {
			routine(&a.Offsets[from], to-from, unsafe.SliceData(a.indices), a.values, ahead,
				unsafe.SliceData(x.Data), 8*x.Stride, &t.Data[from*t.Stride], 8*t.Stride, extra)
		}
	}
	// The last rows have no indices to look ahead to.
	safe := a.Rows
	for safe > 0 && a.Offsets[safe]+lookahead > len(a.indices) {
		safe--
	}
	call(0, safe, 4*lookahead)
	call(safe, a.Rows, 0)
}
