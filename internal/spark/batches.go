package spark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// batches is the stream of one partition's rows, read from Arrow IPC. The
// driver gives every source the same columns:
//
//	values         a list of floats, doubles or text
//	indices, size  for the vectors of Spark ML; null in a dense one
//	weight         a list of one double or text, if there are weights
//	file, row      where the row is, as far as Spark knows
type batches struct {
	layout
	reader *ipc.Reader
	places places
}

func readBatches(r io.Reader, l layout, partition int) (*batches, error) {
	reader, err := ipc.NewReader(r)
	return &batches{l, reader, places{partition: partition}}, err
}

// Schema has no labels, because they stay in Spark.
func (b *batches) Schema() matrix.Schema {
	schema := b.layout.Schema
	schema.LabelNames = nil
	return schema
}

func (b *batches) Next(context.Context) (block matrix.Block, err error) {
	batch, err := b.reader.Read()
	if err != nil {
		return block, err
	}
	d := decoder{batches: b, first: b.places.add(batch), rows: int(batch.NumRows())}
	d.values, d.indices, d.sizes = columnOf[*array.List](batch, "values"), columnOf[*array.List](batch, "indices"), columnOf[*array.Int32](batch, "size")
	if d.values == nil {
		return block, errors.New("a batch has no column of values")
	}
	if weights := columnOf[*array.List](batch, "weight"); weights != nil {
		if block.Weights, err = numbers[float64](d, weights, true); err != nil {
			return block, err
		}
		block.Weights = block.Weights[weights.Offsets()[0]:][:d.rows]
	}
	if b.layout.Schema.Element == matrix.Float32 {
		block.Values, err = decode[float32](d)
	} else {
		block.Values, err = decode[float64](d)
	}
	return block, err
}

// textArray has offsets of either width, as spark.sql.execution.arrow.useLargeVarTypes chooses.
type textArray interface {
	arrow.Array
	Value(int) string
}

// columnOf returns the column of that name and type, or nil.
func columnOf[A arrow.Array](batch arrow.RecordBatch, name string) (column A) {
	for _, at := range batch.Schema().FieldIndices(name) {
		column, _ = batch.Column(at).(A)
	}
	return column
}

func (b *batches) Abilities() matrix.Abilities { return matrix.Abilities{} }
func (b *batches) Remarks() []matrix.Remark    { return nil }

// Locate implements [matrix.Dataset].
func (b *batches) Locate(row, column int) string {
	place := b.places.describe(row)
	switch {
	case column < 0:
		return place
	case b.Field != "":
		return fmt.Sprintf("%s, entry %d of %q", place, column+1, b.Field)
	}
	return place + ", column " + columns.Name(b.layout.Schema.Names, column)
}

// decoder turns one batch into a matrix.
type decoder struct {
	*batches
	first, rows     int
	values, indices *array.List
	sizes           *array.Int32
}

// numbers returns all the entries of a column of lists, with NaN for a null.
// Where it can, that is Arrow's own memory.
func numbers[T matrix.Float](d decoder, lists *array.List, weights bool) ([]T, error) {
	entries := lists.ListValues()
	var all []T
	if texts, ok := entries.(textArray); ok {
		all = make([]T, texts.Len())
		var buffer []byte
		for t := range all {
			buffer = append(buffer[:0], texts.Value(t)...)
			text := bytes.TrimSpace(buffer)
			value, ok := number.Parse(text)
			if !ok && (table.IsMissing(text) || slices.Contains(d.layout.Schema.NA, string(text))) {
				value = math.NaN()
			} else if !ok {
				return nil, d.notNumber(lists, t, weights, text)
			}
			all[t] = T(value)
		}
	} else if typed, ok := entries.(interface{ Values() []T }); ok {
		all = typed.Values()
	} else {
		return nil, fmt.Errorf("a batch holds %s, which is not the type that was asked for", entries.DataType())
	}
	for t := 0; t < len(all) && entries.NullN() > 0; t++ {
		if entries.IsNull(t) {
			all[t] = T(math.NaN())
		}
	}
	if na := d.layout.Schema.NA; na != nil {
		dataset.Blank(all, raw.Marks(na, d.layout.Schema.Element))
	}
	return all, nil
}

func (d decoder) notNumber(lists *array.List, entry int, weights bool, text []byte) error {
	offsets := lists.Offsets()
	i := sort.Search(d.rows, func(i int) bool { return int(offsets[i+1]) > entry })
	place := d.Locate(d.first+i, entry-int(offsets[i]))
	if weights {
		place = fmt.Sprintf("%s, column %q", d.Locate(d.first+i, -1), d.Weights)
	}
	return fmt.Errorf("%s: %.40q is not a number; correct it, or leave the column out with Options.Exclude", place, text)
}

func decode[T matrix.Float](d decoder) (matrix.Matrix, error) {
	all, err := numbers[T](d, d.values, false)
	if err != nil {
		return nil, err
	}
	cols, offsets := d.layout.Schema.Cols, d.values.Offsets()
	if !d.layout.Schema.Sparse && d.rectangular() {
		return matrix.NewDense(d.rows, cols, all[offsets[0]:offsets[d.rows]]), nil
	}
	dense, sparse := &matrix.Dense[T]{}, &matrix.CSR[T]{Rows: d.rows, Cols: cols, Offsets: make([]int, 1, d.rows+1)}
	if d.layout.Schema.Sparse {
		sparse.Indices, sparse.Values = make([]int32, 0, len(all)), make([]T, 0, len(all))
	} else {
		dense = matrix.NewDense[T](d.rows, cols, nil)
	}
	for i := range d.rows {
		indices, values, err := entriesOf(d, i, all[offsets[i]:offsets[i+1]])
		if err != nil {
			return nil, fmt.Errorf("%s: the vector in %q %w", d.Locate(d.first+i, -1), d.Field, err)
		}
		for t, v := range values {
			j := int32(t)
			if indices != nil {
				j = indices[t]
			}
			if !d.layout.Schema.Sparse {
				dense.Row(i)[j] = v
			} else if v != 0 {
				sparse.Indices, sparse.Values = append(sparse.Indices, j), append(sparse.Values, v)
			}
		}
		sparse.Offsets = append(sparse.Offsets, len(sparse.Values))
	}
	if d.layout.Schema.Sparse {
		return sparse, nil
	}
	return dense, nil
}

// rectangular reports whether every row is a dense vector of the right length.
func (d decoder) rectangular() bool {
	offsets := d.values.Offsets()
	for i := range d.rows {
		if int(offsets[i+1]-offsets[i]) != d.layout.Schema.Cols || d.values.IsNull(i) || d.isSparse(i) {
			return false
		}
	}
	return true
}

func (d decoder) isSparse(i int) bool { return d.sizes != nil && d.sizes.IsValid(i) }

// entriesOf checks the vector in row i. Its indices are nil if they count from
// 0, and a null vector is one whose first entry is missing.
func entriesOf[T matrix.Float](d decoder, i int, values []T) (indices []int32, _ []T, err error) {
	if d.values.IsNull(i) {
		return nil, []T{T(math.NaN())}, nil
	}
	length := len(values)
	if d.isSparse(i) {
		from, to := d.indices.ValueOffsets(i)
		length, indices = int(d.sizes.Value(i)), d.indices.ListValues().(*array.Int32).Values()[from:to]
		sound, previous := len(indices) == len(values), int32(-1)
		for _, j := range indices {
			sound, previous = sound && j > previous && int(j) < length, j
		}
		if !sound {
			return nil, nil, errors.New("is damaged: its indices must rise, stay below its size and be as many as its values")
		}
	}
	if length != d.layout.Schema.Cols {
		return nil, nil, fmt.Errorf("has %d entries, but the first has %d; give them all one length", length, d.layout.Schema.Cols)
	}
	return indices, values, nil
}

// places remembers where the rows of a partition came from.
type places struct {
	partition int

	mutex sync.Mutex
	rows  int
	runs  []stretch
}

// stretch is consecutive rows of one file.
type stretch struct {
	first int
	file  string
	shift int64 // from a row of the partition to that of the file
	exact bool  // whether Spark told the latter
}

// add notes a batch's rows, and returns the number of the first.
func (p *places) add(batch arrow.RecordBatch) (first int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	first = p.rows
	p.rows += int(batch.NumRows())
	files, inFile := columnOf[textArray](batch, "file"), columnOf[*array.Int64](batch, "row")
	for i := 0; files != nil && i < files.Len(); i++ {
		r := stretch{first: first + i, file: files.Value(i), exact: inFile != nil}
		if r.exact {
			r.shift = inFile.Value(i) - int64(r.first)
		}
		if last := len(p.runs) - 1; last < 0 || p.runs[last].file != r.file || p.runs[last].shift != r.shift {
			if r.file = strings.Clone(r.file); len(p.runs) < mostRuns {
				p.runs = append(p.runs, r)
			} else {
				p.runs[last] = stretch{first: p.runs[last].first}
			}
		}
	}
	return first
}

// mostRuns bounds the memory for shuffled rows, each of which is a run.
const mostRuns = 1 << 16

func (p *places) describe(row int) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var r stretch
	if after := sort.Search(len(p.runs), func(i int) bool { return p.runs[i].first > row }); after > 0 {
		r = p.runs[after-1]
	}
	if address, err := url.Parse(r.file); err == nil && address.Scheme == "file" {
		r.file = address.Path
	}
	inPartition := fmt.Sprintf("row %d of partition %d", row+1, p.partition)
	switch {
	case r.exact:
		return fmt.Sprintf("%s, row %d", r.file, int64(row)+r.shift+1)
	case r.file != "":
		return r.file + ", " + inPartition
	}
	return inPartition
}
