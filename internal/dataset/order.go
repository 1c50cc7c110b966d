package dataset

import (
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// Repeats says what becomes of a cell with several entries, and learns of those cells.
type Repeats struct {
	Rule string // "last" or "mean"; any other adds them up

	Count       int // entries beyond the first of their cell, without mirror images
	Row, Column int // the first such cell, going by rows
	// Crossed says that a cell of a mirrored matrix was given on both sides of the diagonal.
	Crossed bool
}

// Order sorts the rows of c by their indices and adds up repeated ones, in place.
// Its offsets must be valid.
func Order[T matrix.Float](c *matrix.CSR[T]) {
	if slices.ContainsFunc(c.Indices[c.Offsets[0]:c.Offsets[c.Rows]], func(j int32) bool { return j < 0 }) {
		return // for Validate to report
	}
	settleRows(c, 0, false, new(Repeats))
}

// settleRows sorts the rows of c, which start at row first, and leaves one entry in each cell.
func settleRows[T matrix.Float](c *matrix.CSR[T], first int, mirrored bool, r *Repeats) {
	var order rowOrder[T]
	from, end := c.Offsets[0], c.Offsets[0]
	for i := range c.Rows {
		indices, values := c.Indices[from:c.Offsets[i+1]], c.Values[from:c.Offsets[i+1]]
		if repeated := order.sort(indices, values); !repeated && !mirrored {
			if end < from {
				copy(c.Indices[end:], indices)
				copy(c.Values[end:], values)
			}
			end, indices = end+len(indices), nil
		}
		for t := 0; t < len(indices); {
			j, v, n := columnOf(indices[t]), values[t], 1
			for ; t+n < len(indices) && columnOf(indices[t+n]) == j; n++ {
				if v += values[t+n]; r.Rule == "last" {
					v = values[t+n]
				}
				r.Crossed = r.Crossed || indices[t+n] != indices[t]
			}
			if n > 1 && r.Rule == "mean" {
				v /= T(n)
			}
			if n > 1 && (!mirrored || int(j) <= first+i) {
				r.add(Repeats{Count: n - 1, Row: first + i, Column: int(j)})
			}
			c.Indices[end], c.Values[end] = j, v
			end, t = end+1, t+n
		}
		from, c.Offsets[i+1] = c.Offsets[i+1], end
	}
}

func (r *Repeats) add(other Repeats) {
	if other.Count > 0 && (r.Count == 0 || other.Row < r.Row) {
		r.Row, r.Column = other.Row, other.Column
	}
	r.Count, r.Crossed = r.Count+other.Count, r.Crossed || other.Crossed
}

// columnOf returns the column of an index that may be that of a mirror image.
func columnOf(j int32) int32 { return j ^ j>>31 }

// rowOrder is the space in which a row is sorted.
type rowOrder[T matrix.Float] struct {
	keys    []uint64
	indices []int32
	values  []T
}

// sort orders a row by its columns, stably, and reports whether one is repeated.
func (o *rowOrder[T]) sort(indices []int32, values []T) (repeated bool) {
	rises := 0
	for t := 1; t < len(indices); t++ {
		if a, b := columnOf(indices[t-1]), columnOf(indices[t]); a < b {
			rises++
		} else if a == b {
			repeated = true
		}
	}
	switch {
	case rises >= len(indices)-1:
		return false
	case rises == 0 && !repeated: // as Cell Ranger 2 wrote them
		slices.Reverse(indices)
		slices.Reverse(values)
		return false
	}
	o.keys, o.indices, o.values = o.keys[:0], append(o.indices[:0], indices...), append(o.values[:0], values...)
	for t, j := range indices {
		o.keys = append(o.keys, uint64(columnOf(j))<<32|uint64(t))
	}
	slices.Sort(o.keys)
	for t, key := range o.keys {
		indices[t], values[t] = o.indices[uint32(key)], o.values[uint32(key)]
		repeated = repeated || t > 0 && key>>32 == o.keys[t-1]>>32
	}
	return repeated
}
