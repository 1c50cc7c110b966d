package h5data

import (
	"errors"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// compressed is a group with SciPy's three arrays. Its lines are rows or columns.
type compressed struct {
	*file
	path                  string
	lines, width, stored  int
	indptr, indices, data *hdf5.Array
}

// sparseLayout returns "csr" or "csc" for a group that anndata wrote as such, and
// the name of the attribute that has its shape.
func sparseLayout(o *hdf5.Object) (layout, shape string, err error) {
	if layout, err = o.Text("h5sparse_format"); layout != "" || err != nil { // before anndata 0.7
		return layout, "h5sparse_shape", err
	}
	encoding, err := o.Text("encoding-type")
	if layout, ok := strings.CutSuffix(encoding, "_matrix"); ok {
		return layout, "shape", nil
	}
	return "", "", err
}

// matrixAt returns an array, or a sparse matrix of anndata's.
func (f *file) matrixAt(o *hdf5.Object) (v values, err error) {
	if o.Data != nil {
		return f.dense(o.Data)
	}
	layout, attribute, err := sparseLayout(o)
	if err != nil {
		return v, f.fail(err)
	}
	if layout != "csr" && layout != "csc" {
		return v, f.in.Errorf("%s is a group, not an array or a CSR or CSC matrix; name one with Options.Array", o.Path)
	}
	sides, err := o.Attr(attribute)
	if err != nil {
		return v, f.fail(err)
	}
	rows, cols, err := f.shape(o, sides)
	if err != nil {
		return v, err
	}
	if layout == "csc" {
		rows, cols = cols, rows
	}
	c, err := f.compressed(o, rows, cols)
	if err != nil {
		return v, err
	}
	return c.values(layout == "csc")
}

// shape reads the two sides of a sparse matrix from an array that may be nil.
func (f *file) shape(group *hdf5.Object, a *hdf5.Array) (rows, cols int, err error) {
	if a == nil || a.Len() != 2 {
		return 0, 0, f.damaged(group.Path, "it does not give its two sides")
	}
	var sides [2]int64
	if err := hdf5.Read(f.ctx, a, sides[:], 0, 1); err != nil {
		return 0, 0, f.fail(err)
	}
	return int(sides[0]), int(sides[1]), f.in.CheckShape(sides[0], sides[1])
}

func (f *file) compressed(group *hdf5.Object, lines, width int) (c *compressed, err error) {
	c = &compressed{file: f, path: group.Path, lines: lines, width: width}
	for i, part := range []**hdf5.Array{&c.indptr, &c.indices, &c.data} {
		if *part, err = f.vector(group, []string{"indptr", "indices", "data"}[i]); err != nil {
			return nil, err
		}
	}
	if !c.data.Type.Numeric() {
		return nil, f.in.Errorf("%s holds %s, not numbers", c.data.Path, c.data.Type)
	}
	if c.stored = c.data.Len(); c.indptr.Len() != lines+1 || c.indices.Len() != c.stored {
		return nil, f.damaged(c.path, "%d offsets, %d indices and %d values do not make %d lines", c.indptr.Len(), c.indices.Len(), c.stored, lines)
	}
	first, err := c.offsets(0, 0)
	if err != nil {
		return nil, err
	}
	last, err := c.offsets(lines, lines)
	if err != nil {
		return nil, err
	}
	// SciPy lets the arrays be longer than the offsets say, but not a cell be given so often.
	if c.stored = last[0]; first[0] != 0 || c.stored/mostRepeats > lines*width {
		return nil, f.damaged(c.indptr.Path, "its offsets run from %d to %d", first[0], last[0])
	}
	return c, run.Take(f.ctx, "reading "+f.in.Name, c.indptr.Buffers()+c.indices.Buffers()+c.data.Buffers())
}

// mostRepeats bounds the entries of a line, as a multiple of its length.
const mostRepeats = 16

// offsets returns where lines from to to begin, and where the last ends.
func (c *compressed) offsets(from, to int) ([]int, error) {
	offsets := make([]int, to-from+1)
	if err := hdf5.Read(c.ctx, c.indptr, offsets, from, 1); err != nil {
		return nil, c.fail(err)
	}
	if offsets[0] < 0 || offsets[to-from] > c.stored || !slices.IsSorted(offsets) {
		return nil, c.damaged(c.indptr.Path, "the offsets from place %d on do not rise within the %d entries", from+1, c.stored)
	}
	return offsets, nil
}

// values returns the rows, which are turned first if the lines are columns.
func (c *compressed) values(byColumn bool) (v values, err error) {
	v.schema = matrix.Schema{Rows: c.lines, Cols: c.width, Sparse: true, Stored: c.stored}
	if byColumn {
		v.schema.Rows, v.schema.Cols = c.width, c.lines
	}
	v.Slow, v.long = !byColumn && (c.data.Packed() || c.indices.Packed()), c.data.Type.Number.Long()
	if e := c.data.Type.Number.Element(); e == matrix.Float32 || e == matrix.Float16 {
		v.schema.Element = matrix.Float32
		v.Index, err = sparseRows[float32]{c}.index(byColumn)
	} else {
		v.Index, err = sparseRows[float64]{c}.index(byColumn)
	}
	if turned, ok := v.Index.(*dataset.Sparse); ok {
		v.Stored = turned.Stored
	} else {
		v.Stored = c.storedIn
	}
	return v, err
}

func (c *compressed) storedIn(from, to int) int {
	offsets, err := c.offsets(from, to)
	if err != nil {
		return 0 // reading the rows will say why
	}
	return offsets[to-from] - offsets[0]
}

// sparseRows reads lines as rows.
type sparseRows[T matrix.Float] struct{ *compressed }

func (s sparseRows[T]) index(byColumn bool) (matrix.Index, error) {
	if byColumn {
		return s.turn()
	}
	return s, nil
}

func (s sparseRows[T]) Len() int { return s.lines }

func (s sparseRows[T]) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	offsets, err := s.offsets(from, to)
	if err != nil {
		return matrix.Block{}, err
	}
	first := offsets[0]
	for i := range offsets {
		offsets[i] -= first
	}
	n := offsets[to-from]
	if size := float64(n) * float64(4+scratch.SizeOf[T]()); size > float64(max(cap(*buffer), 8*source.BlockBytes)) {
		if err := run.Check(s.ctx, "reading "+s.in.Name, size); err != nil {
			return matrix.Block{}, err
		}
	}
	room := scratch.Carve(buffer, 4*n, scratch.SizeOf[T]()*n)
	m := &matrix.CSR[T]{Rows: to - from, Cols: s.width, Offsets: offsets, Indices: scratch.As[int32](room[0]), Values: scratch.As[T](room[1])}
	if err := s.entries(m.Indices, m.Values, first, 1); err != nil {
		return matrix.Block{}, err
	}
	if m.Validate() != nil {
		err = s.order(m, from)
	}
	return matrix.Block{Values: m}, err
}

func (s sparseRows[T]) entries(indices []int32, values []T, first, threads int) error {
	if err := hdf5.Read(s.ctx, s.indices, indices, first, threads); err != nil {
		return s.fail(err)
	}
	return s.fail(hdf5.Read(s.ctx, s.data, values, first, threads))
}

// order sorts the entries of each row. Cell Ranger writes them in falling order.
func (s sparseRows[T]) order(m *matrix.CSR[T], first int) error {
	for i := range m.Rows {
		if indices, values := m.Row(i); len(indices) > 1 && indices[0] > indices[len(indices)-1] {
			slices.Reverse(indices)
			slices.Reverse(values)
		}
	}
	if m.Validate() == nil {
		return nil
	}
	for i := range m.Rows {
		if indices, _ := m.Row(i); len(indices) > 0 && (slices.Min(indices) < 0 || int(slices.Max(indices)) >= m.Cols) {
			return s.damaged(s.indices.Path, "row %d has an index outside 0 to %d", first+i+1, m.Cols-1)
		}
	}
	dataset.Order(m)
	return nil
}

// turn reads the columns once, and returns the rows that they make.
func (s sparseRows[T]) turn() (matrix.Index, error) {
	const batch = 1 << 17
	if err := run.Take(s.ctx, "reading "+s.in.Name, 8*float64(s.lines)); err != nil {
		return nil, err
	}
	offsets, err := s.offsets(0, s.lines)
	if err != nil {
		return nil, err
	}
	all, threads := dataset.NewEntries[T](s.ctx, s.in.Name), run.Workers(s.ctx, s.opts.Threads, s.indices.Buffers()+s.data.Buffers())
	n := min(batch, s.stored)
	rows, cols, values := make([]int32, n), make([]int32, n), make([]T, n)
	for first, column := 0, 0; first < s.stored && err == nil; first += batch {
		n = min(batch, s.stored-first)
		for t := range n {
			for offsets[column+1] <= first+t {
				column++
			}
			cols[t] = int32(column)
		}
		if err = s.entries(rows[:n], values[:n], first, threads); err == nil {
			err = all.Add(rows[:n], cols[:n], values[:n])
		}
	}
	var index matrix.Index
	if err == nil {
		index, err = all.Finish(s.opts.Threads, s.width, s.lines, nil)
	}
	if shape, ok := errors.AsType[*matrix.ShapeError](err); ok {
		err = s.damaged(s.indices.Path, "%s", shape.Problem)
	}
	return index, err
}
