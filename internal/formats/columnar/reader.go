package columnar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// File is a table that is stored in runs of rows. Its methods may panic.
type File interface {
	Fields() []Field
	// Metadata returns the value that the writer stored under a key, or "".
	Metadata(key string) string
	// Rows returns the number of rows, or 0 if it is not known.
	Rows() int
	// NextRun moves to the next run and returns its rows, or io.EOF.
	NextRun() (int, error)
	// Cursor returns a field's cursor at the start of the run. It is safe for concurrent use.
	Cursor(field int) (Cursor, error)
	// Bytes returns the most memory that the cursors of some fields keep together,
	// and the most that one of them takes beside that while it reads.
	Bytes(fields []int) (all, most float64, err error)
	Close() error
}

// Cursor reads a field's next rows. A null is NaN, "" or an empty list.
type Cursor interface {
	Numbers(dst []float64) error
	Texts(dst []string) error
	// Lists appends the values of a list, and their end, for each row.
	Lists(rows int, dst *Ragged) error
}

// batch holds rows as they are stored.
type batch struct {
	rows            int
	numbers         []float64 // the variables, column after column
	weights, sizes  []float64
	labels          [][]string
	values, indices Ragged
	unwanted        bool // it lies outside the slice
}

// firstRows are read at once until the length of the lists is known, and
// maxEmptyRows may come before the list that tells it.
const firstRows, maxEmptyRows = 64, 1 << 20

type reader struct {
	source.Sequential
	*plan
	account context.Context
	in      source.Input
	file    File
	threads int
	marks   []string // of missing values
	schema  matrix.Schema
	cursors []Cursor // by field, for the current run
	left    int      // rows in the run
	step    int      // rows in a batch
	block   int      // bytes in a batch
	filled  int      // rows
	ended   bool     // the file has no run at all
	pending []*batch
	reused  batch
	next    int
	slicing slicing
	buffer  []byte
}

// Open returns the reader of a file, which it will close.
func Open(ctx context.Context, in source.Input, file File, opts options.Read) (source.Reader, error) {
	if err := run.Take(ctx, "reading "+in.Name, fieldBytes*float64(len(file.Fields()))); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	file = declare(file)
	r := &reader{account: ctx, in: in, file: file, marks: opts.NA, threads: opts.Threads, cursors: make([]Cursor, len(file.Fields()))}
	if err := r.start(ctx, opts); err != nil {
		file.Close()
		return nil, err
	}
	r.moveToSlice()
	if opts.Expect.Cols > 0 {
		return r, nil
	}
	return reshape.KeepDigits(ctx, r, r.long())
}

// long says which variables may have more digits than a float64.
func (r *reader) long() reshape.Long {
	holds := func(c column) bool { return c.Class == Integer || c.Class == Coded || c.Decimal }
	if r.list != nil {
		return reshape.Long{Holds: func(int) bool { return holds(*r.list) }}
	}
	return reshape.Long{
		Holds: func(j int) bool { return holds(r.variables[j]) },
		Name:  func(j int) string { return columns.Option(r.Names, r.Variables[j]) },
	}
}

// blank makes the marked values of a batch missing, each in its column's own type.
func (r *reader) blank(b *batch) {
	for j, c := range r.variables {
		dataset.Blank(b.numbers[j*b.rows:][:b.rows], raw.Marks(r.marks, c.Element))
	}
	if r.list != nil {
		dataset.Blank(b.values.Values, raw.Marks(r.marks, r.list.Element))
	}
	if r.weight != nil {
		dataset.Blank(b.weights, raw.Marks(r.marks, r.weight.Element))
	}
}

func (r *reader) start(ctx context.Context, opts options.Read) (err error) {
	if err := r.nextRun(); err == io.EOF { //nolint:errorlint // one that is wrapped is a truncation
		r.ended = true
	} else if err != nil {
		return Damaged(r.in, err)
	}
	all := columnsOf(r.file.Fields())
	if err := r.sample(ctx, all, opts); err != nil {
		return err
	}
	if r.plan, err = newPlan(all, opts); err != nil {
		return r.in.Errorf("%w", err)
	}
	r.Add(table.NumeralRemarks(r.in.Name, r.Plan, func(j int) *table.Numerals { return all[j].numerals })...)
	r.schema = matrix.Schema{Rows: r.file.Rows(), Cols: len(r.variables), Names: columns.Pick(r.Names, r.Variables), LabelNames: columns.Pick(r.Names, r.Labels), Element: r.element(), ID: r.ID, Layout: r.layout(), Places: r.Places(), Answers: r.Answers}
	if err := r.reserve(ctx); err != nil {
		return err
	}
	if r.in.Slice != nil && r.list == nil && !r.ended {
		return r.glance(ctx, opts)
	}
	for empty := 0; r.pending == nil || r.schema.Cols == 0 && r.list != nil; empty += r.pending[len(r.pending)-1].rows {
		b := new(batch)
		err := r.fill(ctx, b)
		switch ended := errors.Is(err, io.EOF); {
		case ended && empty == 0:
			return nil // a part of a folder may have no rows
		case ended || empty > maxEmptyRows:
			return r.in.Errorf("column %q has no list in its first %d rows; choose other columns with Options.Field or Options.Columns", r.list.Name, empty)
		case err != nil:
			return err
		}
		r.pending = append(r.pending, b)
		if err := r.measure(b); err != nil {
			return err
		}
	}
	if err := run.Take(ctx, "reading "+r.in.Name, batchCopies*r.listBytes()); err != nil {
		return err
	}
	first := r.pending[0]
	return r.finishStart(ctx, opts, first.rows, func(i, j int) float64 { return first.numbers[j*first.rows+i] })
}

// finishStart says how the columns are taken, and checks the first rows.
func (r *reader) finishStart(ctx context.Context, opts options.Read, rows int, at func(row, variable int) float64) error {
	run.Foresee(ctx, 0)
	r.remark(opts)
	return columns.CheckFirstRows(opts, r.in.Name, r.Names, r.Variables, rows, at)
}

// measure takes the width from a batch's first list.
func (r *reader) measure(b *batch) error {
	for i := 0; i < b.rows && r.schema.Cols == 0 && r.list != nil; i++ {
		width, limit := float64(len(b.values.row(i))), source.MaxColumns
		if b.sizes != nil && b.sizes[i] > 0 {
			width, limit, r.schema.Sparse = b.sizes[i], source.MaxSparseSide, true
		}
		if width > float64(limit) {
			return r.in.Errorf("it has %.0f columns, and the limit is %d", width, limit)
		}
		r.schema.Cols = int(width)
	}
	r.resize(b)
	return nil
}

func (r *reader) remark(opts options.Read) {
	note := run.Counted(r.schema.Cols, "variable")
	if r.list != nil {
		note += fmt.Sprintf(" from the lists in %q", r.list.Name)
	}
	if r.list == nil && columns.TakesWords(opts) {
		note = source.NumbersAndText(r.schema)
	} else if r.labels != nil {
		note += "; labels: " + columns.List(r.schema.LabelNames)
	}
	if r.Skipped != nil {
		note += "; left out, as they are nested or empty: " + columns.List(columns.Pick(r.Names, r.Skipped))
	}
	r.Add(source.ReadAs(r.in.Name+": "+note, r.Unasked))
	if r.Identifiers != nil {
		r.Add(columns.AsideRemarks(opts, r.in.Name, r.Names, r.Identifiers, r.Variables)...)
	}
}

func (r *reader) Schema() matrix.Schema { return r.schema }

func (r *reader) Locate(row, column int) string {
	return source.Place(r.in.Name, r.slicing.first+row, column, r.schema.Names)
}

func (r *reader) Close() error {
	r.cursors, r.pending, r.reused, r.buffer = nil, nil, batch{}, nil
	return r.file.Close()
}

func (r *reader) Next(ctx context.Context) (block matrix.Block, err error) {
	b := &r.reused
	if len(r.pending) > 0 {
		b, r.pending = r.pending[0], r.pending[1:]
	} else if err := r.fill(ctx, b); err != nil {
		return block, err
	}
	r.resize(b)
	if raw.TypeOf(r.schema.Element).Size == 4 {
		block.Values, err = assemble[float32](r, b)
	} else {
		block.Values, err = assemble[float64](r, b)
	}
	block.Labels, block.Weights = b.labels, b.weights
	r.next += b.rows
	return block, err
}

func (r *reader) nextRun() (err error) {
	defer Guard(&err)
	clear(r.cursors)
	for r.left == 0 && err == nil {
		if r.left, err = r.file.NextRun(); err == nil {
			r.enterRun()
		}
	}
	return err
}

// fill reads the next rows of every field that is used, in parallel.
func (r *reader) fill(ctx context.Context, b *batch) error {
	if r.ended {
		return io.EOF
	}
	if r.left == 0 {
		if err := r.nextRun(); err == io.EOF { //nolint:errorlint // one that is wrapped is a truncation
			return io.EOF
		} else if err != nil {
			return Damaged(r.in, err)
		}
	}
	b.rows, b.unwanted = min(r.left, r.step), r.slicing.unwanted
	r.left -= b.rows
	type task struct {
		field int
		read  func(Cursor) error
	}
	var tasks []task
	numbers := func(field int, dst []float64) []float64 {
		tasks = append(tasks, task{field, func(c Cursor) error { return c.Numbers(dst) }})
		return dst
	}
	var written []numeralCells
	single := func(c column, dst []float64) []float64 {
		if c.numerals == nil {
			return numbers(c.field, dst)
		}
		cells := make([]string, len(dst))
		written, tasks = append(written, numeralCells{c, cells, dst}), append(tasks, task{c.field, func(c Cursor) error { return c.Texts(cells) }})
		return dst
	}
	lists := func(field int, dst *Ragged) {
		*dst = Ragged{append(dst.Ends[:0], 0), dst.Values[:0], r.account}
		tasks = append(tasks, task{field, func(c Cursor) error { return c.Lists(b.rows, dst) }})
	}
	b.numbers = slices.Grow(b.numbers[:0], b.rows*len(r.variables))[:b.rows*len(r.variables)]
	for j, c := range r.variables {
		single(c, b.numbers[j*b.rows:][:b.rows])
	}
	if r.list != nil {
		if lists(r.list.field, &b.values); r.list.size >= 0 {
			lists(r.list.indices, &b.indices)
			b.sizes = numbers(r.list.size, make([]float64, b.rows))
		}
	}
	if r.weight != nil {
		b.weights = single(*r.weight, make([]float64, b.rows))
	}
	b.labels = nil
	for _, c := range r.labels {
		dst := make([]string, b.rows)
		b.labels, tasks = append(b.labels, dst), append(tasks, task{c.field, func(c Cursor) error { return c.Texts(dst) }})
	}
	err := par.Try(ctx, r.threads, len(tasks), func(_, i int) (err error) {
		defer Guard(&err)
		field := tasks[i].field
		if r.cursors[field] == nil {
			if r.cursors[field], err = r.file.Cursor(field); err != nil {
				return err
			}
		}
		return tasks[i].read(r.cursors[field])
	})
	if err != nil {
		return cmp.Or(ctx.Err(), Damaged(r.in, err))
	}
	if err := r.parse(ctx, written); err != nil {
		return err
	}
	r.filled += b.rows
	r.blank(b)
	return nil
}

// numeralCells are a batch's texts that are to become numbers.
type numeralCells struct {
	column
	cells []string
	dst   []float64
}

func (r *reader) parse(ctx context.Context, written []numeralCells) error {
	return par.Try(ctx, r.threads, len(written), func(_, j int) (err error) {
		w := written[j]
		for i, cell := range w.cells {
			if w.dst[i], err = w.numerals.Value([]byte(cell)); err != nil {
				return fmt.Errorf("%s: %w; correct it, or name the column with Options.ID or Options.Exclude", source.Place(r.in.Name, r.filled+i, 0, []string{w.Name}), err)
			}
		}
		return nil
	})
}
