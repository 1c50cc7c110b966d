package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// reader delivers the rows of a table.
type reader struct {
	*sample
	plan       *plan
	pipeline   *chunk.Pipeline[batch]
	section    chunk.Section
	headerLine int // 0 if there is no header
	startLine  int // of the first row
	line       int // of the next chunk
	lines      chunk.LineIndex
	totals     totals
	endings    []ending // of the last good rows
	blanks     int
	remarks    int
	footerData int // rows of the footer that look like data, once the pipeline has ended
	surprised  bool
	commented  bool
	err        error
}

func (s *sample) start(ctx context.Context, p *plan, l layout) (*reader, error) {
	if s.live != nil {
		l.body = append([]record{*s.live}, l.body...)
	}
	r := &reader{sample: s, plan: p, startLine: l.body[0].line, line: l.body[0].line}
	if l.header != nil {
		r.headerLine = l.header.line
	}
	load, err := s.load(ctx, p, l.body)
	if err != nil {
		return nil, err
	}
	text, err := s.from(ctx, l.body[0])
	if err != nil {
		return nil, err
	}
	if s.live != nil {
		p.goLive(l, s.opts.Expect.Names, s.opts.Decimal != "")
		s.head, s.records, s.live, load.Live = chunk.Head{}, nil, nil, true
		r.pipeline = chunk.Start(ctx, text, load, p.cutLive, p.parseLive)
		return r, nil
	}
	if s.words || s.opts.SkipFooter > 0 {
		s.in.Slice = nil
	}
	if r.section, err = chunk.SectionOf(s.in, text, r.startLine, s.cut); err != nil {
		return nil, err
	}
	s.head, s.records = chunk.Head{Whole: s.head.Whole}, nil
	cut := s.cutter(s.opts.SkipFooter)
	r.pipeline = chunk.Start(ctx, r.section.Text, load, func(text []byte, last bool) int {
		n := cut(text, last)
		if last && n < len(text) {
			r.footerData = p.countData(text[n:])
		}
		return n
	}, p.parse)
	return r, nil
}

// asReader keeps a nil reader from becoming an interface that is not nil.
func asReader(r *reader, err error) (source.Reader, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *reader) Schema() matrix.Schema { return r.plan.schema }

func (r *reader) Next(ctx context.Context) (matrix.Block, error) {
	for r.err == nil {
		b, err := r.next(ctx)
		if errors.Is(err, io.EOF) {
			err = r.finish()
		}
		if r.err = cmp.Or(r.err, err); err != nil || len(b.rowLines) == 0 {
			continue
		}
		r.totals.add(b, r.plan.schema.Cols, r.line-b.lines)
		block := matrix.Block{Values: matrix.NewDense(len(b.rowLines), r.plan.schema.Cols, b.values), Labels: b.labelColumns, Problems: b.problems.Block(len(b.rowLines))}
		if r.plan.weight >= 0 {
			block.Weights = b.weights
		}
		return block, nil
	}
	return matrix.Block{}, r.err
}

// next returns the next batch, which may have no rows.
func (r *reader) next(ctx context.Context) (*batch, error) {
	b, err := r.pipeline.Next(ctx)
	switch {
	case (errors.Is(err, chunk.ErrTooLong) || err == nil && b.fault != nil) && r.miscut(b):
		return nil, r.in.Errorf("%w", source.ErrCutInQuotes)
	case errors.Is(err, chunk.ErrTooLong):
		return nil, fmt.Errorf("%s: %w, or a quote in it is never closed", r.at(r.section.Line, r.line, -1), err)
	case errors.As(err, new(*matrix.MemoryError)):
		return nil, fmt.Errorf("%s: %w", r.at(r.section.Line, r.line, -1), err)
	case errors.Is(err, io.EOF) && r.footerData > 0:
		r.Add(skippedData(r.in.Name, r.footerData))
		return nil, err
	case errors.Is(err, io.EOF), err != nil && ctx.Err() != nil:
		return nil, err
	case err != nil:
		return nil, r.in.Errorf("%w", err)
	case b.fault != nil && r.plan.live != nil: // the rows before it are still answered
		r.err = r.report(b.fault)
	case b.fault != nil:
		return nil, r.report(b.fault)
	}
	if err := r.judgeEnd(b); err != nil {
		return nil, err
	}
	if f := b.commented; f != nil && !r.commented {
		r.commented = true
		r.Add(matrix.Decision.Remark("comment-skipped", "%s: %s is skipped as a comment, like any row that starts so; if it is data, put its first cell in quotes", r.at(r.section.QuickLine, r.line+f.line, -1), f.problem))
	}
	r.tallied = cmp.Or(r.tallied, b.tallied)
	if f := b.surprise; f != nil && !r.surprised {
		r.surprised = true
		r.Add(matrix.Decision.Remark("unexpected-cell", "%s: %s", r.at(r.section.QuickLine, r.line+f.line, f.column), f.problem))
	}
	for _, line := range b.rowLines {
		r.lines.Add(r.line + line)
	}
	r.line += b.lines
	r.blanks += b.blanks
	r.remarks += b.remarks
	return b, nil
}

// miscut reports whether a fault may come from cutting the text inside quotes. A slice
// that ends so has an open quote, and so no such cut goes unnoticed.
func (r *reader) miscut(b *batch) bool {
	return r.section.Inner && b != nil && b.fault.quote || !r.section.Sound()
}

// at describes a cell. In a slice, its line is named by one of the section's methods.
func (r *reader) at(name func(line int) string, line, column int) string {
	if !r.section.Later {
		return r.place(r.plan, line, column)
	} else if column < 0 {
		return r.in.Name + ", " + name(line)
	}
	return r.in.Name + ", " + name(line) + ", column " + r.plan.name(column)
}

// report turns a fault into an error, with the cure that its place suggests.
func (r *reader) report(f *fault) error {
	line, top := r.line+f.line, !r.section.Later
	hint, repeated := "", f.text != "" && r.plan.names != nil && f.text == r.plan.names[f.column]
	atEnd := f.nearEnd && r.pipeline.Ended() && !r.section.Inner
	switch {
	case f.cut:
	case r.plan.footerRows > 0 && !repeated && line >= r.plan.footerLine && (f.text != "" || f.short):
		notes := choice("notes start at "+r.lineName(r.plan.footerLine), "Options.SkipFooter %d", r.opts.SkipFooter+r.plan.footerRows)
		f.readings = []matrix.Reading{notes}
	case f.short && atEnd:
		hint = "if it is a note below the table, leave it out with Options.SkipFooter"
	case f.text == "":
	case repeated:
		hint = "the header is repeated here; remove it, or give the parts as separate files"
	case top && line == r.startLine && r.headerLine == 0:
		hint = "if this row holds the names of the columns, use Options.Header yes"
	case columns.IsSummaryWord(f.text) && !atEnd:
		hint = "if this is a row of totals, remove it"
	case columns.IsSummaryWord(f.text):
		hint = "if this is a row of totals at the end, leave it out with Options.SkipFooter 1"
	case top && line == r.startLine:
		hint = fmt.Sprintf("if this row holds units or more of the header, use Options.SkipAfterHeader %d", r.opts.SkipAfterHeader+1)
	case top && r.headerLine == 0 && line < r.startLine+sampleLines:
		hint = fmt.Sprintf("if this row is the header, use Options.Skip %d", line-1)
	case atEnd && !r.head.Whole:
		f.problem += " (Options.SkipFooter leaves out notes below a table)"
	}
	err := ask(r.at(r.section.Line, line, f.column), f.problem, f.readings...)
	if hint != "" {
		return fmt.Errorf("%s; %s", err.Error(), hint) // the readings are then the less likely cure
	}
	return err
}

// finish makes the checks that need the whole table, and returns io.EOF if it passes.
func (r *reader) finish() error {
	rows := r.lines.Rows()
	if r.promise > 0 && (rows+r.opts.SkipFooter < r.promise || rows > r.promise) {
		return r.in.Errorf("the first line promises %s, but there are %d; if the file was cut on purpose, use Options.Skip 1", run.Counted(r.promise, "word"), rows+one(rows < r.promise)*r.opts.SkipFooter)
	}
	if err := r.checkTotals(); err != nil {
		return err
	}
	if r.tallied != "" {
		r.Add(matrix.Decision.Remark("tallies-skipped", "%s: skipped the rows, such as %s, that count the reads which belong to no gene", r.in.Name, r.tallied))
	}
	what := r.section.Rows(run.Counted(rows, "row")) + " of " + run.Counted(r.plan.schema.Cols, "variable")
	if r.plan.lists != nil {
		what += " from the lists in " + r.plan.list(r.plan.lists)
	}
	labels := r.plan.labels()
	if r.plan.takesWords {
		what = run.Counted(rows, "row") + ", with " + source.NumbersAndText(r.plan.schema)
	} else if len(labels) > 0 {
		what += ", labelled by " + r.plan.list(labels)
	}
	if r.plan.weight >= 0 {
		what += ", weighted by " + r.plan.list([]int{r.plan.weight})
	}
	r.Add(matrix.Note.Remark("read-as", "%s: read %s (%s)", r.in.Name, what, r.manner()))
	return io.EOF
}

// manner says how the file was read.
func (r *reader) manner() string {
	if r.declared != nil {
		return r.declared.Format
	}
	var parts []string
	if !r.sheet {
		parts = append(parts, r.description())
	}
	if slices.ContainsFunc(r.plan.columns, func(c column) bool { return c.style.commaMeans == decimal }) {
		parts = append(parts, "decimal commas")
	}
	if r.escape == backslash {
		parts = append(parts, "quotes after backslashes")
	}
	switch {
	case r.headerLine > 0:
		parts = append(parts, "header on "+r.lineName(r.headerLine))
	case !r.words:
		parts = append(parts, "no header")
	}
	for kind, count := range []int{r.blanks, r.remarks, r.opts.SkipFooter} {
		if count > 0 && !r.section.Cut {
			parts = append(parts, run.Counted(count, []string{"blank row", "comment", "footer row"}[kind])+" skipped")
		}
	}
	return strings.Join(parts, ", ")
}

func (r *reader) Locate(row, column int) string {
	line, ok := r.lines.Line(row)
	if ok && r.plan.lists != nil && column >= 0 {
		return fmt.Sprintf("%s, value %d", r.at(r.section.Line, line, r.plan.lists[0]), column+1)
	}
	if column >= 0 && column < len(r.plan.variables) {
		column = r.plan.variables[column]
	}
	if ok {
		return r.at(r.section.Line, line, column)
	}
	return source.Place(r.in.Name, row, column, r.plan.names)
}

func (r *reader) Close() error {
	r.pipeline.Close()
	r.in, r.plan = source.Input{Name: r.in.Name}, &plan{names: r.plan.names, variables: r.plan.variables, lists: r.plan.lists, schema: r.plan.schema}
	r.err = cmp.Or(r.err, io.ErrClosedPipe)
	return nil
}
