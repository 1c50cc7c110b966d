package table

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// pivoted is a sparse table that was read as a list of entries. Its rows and
// columns are in the order in which their IDs first appear.
type pivoted struct {
	*source.IndexReader
	name   string
	rowIDs []string
}

// entries numbers the IDs of each entry, and hands it on to be sorted.
type entries struct {
	sorted            *dataset.Entries[float64]
	rows, columns     []int32 // of the block at hand
	values            []float64
	rowIDs, columnIDs ids
	events            bool  // the lines have no values, and each counts 1
	untimely          bool  // some value is no Unix time
	unvalued          int   // lines that were skipped
	block             int   // the most rows that came at once
	count             int   // of the entries
	refusal           error // once the IDs do not fit, the rest are only counted, for a figure that is enough
}

func newEntries(ctx context.Context, name string) *entries {
	return &entries{sorted: dataset.NewEntries[float64](ctx, name), rowIDs: ids{index: map[string]int32{}}, columnIDs: ids{index: map[string]int32{}}}
}

func (e *entries) add(row, column string, value float64) {
	if math.IsNaN(value) {
		e.unvalued++
		return
	}
	e.untimely = e.untimely || !isUnixTime(value)
	if e.count++; e.refusal != nil {
		e.rowIDs.estimate(row)
		e.columnIDs.estimate(column)
		return
	}
	e.rows, e.columns, e.values = append(e.rows, e.rowIDs.number(row)), append(e.columns, e.columnIDs.number(column)), append(e.values, value)
}

// isUnixTime reports whether a number could be a time from 1995 to 2039, in seconds
// since 1970 or in their thousandths, millionths or billionths.
func isUnixTime(v float64) bool {
	const first, last = 7.9e8, 2.2e9
	return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(unit float64) bool { return v >= first*unit && v <= last*unit })
}

// checkTimes stops at a log of events whose times were given as its values.
func (e *entries) checkTimes(name string, opts options.Read) error {
	const telling = 5
	if e.untimely || e.count < telling || slices.Contains(opts.Real, "all") {
		return nil
	}
	return fmt.Errorf("%s: %w", name, &matrix.AmbiguityError{
		Saw: "every value looks like a time, counted from 1970",
		Readings: []matrix.Reading{
			{If: "each line is an event, to be counted", Use: "Options.Triplets ROW,COLUMN"},
			{If: "they are amounts", Use: "Options.Real all"},
		},
	})
}

func (e *entries) flush() error {
	err := e.sorted.Add(e.rows, e.columns, e.values)
	e.rows, e.columns, e.values = e.rows[:0], e.columns[:0], e.values[:0]
	return err
}

// idBytes is what an ID takes beside its text, in a map, a list and the matrix.
const idBytes = 112

// parsedBytes is a row of the block at hand and of the next, as text, as cells and as an entry.
// Lines this short make a block far larger than its text.
const parsedBytes = 2*100 + 20

// checkMemory looks ahead by a block of so many rows.
func (e *entries) checkMemory(ctx context.Context, name string, rows int) {
	e.block = max(e.block, rows)
	bytes := parsedBytes*float64(e.block) + float64(e.rowIDs.bytes+e.columnIDs.bytes)
	if err := run.Check(ctx, "reading "+name, bytes); err != nil {
		e.refusal = err
	}
}

// pivot makes the entries a table. manner says how the file was read.
func (e *entries) pivot(ctx context.Context, name, rowLabel, manner string, opts options.Read, earlier []matrix.Remark) (source.Reader, error) {
	if err := e.checkTimes(name, opts); err != nil {
		return nil, err
	}
	if e.events && opts.Expect.Entries == matrix.Ratings {
		return nil, fmt.Errorf("%s: a model that predicts ratings takes ratings, and not counts of lines; name their column third in Options.Triplets or, if there is none, fit a model of implicit feedback", name)
	}
	if e.refusal != nil {
		e.rowIDs.bytes += e.rowIDs.margin()
		e.columnIDs.bytes += e.columnIDs.margin()
		e.checkMemory(ctx, name, 0)
		return nil, run.Sparse(e.refusal, e.rowIDs.bytes/idBytes, e.columnIDs.bytes/idBytes, e.count)
	}
	e.rowIDs.index, e.columnIDs.index = nil, nil
	rows, cols := len(e.rowIDs.names), len(e.columnIDs.names)
	what := "value"
	if e.events {
		what = "event"
	}
	if e.events || opts.Expect.Entries == matrix.EventCounts {
		opts.Repeats = cmp.Or(opts.Repeats, "sum")
	}
	repeats := dataset.Repeats{Rule: cmp.Or(opts.Repeats, "last")}
	index, err := e.sorted.Finish(opts.Threads, rows, cols, &repeats)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t, schema := &pivoted{name: name, rowIDs: e.rowIDs.names}, index.Schema()
	schema.Names, schema.LabelNames = e.columnIDs.names, []string{rowLabel}
	t.IndexReader = source.Indexed(name, schema, source.Rows{Index: index, Stored: index.Stored, Threads: opts.Threads, Labels: func(from, to int) ([][]string, error) {
		return [][]string{t.rowIDs[from:to:to]}, nil
	}})
	t.Add(earlier...)
	t.Add(matrix.Note.Remark("read-as", "%s: read %s in %s and %s (%s)", name, run.Counted(e.count, what), run.Counted(rows, "row"), run.Counted(cols, "column"), manner))
	if e.unvalued > 0 {
		t.Add(matrix.Decision.Remark("rows-without-value", "%s: skipped %s with no value", name, run.Counted(e.unvalued, "row")))
	}
	const mapBytes = 64
	err = run.Take(ctx, "reading "+name, float64(e.rowIDs.bytes+e.columnIDs.bytes-mapBytes*(rows+cols)))
	remarks, refusal := source.JudgeRepeats(t.Locate(repeats.Row, repeats.Column), repeats, opts.Repeats != "")
	t.Add(remarks...)
	return t, cmp.Or(run.Sparse(err, rows, cols, e.count), refusal)
}

// Locate describes a cell by its IDs.
func (t *pivoted) Locate(row, column int) string {
	names := t.Schema().Names
	if row < 0 || row >= len(t.rowIDs) || column >= len(names) {
		return t.IndexReader.Locate(row, column)
	}
	place := t.name + ", row " + quote(t.rowIDs[row])
	if column < 0 {
		return place
	}
	return place + ", column " + quote(names[column])
}

// ids numbers strings in order of first appearance. The Unicode forms of a name are one ID, spelt as it first was.
type ids struct {
	index map[string]int32
	names []string
	last  int32
	bytes int
	guess int // the part of bytes that is an estimate
}

func (x *ids) number(name string) int32 {
	if len(x.names) > 0 && x.names[x.last] == name {
		return x.last // entries usually come grouped by one of their IDs
	}
	i, ok := x.index[name]
	if !ok {
		i, ok = x.index[columns.Composed(name)]
	}
	if !ok {
		i, name = int32(len(x.names)), strings.Clone(name)
		x.index[columns.Composed(name)], x.names = i, append(x.names, name)
		x.bytes += len(name) + idBytes
	}
	x.last = i
	return i
}

// oneIn is the share of IDs that are kept, by their hash, to estimate how many there are.
const oneIn = 64

func (x *ids) estimate(name string) {
	if crc32.ChecksumIEEE([]byte(name))%oneIn != 0 {
		return
	}
	if _, ok := x.index[name]; !ok {
		x.index[strings.Clone(name)] = 0
		x.bytes, x.guess = x.bytes+oneIn*(len(name)+idBytes), x.guess+oneIn*(len(name)+idBytes)
	}
}

// margin is far more than the error of the estimate.
func (x *ids) margin() int { return x.guess/8 + 1<<20 }
