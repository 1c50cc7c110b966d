package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// CodeError reports numbers that may stand for no value, such as -999 or 99.
// Options.NA and Options.Real settle what they are.
type CodeError struct {
	matrix.AmbiguityError          // its first reading is that they are codes
	Codes                 []string // as either option takes them
	Incomplete            float64  // the share of the rows examined that would then have a gap
}

func (e *CodeError) Unwrap() error { return &e.AmbiguityError }

const (
	wholeCells = 1 << 20 // data of up to so many cells is examined whole
	spotCells  = 1 << 16 // of more, about so many are
	spots      = 16      // at so many places, if there is an index
	fewestRows = 16
	mostCols   = wholeCells / fewestRows // of wider rows, the first so many are examined
)

// watch passes dense rows on, and fails if a sample of them holds codes for no
// value. The sample is taken from the rows that pass, so none is read twice.
type watch struct {
	matrix.Dataset
	name string
	real []float64
	warn *run.Log // if not nil, codes go here and stop nothing

	sample         *matrix.Dense[float64]
	most, stride   int  // the sample has every stride-th row, and up to most
	position, seen int  // rows of this pass, and of the longest
	onlySamples    bool // another watch judges, with the samples of other shares
	done           bool
	err            error
}

// watchForCodes returns data that stops at codes. It looks at once if there is an index.
// Its first file has so many bytes, or 0 if that is unknown.
func watchForCodes(ctx context.Context, name string, data matrix.Dataset, bytes int64, opts Options, remarks *run.Log) (matrix.Dataset, error) {
	schema := data.Schema()
	if !mayHaveCodes(schema, opts) {
		return data, nil
	}
	w, err := newWatch(name, data, opts, remarks)
	if err != nil {
		return nil, err
	}
	cells := int(min(wholeCells, run.Free(ctx)/128))
	if bytes > 32*wholeCells { // far too much to be examined whole
		cells = min(cells, 2*spotCells)
	}
	w.most = max(fewestRows, cells/w.sample.Cols) + 1
	if index := data.Abilities().Index; index != nil {
		var scratch []byte
		return data, w.spotCheck(index.Len(), func(from, to int) (matrix.Block, error) { return index.ReadRows(from, to, &scratch) })
	}
	return w, nil
}

func mayHaveCodes(schema matrix.Schema, opts Options) bool {
	return !schema.Sparse && !schema.Counts && schema.Variants == nil && schema.Pixels.Bits == 0 && schema.Cols > 0 && !slices.Contains(opts.Real, allReal)
}

// newWatch returns a watch that has no room for a sample yet.
func newWatch(name string, data matrix.Dataset, opts Options, remarks *run.Log) (*watch, error) {
	w := &watch{Dataset: data, name: name, stride: 1, sample: matrix.NewDense[float64](0, min(data.Schema().Cols, mostCols), nil)}
	if opts.Expect.Cols > 0 { // to a model, a far value may be the outlier that is looked for
		w.warn = remarks
	}
	for _, text := range opts.Real {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil && columns.TakesWords(opts) {
			continue // an answer, such as NA
		} else if err != nil {
			return nil, matrix.OptionErrorf("Real", "%q is not a number; give one such as -200, or %s", text, allReal)
		}
		w.real = append(w.real, v, float64(float32(v)))
	}
	return w, nil
}

// allReal, in Options.Real, stands for every number.
const allReal = "all"

// withDeclaredCodes adds to Options.NA what meant no value in the fit of the
// expected model, unless it is now said to be real.
func withDeclaredCodes(opts Options, remarks *run.Log) []string {
	na := slices.Clone(opts.NA)
	for _, code := range opts.Expect.NA {
		if !slices.Contains(na, code) && !slices.Contains(opts.Real, code) && !slices.Contains(opts.Real, allReal) {
			na = append(na, code)
			remarks.Add(matrix.Decision.Remark("code-from-model", "%q means no value, as it did in the fit", code))
		}
	}
	return na
}

// spotCheck examines rows that can be read in any order.
func (w *watch) spotCheck(rows int, read func(from, to int) (matrix.Block, error)) error {
	runs, length := 1, rows
	if rows >= w.most {
		runs, length = spots, max(1, min(w.most, spotCells/w.sample.Cols)/spots)
	}
	w.sample = matrix.NewDense[float64](0, w.sample.Cols, nil)
	w.reserve(runs * length)
	for i := 0; i < runs && rows > 0; i++ {
		from := (rows - length) * i / max(1, runs-1)
		b, err := read(from, from+length)
		if err != nil {
			return err
		}
		for row := range b.Len() {
			w.add(b.Values, row)
		}
	}
	return w.finish(rows)
}

func (w *watch) reserve(rows int) { w.sample.Data = slices.Grow(w.sample.Data, rows*w.sample.Cols) }

func (w *watch) add(from matrix.Matrix, row int) {
	x := w.sample
	if cap(x.Data)-len(x.Data) < x.Cols {
		w.reserve(min(max(fewestRows, 7*x.Rows), w.most-x.Rows))
	}
	x.Rows, x.Data = x.Rows+1, x.Data[:len(x.Data)+x.Cols]
	kept := x.Row(x.Rows - 1)
	if _, cols := from.Dims(); cols == x.Cols {
		from.CopyRow(kept, row)
		return
	}
	for j := range kept {
		kept[j] = from.At(row, j)
	}
}

// thin halves a full sample.
func (w *watch) thin() {
	x := w.sample
	for i := 2; i < x.Rows; i += 2 {
		copy(x.Row(i/2), x.Row(i))
	}
	x.Rows, w.stride = (x.Rows+1)/2, 2*w.stride
	x.Data = x.Data[:x.Rows*x.Cols]
}

func (w *watch) Next(ctx context.Context) (matrix.Block, error) {
	if w.err != nil {
		return matrix.Block{}, w.err
	}
	b, err := w.Dataset.Next(ctx)
	switch {
	case w.done:
	case err == nil:
		w.take(b)
	case errors.Is(err, io.EOF) && !w.onlySamples:
		w.err = w.finish(w.seen)
	}
	if w.err != nil {
		return matrix.Block{}, w.err
	}
	return b, err
}

// take samples a block. The first rows are judged as soon as they fill the
// sample, so that a large file need not be read to its end. A smaller sample goes on.
func (w *watch) take(b matrix.Block) {
	first := w.position
	for w.position += b.Len(); w.seen < w.position && w.err == nil; w.seen++ {
		if w.seen&(w.stride-1) != 0 {
			continue
		}
		if w.add(b.Values, w.seen-first); w.sample.Rows == w.most {
			if w.stride == 1 && !w.onlySamples {
				w.err, w.most = w.judge(math.MaxInt), max(fewestRows, min(w.most, 2*spotCells/w.sample.Cols))
			}
			for w.sample.Rows >= w.most {
				w.thin()
			}
		}
	}
}

func (w *watch) Abilities() matrix.Abilities {
	can := w.Dataset.Abilities()
	if rewind := can.Rewind; rewind != nil {
		can.Rewind = func() error { w.position = 0; return rewind() }
	}
	if !w.done || w.err != nil {
		can.Index = nil // or rows could pass unseen
	}
	if load := can.Load; load != nil {
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
			b, err := load(ctx, limit)
			if err != nil {
				return b, err
			}
			if !w.done && w.err == nil {
				w.err = w.spotCheck(b.Len(), func(from, to int) (matrix.Block, error) { return b.Slice(from, to), nil })
			}
			return b, w.err
		}
	}
	return can
}

func (w *watch) finish(rows int) error {
	err := w.judge(rows)
	w.done, w.sample = true, nil
	return err
}

// judge reports the codes in the sample, which was taken from so many rows.
func (w *watch) judge(rows int) error {
	x, schema := w.sample, w.Schema()
	codes, first := findCodes(x, func(v float64) bool { return slices.Contains(w.real, v) })
	if codes == nil {
		return nil
	}
	e := &CodeError{}
	bits := 64
	if schema.Element == matrix.Float32 {
		bits = 32
	}
	for _, code := range codes {
		e.Codes = append(e.Codes, strings.Replace(strconv.FormatFloat(code, 'g', -1, bits), "e+", "e", 1))
	}
	cells, incomplete, low, high := 0, 0, math.Inf(1), math.Inf(-1)
	for i := range x.Rows {
		gap := 0
		for j, v := range x.Row(i) {
			if slices.Contains(codes, v) {
				cells, gap = cells+1, 1
			} else if math.IsNaN(v) {
				gap = 1
			} else if j == first {
				low, high = min(low, v), max(high, v)
			}
		}
		incomplete += gap
	}
	e.Incomplete = float64(incomplete) / float64(x.Rows)
	list, examined := strings.Join(e.Codes, " or "), ""
	if x.Rows < rows || x.Cols < schema.Cols {
		examined = " examined"
	}
	e.Saw = fmt.Sprintf("%s: %s is in %d of the %d cells%s, and stands apart from the other values, which in column %s run from %.6g to %.6g",
		w.name, list, cells, len(x.Data), examined, columns.Name(schema.Names, first), low, high)
	e.Readings = []matrix.Reading{
		{If: list + " means no value", Use: "Options.NA " + strings.Join(e.Codes, " Options.NA ")},
		{If: "it is a real value", Use: "Options.Real " + strings.Join(e.Codes, " Options.Real ")},
	}
	if w.warn != nil {
		w.warn.Add(matrix.Warning.Remark("code-as-value", "%s", e))
		w.real = append(w.real, codes...)
		return nil
	}
	return e
}
