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
	"sort"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// rows are those of a run of lines, with indices as they are written.
type rows struct {
	ends            []int
	indices         []int32
	values          []float64
	labels, queries []string
	rowLines        []int
	textBytes       int // of the labels and queries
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
	pipeline := chunk.Start(ctx, in.Reader, chunk.Load{Threads: opts.Threads, PerByte: 4, Result: resultBytes}, chunk.AtLines, parse)
	defer pipeline.Close()
	var parts []rows
	var refusal error
	lines, size, meanwhile := 0, 0.0, run.Begin(ctx, 0)
	defer run.End(meanwhile)
	for {
		part, err := pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF) && refusal != nil:
			return nil, cmp.Or(run.Check(ctx, "reading "+in.Name, size), refusal)
		case errors.Is(err, io.EOF):
			return join(parts), nil
		case err != nil:
			return nil, in.LineError(lines+1, err)
		case part.err != nil:
			return nil, in.LineError(lines+part.lines, part.err)
		}
		for _, line := range part.rowLines {
			r.lines.Add(lines + line)
		}
		lines += part.lines
		// All but the text is held twice while the parts are joined.
		need := 2*float64(12*len(part.values)+40*len(part.ends)) + float64(part.textBytes)
		if size += need; refusal == nil {
			refusal = run.Take(meanwhile, "reading "+in.Name, need)
		}
		if refusal != nil {
			parts = nil // and the rest is only counted, for a figure that is enough
			run.End(meanwhile)
			continue
		}
		parts = append(parts, rows{
			ends: slices.Clone(part.ends), indices: slices.Clone(part.indices), values: slices.Clone(part.values),
			labels: slices.Clone(part.labels), queries: slices.Clone(part.queries),
		})
	}
}

// join returns the rows of all the parts, whose ends then begin with a 0.
func join(parts []rows) *rows {
	count, stored := 0, 0
	for _, part := range parts {
		count, stored = count+len(part.ends), stored+len(part.values)
	}
	all := &rows{
		ends: make([]int, 1, count+1), indices: make([]int32, 0, stored), values: make([]float64, 0, stored),
		labels: make([]string, 0, count), queries: make([]string, 0, count),
	}
	for _, part := range parts {
		for _, end := range part.ends {
			all.ends = append(all.ends, len(all.values)+end)
		}
		all.indices, all.values = append(all.indices, part.indices...), append(all.values, part.values...)
		all.labels, all.queries = append(all.labels, part.labels...), append(all.queries, part.queries...)
	}
	return all
}

// resultBytes returns the most that parse makes of a text.
func resultBytes(text []byte) float64 {
	const perPair, perLine = 12, 48 * dataset.Growth
	return perPair*float64(bytes.Count(text, []byte{':'})) + perLine*float64(bytes.Count(text, []byte{'\n'}))
}

func parse(text []byte, r *rows) {
	*r = rows{ends: r.ends[:0], indices: r.indices[:0], values: r.values[:0], labels: r.labels[:0], queries: r.queries[:0], rowLines: r.rowLines[:0]}
	pairs := bytes.Count(text, []byte{':'})
	r.indices, r.values = slices.Grow(r.indices, pairs), slices.Grow(r.values, pairs)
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
	r.textBytes += len(label) + len(query)
	if err := cmp.Or(source.CheckText(label), source.CheckText(query)); err != nil || rising {
		return err
	}
	return order(r.indices[first:], r.values[first:])
}

// order sorts a row by its indices, which must differ.
func order(indices []int32, values []float64) error {
	sort.Sort(byIndex{indices, values})
	for t := 1; t < len(indices); t++ {
		if indices[t] == indices[t-1] {
			return fmt.Errorf("the index %d comes twice", indices[t])
		}
	}
	return nil
}

type byIndex struct {
	indices []int32
	values  []float64
}

func (p byIndex) Len() int           { return len(p.indices) }
func (p byIndex) Less(s, t int) bool { return p.indices[s] < p.indices[t] }

func (p byIndex) Swap(s, t int) {
	p.indices[s], p.indices[t], p.values[s], p.values[t] = p.indices[t], p.indices[s], p.values[t], p.values[s]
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
