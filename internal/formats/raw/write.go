package raw

import (
	"io"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// FloatType returns the type that rows of an element are written in.
func FloatType(e matrix.Element) Type {
	if t := TypeOf(e); t.Kind == Float {
		return t
	}
	return TypeOf(matrix.Float64)
}

// writeFloats writes the rows of m, zeros included, in a type that FloatType returned.
func writeFloats(w io.Writer, m matrix.Matrix, t Type, buffer *[]byte) error {
	if t.Size == 4 {
		return writeRows[float32](w, m, buffer)
	}
	return writeRows[float64](w, m, buffer)
}

func writeRows[T matrix.Number](w io.Writer, m matrix.Matrix, buffer *[]byte) error {
	rows, cols := m.Dims()
	step := source.BlockRows(cols * scratch.SizeOf[T]())
	for from := 0; from < rows; from += step {
		part := matrix.Block{Values: m}.Slice(from, min(from+step, rows))
		if _, err := w.Write(scratch.Bytes(Packed[T](part.Values, buffer))); err != nil {
			return err
		}
	}
	return nil
}

// Packed returns the entries of m as Ts, row after row: m's own storage if that
// is already so, and otherwise a copy in *buffer.
func Packed[T matrix.Number](m matrix.Matrix, buffer *[]byte) []T {
	rows, cols := m.Dims()
	dense, same := m.(*matrix.Dense[T])
	if same && dense.Stride == cols {
		return dense.Data[:rows*cols]
	}
	parts := scratch.Carve(buffer, rows*cols*scratch.SizeOf[T](), cols*8)
	packed := scratch.As[T](parts[0])
	for i := range rows {
		if same {
			copy(packed[i*cols:], dense.Row(i))
			continue
		}
		m.CopyRow(scratch.As[float64](parts[1]), i)
		convert[T, float64](packed[i*cols:][:cols], parts[1])
	}
	return packed
}

// Stored returns the entries of m that are not zero, or that it stores, as a
// CSR matrix of Ts: m itself if it is one.
func Stored[T matrix.Float](m matrix.Matrix) *matrix.CSR[T] {
	switch m := m.(type) {
	case *matrix.CSR[float32]:
		return recast[T](m)
	case *matrix.CSR[float64]:
		return recast[T](m)
	}
	rows, cols := m.Dims()
	c := &matrix.CSR[T]{Rows: rows, Cols: cols, Offsets: make([]int, rows+1)}
	row := make([]float64, cols)
	for i := range rows {
		m.CopyRow(row, i)
		for j, v := range row {
			if v != 0 {
				c.Indices, c.Values = append(c.Indices, int32(j)), append(c.Values, T(v))
			}
		}
		c.Offsets[i+1] = len(c.Values)
	}
	return c
}

func recast[T, S matrix.Float](m *matrix.CSR[S]) *matrix.CSR[T] {
	if same, ok := matrix.Matrix(m).(*matrix.CSR[T]); ok {
		return same
	}
	first, end := m.Offsets[0], m.Offsets[m.Rows]
	c := &matrix.CSR[T]{Rows: m.Rows, Cols: m.Cols, Offsets: make([]int, m.Rows+1), Indices: m.Indices[first:end], Values: make([]T, end-first)}
	for i, offset := range m.Offsets {
		c.Offsets[i] = offset - first
	}
	convert[T, S](c.Values, scratch.Bytes(m.Values[first:end]))
	return c
}
