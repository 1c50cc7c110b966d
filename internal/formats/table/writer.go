package table

import (
	"bytes"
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

type writer struct {
	out     io.Writer
	opts    source.WriteOptions
	sep     byte
	buffers [][]byte
	rows    [][]float64 // one for each thread
}

func create(out io.Writer, schema matrix.Schema, opts source.WriteOptions, sep byte) (source.Writer, error) {
	threads := par.Threads(opts.Threads)
	w := &writer{out: out, opts: opts, sep: sep, buffers: make([][]byte, 16*threads), rows: make([][]float64, threads)}
	var line []byte
	plain := notation{thousands: groupMarks}
	for _, name := range Header(schema) {
		// Quotes tell a name such as 2024 from a number.
		line = append(w.appendText(line, name, name != "" && !plain.isWord([]byte(name))), sep)
	}
	if line == nil {
		return w, nil
	}
	line[len(line)-1] = '\n'
	_, err := out.Write(line)
	return w, err
}

func (w *writer) Write(block matrix.Block) error {
	if block.Len() == 0 {
		return nil
	}
	rows, cols := block.Values.Dims()
	step := max(1, cellsPerTask/max(1, cols))
	for from := 0; from < rows; from += step * len(w.buffers) {
		tasks := min(len(w.buffers), (rows-from+step-1)/step)
		par.Do(w.opts.Threads, tasks, func(worker, t int) {
			if len(w.rows[worker]) != cols {
				w.rows[worker] = make([]float64, cols)
			}
			first := from + t*step
			w.buffers[t] = w.appendRows(w.buffers[t][:0], block.Slice(first, min(first+step, rows)), w.rows[worker])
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

func (w *writer) appendRows(text []byte, block matrix.Block, row []float64) []byte {
	bits := Bits(block.Values)
	for i := range block.Len() {
		start := len(text)
		for _, labels := range block.Labels {
			text = append(w.appendText(text, labels[i], false), w.sep)
		}
		block.Values.CopyRow(row, i)
		for _, value := range row {
			text = append(appendNumber(text, value, bits), w.sep)
		}
		if cells := len(block.Labels) + len(row); len(text)-start == cells {
			// Bare separators would be skipped as a blank row, and the rows below would move up.
			text = append(append(text[:start], `""`...), bytes.Repeat([]byte{w.sep}, max(1, cells))...)
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// appendNumber appends the shortest text that reads back as value.
func appendNumber(text []byte, value float64, bits int) []byte {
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
