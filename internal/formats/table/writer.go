package table

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// CreateCSV writes a table with commas: the labels, then the variables.
func CreateCSV(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	return create(w, schema, opts, ',')
}

// CreateTSV is [CreateCSV] with tabs.
func CreateTSV(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	return create(w, schema, opts, '\t')
}

// Header returns the names of the labels and the variables, or nil for a bare
// matrix. Labels always get a header, which tells them from variables.
func Header(schema matrix.Schema) []string {
	if schema.Names == nil && len(schema.LabelNames) == 0 {
		return nil
	}
	if schema.Names == nil {
		schema.Names = columns.Numbered("V", schema.Cols)
	}
	return slices.Concat(schema.LabelNames, schema.Names)
}

// ListHeader returns the names of the labels, and of one column that holds all the variables.
func ListHeader(schema matrix.Schema) []string {
	return append(slices.Clone(schema.LabelNames), cmp.Or(schema.Layout.List, matrix.ListName))
}

// Bits returns the size of the floats that a matrix's values are written as.
func Bits(m matrix.Matrix) int {
	switch m.(type) {
	case *matrix.Dense[float32], *matrix.CSR[float32]:
		return 32
	}
	return 64
}

// cellsPerTask is how many cells a thread formats at a time.
const cellsPerTask = 1 << 12

// taskBytes is about what a task writes, in a buffer that has grown by copying.
const taskBytes = 32 * cellsPerTask

type writer struct {
	out     io.Writer
	opts    source.WriteOptions
	sep     byte
	line    Line // nil for a cell for each variable
	buffers [][]byte
	rows    [][]float64 // one for each thread
}

// Line appends the text of row i of a block, whose values are in row. It is called concurrently.
type Line func(text []byte, b matrix.Block, i int, row []float64) []byte

// Lines returns a writer that formats rows in parallel.
func Lines(out io.Writer, schema matrix.Schema, opts source.WriteOptions, line Line) source.Writer {
	w := newWriter(out, opts, schema.Cols)
	w.line = line
	return w
}

// newWriter returns a writer whose tasks may have to take so many cells at once.
func newWriter(out io.Writer, opts source.WriteOptions, cells int) *writer {
	// A writer has no account of its own, and so keeps to that of the process.
	ctx := context.Background()
	size := taskBytes * max(1, float64(cells)/cellsPerTask)
	opts.Threads = run.Workers(ctx, opts.Threads, 4*size)
	tasks := max(1, min(16*opts.Threads, int(float64(run.Buffers(ctx))/size)))
	return &writer{out: out, opts: opts, buffers: make([][]byte, tasks), rows: make([][]float64, opts.Threads)}
}

func create(out io.Writer, schema matrix.Schema, opts source.WriteOptions, sep byte) (source.Writer, error) {
	var w *writer
	var header []string
	if schema.Layout.Form != matrix.FormCell {
		w, header = newWriter(out, opts, 0), Header(schema)
	} else if w = newWriter(out, opts, schema.Cols); schema.Layout.List+strings.Join(schema.LabelNames, "") != "" {
		header = ListHeader(schema) // or the rows came without one, as PostgreSQL copies them
	}
	if w.sep = sep; schema.Layout.Form == matrix.FormCell {
		w.line = w.listLine
	}
	var line []byte
	plain := notation{thousands: groupMarks}
	for j, name := range header {
		// Quotes tell a name such as 2024 from a number.
		if line = append(w.appendText(line, name, name != "" && !plain.isWord([]byte(name))), sep); j == len(header)-1 {
			line[len(line)-1] = '\n'
		} else if len(line) < taskBytes {
			continue
		}
		if _, err := out.Write(line); err != nil {
			return nil, err
		}
		line = line[:0]
	}
	return w, nil
}

func (w *writer) Write(block matrix.Block) error {
	if block.Len() == 0 {
		return nil
	}
	rows, cols := block.Values.Dims()
	if cols > cellsPerTask && w.line == nil {
		return w.writeWide(block, cols)
	}
	step := max(1, cellsPerTask/max(1, cols+len(block.Labels)))
	return w.inOrder(rows, step, func(text []byte, worker, from, to int) []byte {
		part, row := block.Slice(from, to), w.row(worker, cols)
		for i := range part.Len() {
			if part.Values.CopyRow(row, i); w.line != nil {
				text = w.line(text, part, i, row)
			} else {
				text = w.appendValues(w.appendLabels(text, part, i, row), row, Bits(part.Values), true)
			}
		}
		return text
	})
}

// listLine puts the values in one cell, as pgvector does. It is empty if they are all missing.
func (w *writer) listLine(text []byte, b matrix.Block, i int, row []float64) []byte {
	if text = w.appendLabels(text, b, i, row); AllMissing(row) {
		return append(text, '\n')
	}
	mark := map[byte]string{',': `"`}[w.sep]
	text = AppendList(append(text, mark...), row, Bits(b.Values), func(text []byte, v float64, bits int) []byte {
		if math.IsNaN(v) {
			return append(text, "NaN"...)
		}
		return AppendNumber(text, v, bits)
	})
	return append(append(text, mark...), '\n')
}

// AppendList appends values in brackets, with commas between them.
func AppendList(text []byte, values []float64, bits int, appendOne func([]byte, float64, int) []byte) []byte {
	text = append(text, '[')
	for j, v := range values {
		if j > 0 {
			text = append(text, ',')
		}
		text = appendOne(text, v, bits)
	}
	return append(text, ']')
}

// writeWide shares each row among the threads, so that none holds the text of a whole one.
func (w *writer) writeWide(block matrix.Block, cols int) error {
	row := w.row(0, cols)
	for i := range block.Len() {
		block.Values.CopyRow(row, i)
		err := w.inOrder(cols, cellsPerTask, func(text []byte, _, from, to int) []byte {
			if from == 0 {
				text = w.appendLabels(text, block, i, row)
			}
			return w.appendValues(text, row[from:to], Bits(block.Values), to == cols)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) row(worker, cols int) []float64 {
	if len(w.rows[worker]) != cols {
		w.rows[worker] = make([]float64, cols)
	}
	return w.rows[worker]
}

// inOrder formats n things, a step at a time and in parallel, and writes their text.
func (w *writer) inOrder(n, step int, format func(text []byte, worker, from, to int) []byte) error {
	for from := 0; from < n; from += step * len(w.buffers) {
		tasks := min(len(w.buffers), par.Pieces(n-from, step))
		par.Do(w.opts.Threads, tasks, func(worker, t int) {
			first := from + t*step
			w.buffers[t] = format(w.buffers[t][:0], worker, first, min(first+step, n))
		})
		for _, text := range w.buffers[:tasks] {
			if _, err := w.out.Write(text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) Close() error { return nil }

// appendLabels appends what comes before the values of row i.
func (w *writer) appendLabels(text []byte, block matrix.Block, i int, values []float64) []byte {
	// Bare separators would be skipped as a blank row, and the rows below would move up.
	if AllMissing(values) && !slices.ContainsFunc(block.Labels, func(labels []string) bool { return labels[i] != "" }) {
		text = append(text, `""`...)
		if len(block.Labels)+len(values) == 0 {
			text = append(text, w.sep)
		}
	}
	for _, labels := range block.Labels {
		text = append(w.appendText(text, labels[i], false), w.sep)
	}
	return text
}

// AllMissing reports whether a row has no value.
func AllMissing(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) })
}

func (w *writer) appendValues(text []byte, values []float64, bits int, last bool) []byte {
	for _, value := range values {
		text = append(AppendNumber(text, value, bits), w.sep)
	}
	if last {
		text[len(text)-1] = '\n'
	}
	return text
}

// AppendNumber appends the shortest text that reads back as value, or none for NaN.
func AppendNumber(text []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return text
	case math.IsInf(value, 1):
		return append(text, "Inf"...)
	case value == math.Trunc(value) && size < 1<<24 && (size > 0 || !math.Signbit(value)):
		return strconv.AppendInt(text, int64(value), 10)
	case size == 0 || size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(text, value, 'f', -1, bits)
	}
	return strconv.AppendFloat(text, value, 'e', -1, bits)
}

func (w *writer) appendText(text []byte, label string, quoted bool) []byte {
	if w.opts.Terminal {
		label = printable(label)
	}
	if needsGuard(label) {
		label = "'" + label
	}
	// Every separator that a reader may guess is quoted, not only the one in use.
	if !quoted && !strings.ContainsAny(label, "\",;|\t\r\n") && !strings.Contains(label, "::") &&
		!strings.HasPrefix(label, " ") && !strings.HasSuffix(label, " ") && !strings.HasPrefix(label, "#") {
		return append(text, label...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(label, `"`, `""`)...), '"')
}

// printable spells out what a terminal would obey rather than show.
func printable(label string) string {
	var b strings.Builder
	for _, r := range label {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// needsGuard reports whether a label is written after an apostrophe, so that a
// spreadsheet does not run it as a formula. A label that looks guarded already
// gets another, so that reading can always take one off.
func needsGuard(label string) bool {
	label = strings.TrimLeft(label, "' \t\r\n")
	if len(label) < 2 || !strings.Contains("=+-@", label[:1]) {
		return false
	}
	_, length := number.Scan([]byte(label), '.')
	return length < len(label)
}

// unguard undoes the guard of a label.
func (d dialect) unguard(text []byte) []byte {
	if len(text) > 0 && text[0] == '\'' && !d.words && !d.sheet && needsGuard(string(text)) {
		return text[1:]
	}
	return text
}
