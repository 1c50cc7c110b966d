package dataset

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// spoolCodec stores the values of one kind of block.
type spoolCodec interface {
	write(s *Spool, m matrix.Matrix) error
	read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error)
}

func put[T scratch.Scalar](s *Spool, part int, values []T) error {
	_, err := s.stores[part].Write(scratch.Bytes(values))
	return err
}

func get[T scratch.Scalar](s *Spool, part int, dst []T, first int) error {
	p := scratch.Bytes(dst)
	if n, err := s.stores[part].ReadAt(p, int64(first)*int64(scratch.SizeOf[T]())); n < len(p) {
		return unreadable(err)
	}
	return nil
}

type denseCodec[T matrix.Number] struct{}

func (denseCodec[T]) write(s *Spool, m matrix.Matrix) error {
	d := m.(*matrix.Dense[T])
	if d.Stride != d.Cols {
		d = d.Clone()
	}
	return put(s, valuePart, d.Data[:d.Rows*d.Cols])
}

func (denseCodec[T]) read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error) {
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

type sparseCodec[T matrix.Float] struct{}

func (sparseCodec[T]) write(s *Spool, m matrix.Matrix) error {
	c := m.(*matrix.CSR[T])
	first, end, starts := c.Offsets[0], c.Offsets[c.Rows], make([]int, c.Rows)
	for i := range starts {
		starts[i] = s.stored + c.Offsets[i] - first
	}
	s.stored += end - first
	return cmp.Or(put(s, offsetPart, starts), put(s, indexPart, c.Indices[first:end]), put(s, valuePart, c.Values[first:end]))
}

func (sparseCodec[T]) read(s *Spool, from, to int, buffer *[]byte) (matrix.Matrix, error) {
	c := &matrix.CSR[T]{Rows: to - from, Cols: s.schema.Cols, Offsets: make([]int, to-from+1)}
	if err := get(s, offsetPart, c.Offsets, from); err != nil {
		return nil, err
	}
	first := c.Offsets[0]
	for i := range c.Offsets {
		c.Offsets[i] -= first
	}
	room := scratch.Carve(cmp.Or(buffer, new([]byte)), 4*c.Stored(), scratch.SizeOf[T]()*c.Stored())
	c.Indices, c.Values = scratch.As[int32](room[0]), scratch.As[T](room[1])
	return c, cmp.Or(get(s, indexPart, c.Indices, first), get(s, valuePart, c.Values, first))
}
