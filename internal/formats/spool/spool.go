// Package spool keeps rows that were parsed once in temporary binary files, and
// serves them again in any order.
package spool

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/matrix"
)

// The parts of a spool, each in a store of its own.
const (
	values  = iota // row after row; the stored entries if sparse
	weights        // a float64 for each row
	labels         // for each row and label column, a varint length and the text
	indices        // if sparse, an int32 for each stored entry
	offsets        // if sparse, an int for each row and one more
	parts
)

// Spool takes blocks until Finish, and is then a stream of them with an index.
type Spool struct {
	name     string
	schema   matrix.Schema
	stores   [parts]scratch.Store
	inputs   [parts]source.Input
	weighted bool
	stored   int
	dense    *raw.Reader
	next     int
	buffer   []byte
}

// New returns an empty spool for the rows of the named input.
func New(name string, schema matrix.Schema) *Spool {
	schema.Rows = 0
	return &Spool{name: name, schema: schema}
}

// Write appends a block.
func (s *Spool) Write(b matrix.Block) (err error) {
	switch {
	case b.Len() == 0:
		return nil
	case !s.schema.Sparse:
		err = raw.WriteRows(&s.stores[values], b.Values, raw.TypeOf(s.schema.Element), &s.buffer)
	case s.valueSize() == 4:
		err = writeSparse(s, raw.Stored[float32](b.Values))
	default:
		err = writeSparse(s, raw.Stored[float64](b.Values))
	}
	s.schema.Rows += b.Len()
	s.weighted = b.Weights != nil
	text := s.buffer[:0]
	for i := range b.Len() {
		for _, column := range b.Labels {
			text = append(binary.AppendUvarint(text, uint64(len(column[i]))), column[i]...)
		}
	}
	s.buffer = text
	return cmp.Or(err, s.put(weights, scratch.Bytes(b.Weights)), s.put(labels, text))
}

func (s *Spool) put(part int, p []byte) error {
	_, err := s.stores[part].Write(p)
	return err
}

func (s *Spool) valueSize() int { return raw.TypeOf(s.schema.Element).Size }

func writeSparse[T matrix.Float](s *Spool, c *matrix.CSR[T]) error {
	first, end := c.Offsets[0], c.Offsets[c.Rows]
	starts := make([]int, c.Rows)
	for i := range starts {
		starts[i] = s.stored + c.Offsets[i] - first
	}
	s.stored += end - first
	return cmp.Or(s.put(offsets, scratch.Bytes(starts)),
		s.put(indices, scratch.Bytes(c.Indices[first:end])), s.put(values, scratch.Bytes(c.Values[first:end])))
}

// Finish ends the writing.
func (s *Spool) Finish(opts source.Options) (err error) {
	if err := s.put(offsets, scratch.Bytes([]int{s.stored})); err != nil {
		return err
	}
	for part := range s.stores {
		if s.inputs[part], err = s.stores[part].Input(s.name); err != nil {
			return err
		}
	}
	if !s.schema.Sparse && s.schema.Rows > 0 {
		layout := raw.Layout{Type: raw.TypeOf(s.schema.Element), Rows: s.schema.Rows, Cols: s.schema.Cols}
		s.dense, err = raw.Open(s.inputs[values], layout, opts)
	}
	return err
}

// Dense returns the reader of a dense spool's values, and nil for a sparse or empty one.
func (s *Spool) Dense() *raw.Reader { return s.dense }

// Schema describes the rows.
func (s *Spool) Schema() matrix.Schema { return s.schema }

// Len returns the number of rows.
func (s *Spool) Len() int { return s.schema.Rows }

// Index returns the spool itself.
func (s *Spool) Index() matrix.Index { return s }

// Rewind starts again.
func (s *Spool) Rewind() error {
	s.next = 0
	s.inputs[labels].Reader = s.labelText()
	return nil
}

func (s *Spool) labelText() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(s.inputs[labels].At, 0, s.inputs[labels].Size), 64<<10)
}

// size returns the bytes that the rows take in memory.
func (s *Spool) size() (total int64) {
	for part := range s.stores {
		total += s.stores[part].Size()
	}
	const stringHeader = 16
	return total + int64(stringHeader*len(s.schema.LabelNames))*int64(s.Len())
}

// Next returns the next rows.
func (s *Spool) Next(ctx context.Context) (matrix.Block, error) {
	if s.next == s.Len() {
		return matrix.Block{}, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return matrix.Block{}, err
	}
	from := s.next
	s.next = min(s.Len(), from+source.BlockRows(int(s.size()/int64(s.Len()))))
	b, err := s.ReadRows(from, s.next, &s.buffer)
	if err == nil {
		b.Labels, err = s.readLabels(s.inputs[labels].Reader, b.Len())
	}
	return b, err
}

// ReadRows returns any rows, without their labels.
func (s *Spool) ReadRows(from, to int, buffer *[]byte) (b matrix.Block, err error) {
	switch {
	case s.dense != nil:
		b, err = s.dense.ReadRows(from, to, buffer)
	case s.valueSize() == 4:
		b.Values, err = readSparse[float32](s, from, to, buffer)
	default:
		b.Values, err = readSparse[float64](s, from, to, buffer)
	}
	if err == nil {
		b.Weights, err = s.readWeights(from, to)
	}
	return b, err
}

func readSparse[T matrix.Float](s *Spool, from, to int, buffer *[]byte) (*matrix.CSR[T], error) {
	c := &matrix.CSR[T]{Rows: to - from, Cols: s.schema.Cols, Offsets: make([]int, to-from+1)}
	if err := readPart(s, offsets, c.Offsets, from); err != nil {
		return nil, err
	}
	first := c.Offsets[0]
	for i := range c.Offsets {
		c.Offsets[i] -= first
	}
	room := scratch.Carve(buffer, 4*c.Stored(), scratch.SizeOf[T]()*c.Stored())
	c.Indices, c.Values = scratch.As[int32](room[0]), scratch.As[T](room[1])
	return c, cmp.Or(readPart(s, indices, c.Indices, first), readPart(s, values, c.Values, first))
}

func readPart[T scratch.Scalar](s *Spool, part int, dst []T, first int) error {
	return raw.ReadAt(s.inputs[part], scratch.Bytes(dst), int64(first)*int64(scratch.SizeOf[T]()))
}

func (s *Spool) readWeights(from, to int) ([]float64, error) {
	if !s.weighted {
		return nil, nil
	}
	w := make([]float64, to-from)
	return w, readPart(s, weights, w, from)
}

func (s *Spool) readLabels(text *bufio.Reader, rows int) ([][]string, error) {
	var columns [][]string
	for range s.schema.LabelNames {
		columns = append(columns, make([]string, rows))
	}
	var label []byte
	for i := range rows {
		for _, column := range columns {
			length, err := binary.ReadUvarint(text)
			if err == nil {
				label = slices.Grow(label[:0], int(length))[:length]
				_, err = io.ReadFull(text, label)
			}
			if err != nil {
				return nil, s.inputs[labels].Errorf("cannot read its temporary copy: %s", err.Error())
			}
			column[i] = string(label)
		}
	}
	return columns, nil
}

// Labels returns the labels of every row.
func (s *Spool) Labels() ([][]string, error) { return s.readLabels(s.labelText(), s.Len()) }

// Load returns every row.
func (s *Spool) Load(ctx context.Context, limit int64) (b matrix.Block, err error) {
	if s.Len() == 0 {
		return b, errors.ErrUnsupported
	}
	if err := budget.Check("holding "+s.name, float64(s.size()), limit); err != nil {
		return b, err
	}
	if s.dense == nil {
		b, err = s.ReadRows(0, s.Len(), new([]byte))
	} else if b, err = s.dense.Load(ctx, limit); err == nil {
		b.Weights, err = s.readWeights(0, s.Len())
	}
	if err == nil {
		b.Labels, err = s.Labels()
	}
	return b, err
}

// Close removes the files.
func (s *Spool) Close() (err error) {
	for part := range s.stores {
		err = errors.Join(err, s.stores[part].Close())
	}
	return err
}
