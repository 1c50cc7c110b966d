package raw

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// ToEnd as a layout's Rows means as many as the input holds.
const ToEnd = -1

// Layout says where the numbers of a matrix lie.
type Layout struct {
	Type
	Rows, Cols int
	Offset     int64 // of the first row; the input's Reader stands there
	Counted    bool  // each row begins with its length, as a little-endian int32
	ByColumn   bool  // the numbers lie column after column
	Sides      []int // under ByColumn, the sides that make up a row of an array in Fortran order, if several
}

func (l Layout) prefix() int {
	if l.Counted {
		return 4
	}
	return 0
}

func (l Layout) rowBytes() int { return l.prefix() + l.Cols*l.Size }

// Flatten returns the rows and columns of an array: its first side, and all the
// others together.
func Flatten(in source.Input, shape []int) (rows, cols int, err error) {
	if len(shape) == 0 {
		return 0, 0, in.Errorf("it holds a single number, not a matrix")
	}
	product := 1.0
	for _, side := range shape[1:] {
		product *= float64(side)
	}
	if product > source.MaxColumns {
		return 0, 0, in.Errorf("it has %.0f columns, and the limit is %d", product, source.MaxColumns)
	}
	return shape[0], int(product), nil
}

// Reader reads a layout.
type Reader struct {
	run.Log
	in      source.Input
	layout  Layout
	threads int
	room    int64 // the bytes that its buffers may take
	rows    rowReader
	next    int
	buffer  []byte
}

// rowReader is the part of a reader that depends on the element type.
type rowReader interface {
	// read returns the rows that fill delivers: n, or fewer at the end of a pipe.
	read(first, n int, buffer *[]byte, fill func([]byte) (int, error)) (matrix.Block, error)
	band(ctx context.Context, from, to int, buffer *[]byte) (matrix.Block, error)
	load(ctx context.Context) (matrix.Block, error)
}

// Open checks the layout against the input and returns its reader.
func Open(ctx context.Context, in source.Input, layout Layout, opts options.Read) (_ source.Reader, err error) {
	r := &Reader{in: in, layout: layout, threads: opts.Threads, room: run.Buffers(ctx)}
	switch {
	case layout.Cols < 1 || layout.Rows == 0:
		return nil, in.Errorf("it holds no numbers: its shape is %d × %d", max(0, layout.Rows), layout.Cols)
	case layout.Cols > source.MaxColumns:
		return nil, in.Errorf("it has %d columns, and the limit is %d", layout.Cols, source.MaxColumns)
	case float64(layout.Rows)*float64(layout.rowBytes()) > math.MaxInt64/16:
		return nil, in.Errorf("its header gives the impossible shape %d × %d", layout.Rows, layout.Cols)
	}
	if layout.ByColumn && in.At == nil {
		r.in, err = in.Stage(ctx, int64(layout.Rows)*int64(layout.rowBytes())+maxPadding+1)
		r.layout.Offset = 0
	}
	if err == nil && r.in.At != nil {
		r.in.Reader, err = nil, r.measure() // the readers of a thousand files would each keep a buffer
	}
	if err != nil {
		return nil, err
	}
	switch r.layout.Element() {
	case matrix.Float32, matrix.Float16:
		r.rows = typed[float32]{r}
	case matrix.Uint8:
		r.rows = typed[uint8]{r}
	case matrix.Int8:
		r.rows = typed[int8]{r}
	default:
		r.rows = typed[float64]{r}
	}
	return r, nil
}

// measure compares the layout with the size of the file.
func (r *Reader) measure() error {
	l := &r.layout
	have, rowBytes := r.in.Size-l.Offset, int64(l.rowBytes())
	if l.Rows == ToEnd && have > 0 && have%rowBytes == 0 {
		l.Rows = int(have / rowBytes)
	}
	switch need := int64(l.Rows) * rowBytes; {
	case l.Rows == ToEnd || have < need:
		return r.short(have)
	case have > need:
		return r.tail(have - need)
	}
	return nil
}

// short reports that only have bytes of numbers are there.
func (r *Reader) short(have int64) error {
	l := r.layout
	if l.Rows == ToEnd {
		return r.in.Errorf("its %d bytes are not a whole number of rows of %d values; the file is cut short, or its rows have another width", have, l.Cols)
	}
	return r.in.Errorf("the file is cut short: %d × %d values take %d bytes, but it holds %d; copy or save it again", l.Rows, l.Cols, int64(l.Rows)*int64(l.rowBytes()), have)
}

// maxPadding is less than the header of another array takes.
const maxPadding = 63

// tail judges the bytes that follow the announced values. A few cannot be data.
func (r *Reader) tail(size int64) error {
	l := r.layout
	if size > maxPadding || size >= int64(l.rowBytes()) {
		return r.in.Errorf("more follows the %d × %d values that its header announces, as when rows or arrays are appended to a file; save them all as one array", l.Rows, l.Cols)
	}
	r.Add(matrix.Decision.Remark("trailing-data", "%s: the %d bytes after its values are too few for a row, and are not read", r.in.Name, size))
	return nil
}

// Schema describes the rows.
func (r *Reader) Schema() matrix.Schema {
	return matrix.Schema{Rows: max(0, r.layout.Rows), Cols: r.layout.Cols, Element: r.layout.Element()}
}

// Next returns the next rows.
func (r *Reader) Next(ctx context.Context) (block matrix.Block, err error) {
	if err := ctx.Err(); err != nil {
		return block, err
	}
	l := r.layout
	n := source.BlockRows(l.rowBytes())
	if l.ByColumn {
		n = r.bandRows()
	}
	if l.Rows != ToEnd {
		n = min(n, l.Rows-r.next)
	}
	switch {
	case r.in.At == nil:
		block, err = r.nextInPipe(n)
	case n == 0:
		r.buffer, err = nil, io.EOF
	case l.ByColumn:
		block, err = r.rows.band(ctx, r.next, r.next+n, &r.buffer)
	default:
		block, err = r.ReadRows(r.next, r.next+n, &r.buffer)
	}
	r.next += block.Len()
	return block, err
}

func (r *Reader) nextInPipe(n int) (matrix.Block, error) {
	rowBytes := r.layout.rowBytes()
	// Reading to the end is also what makes a decompressor verify its checksum.
	_, err := r.in.Reader.Peek(1)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return matrix.Block{}, r.in.Errorf("%w", err)
	case err == nil && n == 0:
		rest, err := r.in.Reader.Peek(maxPadding + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return matrix.Block{}, r.in.Errorf("%w", err)
		}
		return matrix.Block{}, cmp.Or(r.tail(int64(len(rest))), io.EOF)
	case err != nil && (n == 0 || r.layout.Rows == ToEnd):
		return matrix.Block{}, io.EOF
	}
	return r.rows.read(r.next, n, &r.buffer, func(p []byte) (int, error) {
		got, err := io.ReadFull(r.in.Reader, p)
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return 0, r.in.Errorf("%w", err)
		case r.layout.Rows != ToEnd || got%rowBytes != 0:
			return 0, r.short(int64(r.next)*int64(rowBytes) + int64(got))
		}
		return got / rowBytes, nil
	})
}

// Abilities has nothing for a pipe, and no index where a row is spread over the whole file.
func (r *Reader) Abilities() (can matrix.Abilities) {
	if r.in.At == nil {
		return can
	}
	if !r.layout.ByColumn {
		can.Index = r
	}
	can.Rewind, can.Load = func() error { r.next = 0; return nil }, r.loadWithin
	return can
}

// Len returns the number of rows.
func (r *Reader) Len() int { return r.layout.Rows }

// ReadRows reads rows from to to of a reader that has an index.
func (r *Reader) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	return r.rows.read(from, to-from, buffer, func(p []byte) (int, error) {
		return to - from, ReadAt(r.in, p, r.layout.Offset+int64(from)*int64(r.layout.rowBytes()))
	})
}

// ReadAt fills p from bytes that the input is known to have held.
func ReadAt(in source.Input, p []byte, offset int64) error {
	n, err := in.At.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return in.Errorf("the file became shorter while it was read")
	}
	return in.Errorf("%w", err)
}

func (r *Reader) loadWithin(ctx context.Context, limit int64) (matrix.Block, error) {
	task, need := "holding "+r.in.Name, dataset.DenseBytes(r.Schema(), r.Len())
	// The caller's account speaks first, because its limit is the one that a person gave.
	if err := cmp.Or(run.Afford(ctx, task, need), run.Afford(run.Begin(ctx, limit), task, need)); err != nil {
		return matrix.Block{}, err
	}
	if r.layout.ByColumn {
		return r.rows.band(ctx, 0, r.Len(), new([]byte))
	}
	return r.rows.load(ctx)
}

// Turn makes r, which must be unread, read the transpose. It reports false and
// changes nothing if the layout does not allow that.
func (r *Reader) Turn() bool {
	l := &r.layout
	if r.in.At == nil || l.Counted || l.Sides != nil || l.Rows > source.MaxColumns {
		return false
	}
	l.Rows, l.Cols = l.Cols, l.Rows
	l.ByColumn = !l.ByColumn && l.Rows > 1 && l.Cols > 1
	return true
}

// Locate describes a cell.
func (r *Reader) Locate(row, column int) string { return source.Place(r.in.Name, row, column, nil) }

// Close releases what the reader holds.
func (r *Reader) Close() error {
	r.buffer = nil
	return nil
}

type typed[T matrix.Number] struct{ *Reader }

func (r typed[T]) read(first, n int, buffer *[]byte, fill func([]byte) (int, error)) (matrix.Block, error) {
	l := r.layout
	decodedBytes := 0
	if !Holds[T](l.Type) {
		decodedBytes = n * l.Cols * scratch.SizeOf[T]()
	}
	parts := scratch.Carve(buffer, n*l.rowBytes(), decodedBytes)
	n, err := fill(parts[0])
	if err != nil {
		return matrix.Block{}, err
	}
	stored := parts[0][:n*l.rowBytes()]
	if err := r.checkCounts(first, stored); err != nil {
		return matrix.Block{}, err
	}
	if decodedBytes == 0 {
		return r.inPlace(stored), nil
	}
	d := matrix.NewDense(n, l.Cols, scratch.As[T](parts[1])[:n*l.Cols])
	if !l.Counted {
		Decode(d.Data, stored, l.Type)
		return matrix.Block{Values: d}, nil
	}
	for i := range n {
		Decode(d.Row(i), stored[i*l.rowBytes()+l.prefix():], l.Type)
	}
	return matrix.Block{Values: d}, nil
}

// inPlace returns whole stored rows as a block, without a copy.
func (r typed[T]) inPlace(stored []byte) matrix.Block {
	l := r.layout
	return matrix.Block{Values: &matrix.Dense[T]{
		Rows: len(stored) / l.rowBytes(), Cols: l.Cols, Stride: l.rowBytes() / l.Size,
		Data: scratch.As[T](stored[min(l.prefix(), len(stored)):]),
	}}
}

func (r *Reader) checkCounts(first int, stored []byte) error {
	l := r.layout
	for at := 0; l.Counted && at < len(stored); at += l.rowBytes() {
		if count := int32(binary.LittleEndian.Uint32(stored[at:])); int(count) != l.Cols {
			return r.in.Errorf("vector %d has %d values, but the first has %d", first+at/l.rowBytes()+1, count, l.Cols)
		}
	}
	return nil
}

func (r typed[T]) load(ctx context.Context) (matrix.Block, error) {
	l := r.layout
	if Holds[T](l.Type) && r.in.Map != nil && l.Offset%int64(l.Size) == 0 {
		if stored := r.in.Map(ctx, l.Offset, int64(l.Rows)*int64(l.rowBytes())); stored != nil {
			return r.inPlace(stored), r.checkCounts(0, stored)
		}
	}
	all := matrix.NewDense(l.Rows, l.Cols, scratch.Make[T](l.Rows*l.Cols))
	step := source.BlockRows(l.rowBytes())
	buffers := make([][]byte, run.Workers(ctx, r.threads, 2*source.BlockBytes))
	err := par.Try(ctx, len(buffers), par.Pieces(l.Rows, step), func(worker, task int) error {
		from, to := task*step, min((task+1)*step, l.Rows)
		if Holds[T](l.Type) && !l.Counted {
			return ReadAt(r.in, scratch.Bytes(all.Data[from*l.Cols:to*l.Cols]), l.Offset+int64(from)*int64(l.rowBytes()))
		}
		block, err := r.ReadRows(from, to, &buffers[worker])
		for i := range block.Len() {
			copy(all.Row(from+i), block.Values.(*matrix.Dense[T]).Row(i))
		}
		return err
	})
	return matrix.Block{Values: all}, err
}
