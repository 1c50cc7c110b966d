package matrix

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Float is a type that arithmetic is done in.
type Float interface{ float32 | float64 }

// Number is a type that a dense matrix stores.
type Number interface{ Float | uint8 | int8 }

// Matrix is a matrix in memory: a [*Dense] or a [*CSR] of any element type, or
// a [Table] of one.
type Matrix interface {
	// Dims returns the number of rows and of columns.
	Dims() (rows, cols int)
	// At returns the entry in row i and column j, counted from 0.
	At(i, j int) float64
	// CopyRow writes row i into dst, which has one entry per column.
	CopyRow(dst []float64, i int)
	// Validate reports whether the fields describe a matrix. It does not look
	// at the values.
	Validate() error

	form() (element Element, sparse bool)
	rowRange(from, to int) Matrix
}

// Dense is a row-major matrix: entry (i, j) is Data[i*Stride+j].
type Dense[T Number] struct {
	Rows, Cols, Stride int
	Data               []T

	surplus bool // NewDense was given too many values
}

// NewDense returns a rows × cols matrix that uses data without copying it, or
// a matrix of zeros if data is nil. A data of the wrong length is reported by
// the function that the matrix is given to.
func NewDense[T Number](rows, cols int, data []T) *Dense[T] {
	if data == nil && rows > 0 && cols > 0 {
		data = make([]T, rows*cols)
	}
	return &Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: data, surplus: len(data) > rows*cols}
}

// FromRows copies rows of equal length into a matrix.
func FromRows[T Number](rows [][]T) (*Dense[T], error) {
	if len(rows) == 0 {
		return &Dense[T]{}, nil
	}
	d := NewDense[T](len(rows), len(rows[0]), nil)
	for i, row := range rows {
		if len(row) != d.Cols {
			return nil, ShapeErrorf("row %d has %d values, but row 1 has %d", i+1, len(row), d.Cols)
		}
		copy(d.Row(i), row)
	}
	return d, nil
}

// FromGonum returns a matrix that shares m's storage.
func FromGonum(m mat.RawMatrixer) *Dense[float64] {
	raw := m.RawMatrix()
	return &Dense[float64]{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// ToGonum returns a gonum matrix that shares d's storage.
func ToGonum(d *Dense[float64]) *mat.Dense {
	var m mat.Dense
	if d.Rows > 0 && d.Cols > 0 {
		m.SetRawMatrix(blas64.General{Rows: d.Rows, Cols: d.Cols, Stride: d.Stride, Data: d.Data})
	}
	return &m
}

// Dims returns the number of rows and of columns.
func (d *Dense[T]) Dims() (rows, cols int) {
	if d == nil {
		return 0, 0
	}
	return d.Rows, d.Cols
}

// At returns the entry in row i and column j.
func (d *Dense[T]) At(i, j int) float64 { return float64(d.Row(i)[j]) }

// Row returns row i, sharing d's storage.
func (d *Dense[T]) Row(i int) []T {
	if d.Cols == 0 {
		return nil
	}
	return d.Data[i*d.Stride:][:d.Cols:d.Cols]
}

// CopyRow writes row i into dst.
func (d *Dense[T]) CopyRow(dst []float64, i int) {
	row := d.Row(i)
	if same, ok := Matrix(d).(*Dense[float64]); ok {
		copy(dst[:len(row)], same.Row(i))
		return
	}
	dst = dst[:len(row)]
	for j, v := range row {
		dst[j] = float64(v)
	}
}

// Slice returns rows i0 to i1 and columns j0 to j1, ends excluded, sharing d's
// storage.
func (d *Dense[T]) Slice(i0, i1, j0, j1 int) *Dense[T] {
	s := &Dense[T]{Rows: i1 - i0, Cols: j1 - j0, Stride: d.Stride}
	if i1 > i0 && j1 > j0 {
		s.Data = d.Data[i0*d.Stride+j0 : (i1-1)*d.Stride+j1]
	}
	return s
}

// Clone returns a copy of d with no gap between its rows.
func (d *Dense[T]) Clone() *Dense[T] {
	c := NewDense[T](d.Rows, d.Cols, nil)
	for i := range d.Rows {
		copy(c.Row(i), d.Row(i))
	}
	return c
}

// Transpose returns the transpose of d, as a copy.
func (d *Dense[T]) Transpose() *Dense[T] {
	const tile = 32 // both sides of a tile stay in the first-level cache
	t := NewDense[T](d.Cols, d.Rows, nil)
	for i0 := 0; i0 < d.Rows; i0 += tile {
		for j0 := 0; j0 < d.Cols; j0 += tile {
			for j := j0; j < min(j0+tile, d.Cols); j++ {
				row := t.Row(j)[i0:min(i0+tile, d.Rows)]
				for i := range row {
					row[i] = d.Data[(i0+i)*d.Stride+j]
				}
			}
		}
	}
	return t
}

// Validate reports whether Data suits the shape and the stride.
func (d *Dense[T]) Validate() error {
	switch {
	case d == nil:
		return &ShapeError{"the matrix is nil"}
	case d.Rows < 0 || d.Cols < 0 || d.Stride < d.Cols:
		return ShapeErrorf("no matrix has %d rows, %d columns and stride %d", d.Rows, d.Cols, d.Stride)
	case d.surplus:
		return ShapeErrorf("%d values are too many for a %d × %d matrix", len(d.Data), d.Rows, d.Cols)
	case d.Rows > 0 && d.Cols > 0 && (len(d.Data) < d.Cols || (len(d.Data)-d.Cols)/d.Stride < d.Rows-1):
		return ShapeErrorf("%d values are too few for a %d × %d matrix with stride %d", len(d.Data), d.Rows, d.Cols, d.Stride)
	}
	return nil
}

func (d *Dense[T]) rowRange(from, to int) Matrix { return d.Slice(from, to, 0, d.Cols) }

func (d *Dense[T]) form() (Element, bool) {
	switch Matrix(d).(type) {
	case *Dense[float32]:
		return Float32, false
	case *Dense[uint8]:
		return Uint8, false
	case *Dense[int8]:
		return Int8, false
	}
	return Float64, false
}
