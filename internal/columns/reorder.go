package columns

import (
	"cmp"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// Order is the result of [Match], ready to be applied to many blocks.
type Order struct {
	from []int // where each wanted column is
	to   []int // where each column at hand goes, or -1
}

// NewOrder prepares an order over haveCols columns. A nil one changes nothing.
// For sparse rows, a place of -1 gives a column of zeros.
func NewOrder(from []int, haveCols int) Order {
	if from == nil {
		return Order{}
	}
	return Order{from, Invert(from, haveCols)}
}

// Source returns where a wanted column is among those at hand.
func (o Order) Source(column int) int {
	if o.from == nil || column < 0 {
		return column
	}
	return o.from[column]
}

// Apply returns the wanted columns of m, in m's own type.
func (o Order) Apply(m matrix.Matrix) matrix.Matrix {
	if o.from == nil {
		return m
	}
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		return pickDense(m, o.from)
	case *matrix.Dense[float32]:
		return pickDense(m, o.from)
	case *matrix.Dense[uint8]:
		return pickDense(m, o.from)
	case *matrix.Dense[int8]:
		return pickDense(m, o.from)
	case *matrix.CSR[float32]:
		return pickSparse(m, o)
	default:
		return pickSparse(m.(*matrix.CSR[float64]), o)
	}
}

func pickDense[T matrix.Number](m *matrix.Dense[T], from []int) *matrix.Dense[T] {
	picked := matrix.NewDense[T](m.Rows, len(from), nil)
	for i := range m.Rows {
		dst, src := picked.Row(i), m.Row(i)
		for c, j := range from {
			dst[c] = src[j]
		}
	}
	return picked
}

func pickSparse[T matrix.Float](m *matrix.CSR[T], o Order) *matrix.CSR[T] {
	picked := &matrix.CSR[T]{Rows: m.Rows, Cols: len(o.from), Offsets: make([]int, 1, m.Rows+1)}
	var kept []int
	for i := range m.Rows {
		indices, values := m.Row(i)
		kept = kept[:0]
		for t, j := range indices {
			if o.to[j] >= 0 {
				kept = append(kept, t)
			}
		}
		slices.SortFunc(kept, func(a, b int) int { return cmp.Compare(o.to[indices[a]], o.to[indices[b]]) })
		for _, t := range kept {
			picked.Indices, picked.Values = append(picked.Indices, int32(o.to[indices[t]])), append(picked.Values, values[t])
		}
		picked.Offsets = append(picked.Offsets, len(picked.Values))
	}
	return picked
}
