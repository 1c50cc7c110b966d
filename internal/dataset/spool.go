package dataset

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The parts of a spool, each in a store of its own.
const (
	valuePart  = iota // row after row, if they are dense
	weightPart        // a float64 for each row
	spoolParts
)

// Spool passes a data set's rows on and keeps them in temporary binary files.
// After the last it serves them from there, again and in any order.
type Spool struct {
	matrix.Dataset
	ctx      context.Context // for Rewind, which may have to read on
	schema   matrix.Schema   // with the rows so far
	stores   [spoolParts]scratch.Store
	labels   Labels
	form     form
	sparse   sparseWriter // nil for dense rows
	weighted bool
	err      error // what ended the first pass; io.EOF if it is complete

	next   int
	text   *bufio.Reader // the labels from row next on
	buffer []byte
}

// sparseWriter is a [SparseWriter] of either type.
type sparseWriter interface {
	finish(cols int) error
	rows() *Sparse
}

// NewSpool returns the spool of a data set that stands at its first row.
func NewSpool(ctx context.Context, source matrix.Dataset) *Spool {
	s := &Spool{Dataset: source, ctx: ctx, schema: source.Schema()}
	s.schema.Rows, s.form, s.labels.columns = 0, formOf(s.schema), len(s.schema.LabelNames)
	if s.schema.Sparse && ElementBytes(s.schema.Element) == 4 {
		s.sparse = newSparseWriter[float32]()
	} else if s.schema.Sparse {
		s.sparse = newSparseWriter[float64]()
	}
	return s
}

// Schema describes the rows, and knows the size of sparse ones after the first pass.
func (s *Spool) Schema() matrix.Schema {
	schema := s.Dataset.Schema()
	if s.complete() && s.sparse != nil {
		schema.Rows, schema.Stored = s.Len(), s.sparse.rows().schema.Stored
	}
	return schema
}

func (s *Spool) complete() bool { return errors.Is(s.err, io.EOF) }

// Abilities grow once the first pass is complete.
func (s *Spool) Abilities() matrix.Abilities {
	if s.complete() {
		can := matrix.Abilities{Rewind: s.rewind, Index: s, Load: s.load}
		if s.sparse != nil {
			can.Stored = s.sparse.rows().Stored
		}
		return can
	}
	return matrix.Abilities{Rewind: s.rewind, Spools: true}
}

// Next returns the next rows.
func (s *Spool) Next(ctx context.Context) (b matrix.Block, err error) {
	if s.err == nil {
		if b, s.err = next(ctx, s.Dataset, true); s.err == nil {
			s.err = s.write(b)
		} else if s.complete() {
			s.err = cmp.Or(s.finish(), io.EOF)
		}
		return b, s.err
	}
	if !s.complete() || s.next == s.Len() {
		return b, s.err
	}
	const blockBytes = 2 << 20
	from, rows := s.next, max(1, int(blockBytes/(1+s.size()/int64(s.Len()))))
	if s.labels.columns > 0 { // each is an allocation, which a larger block only keeps for longer
		rows = min(rows, SegmentRows(labelCells*s.labels.columns))
	}
	s.next = Cut(s.Abilities().Stored, from, min(s.Len(), from+rows), blockBytes/8)
	if b, err = s.ReadRows(from, s.next, &s.buffer); err == nil {
		b.Labels, err = s.labels.next(s.text, 0, b.Len())
	}
	return b, err
}

func (s *Spool) rewind() error {
	if s.err == nil && s.Len() == 0 {
		return nil
	}
	if !s.complete() {
		if err := drain(s.ctx, s); err != nil {
			return err
		}
	}
	s.next, s.text = 0, s.labels.store.Reader()
	return nil
}

func (s *Spool) write(b matrix.Block) error {
	if b.Len() == 0 {
		return nil
	}
	weights := b.Weights
	// A block without weights has weights of 1.
	if weights != nil && !s.weighted {
		s.weighted, weights = true, append(slices.Repeat([]float64{1}, s.Len()), weights...)
	} else if weights == nil && s.weighted {
		weights = slices.Repeat([]float64{1}, b.Len())
	}
	s.schema.Rows += b.Len()
	return cmp.Or(s.form.write(s, b.Values), put(s, weightPart, weights), s.labels.add(b.Len(), func(i, c int) string { return b.Labels[c][i] }))
}

func (s *Spool) finish() (err error) {
	if s.sparse != nil {
		err = s.sparse.finish(s.schema.Cols)
	}
	for part := range s.stores {
		err = cmp.Or(err, s.stores[part].Finish())
	}
	s.next = s.Len()
	return cmp.Or(err, s.labels.store.Finish())
}

// Len returns the number of rows so far.
func (s *Spool) Len() int { return s.schema.Rows }

// Values returns the store of a complete dense spool: its rows, one after another.
func (s *Spool) Values() *scratch.Store { return &s.stores[valuePart] }

// Labels returns the labels of every row of a complete spool.
func (s *Spool) Labels() ([][]string, error) {
	return s.labels.next(s.labels.store.Reader(), 0, s.Len())
}

// size returns the bytes that the rows take in memory.
func (s *Spool) size() (total int64) {
	for part := range s.stores {
		total += s.stores[part].Size()
	}
	if s.sparse != nil {
		total += int64(SchemaBytes(s.sparse.rows().schema))
	}
	const stringHeader = 16
	return total + s.labels.store.Size() + int64(stringHeader*len(s.schema.LabelNames))*int64(s.Len())
}

// ReadRows returns any rows, without their labels. With a nil buffer they may be
// a mapping of the file.
func (s *Spool) ReadRows(from, to int, buffer *[]byte) (b matrix.Block, err error) {
	if b.Values, err = s.form.read(s, from, to, buffer); err == nil && s.weighted {
		b.Weights = make([]float64, to-from)
		err = get(s, weightPart, b.Weights, from)
	}
	return b, err
}

func (s *Spool) load(ctx context.Context, limit int64) (b matrix.Block, err error) {
	if s.size() > limit {
		return b, cmp.Or(run.Afford(ctx, holdTask, float64(s.size())), errors.ErrUnsupported)
	}
	if b, err = s.ReadRows(0, s.Len(), nil); err == nil {
		b.Labels, err = s.Labels()
	}
	return b, err
}

// unreadable does not wrap the cause, lest an early end be taken for the end.
func unreadable(cause error) error {
	return errors.New("cannot read the temporary copy of the rows: " + cause.Error())
}

// Close removes the files.
func (s *Spool) Close() (err error) {
	if s.sparse != nil {
		err = s.sparse.rows().store.Close()
	}
	for part := range s.stores {
		err = errors.Join(err, s.stores[part].Close())
	}
	return errors.Join(err, s.labels.store.Close())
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
