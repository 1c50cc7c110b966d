package dataset

import (
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// form is what depends on the type of a block's values.
type form interface {
	newStore(cols int) store
	write(s *Spool, m matrix.Matrix) error
	read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error)
	pick(p *Picker, m matrix.Matrix, buffer *[]byte) matrix.Matrix
	transpose(m matrix.Matrix) matrix.Matrix
}

func formOf(schema matrix.Schema) form {
	switch single := ElementBytes(schema.Element) == 4; {
	case schema.Sparse && single:
		return sparseForm[float32]{}
	case schema.Sparse:
		return sparseForm[float64]{}
	case single:
		return denseForm[float32]{}
	case schema.Element == matrix.Uint8:
		return denseForm[uint8]{}
	case schema.Element == matrix.Int8:
		return denseForm[int8]{}
	}
	return denseForm[float64]{}
}

// Transpose returns a copy of m, transposed, in m's own type.
func Transpose(m matrix.Matrix) matrix.Matrix { return formOf(SchemaOf(m)).transpose(m) }

type denseForm[T matrix.Number] struct{}

func (denseForm[T]) newStore(cols int) store                 { return &denseStore[T]{Cols: cols, Stride: cols} }
func (denseForm[T]) transpose(m matrix.Matrix) matrix.Matrix { return m.(*matrix.Dense[T]).Transpose() }

func (denseForm[T]) write(s *Spool, m matrix.Matrix) error {
	d := m.(*matrix.Dense[T])
	if d.Stride != d.Cols {
		d = d.Clone()
	}
	return put(s, valuePart, d.Data[:d.Rows*d.Cols])
}

func (denseForm[T]) read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error) {
	cols, rowBytes := s.schema.Cols, s.schema.Cols*scratch.SizeOf[T]()
	if buffer == nil {
		if mapped := s.Values().Map(int64(from)*int64(rowBytes), int64(to-from)*int64(rowBytes)); mapped != nil {
			return matrix.NewDense(to-from, cols, scratch.As[T](mapped)), nil
		}
		buffer = new([]byte)
	}
	d := matrix.NewDense(to-from, cols, scratch.As[T](scratch.Carve(buffer, (to-from)*rowBytes)[0]))
	return d, get(s, valuePart, d.Data, from*cols)
}

type sparseForm[T matrix.Float] struct{}

func (sparseForm[T]) newStore(cols int) store                 { return &sparseStore[T]{Cols: cols, Offsets: []int{0}} }
func (sparseForm[T]) transpose(m matrix.Matrix) matrix.Matrix { return m.(*matrix.CSR[T]).Transpose() }

func (sparseForm[T]) write(s *Spool, m matrix.Matrix) error {
	return s.sparse.(*SparseWriter[T]).Add(m.(*matrix.CSR[T]))
}

func (sparseForm[T]) read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error) {
	return readRows[T](s.sparse.rows(), from, to, buffer)
}
