package npz

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// sparse is a matrix in any of SciPy's layouts.
type sparse[T matrix.Float] struct {
	*archive
	layout     string
	rows, cols int
	data       *array[T]
}

// placer finds the cells of the values in the data, in their order.
type placer struct {
	// place fills in the next rows and columns. A row of -1 is for a value that
	// is not part of the matrix.
	place  func(i, j []int32) error
	end    func() error // nil if all has been verified
	padded bool         // whether zeros only fill out blocks or diagonals
}

var errOffsets = &matrix.ShapeError{Problem: "its offsets, indices and values do not go together"}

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
	if err := a.in.CheckShape(int64(shape[0]), int64(shape[1])); err != nil {
		return nil, err
	}
	if raw.FloatType(t.Element()).Size == 4 {
		return (&sparse[float32]{archive: a, layout: layout, rows: shape[0], cols: shape[1]}).open(ctx)
	}
	return (&sparse[float64]{archive: a, layout: layout, rows: shape[0], cols: shape[1]}).open(ctx)
}

// damaged words an error in the shape of the arrays. Any other it returns as it is.
func (s *sparse[T]) damaged(err error) error {
	if _, malformed := errors.AsType[*matrix.ShapeError](err); malformed {
		return s.in.Errorf("its %s matrix is damaged: %s", s.layout, err.Error())
	}
	return err
}

func (s *sparse[T]) open(ctx context.Context) (_ source.Reader, err error) {
	if s.data, err = openArray[T](s.archive, "data"); err != nil {
		return nil, err
	}
	meanwhile := run.Begin(ctx, 0)
	defer run.End(meanwhile)
	var p placer
	switch s.layout {
	case "csr", "csc":
		indices, pointers, err := s.compressedArrays()
		if err != nil {
			return nil, s.damaged(err)
		}
		if s.layout == "csr" && s.data.in.At != nil && indices.in.At != nil && pointers.in.At != nil {
			return s.inPlace(ctx, indices, pointers), nil
		}
		p = s.byPointers(ctx, indices, pointers)
	case "coo":
		p, err = s.byCoordinates(ctx)
	case "bsr":
		p, err = s.byBlocks(meanwhile)
	case "dia":
		p, err = s.byDiagonals(meanwhile)
	default:
		err = s.in.Errorf("its sparse format %q is not one of SciPy's csr, csc, coo, bsr and dia", s.layout)
	}
	var rows *dataset.Sparse
	if err == nil {
		rows, err = s.spool(ctx, p)
	}
	if err != nil {
		return nil, s.damaged(err)
	}
	return source.Indexed(s.in.Name, rows.Schema(), source.Rows{Index: rows, Stored: rows.Stored, Threads: s.opts.Threads}), nil
}

// spool sorts the entries into rows. While one thread unpacks a batch's values,
// another hands on the batch before and then finds the cells.
func (s *sparse[T]) spool(ctx context.Context, p placer) (*dataset.Sparse, error) {
	size := min(s.data.count, int(max(1<<10, min(1<<17, run.Buffers(ctx)/64))))
	i, j, values, waiting := make([]int32, size), make([]int32, size), make([]T, size), make([]T, 0, size)
	entries := dataset.NewEntries[T](ctx, s.in.Name)
	for left := s.data.count; left > 0 || len(waiting) > 0; left -= len(waiting) {
		values = values[:min(left, size)]
		err := par.Try(ctx, s.opts.Threads, 2, func(_, task int) error {
			if task == 0 {
				return s.data.next(ctx, values)
			}
			n := 0
			for t, v := range waiting {
				if i[t] >= 0 && (v != 0 || !p.padded) {
					i[n], j[n], waiting[n] = i[t], j[t], v
					n++
				}
			}
			if err := entries.Add(i[:n], j[:n], waiting[:n]); err != nil {
				return err
			}
			return p.place(i[:len(values)], j[:len(values)])
		})
		if err != nil {
			return nil, err
		}
		values, waiting = waiting, values
	}
	err := s.data.end()
	if err == nil && p.end != nil {
		err = p.end()
	}
	if err != nil {
		return nil, err
	}
	return entries.Finish(s.opts.Threads, s.rows, s.cols, nil)
}

func (s *sparse[T]) compressedArrays() (indices *array[int32], pointers *array[int], err error) {
	if indices, err = openArray[int32](s.archive, "indices"); err == nil {
		pointers, err = openArray[int](s.archive, "indptr")
	}
	lines := s.rows
	if s.layout == "csc" {
		lines = s.cols
	}
	if err == nil && (indices.count != s.data.count || pointers.count != lines+1) {
		err = errOffsets
	}
	return indices, pointers, err
}

// nextIndices reads indices, of which none may be taken for a value that is left out.
func nextIndices(ctx context.Context, x *array[int32], dst []int32) error {
	err := x.next(ctx, dst)
	if err == nil && len(dst) > 0 && slices.Min(dst) < 0 {
		return &matrix.ShapeError{Problem: "an index is outside the matrix"}
	}
	return err
}

// byPointers reads CSR and CSC, whose lines are rows or columns.
func (s *sparse[T]) byPointers(ctx context.Context, indices *array[int32], pointers *array[int]) placer {
	lines, room := pointers.count-1, make([]int, min(pointers.count, 1<<12))
	var ahead []int
	at, line, end := 0, -2, 0 // the values from at to end belong to line
	advance := func() error {
		if line++; len(ahead) == 0 {
			ahead = room[:min(len(room), lines-line)]
			if err := pointers.next(ctx, ahead); err != nil {
				return err
			}
		}
		if ahead[0] < end || ahead[0] > s.data.count {
			return errOffsets
		}
		end, ahead = ahead[0], ahead[1:]
		return nil
	}
	place := func(i, j []int32) error {
		major, minor := i, j
		if s.layout == "csc" {
			major, minor = j, i
		}
		err := nextIndices(ctx, indices, minor)
		for t := 0; t < len(major) && err == nil; t, at = t+1, at+1 {
			for at >= end && line < lines-1 && err == nil {
				err = advance()
			}
			if major[t] = int32(line); line < 0 || at >= end {
				i[t] = -1
			}
		}
		return err
	}
	return placer{place: place, end: func() (err error) {
		for line < lines-1 && err == nil {
			err = advance()
		}
		return cmp.Or(err, indices.end(), pointers.end())
	}}
}

func (s *sparse[T]) byCoordinates(ctx context.Context) (p placer, err error) {
	names, count := [2]string{"row", "col"}, s.data.count
	if s.members["coords"] != nil {
		names, count = [2]string{"coords", "coords"}, 2*count
	}
	var sides [2]*array[int32]
	for n, name := range names {
		if sides[n], err = openArray[int32](s.archive, name); err != nil {
			return p, err
		}
		if sides[n].count != count || sides[n].header.Fortran && count > max(2, s.data.count) {
			return p, &matrix.ShapeError{Problem: "its indices and values do not go together"}
		}
	}
	return placer{
		place: func(i, j []int32) error { return cmp.Or(nextIndices(ctx, sides[0], i), nextIndices(ctx, sides[1], j)) },
		end:   func() error { return cmp.Or(sides[0].end(), sides[1].end()) },
	}, sides[1].skip(count - s.data.count)
}

// byPlace returns the placer that finds a cell from a value's indices in the data.
func (s *sparse[T]) byPlace(cell func(index []int) (i, j int)) placer {
	shape := s.data.header.Shape
	index := make([]int, len(shape))
	return placer{padded: true, place: func(i, j []int32) error {
		for t := range i {
			row, column := cell(index)
			i[t], j[t] = int32(row), int32(column)
			for n := range index {
				side := len(index) - 1 - n
				if s.data.header.Fortran {
					side = n
				}
				if index[side]++; index[side] < shape[side] {
					break
				}
				index[side] = 0
			}
		}
		return nil
	}}
}

// byBlocks reads BSR, which is CSR with a small dense block for each entry.
func (s *sparse[T]) byBlocks(ctx context.Context) (placer, error) {
	var indices []int32
	var pointers []int
	if err := cmp.Or(read(ctx, s.archive, "indices", &indices), read(ctx, s.archive, "indptr", &pointers)); err != nil {
		return placer{}, err
	}
	shape := s.data.header.Shape
	if len(shape) != 3 || shape[1] == 0 || shape[2] == 0 || shape[0] != len(indices) || len(pointers) != s.rows/shape[1]+1 ||
		!slices.IsSorted(pointers) || pointers[0] < 0 || pointers[len(pointers)-1] > shape[0] {
		return placer{}, &matrix.ShapeError{Problem: "its blocks and their offsets do not go together"}
	}
	height, width, last := shape[1], shape[2], len(pointers)-1
	if slices.ContainsFunc(indices[pointers[0]:pointers[last]], func(j int32) bool { return j < 0 || int(j) >= s.cols/width }) {
		return placer{}, &matrix.ShapeError{Problem: "a block lies outside the matrix"}
	}
	return s.byPlace(func(index []int) (i, j int) {
		band := sort.SearchInts(pointers, index[0]+1) - 1
		if band < 0 || band == last {
			return -1, 0
		}
		return band*height + index[1], int(indices[index[0]])*width + index[2]
	}), nil
}

// byDiagonals reads DIA, where data[d, j] is the entry (j - offsets[d], j).
func (s *sparse[T]) byDiagonals(ctx context.Context) (placer, error) {
	var offsets []int
	if err := read(ctx, s.archive, "offsets", &offsets); err != nil {
		return placer{}, err
	}
	if shape := s.data.header.Shape; len(shape) != 2 || shape[0] != len(offsets) {
		return placer{}, &matrix.ShapeError{Problem: "its diagonals and their offsets do not go together"}
	}
	return s.byPlace(func(index []int) (i, j int) {
		if i, j = index[1]-offsets[index[0]], index[1]; i < 0 || i >= s.rows || j >= s.cols {
			return -1, 0
		}
		return i, j
	}), nil
}
