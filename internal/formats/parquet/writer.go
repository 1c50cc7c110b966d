package parquet

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/eckart-go/eckart/internal/formats/arrow"
	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// A row group is held in memory, and is made smaller if there is little.
const leastGroup, mostGroup = 1 << 20, 32 << 20

// The library's memory for writing a column, and for the footer's entry on it in each row group.
const writerBytes, entryBytes = 6000, 1200

// stepRows bounds the values that a thread converts at a time.
const stepRows = 1 << 13

const writing = "writing Parquet"

// orderedGroup keeps its fields in order; a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type writer struct {
	*parquet.Writer
	columns        columnar.Output
	element        matrix.Element
	account        context.Context
	rowBytes, held int
	groupBytes     int
	values         [][]parquet.Value // for each thread
}

// Create writes the columns of a [columnar.Output].
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	columns, err := columnar.NewOutput(schema)
	if err != nil {
		return nil, err
	}
	ctx, names := run.Begin(context.Background(), 0), columns.Names
	groupBytes := int(max(leastGroup, min(mostGroup, run.Free(ctx)/8)))
	groups := math.Ceil(8 * float64(schema.Rows) * float64(columns.Width()) / float64(groupBytes))
	run.Foresee(ctx, (1+groups)*entryBytes*float64(len(names)))
	need := 2*groupBytes + (writerBytes+entryBytes)*len(names)
	if columns.List { // one row is converted whole
		need += 2 * 24 * columns.Cols
	}
	if err := run.Take(ctx, writing, float64(need)); err != nil {
		return nil, err
	}
	out := &writer{columns: columns, element: columns.Element(), account: ctx, rowBytes: 8 * columns.Width(), groupBytes: groupBytes}
	out.values = make([][]parquet.Value, run.Workers(ctx, opts.Threads, 2*24*stepRows))
	root := orderedGroup{Group: parquet.Group{}}
	for j, name := range names {
		node := out.node(j)
		root.Group[name], root.fields = node, append(root.fields, parquet.Group{name: node}.Fields()[0])
	}
	pageBytes := max(256, min(256<<10, groupBytes/4/max(1, len(names))))
	options := []parquet.WriterOption{parquet.NewSchema("schema", root), parquet.DataPageVersion(1), parquet.PageBufferSize(pageBytes)}
	if columns.List && columns.Fixed { // Parquet itself has no such type
		declared, err := arrow.Declare(columns)
		if err != nil {
			return nil, err
		}
		options = append(options, parquet.KeyValueMetadata("ARROW:schema", declared))
	}
	out.Writer = parquet.NewWriter(w, options...)
	return out, nil
}

var labelNodes = map[matrix.LabelType]parquet.Node{
	matrix.LabelInt32: parquet.Int(32), matrix.LabelInteger: parquet.Int(64), matrix.LabelUnsigned: parquet.Uint(64),
	matrix.LabelReal: parquet.Leaf(parquet.DoubleType), matrix.LabelBoolean: parquet.Leaf(parquet.BooleanType),
}

// node returns the type of a column. Floats mark a gap themselves; other numbers may be null.
func (w *writer) node(j int) parquet.Node {
	if labels := w.columns.Labels; j < len(labels) && labels[j] == matrix.LabelText {
		return parquet.Compressed(parquet.Encoded(parquet.String(), &parquet.Plain), &parquet.Snappy)
	} else if j < len(labels) {
		return parquet.Optional(labelNodes[labels[j]])
	}
	var node parquet.Node
	switch w.element {
	case matrix.Int8: // in 32 bits, but for the dictionary
		node = parquet.Encoded(parquet.Int(8), &parquet.RLEDictionary)
	case matrix.Uint8:
		node = parquet.Encoded(parquet.Uint(8), &parquet.RLEDictionary)
	case matrix.Float32:
		node = parquet.Leaf(parquet.FloatType)
	default:
		node = parquet.Leaf(parquet.DoubleType)
	}
	switch {
	case w.columns.List:
		return parquet.Optional(parquet.List(parquet.Optional(node)))
	case w.columns.Size == 1:
		return parquet.Optional(node)
	}
	return node
}

// number returns x in a column whose values are defined at a level.
func (w *writer) number(x float64, repetition, defined, column int) parquet.Value {
	switch {
	case w.element == matrix.Float32:
		return parquet.FloatValue(float32(x)).Level(repetition, defined, column)
	case w.element == matrix.Float64:
		return parquet.DoubleValue(x).Level(repetition, defined, column)
	case math.IsNaN(x):
		return parquet.NullValue().Level(repetition, defined-1, column)
	}
	return parquet.Int32Value(int32(x)).Level(repetition, defined, column)
}

func (w *writer) appendLabels(values []parquet.Value, j int, labels []string) ([]parquet.Value, error) {
	kind := w.columns.Labels[j]
	for _, text := range labels {
		v, defined := parquet.NullValue(), 0
		if kind == matrix.LabelText {
			v = parquet.ByteArrayValue([]byte(text))
		} else if text != "" {
			bits, err := w.columns.Label(j, text)
			if err != nil {
				return nil, err
			}
			switch defined = 1; kind {
			case matrix.LabelInt32:
				v = parquet.Int32Value(int32(bits))
			case matrix.LabelReal:
				v = parquet.DoubleValue(math.Float64frombits(bits))
			case matrix.LabelBoolean:
				v = parquet.BooleanValue(bits == 1)
			default:
				v = parquet.Int64Value(int64(bits))
			}
		}
		values = append(values, v.Level(0, defined, j))
	}
	return values, nil
}

func (w *writer) appendNumbers(values []parquet.Value, j int, numbers []float64) []parquet.Value {
	const inList = 3 // the list, its entry and the entry's value are there
	c := w.columns
	if !c.List {
		defined := map[bool]int{true: 1}[c.Size == 1]
		for at := j - len(c.Labels); at < len(numbers); at += c.Cols {
			values = append(values, w.number(numbers[at], 0, defined, j))
		}
		return values
	}
	for row := range slices.Chunk(numbers, c.Cols) {
		if c.Null(row) {
			values = append(values, parquet.NullValue().Level(0, 0, j))
			continue
		}
		for t, x := range row {
			values = append(values, w.number(x, min(t, 1), inList, j))
		}
	}
	return values
}

func (w *writer) Write(all matrix.Block) error {
	columns, step := w.ColumnWriters(), min(stepRows, source.BlockRows(w.rowBytes))
	if w.columns.List {
		step = max(1, stepRows/w.columns.Cols)
	}
	for from := 0; from < all.Len(); from += step {
		b := all.Slice(from, min(from+step, all.Len()))
		numbers := w.columns.Numbers(b.Values)
		err := par.Try(context.Background(), len(w.values), len(columns), func(worker, j int) (err error) {
			values := w.values[worker][:0]
			if j >= len(b.Labels) {
				values = w.appendNumbers(values, j, numbers)
			} else if values, err = w.appendLabels(values, j, b.Labels[j]); err != nil {
				return err
			}
			w.values[worker] = values
			_, err = columns[j].WriteRowValues(values)
			return err
		})
		if w.held += b.Len()*w.rowBytes + columnar.LabelBytes(b.Labels); err == nil && w.held >= w.groupBytes {
			w.held, err = 0, cmp.Or(w.Flush(), run.Take(w.account, writing, float64(entryBytes*len(columns))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Close() error {
	defer run.End(w.account)
	return w.Writer.Close()
}
