// Package jsonl reads and writes JSON Lines. Each line is a list of numbers, an object
// with one such list and some labels, or an object with a field per variable.
package jsonl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/declared"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

type reader struct {
	source.Sequential
	in       source.Input
	plan     plan
	pipeline *chunk.Pipeline[batch]
	section  chunk.Section
	line     int // of the next chunk
	lines    chunk.LineIndex
	words    bool // the fit may analyse text
	warned   bool
	err      error
}

// Open starts reading JSON Lines.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	if opts.Skip != 0 {
		return nil, in.Errorf("Options.Skip is for text tables, and this is JSON Lines; Options.SkipAfterHeader leaves out first rows")
	}
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	r := &reader{in: in, words: columns.TakesWords(opts), line: 1}
	head := &chunk.Head{Input: in, Line: 1, Enough: func(_, lines int) bool { return lines > 0 }, Need: need, Marks: ":"}
	var sample []byte
	if in.Live {
		if sample, err = firstGood(ctx, head, opts); err != nil {
			return nil, err
		}
	}
	live := sample != nil
	if !live && head.Whole {
		sample = head.Text
	}
	for !head.Whole && len(bytes.TrimSpace(sample)) == 0 {
		if err := head.Grow(ctx); err != nil {
			return nil, err
		}
		sample = head.Text[:chunk.AtLines(head.Text, head.Whole)]
	}
	if !live && head.Whole && declared.BeginsFrame(sample) {
		if err := head.Check(ctx, declared.FrameBytes(len(sample), bytes.Count(sample, []byte{':'}))); err != nil {
			return nil, err
		}
		if frame, err := declared.OpenFrame(ctx, in.Name, sample, opts); frame != nil || err != nil {
			return frame, err
		}
	}
	load, held := loadOf(chunk.Longest(sample)), 0.0
	var refusal error
	line, err := r.plan.survey(sample, func(name []byte) error {
		held += float64(fieldBytes + len(name))
		refusal = head.Check(ctx, held+load.Bytes())
		return refusal
	})
	if refusal != nil {
		return nil, refusal
	}
	if err != nil {
		if bytes.IndexByte(sample, 0) >= 0 {
			err = source.CheckText(sample)
		}
		return nil, r.in.LineError(line, err)
	}
	if live {
		r.plan.expect(opts.Expect)
	}
	if err := r.plan.assign(opts); err != nil {
		return nil, in.Errorf("%w", err)
	}
	r.plan.schema.Live, load.Live = live, live
	roles := r.plan.roles
	if roles.Identifiers != nil {
		r.Add(columns.AsideRemarks(opts, in.Name, roles.Names, roles.Identifiers, roles.Variables)...)
	}
	r.Add(table.NumeralRemarks(in.Name, roles, func(j int) *table.Numerals { return r.plan.fields[j].numerals })...)
	var first batch // a fault in it is reported when the rows are read
	rest := sample
	for range columns.CounterRows {
		_, rest = chunk.Line(rest)
	}
	if roles.Vector < 0 {
		r.plan.parse(sample[:len(sample)-len(rest)], &first)
	}
	if err := columns.CheckFirstRows(opts, in.Name, roles.Names, roles.Variables, len(first.rowLines), func(i, j int) float64 { return first.values[i*len(roles.Variables)+j] }); err != nil {
		return nil, err
	}
	text, err := head.From(ctx, 0, 0)
	if err = cmp.Or(err, run.Take(ctx, "reading "+in.Name, held)); err != nil {
		return nil, err
	}
	if r.section, err = chunk.SectionOf(in, text, 1, chunk.AtLines); err != nil {
		return nil, err
	}
	load.Threads, load.Result = opts.Threads, r.plan.batchBytes
	r.pipeline = chunk.Start(ctx, r.section.Text, load, chunk.AtLines, r.plan.parse)
	return r, nil
}

// fieldBytes is the memory of a field in the plan, in lists that grow, and in what is made from them.
const fieldBytes = 600

// loadOf allows for a number in every two bytes. Strings take less.
func loadOf(longest int) chunk.Load { return chunk.Load{Longest: longest, PerByte: 5} }

// need bounds the memory that reading takes, if every colon is that of a new field or cell.
func need(e chunk.Extent) float64 {
	return max(declared.FrameBytes(e.Size, e.Marks), loadOf(e.Longest).Bytes()) + float64(fieldBytes*e.Marks+e.Size)
}

// batchBytes returns the size of the rows of a chunk. A line of a few bytes can
// stand for a whole row of missing values.
func (p *plan) batchBytes(text []byte) float64 {
	rows := min(chunk.CountLineEnds(text)+1, bytes.Count(text, []byte{'{'})+bytes.Count(text, []byte{'['}))
	return 1.25 * float64(rows) * float64(8+8*p.schema.Cols+24*len(p.schema.LabelNames))
}

// batch is a parsed chunk. Its lines count from 0.
type batch struct {
	values, weights []float64
	labels          chunk.Labels
	labelColumns    [][]string
	rowLines        []int
	lines           int    // all of them, or those before the error
	stranger        string // a field that the sample did not have
	problems        chunk.Problems
	err             error
}

func (p *plan) parse(text []byte, b *batch) {
	*b = batch{values: b.values[:0], weights: b.weights[:0], labels: b.labels, rowLines: b.rowLines[:0]}
	b.labels.Truncate(0)
	r := &row{plan: p, batch: b, texts: make([][]byte, len(p.schema.LabelNames)), seen: make([]bool, len(p.fields))}
	for ; len(text) > 0; b.lines++ {
		r.at = 0
		if r.text, text = chunk.Line(text); r.peek() == 0 && r.at == len(r.text) {
			continue
		}
		if err := r.read(); err != nil && p.schema.Live {
			r.giveUp(err)
		} else if b.err = err; err != nil {
			return
		}
		b.rowLines = append(b.rowLines, b.lines)
	}
	b.labelColumns = b.labels.Columns(len(r.texts))
	dataset.Blank(b.values, p.na)
	dataset.Blank(b.weights, p.na)
}

// row parses the lines of a chunk, one at a time.
type row struct {
	scanner
	plan    *plan
	batch   *batch
	numbers []float64
	weight  float64
	texts   [][]byte
	seen    []bool
}

func (r *row) read() error {
	b, cols := r.batch, r.plan.schema.Cols
	b.values = slices.Grow(b.values, cols)[:len(b.values)+cols]
	r.numbers, r.weight = b.values[len(b.values)-cols:], math.NaN()
	for j := range r.numbers {
		r.numbers[j] = math.NaN()
	}
	clear(r.texts)
	clear(r.seen)
	if err := r.line(r.visit); err != nil {
		return err
	}
	if v := r.plan.vector; v >= 0 && !r.seen[v] {
		return fmt.Errorf("the line does not have %s, as the first lines do; give it null if it has no values, or remove it", r.plan.vectorName())
	}
	for _, text := range r.texts {
		b.labels.Add(text)
	}
	if r.plan.weighted {
		b.weights = append(b.weights, r.weight)
	}
	return nil
}

func (p *plan) vectorName() string {
	if name := p.fields[p.vector].name; name != "" {
		return fmt.Sprintf("the list %.60q", name)
	}
	return "a bare list"
}

func (r *row) visit() error {
	i, known := r.plan.index[string(r.path)]
	if !known || r.plan.fields[i].use == ignored {
		// A field that was null throughout the sample is as new as one that was absent.
		if f, c := r.plan.fields[i], r.peek(); c != 'n' && c != '[' && (!known || f.numbers+f.words == 0 && !f.excluded) {
			if r.plan.takesAll && (c == '-' || c-'0' < 10) {
				return &matrix.AmbiguityError{
					Saw:      fmt.Sprintf("the field %.60q has a number here and none in the first lines; to analyse it, move this line to the top", r.path),
					Readings: []matrix.Reading{{If: "it can be left out", Use: "Options.Columns " + columns.Spell(r.plan.roles.Names, r.plan.roles.Variables)}},
				}
			}
			if r.batch.stranger == "" {
				r.batch.stranger = string(r.path)
			}
		}
		_, err := r.skip()
		return err
	}
	f := &r.plan.fields[i]
	if r.seen[i] {
		return fmt.Errorf("the field %.60q is there twice", f.name)
	}
	r.seen[i] = true
	err := r.store(f)
	if err != nil && f.name != "" {
		return fmt.Errorf("field %.60q: %w", f.name, err)
	}
	return err
}

func (r *row) store(f *field) (err error) {
	switch {
	case r.peek() == 'n':
		_, err = r.skip()
	case f.use == variable:
		if r.numbers[f.slot], err = r.single(f); err != nil && !r.plan.schema.Live {
			return fmt.Errorf("%w; correct it, or name the field with Options.ID or Options.Exclude", err)
		}
	case f.use == weight:
		r.weight, err = r.single(f)
	case f.use == label:
		if r.texts[f.slot], err = r.skip(); err == nil {
			err = source.CheckText(r.texts[f.slot])
		}
	default:
		var n int
		if n, err = r.vector(r.numbers); err == nil && n != len(r.numbers) {
			err = fmt.Errorf("the list has %s, but the first has %d", run.Counted(n, "value"), len(r.numbers))
		}
	}
	return err
}

// single reads a number, which may be written as the field's text is.
func (r *row) single(f *field) (float64, error) {
	if f.numerals == nil || r.peek() != '"' && !f.numerals.Signed() {
		return r.number()
	}
	text, err := r.skip()
	if err != nil {
		return 0, err
	}
	return f.numerals.Value(text)
}

func (r *reader) Schema() matrix.Schema { return r.plan.schema }

func (r *reader) Next(ctx context.Context) (matrix.Block, error) {
	for r.err == nil {
		b, err := r.pipeline.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			r.err = err
			r.describe()
		case err != nil:
			r.err = r.lineError(r.line, err)
		case b.err != nil:
			r.err = r.lineError(r.line+b.lines, b.err)
		default:
			if block := r.accept(b); block.Len() > 0 {
				return block, nil
			}
		}
	}
	return matrix.Block{}, r.err
}

func (r *reader) accept(b *batch) matrix.Block {
	for _, line := range b.rowLines {
		r.lines.Add(r.line + line)
	}
	r.line += b.lines
	if b.stranger != "" && !r.warned {
		r.warned = true
		r.Add(matrix.Decision.Remark("late-column", "%s: the field %.60q has no value in the first lines, and is left out; move a line that has one to the top", r.in.Name, b.stranger))
	}
	block := matrix.Block{Values: matrix.NewDense(len(b.rowLines), r.plan.schema.Cols, b.values), Labels: b.labelColumns, Problems: b.problems.Block(len(b.rowLines))}
	if r.plan.weighted {
		block.Weights = b.weights
	}
	return block
}

func (r *reader) describe() {
	rows := r.section.Rows(run.Counted(r.lines.Rows(), "row"))
	note := fmt.Sprintf("%s: read %s of %s", r.in.Name, rows, run.Counted(r.plan.schema.Cols, "variable"))
	if r.plan.vector >= 0 {
		note += " from " + r.plan.vectorName()
	}
	if labels := r.plan.schema.LabelNames; r.words && r.plan.vector < 0 {
		note = fmt.Sprintf("%s: read %s, with %s", r.in.Name, rows, source.NumbersAndText(r.plan.schema))
	} else if labels != nil {
		note += ", labelled by " + columns.List(labels)
	}
	if left := r.plan.left; left != nil {
		note += "; left out " + columns.List(left)
	}
	r.Add(source.ReadAs(note+" (JSON Lines)", r.plan.unasked))
}

func (r *reader) place(line int) string { return r.in.Name + ", " + r.section.Line(line) }

func (r *reader) lineError(line int, err error) error {
	return fmt.Errorf("%s: %w", r.place(line), err)
}

func (r *reader) Locate(row, column int) string {
	line, ok := r.lines.Line(row)
	switch names := r.plan.schema.Names; {
	case !ok:
		return source.Place(r.in.Name, row, column, names)
	case column < 0:
		return r.place(line)
	case column < len(names):
		return fmt.Sprintf("%s, field %.60q", r.place(line), names[column])
	}
	return fmt.Sprintf("%s, value %d of %s", r.place(line), column+1, r.plan.vectorName())
}

func (r *reader) Close() error {
	r.pipeline.Close()
	r.in = source.Input{Name: r.in.Name}
	return nil
}
