package market

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// entries are those of a run of lines, with indices from 0.
type entries struct {
	i, j   []int32
	values []float64
	lines  int // up to and including that of err
	err    error
}

// Open reads the whole matrix, since its entries may come in any order.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	m, remarks, err := Read(ctx, in, opts, Use{})
	if err != nil {
		return nil, err
	}
	held, err := source.Hold(ctx, in.Name, matrix.TableOf(m))
	held.Add(remarks...)
	return held, err
}

// Use says what the caller makes of a matrix.
type Use struct {
	Exchange          bool    // the two indices of each entry
	PerRow, PerColumn float64 // the bytes that it will hold beside it
}

// Read returns the matrix.
func Read(ctx context.Context, in source.Input, opts options.Read, use Use) (_ matrix.Matrix, remarks []matrix.Remark, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if in, err = in.Text(opts.Encoding); err != nil {
		return nil, nil, err
	}
	h, err := readHeader(in)
	if err == nil {
		err = h.draw(ctx, in, use)
	}
	if err != nil {
		return nil, nil, err
	}
	all, err := h.readEntries(ctx, in, opts.Threads)
	if err != nil {
		return nil, nil, err
	}
	if h.array {
		d := h.dense(all.values)
		if all.values = nil; use.Exchange {
			d = d.Transpose()
		}
		return d, nil, nil
	}
	listed := len(all.values)
	for t, v := range all.values {
		if i, j := all.i[t], all.j[t]; h.mirror != 0 && i != j {
			all.i, all.j, all.values = append(all.i, j), append(all.j, i), append(all.values, h.mirror*v)
		}
	}
	if use.Exchange {
		h.rows, h.cols, all.i, all.j = h.cols, h.rows, all.j, all.i
	}
	c, err := matrix.FromTriplets(int(h.rows), int(h.cols), all.i, all.j, all.values)
	if err != nil {
		return nil, nil, in.Errorf("%w", err)
	}
	if c.Stored() == len(all.values) {
		return c, nil, nil
	}
	remark, err := h.settle(in.Name, c, all, listed, opts.Repeats)
	return c, []matrix.Remark{remark}, err
}

// draw refuses a size that the file or the memory cannot hold.
func (h header) draw(ctx context.Context, in source.Input, use Use) error {
	if err := in.CheckShape(h.rows, h.cols); err != nil {
		return err
	}
	if in.At != nil && h.entries > in.Size/2 {
		return in.Errorf("its header announces %d entries, more than its %d bytes can hold; the file is cut short", h.entries, in.Size)
	}
	const perEntry = 16 + 12 + 5 // as a triplet, in CSR, and while repeats are counted
	rows, cols := float64(h.rows), float64(h.cols)
	need := 8*(rows+cols) + perEntry*(1+h.mirror*h.mirror)*float64(h.entries)
	if h.array {
		need = 16 * rows * cols
	}
	err := run.Take(ctx, "reading "+in.Name, need+use.PerRow*rows+use.PerColumn*cols)
	return run.Sparse(err, int(h.rows), int(h.cols), int(min(need/perEntry, 1<<60)))
}

func (h header) readEntries(ctx context.Context, in source.Input, threads int) (*entries, error) {
	pipeline := chunk.Start(ctx, in.Reader, chunk.Load{Threads: threads, PerByte: 4}, chunk.AtLines, h.parse)
	defer pipeline.Close()
	room := h.entries
	if h.mirror != 0 && !h.array {
		room *= 2
	}
	all := &entries{lines: h.lines, values: make([]float64, 0, room)}
	if !h.array {
		all.i, all.j = make([]int32, 0, room), make([]int32, 0, room)
	}
	for {
		part, err := pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF) && int64(len(all.values)) < h.entries:
			return nil, in.Errorf("its header announces %d entries, but %d follow; the file is cut short", h.entries, len(all.values))
		case errors.Is(err, io.EOF):
			return all, nil
		case err != nil:
			return nil, in.LineError(all.lines+1, err)
		case part.err != nil:
			return nil, in.LineError(all.lines+part.lines, part.err)
		case int64(len(all.values)+len(part.values)) > h.entries:
			return nil, in.Errorf("its header announces %d entries, but more follow", h.entries)
		}
		all.i, all.j, all.values = append(all.i, part.i...), append(all.j, part.j...), append(all.values, part.values...)
		all.lines += part.lines
	}
}

func (h header) parse(text []byte, e *entries) {
	*e = entries{i: e.i[:0], j: e.j[:0], values: e.values[:0]}
	if h.array && len(text) > 2*chunk.Size { // a long line, whose values would be copied as they grow
		e.values = slices.Grow(e.values, int(min(h.entries+1, int64(len(text)/2+1))))
	}
	for len(text) > 0 && e.err == nil {
		var line []byte
		line, text = chunk.Line(text)
		e.lines++
		switch first, rest := source.Field(line); {
		case len(first) == 0 || first[0] == '%':
		case h.array:
			for ; len(first) > 0 && e.err == nil && int64(len(e.values)) <= h.entries; first, rest = source.Field(rest) {
				e.err = e.addValue(first)
			}
		default:
			e.err = h.parseEntry(first, rest, e)
		}
	}
}

func (e *entries) addValue(field []byte) error {
	v, ok := number.Parse(field)
	if !ok {
		return source.Unexpected(field, "a number")
	}
	e.values = append(e.values, v)
	return nil
}

func (h header) parseEntry(first, rest []byte, e *entries) error {
	second, rest := source.Field(rest)
	i, err := index(first, h.rows, "row")
	if err != nil {
		return err
	}
	j, err := index(second, h.cols, "column")
	if err != nil {
		return err
	}
	e.i, e.j = append(e.i, i), append(e.j, j)
	field, rest := source.Field(rest)
	if h.pattern {
		e.values = append(e.values, 1)
	} else if err := e.addValue(field); err != nil {
		return err
	} else {
		field, _ = source.Field(rest)
	}
	switch {
	case len(field) > 0 && field[0] != '%':
		return fmt.Errorf("%.40q is one field more than the banner allows", field)
	case h.mirror < 0 && i == j && e.values[len(e.values)-1] != 0:
		return errors.New("a skew-symmetric matrix has only zeros on its diagonal")
	}
	return nil
}

func index(field []byte, side int64, what string) (int32, error) {
	position, n := number.ScanCount(field)
	if n == 0 || n < len(field) {
		// R writes the index 100000 as 1e+05.
		v, ok := number.Parse(field)
		if position = int64(v); !ok || float64(position) != v {
			return 0, source.Unexpected(field, "a "+what+" index")
		}
	}
	if position < 1 || position > side {
		return 0, fmt.Errorf("the %s index %d is outside 1 to %d", what, position, side)
	}
	return int32(position - 1), nil
}

// dense lays out an array, which lists columns, from the diagonal down if mirrored.
func (h header) dense(values []float64) *matrix.Dense[float64] {
	rows, cols := int(h.rows), int(h.cols)
	if h.mirror == 0 {
		return matrix.NewDense(cols, rows, values).Transpose()
	}
	d := matrix.NewDense[float64](rows, cols, nil)
	for j := range cols {
		for i := j; i < rows; i++ {
			if i > j || h.mirror > 0 {
				d.Row(i)[j], d.Row(j)[i], values = values[0], h.mirror*values[0], values[1:]
			}
		}
	}
	return d
}
