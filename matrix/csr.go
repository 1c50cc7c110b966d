package matrix

import (
	"cmp"
	"math"
	"slices"
)

// CSR is a sparse matrix in compressed sparse row form. Row i has the values
// Values[Offsets[i]:Offsets[i+1]], in the columns that the same range of
// Indices gives in rising order. Offsets[0] need not be 0.
type CSR[T Float] struct {
	Rows, Cols int
	Offsets    []int
	Indices    []int32
	Values     []T
}

// FromTriplets builds a sparse matrix in which entry (i[t], j[t]) is
// values[t], with indices from 0 and in any order. Repeated entries are added.
func FromTriplets[T Float](rows, cols int, i, j []int32, values []T) (*CSR[T], error) {
	if err := checkSparseShape(rows, cols); err != nil {
		return nil, err
	}
	if len(i) != len(values) || len(j) != len(values) {
		return nil, ShapeErrorf("%d row indices and %d column indices do not go with %d values", len(i), len(j), len(values))
	}
	c := &CSR[T]{Rows: rows, Cols: cols, Offsets: make([]int, rows+2)}
	for t := range values {
		if i[t] < 0 || int(i[t]) >= rows || j[t] < 0 || int(j[t]) >= cols {
			return nil, ShapeErrorf("the index (%d, %d) is outside a %d × %d matrix", i[t], j[t], rows, cols)
		}
		c.Offsets[int(i[t])+2]++
	}
	c.reserve()
	for t, v := range values {
		c.place(int(i[t]), j[t], v)
	}
	c.Offsets = c.Offsets[:rows+1]
	c.sortAndSum()
	return c, nil
}

// FromCSC builds a sparse matrix from compressed sparse column arrays: column
// j has values[offsets[j]:offsets[j+1]] in the rows that indices gives, in any
// order. Repeated entries are added.
func FromCSC[T Float](rows, cols int, offsets []int, indices []int32, values []T) (*CSR[T], error) {
	transposed := &CSR[T]{Rows: cols, Cols: rows, Offsets: offsets, Indices: indices, Values: values}
	if err := transposed.validate(false); err != nil {
		return nil, err
	}
	c := transposed.Transpose()
	c.sortAndSum()
	return c, nil
}

// Dims returns the number of rows and of columns.
func (c *CSR[T]) Dims() (rows, cols int) {
	if c == nil {
		return 0, 0
	}
	return c.Rows, c.Cols
}

// Row returns the columns and values stored in row i, sharing c's storage.
func (c *CSR[T]) Row(i int) (indices []int32, values []T) {
	from, to := c.Offsets[i], c.Offsets[i+1]
	return c.Indices[from:to:to], c.Values[from:to:to]
}

// Stored returns the number of stored entries.
func (c *CSR[T]) Stored() int { return c.Offsets[c.Rows] - c.Offsets[0] }

// At returns the entry in row i and column j.
func (c *CSR[T]) At(i, j int) float64 {
	indices, values := c.Row(i)
	if t, ok := slices.BinarySearch(indices, int32(j)); ok {
		return float64(values[t])
	}
	return 0
}

// CopyRow writes row i, zeros included, into dst.
func (c *CSR[T]) CopyRow(dst []float64, i int) {
	clear(dst[:c.Cols])
	indices, values := c.Row(i)
	for t, j := range indices {
		dst[j] = float64(values[t])
	}
}

// Transpose returns the transpose of c, as a copy.
func (c *CSR[T]) Transpose() *CSR[T] {
	t := &CSR[T]{Rows: c.Cols, Cols: c.Rows, Offsets: make([]int, c.Cols+2)}
	for _, j := range c.Indices[c.Offsets[0]:c.Offsets[c.Rows]] {
		t.Offsets[int(j)+2]++
	}
	t.reserve()
	for i := range c.Rows {
		indices, values := c.Row(i)
		for n, j := range indices {
			t.place(int(j), int32(i), values[n])
		}
	}
	t.Offsets = t.Offsets[:t.Rows+1]
	return t
}

// Validate reports whether the offsets and indices are in range and in order.
func (c *CSR[T]) Validate() error { return c.validate(true) }

func (c *CSR[T]) validate(sorted bool) error {
	if c == nil {
		return &ShapeError{"the matrix is nil"}
	}
	if err := checkSparseShape(c.Rows, c.Cols); err != nil {
		return err
	}
	if len(c.Offsets) != c.Rows+1 || len(c.Indices) != len(c.Values) ||
		!slices.IsSorted(c.Offsets) || c.Offsets[0] < 0 || c.Offsets[c.Rows] > len(c.Values) {
		return ShapeErrorf("a sparse matrix needs %d rising offsets within its %d values, and an index for each value", c.Rows+1, len(c.Values))
	}
	for i := range c.Rows {
		indices, _ := c.Row(i)
		if risesBelow(indices, c.Cols) {
			continue
		}
		last := int32(-1)
		for _, j := range indices {
			if j < 0 || int(j) >= c.Cols {
				return ShapeErrorf("the sparse index %d is outside 0 to %d", j, c.Cols-1)
			}
			if sorted && j <= last {
				return ShapeErrorf("the column indices of row %d do not rise; FromTriplets sorts them", i+1)
			}
			last = j
		}
	}
	return nil
}

// risesBelow reports whether indices rise from 0 or more to below end. It is the
// quick test, and leaves it to another to name the fault.
func risesBelow(indices []int32, end int) bool {
	last, signs := -1, 0
	for ; len(indices) >= 4; indices = indices[4:] {
		a, b, c, d := int(indices[0]), int(indices[1]), int(indices[2]), int(indices[3])
		last, signs = d, signs|^((last-a)&(a-b)&(b-c)&(c-d))
	}
	for _, j := range indices {
		last, signs = int(j), signs|^(last-int(j))
	}
	return signs >= 0 && last < end
}

func checkSparseShape(rows, cols int) error {
	if rows < 0 || cols < 0 || rows > math.MaxInt32-2 || cols > math.MaxInt32-2 {
		return ShapeErrorf("a sparse matrix cannot be %d × %d: each side is at most %d", rows, cols, math.MaxInt32-2)
	}
	return nil
}

// reserve starts a counting sort. Offsets[i+2] holds the count of row i on
// entry; afterwards Offsets[i+1] is the row's next free slot, which place
// advances until it is the row's end.
func (c *CSR[T]) reserve() {
	for i := 2; i < len(c.Offsets); i++ {
		c.Offsets[i] += c.Offsets[i-1]
	}
	stored := c.Offsets[len(c.Offsets)-1]
	c.Indices, c.Values = make([]int32, stored), make([]T, stored)
}

func (c *CSR[T]) place(i int, j int32, v T) {
	at := c.Offsets[i+1]
	c.Indices[at], c.Values[at] = j, v
	c.Offsets[i+1]++
}

// sortAndSum orders each row by column and adds repeated entries, in place.
func (c *CSR[T]) sortAndSum() {
	type entry struct {
		j int32
		v T
	}
	var row []entry
	from, end := 0, 0
	for i := range c.Rows {
		row = row[:0]
		for t := from; t < c.Offsets[i+1]; t++ {
			row = append(row, entry{c.Indices[t], c.Values[t]})
		}
		if !slices.IsSorted(c.Indices[from:c.Offsets[i+1]]) {
			slices.SortStableFunc(row, func(a, b entry) int { return cmp.Compare(a.j, b.j) })
		}
		for t, e := range row {
			if t > 0 && e.j == row[t-1].j {
				c.Values[end-1] += e.v
				continue
			}
			c.Indices[end], c.Values[end] = e.j, e.v
			end++
		}
		from, c.Offsets[i+1] = c.Offsets[i+1], end
	}
	c.Indices, c.Values = c.Indices[:end], c.Values[:end]
}

func (c *CSR[T]) rowRange(from, to int) Matrix {
	return &CSR[T]{Rows: to - from, Cols: c.Cols, Offsets: c.Offsets[from : to+1], Indices: c.Indices, Values: c.Values}
}

func (c *CSR[T]) form() (Element, bool) {
	if _, ok := Matrix(c).(*CSR[float32]); ok {
		return Float32, true
	}
	return Float64, true
}
