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
	ends            []int // after a 0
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
	*source.IndexReader
	name  string
	base  int
	lines chunk.LineIndex
}

// Open spools the whole file, since only its end tells the width. Indices count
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
	all := &spool{rows: dataset.NewSparseWriter[float64](ctx), labels: dataset.NewLabels(ctx, 2), least: base, most: -1}
	if err := r.readAll(ctx, in, opts, all); err != nil {
		return nil, err
	}
	r.base = all.least
	cols := max(all.most+1-r.base, 0)
	if opts.Width > 0 && cols > opts.Width {
		return nil, in.Errorf("it has the index %d, which is past Options.Width %d", all.most, opts.Width)
	}
	cols = max(cols, cmp.Or(opts.Width, opts.Expect.Cols))
	if err := cmp.Or(in.CheckShape(int64(all.labels.Len()), int64(cols)), all.labels.Finish()); err != nil {
		return nil, err
	}
	index, err := all.rows.Finish(ctx, cols, r.base)
	if err != nil {
		return nil, err
	}
	schema := index.Schema()
	if schema.Elastic, schema.LabelNames = true, []string{"label"}; all.queries {
		schema.LabelNames = append(schema.LabelNames, "qid")
	}
	// A base that the user gave against the model's is no mistake to be caught.
	if base == 1 || opts.Expect.IndexBase != matrix.FromOne {
		schema.IndexBase = []matrix.IndexBase{matrix.FromZero, matrix.FromOne}[r.base]
	}
	r.IndexReader = source.Indexed(in.Name, schema, source.Rows{Index: index, Stored: index.Stored, Threads: opts.Threads, Labels: func(from, to int) ([][]string, error) {
		labels, err := all.labels.Read(from, to)
		return labels[:min(len(labels), len(schema.LabelNames))], err
	}})
	r.Add(matrix.Note.Remark("read-as", "%s: read as LIBSVM, %d rows and %d columns, with indices from %d", in.Name, schema.Rows, cols, r.base))
	return r, nil
}

// spool keeps the rows as they are parsed.
type spool struct {
	rows        *dataset.SparseWriter[float64]
	labels      *dataset.Labels // and the qids
	queries     bool            // whether any row has one
	least, most int             // of the indices
}

func (s *spool) add(part *rows) error {
	c := &matrix.CSR[float64]{Rows: len(part.labels), Offsets: part.ends, Indices: part.indices, Values: part.values}
	for i, label := range part.labels {
		if indices, _ := c.Row(i); len(indices) > 0 {
			s.least, s.most = min(s.least, int(indices[0])), max(s.most, int(indices[len(indices)-1]))
		}
		s.queries = s.queries || part.queries[i] != ""
		if err := s.labels.Add(label, part.queries[i]); err != nil {
			return err
		}
	}
	if c.Rows == 0 {
		return nil
	}
	return s.rows.Add(c)
}

func (r *reader) readAll(ctx context.Context, in source.Input, opts options.Read, all *spool) error {
	meanwhile := run.Begin(ctx, 0)
	defer run.End(meanwhile)
	pipeline := chunk.Start(meanwhile, in.Reader, chunk.Load{Threads: opts.Threads, PerByte: 4, Result: resultBytes}, chunk.AtLines, parse)
	defer pipeline.Close()
	for lines := 0; ; {
		part, err := pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return in.LineError(lines+1, err)
		case part.err != nil:
			return in.LineError(lines+part.lines, part.err)
		}
		for _, line := range part.rowLines {
			r.lines.Add(lines + line)
		}
		if err := all.add(part); err != nil {
			return err
		}
		lines += part.lines
	}
}

// resultBytes returns the most that parse makes of a text.
func resultBytes(text []byte) float64 {
	const perPair, perLine = 12, 48 * dataset.Growth
	return perPair*float64(bytes.Count(text, []byte{':'})) + perLine*float64(bytes.Count(text, []byte{'\n'}))
}

func parse(text []byte, r *rows) {
	*r = rows{ends: append(r.ends[:0], 0), indices: r.indices[:0], values: r.values[:0], labels: r.labels[:0], queries: r.queries[:0], rowLines: r.rowLines[:0]}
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
