package npz

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// sparse holds the arrays of any of SciPy's layouts.
type sparse[T matrix.Float] struct {
	rows, cols int
	header     npyheader.Header // of data
	data       []T
	indices    []int32 // also the columns of COO
	row        []int32
	pointers   []int // also the offsets of DIA
}

func (a *archive) openSparse(ctx context.Context) (source.Reader, error) {
	_, in, err := a.header("format")
	if err != nil {
		return nil, err
	}
	text, err := in.Reader.Peek(12 + 1) // three letters, as bytes or as UTF-32, and the end with its checksum
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, in.Errorf("the archive is damaged: %w", err)
	}
	layout := strings.ReplaceAll(string(text), "\x00", "")
	var shape []int
	if err := read(ctx, a, "shape", &shape); err != nil {
		return nil, err
	}
	if len(shape) != 2 {
		return nil, a.in.Errorf("its sparse array has %d sides, and a matrix has 2; reshape it", len(shape))
	}
	h, _, err := a.header("data")
	if err != nil {
		return nil, err
	}
	t, err := npy.TypeOf(h)
	if err != nil {
		return nil, a.in.Errorf("%w", err)
	}
	perEntry := 4 + float64(raw.FloatType(t.Element()).Size)
	switch layout {
	case "csr":
	case "csc":
		perEntry *= 2
	default:
		perEntry = 3*perEntry + 4 // as stored, as triplets, and as CSR
	}
	if err := a.in.CheckSparse(ctx, int64(shape[0]), int64(shape[1]), int64(a.members["data"].UncompressedSize64)/int64(t.Size), perEntry); err != nil {
		return nil, err
	}
	var m matrix.Matrix
	meanwhile := run.Begin(ctx, 0)
	if raw.FloatType(t.Element()).Size == 4 {
		m, err = (&sparse[float32]{rows: shape[0], cols: shape[1], header: h}).build(meanwhile, a, layout)
	} else {
		m, err = (&sparse[float64]{rows: shape[0], cols: shape[1], header: h}).build(meanwhile, a, layout)
	}
	run.End(meanwhile)
	if _, malformed := errors.AsType[*matrix.ShapeError](err); malformed {
		err = a.in.Errorf("its %s matrix is damaged: %s", layout, err.Error())
	}
	if err != nil {
		return nil, err
	}
	return source.Hold(ctx, a.in.Name, matrix.TableOf(m))
}

func (s *sparse[T]) build(ctx context.Context, a *archive, layout string) (*matrix.CSR[T], error) {
	tasks := []func() error{func() error { return read(ctx, a, "data", &s.data) }}
	switch layout {
	case "csr", "csc", "bsr":
		tasks = append(tasks, func() error { return cmp.Or(read(ctx, a, "indices", &s.indices), read(ctx, a, "indptr", &s.pointers)) })
	case "coo":
		tasks = append(tasks, func() error { return s.readCoordinates(ctx, a) })
	case "dia":
		tasks = append(tasks, func() error { return read(ctx, a, "offsets", &s.pointers) })
	default:
		return nil, a.in.Errorf("its sparse format %q is not one of SciPy's csr, csc, coo, bsr and dia", layout)
	}
	if err := par.Try(ctx, a.opts.Threads, len(tasks), func(_, i int) error { return tasks[i]() }); err != nil {
		return nil, err
	}
	switch layout {
	case "csc":
		return matrix.FromCSC(s.rows, s.cols, s.pointers, s.indices, s.data)
	case "coo":
		return matrix.FromTriplets(s.rows, s.cols, s.row, s.indices, s.data)
	case "bsr":
		return s.fromBlocks()
	case "dia":
		return s.fromDiagonals()
	}
	if c := (&matrix.CSR[T]{Rows: s.rows, Cols: s.cols, Offsets: s.pointers, Indices: s.indices, Values: s.data}); dataset.Validate(ctx, a.opts.Threads, c) == nil {
		return c, nil
	}
	// SciPy allows a row's indices in any order, and more than once.
	copies := 2*float64(len(s.data))*float64(4+scratch.SizeOf[T]()) + 8*float64(s.rows+s.cols)
	if err := run.Check(ctx, "sorting "+a.in.Name, copies); err != nil {
		return nil, err
	}
	transposed, err := matrix.FromCSC(s.cols, s.rows, s.pointers, s.indices, s.data)
	if err != nil {
		return nil, err
	}
	return transposed.Transpose(), nil
}

func (s *sparse[T]) readCoordinates(ctx context.Context, a *archive) error {
	if a.members["coords"] == nil {
		return cmp.Or(read(ctx, a, "row", &s.row), read(ctx, a, "col", &s.indices))
	}
	var both []int32
	err := read(ctx, a, "coords", &both)
	s.row, s.indices = both[:len(both)/2], both[len(both)/2:]
	return err
}

// at returns an entry of the data, which has at most three sides.
func (s *sparse[T]) at(index ...int) T {
	place, stride := 0, 1
	for n := range index {
		side := len(index) - 1 - n
		if s.header.Fortran {
			side = n
		}
		place, stride = place+index[side]*stride, stride*s.header.Shape[side]
	}
	return s.data[place]
}

type triplets[T matrix.Float] struct {
	i, j   []int32
	values []T
}

func newTriplets[T matrix.Float](most int) *triplets[T] {
	return &triplets[T]{make([]int32, 0, most), make([]int32, 0, most), make([]T, 0, most)}
}

// add leaves out the zeros that pad blocks and diagonals.
func (t *triplets[T]) add(i, j int, v T) {
	if v != 0 {
		t.i, t.j, t.values = append(t.i, int32(i)), append(t.j, int32(j)), append(t.values, v)
	}
}

// fromBlocks expands BSR, which is CSR with a small dense block for each entry.
func (s *sparse[T]) fromBlocks() (*matrix.CSR[T], error) {
	shape := s.header.Shape
	if len(shape) != 3 || shape[1] == 0 || shape[2] == 0 || shape[0] != len(s.indices) || len(s.pointers) != s.rows/shape[1]+1 ||
		!slices.IsSorted(s.pointers) || s.pointers[0] < 0 || s.pointers[len(s.pointers)-1] > shape[0] {
		return nil, &matrix.ShapeError{Problem: "its blocks and their offsets do not go together"}
	}
	t := newTriplets[T](len(s.data))
	height, width := shape[1], shape[2]
	for band := range s.rows / height {
		for block := s.pointers[band]; block < s.pointers[band+1]; block++ {
			column := int(s.indices[block])
			if column < 0 || column >= s.cols/width {
				return nil, &matrix.ShapeError{Problem: "a block lies outside the matrix"}
			}
			for n := range height * width {
				t.add(band*height+n/width, column*width+n%width, s.at(block, n/width, n%width))
			}
		}
	}
	return matrix.FromTriplets(s.rows, s.cols, t.i, t.j, t.values)
}

// fromDiagonals expands DIA, where data[d, j] is the entry (j - offsets[d], j).
func (s *sparse[T]) fromDiagonals() (*matrix.CSR[T], error) {
	shape := s.header.Shape
	if len(shape) != 2 || shape[0] != len(s.pointers) {
		return nil, &matrix.ShapeError{Problem: "its diagonals and their offsets do not go together"}
	}
	t := newTriplets[T](len(s.data))
	for d, offset := range s.pointers {
		for j := range min(shape[1], s.cols) {
			if i := j - offset; i >= 0 && i < s.rows {
				t.add(i, j, s.at(d, j))
			}
		}
	}
	return matrix.FromTriplets(s.rows, s.cols, t.i, t.j, t.values)
}

// read sets *values to a whole array, which it draws, and verifies its checksum.
func read[T scratch.Scalar](ctx context.Context, a *archive, name string, values *[]T) error {
	h, in, err := a.header(name)
	if err != nil {
		return err
	}
	t, err := npy.TypeOf(h)
	if err != nil {
		return in.Errorf("%w", err)
	}
	count := 1.0
	for _, side := range h.Shape {
		count *= float64(side)
	}
	if have := float64(a.members[name].UncompressedSize64) - float64(h.Size); count*float64(t.Size) != have {
		return in.Errorf("its header claims %.0f values, but %.0f bytes follow", count, have)
	}
	if err := run.Take(ctx, "reading "+in.Name, count*float64(scratch.SizeOf[T]())); err != nil {
		return err
	}
	*values = scratch.Make[T](int(count))
	if in.At != nil && raw.Holds[T](t) {
		return a.verify(ctx, name, in, scratch.Bytes(*values))
	}
	var buffer []byte
	// A part is small enough to be in the cache still when its checksum is taken.
	for part := range slices.Chunk(*values, 1<<15) {
		stored := scratch.Bytes(part)
		if !raw.Holds[T](t) {
			stored = scratch.Carve(&buffer, len(part)*t.Size)[0]
		}
		if _, err := io.ReadFull(in.Reader, stored); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), in.Errorf("the archive is damaged: %w", err))
		}
		if indices, ok := any(part).([]int32); ok && !raw.Holds[T](t) {
			narrow(indices, stored, t)
		} else if !raw.Holds[T](t) {
			raw.Decode(part, stored, t)
		}
	}
	if _, err := in.Reader.Peek(1); !errors.Is(err, io.EOF) {
		return in.Errorf("the archive is damaged: %w", cmp.Or(err, zip.ErrFormat))
	}
	return nil
}

// narrow decodes indices so that one too large for 32 bits stays out of range.
func narrow(indices []int32, stored []byte, t raw.Type) {
	wide := make([]int64, len(indices))
	raw.Decode(wide, stored, t)
	for n, index := range wide {
		indices[n] = int32(max(-1, min(index, math.MaxInt32)))
	}
}
