// Package libsvm reads the sparse text of LIBSVM and SVMlight: on each line a
// label, perhaps a qid, and index:value pairs.
package libsvm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// rows are those of a run of lines, with indices as they are written.
type rows struct {
	ends            []int
	indices         []int32
	values          []float64
	labels, queries []string
	rowLines        []int
	lines           int // up to and including that of err
	err             error
}

// Begins reports whether the start of a file has pairs, and nothing that the format does not.
func Begins(head string) bool {
	var r rows
	parse([]byte(head[:max(0, strings.LastIndexAny(head, " \t\r\n"))]), &r)
	return r.err == nil && len(r.values) > 0 && !slices.ContainsFunc(r.labels, func(label string) bool {
		return label == "" || strings.Trim(label, "0123456789+-.,eE") != ""
	})
}

type reader struct {
	*source.Held
	name   string
	base   int
	stated matrix.IndexBase
	lines  chunk.LineIndex
}

// Open reads the whole file, since only its end tells the width. Indices count
// from 1, unless one is 0 or they are expected to count from there.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	if opts.Expect.IndexBase == matrix.FromZero {
		return OpenFromZero(ctx, in, opts)
	}
	return open(ctx, in, opts, 1)
}

// OpenFromZero is Open for indices that count from 0.
func OpenFromZero(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	return open(ctx, in, opts, 0)
}

func open(ctx context.Context, in source.Input, opts options.Read, base int) (source.Reader, error) {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	r := &reader{name: in.Name, base: base}
	all, err := r.readAll(ctx, in, opts)
	if err != nil {
		return nil, err
	}
	cols := 0
	if len(all.indices) > 0 {
		r.base = min(base, int(slices.Min(all.indices)))
		cols = int(slices.Max(all.indices)) + 1 - r.base
	}
	for t := range all.indices {
		all.indices[t] -= int32(r.base)
	}
	if opts.Width > 0 && cols > opts.Width {
		return nil, in.Errorf("it has the index %d, which is past Options.Width %d", cols-1+r.base, opts.Width)
	}
	cols = max(cols, cmp.Or(opts.Width, opts.Expect.Cols))
	if err := in.CheckSparse(ctx, int64(len(all.labels)), int64(cols), 0, 0); err != nil {
		return nil, err
	}
	table := matrix.Table{LabelNames: []string{"label"}, Block: matrix.Block{
		Values: &matrix.CSR[float64]{Rows: len(all.labels), Cols: cols, Offsets: all.ends, Indices: all.indices, Values: all.values},
		Labels: [][]string{all.labels},
	}}
	if slices.Max(all.queries) != "" {
		table.LabelNames, table.Labels = append(table.LabelNames, "qid"), append(table.Labels, all.queries)
	}
	// A base that the user gave against the model's is no mistake to be caught.
	if base == 1 || opts.Expect.IndexBase != matrix.FromOne {
		r.stated = []matrix.IndexBase{matrix.FromZero, matrix.FromOne}[r.base]
	}
	r.Held, err = source.Hold(ctx, in.Name, table)
	r.Add(matrix.Note.Remark("read-as", "%s: read as LIBSVM, %d rows and %d columns, with indices from %d", in.Name, len(all.labels), cols, r.base))
	return r, err
}

func (r *reader) Schema() matrix.Schema {
	schema := r.Held.Schema()
	schema.IndexBase, schema.Elastic = r.stated, true
	return schema
}

func (r *reader) readAll(ctx context.Context, in source.Input, opts options.Read) (*rows, error) {
	pipeline := chunk.Start(ctx, in.Reader, chunk.Load{Threads: opts.Threads, PerByte: 4}, chunk.AtLines, parse)
	defer pipeline.Close()
	all := &rows{ends: []int{0}}
	var indices [][]int32
	var values [][]float64
	for {
		part, err := pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			all.indices, all.values = slices.Concat(indices...), slices.Concat(values...)
			return all, nil
		case err != nil:
			return nil, in.LineError(all.lines+1, err)
		case part.err != nil:
			return nil, in.LineError(all.lines+part.lines, part.err)
		}
		stored := all.ends[len(all.ends)-1]
		for i, end := range part.ends {
			all.ends = append(all.ends, stored+end)
			r.lines.Add(all.lines + part.rowLines[i])
		}
		indices, values = append(indices, slices.Clone(part.indices)), append(values, slices.Clone(part.values))
		all.labels, all.queries = append(all.labels, part.labels...), append(all.queries, part.queries...)
		all.lines += part.lines
		// An entry is held twice while the parts are joined, and a row's labels take as much as two.
		if err := in.CheckSparse(ctx, int64(len(all.ends)), 1, int64(stored+len(part.values)+2*len(all.ends)), 24); err != nil {
			return nil, err
		}
	}
}

func parse(text []byte, r *rows) {
	*r = rows{ends: r.ends[:0], indices: r.indices[:0], values: r.values[:0], labels: r.labels[:0], queries: r.queries[:0], rowLines: r.rowLines[:0]}
	for len(text) > 0 && r.err == nil {
		var line []byte
		line, text = chunk.Line(text)
		line, _, _ = bytes.Cut(line, []byte{'#'})
		r.lines++
		r.err = r.parseLine(line)
	}
}

func (r *rows) parseLine(line []byte) error {
	field, rest := source.Field(line)
	if len(field) == 0 {
		return nil
	}
	var label, query []byte
	if bytes.IndexByte(field, ':') < 0 { // a row of a multi-label file may have no label
		label = field
		field, rest = source.Field(rest)
	}
	if id, ok := bytes.CutPrefix(field, []byte("qid:")); ok {
		query = id
		field, rest = source.Field(rest)
	}
	first, rising := len(r.indices), true
	for last := int64(-1); len(field) > 0; field, rest = source.Field(rest) {
		index, n := number.ScanCount(field)
		value, ok := number.Parse(field[min(n+1, len(field)):])
		if n == 0 || !ok || field[n] != ':' {
			return source.Unexpected(field, "a pair such as 3:0.5")
		}
		if index > source.MaxSparseSide {
			return fmt.Errorf("the index %d is past the limit of %d", index, source.MaxSparseSide)
		}
		r.indices, r.values = append(r.indices, int32(index)), append(r.values, value)
		rising, last = rising && index > last, index
	}
	r.ends, r.rowLines = append(r.ends, len(r.indices)), append(r.rowLines, r.lines)
	r.labels, r.queries = append(r.labels, string(label)), append(r.queries, string(query))
	if err := cmp.Or(source.CheckText(label), source.CheckText(query)); err != nil || rising {
		return err
	}
	return order(r.indices[first:], r.values[first:])
}

// order sorts a row by its indices, which must differ.
func order(indices []int32, values []float64) error {
	byIndex := make(map[int32]float64, len(indices))
	for t, index := range indices {
		if _, repeated := byIndex[index]; repeated {
			return fmt.Errorf("the index %d comes twice", index)
		}
		byIndex[index] = values[t]
	}
	slices.Sort(indices)
	for t, index := range indices {
		values[t] = byIndex[index]
	}
	return nil
}

func (r *reader) Locate(row, column int) string {
	place := source.Place(r.name, row, -1, nil)
	if line, ok := r.lines.Line(row); ok {
		place = fmt.Sprintf("%s, line %d", r.name, line)
	}
	if column < 0 {
		return place
	}
	return fmt.Sprintf("%s, index %d", place, column+r.base)
}
