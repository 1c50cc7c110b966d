package h5data

import (
	"sync"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// values is a matrix without names.
type values struct {
	schema matrix.Schema
	source.Rows
	long bool // it is stored as 64-bit integers
}

// dense returns an array with a row for each index of its first dimension.
func (f *file) dense(a *hdf5.Array) (values, error) { return f.denseAs(a, a.Type.Number.Element()) }

// denseAs is dense with the values as a given element.
func (f *file) denseAs(a *hdf5.Array, element matrix.Element) (v values, err error) {
	if !a.Type.Numeric() {
		return v, f.in.Errorf("%s holds %s, not numbers", a.Path, a.Type)
	}
	rows, cols, err := raw.Flatten(f.in, a.Shape)
	if err != nil {
		return v, err
	}
	if rows == 0 || cols == 0 {
		return v, f.in.Errorf("%s holds no numbers: its shape is %d × %d", a.Path, rows, cols)
	}
	v.schema = matrix.Schema{Rows: rows, Cols: cols, Element: element}
	switch v.Slow, v.long = a.Packed(), a.Type.Number.Long(); v.schema.Element {
	case matrix.Float32, matrix.Float16:
		v.Index, err = newDenseRows[float32](f, a, rows, cols)
	case matrix.Uint8:
		v.Index, err = newDenseRows[uint8](f, a, rows, cols)
	case matrix.Int8:
		v.Index, err = newDenseRows[int8](f, a, rows, cols)
	default:
		v.Index, err = newDenseRows[float64](f, a, rows, cols)
	}
	return v, err
}

type denseRows[T matrix.Number] struct {
	*file
	array      *hdf5.Array
	rows, cols int

	// Where chunks lie side by side, each row is in all those of a band. The last
	// two bands are kept, so that a pass unpacks every chunk once.
	height int // of a band, or 0 if rows are read directly
	mutex  sync.Mutex
	bands  [2]band[T]
}

type band[T matrix.Number] struct {
	first  int
	values []T // empty if it holds no rows
}

func newDenseRows[T matrix.Number](f *file, a *hdf5.Array, rows, cols int) (matrix.Index, error) {
	d := &denseRows[T]{file: f, array: a, rows: rows, cols: cols}
	for side := 1; side < len(a.Chunk); side++ {
		if a.Chunk[side] < a.Shape[side] {
			d.height = min(a.Chunk[0], rows)
		}
	}
	run.Defer(f.ctx, func() error { d.bands = [2]band[T]{}; return nil })
	kept := min(float64(rows), 2*float64(d.height))
	return d, run.Take(f.ctx, "reading "+f.in.Name, kept*float64(cols)*float64(scratch.SizeOf[T]())+a.Buffers())
}

func (d *denseRows[T]) Len() int { return d.rows }

func (d *denseRows[T]) ReadRows(from, to int, buffer *[]byte) (_ matrix.Block, err error) {
	data := scratch.As[T](scratch.Carve(buffer, (to-from)*d.cols*scratch.SizeOf[T]())[0])
	if d.height == 0 {
		err = hdf5.Read(d.ctx, d.array, data, from*d.cols, 1)
	} else {
		err = d.copyBands(data, from)
	}
	if err != nil {
		return matrix.Block{}, d.fail(err)
	}
	return matrix.Block{Values: matrix.NewDense(to-from, d.cols, data)}, nil
}

func (d *denseRows[T]) copyBands(dst []T, row int) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for len(dst) > 0 {
		b, first := &d.bands[row/d.height%2], row-row%d.height
		if b.first != first || len(b.values) == 0 {
			size := min(d.height, d.rows-first) * d.cols
			if cap(b.values) < size {
				b.values = scratch.Make[T](size)
			}
			b.first, b.values = first, b.values[:size]
			if err := hdf5.Read(d.ctx, d.array, b.values, first*d.cols, run.Workers(d.ctx, d.opts.Threads, d.array.Buffers())); err != nil {
				b.values = b.values[:0]
				return err
			}
		}
		n := copy(dst, b.values[(row-first)*d.cols:])
		dst, row = dst[n:], row+n/d.cols
	}
	return nil
}
