package market

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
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

// Open reads to the end, since the entries may come in any order.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	index, schema, remarks, err := Rows(ctx, in, opts, false)
	if err != nil {
		return nil, err
	}
	var r source.Reader
	switch index := index.(type) {
	case array:
		r = source.Lend(in.Name, index.table)
	case *dataset.Sparse:
		r = source.Indexed(in.Name, schema, source.Rows{Index: index, Stored: index.Stored, Threads: opts.Threads})
	}
	r.Add(remarks...)
	return r, nil
}

// array is the index of a dense matrix, which is held in memory.
type array struct {
	matrix.Index
	table matrix.Table
}

// Rows returns the rows of the matrix or, if exchange is set, its columns. They
// last as long as the account of ctx. If they are sparse, the index is a [*dataset.Sparse].
func Rows(ctx context.Context, in source.Input, opts options.Read, exchange bool) (_ matrix.Index, _ matrix.Schema, _ []matrix.Remark, err error) {
	var h header
	if in, err = in.Text(opts.Encoding); err == nil {
		h, err = readHeader(ctx, in)
	}
	if err == nil {
		err = cmp.Or(source.CheckRepeats(opts.Repeats), in.CheckShape(h.rows, h.cols))
	}
	if err == nil && in.At != nil && h.entries > in.Size/2 {
		err = in.Errorf("its header announces %d entries, more than its %d bytes can hold; the file is cut short", h.entries, in.Size)
	}
	switch {
	case err != nil:
		return nil, matrix.Schema{}, nil, err
	case h.array:
		table, err := h.readArray(ctx, in, opts.Threads, exchange)
		return array{table.Stream().Abilities().Index, table}, table.Schema(), nil, err
	}
	repeats := dataset.Repeats{Rule: cmp.Or(opts.Repeats, "sum")} // as SciPy and MATLAB do
	rows, err := h.readSparse(ctx, in, opts.Threads, exchange, &repeats)
	if err != nil {
		return nil, matrix.Schema{}, nil, err
	}
	if repeats.Count > 0 && repeats.Crossed && opts.Repeats == "" {
		return nil, matrix.Schema{}, nil, &matrix.AmbiguityError{
			Saw: in.Name + ": its banner says that it lists one triangle, but some cells are given on both sides of the diagonal",
			Readings: []matrix.Reading{
				{If: "it lists the whole matrix", Use: "Options.Repeats mean"},
				{If: "the entries of a cell add up", Use: "Options.Repeats sum"},
			},
		}
	}
	if exchange {
		repeats.Row, repeats.Column = repeats.Column, repeats.Row
	}
	remarks, err := source.JudgeRepeats(source.Place(in.Name, repeats.Row, repeats.Column, nil), repeats, opts.Repeats != "")
	return rows, rows.Schema(), remarks, err
}

func (h header) readSparse(ctx context.Context, in source.Input, threads int, exchange bool, repeats *dataset.Repeats) (*dataset.Sparse, error) {
	all := dataset.NewEntries[float64](ctx, in.Name)
	err := h.readEntries(ctx, in, threads, func(part *entries) error {
		i, j := part.i, part.j
		if exchange {
			i, j = j, i
		}
		if h.mirror != 0 {
			return all.AddMirrored(i, j, part.values, h.mirror)
		}
		return all.Add(i, j, part.values)
	})
	if err != nil {
		return nil, err
	}
	if exchange {
		h.rows, h.cols = h.cols, h.rows
	}
	return all.Finish(threads, int(h.rows), int(h.cols), repeats)
}

func (h header) readArray(ctx context.Context, in source.Input, threads int, exchange bool) (matrix.Table, error) {
	size := 8 * float64(h.rows) * float64(h.cols)
	if err := run.Afford(ctx, "reading "+in.Name, 2*size); err != nil {
		return matrix.Table{}, run.Sized(err, matrix.Schema{Rows: int(h.rows), Cols: int(h.cols)}, int(min(size/8, 1<<60)))
	}
	values := make([]float64, 0, h.entries)
	if err := h.readEntries(ctx, in, threads, func(part *entries) error { values = append(values, part.values...); return nil }); err != nil {
		return matrix.Table{}, err
	}
	d := h.dense(values)
	if values = nil; exchange {
		d = d.Transpose()
	}
	return matrix.TableOf(d), run.Take(ctx, "reading "+in.Name, size)
}

// readEntries hands on the entries that the header announces, in their order.
func (h header) readEntries(ctx context.Context, in source.Input, threads int, use func(*entries) error) error {
	meanwhile := run.Begin(ctx, 0)
	defer run.End(meanwhile)
	pipeline := chunk.Start(meanwhile, in.Reader, chunk.Load{Threads: threads, PerByte: 4}, chunk.AtLines, h.parse)
	defer pipeline.Close()
	for lines, count := h.lines, int64(0); ; {
		part, err := pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF) && count < h.entries:
			return in.Errorf("its header announces %d entries, but %d follow; the file is cut short", h.entries, count)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return in.LineError(lines+1, err)
		case part.err != nil:
			return in.LineError(lines+part.lines, part.err)
		case count+int64(len(part.values)) > h.entries:
			return in.Errorf("its header announces %d entries, but more follow", h.entries)
		}
		if err := use(part); err != nil {
			return err
		}
		lines, count = lines+part.lines, count+int64(len(part.values))
	}
}

// parsePlain parses lines for as long as they are two indices and perhaps a
// number, with one space between, and returns the rest.
func (h header) parsePlain(text []byte, e *entries) []byte {
	for {
		i, at := digits(text, 0)
		if at >= len(text) || text[at] != ' ' {
			return text
		}
		j, at := digits(text, at+1)
		value := 1.0
		if !h.pattern {
			if at >= len(text) || text[at] != ' ' {
				return text
			}
			start := at + 1
			whole, end := digits(text, start)
			if value, at = float64(whole), end; end < len(text) && text[end] != '\n' {
				value, at = number.Scan(text[start:], '.')
				at += start
			}
			if at == start {
				return text
			}
		}
		if at >= len(text) || text[at] != '\n' || i < 1 || i > h.rows || j < 1 || j > h.cols || h.mirror < 0 && i == j {
			return text
		}
		e.i, e.j, e.values = append(e.i, int32(i-1)), append(e.j, int32(j-1)), append(e.values, value)
		text = text[at+1:]
		e.lines++
	}
}

// digits reads up to 15 digits from a position, and returns the next.
func digits(text []byte, at int) (value int64, next int) {
	for end := min(at+15, len(text)); at < end && text[at]-'0' < 10; at++ {
		value = 10*value + int64(text[at]-'0')
	}
	return value, at
}

func (h header) parse(text []byte, e *entries) {
	*e = entries{i: e.i[:0], j: e.j[:0], values: e.values[:0]}
	if h.array && len(text) > 2*chunk.Size { // a long line, whose values would be copied as they grow
		e.values = slices.Grow(e.values, int(min(h.entries+1, int64(len(text)/2+1))))
	}
	for len(text) > 0 && e.err == nil {
		if !h.array {
			if text = h.parsePlain(text, e); len(text) == 0 {
				return
			}
		}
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
