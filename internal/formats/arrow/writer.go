package arrow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// columnBytes is the library's memory for building and describing a column.
const columnBytes = 2000

type writer struct {
	out interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	columns columnar.Output
	account context.Context
	text    int // bytes of labels in the builder
	builder *array.RecordBuilder
	rows    int // in the builder
	step    int // rows in a batch
}

// CreateFile writes the columns of a [columnar.Output].
func CreateFile(w io.Writer, schema matrix.Schema, _ source.WriteOptions) (source.Writer, error) {
	out, err := newWriter(schema)
	if err == nil {
		out.out, err = ipc.NewFileWriter(w, ipc.WithSchema(out.builder.Schema()))
	}
	return out, err
}

// CreateStream is CreateFile for the stream format.
func CreateStream(w io.Writer, schema matrix.Schema, _ source.WriteOptions) (source.Writer, error) {
	out, err := newWriter(schema)
	if err == nil {
		out.out = ipc.NewWriter(w, ipc.WithSchema(out.builder.Schema()))
	}
	return out, err
}

func newWriter(schema matrix.Schema) (*writer, error) {
	columns, err := columnar.NewOutput(schema)
	if err != nil {
		return nil, err
	}
	// Each batch describes every column again, which should take less room than its values.
	step := max(32, source.BlockRows(8*columns.Width()))
	ctx := run.Begin(context.Background(), 0)
	if err := run.Take(ctx, "writing Arrow", columnBytes*float64(len(columns.Names))+3*8*float64(columns.Width())*float64(min(step, cmp.Or(schema.Rows, step)))); err != nil {
		return nil, err
	}
	return &writer{columns: columns, account: ctx, builder: array.NewRecordBuilder(memory.NewGoAllocator(), schemaOf(columns)), step: step}, nil
}

var labelTypes = map[matrix.LabelType]arrow.DataType{
	matrix.LabelInt32: arrow.PrimitiveTypes.Int32, matrix.LabelInteger: arrow.PrimitiveTypes.Int64, matrix.LabelUnsigned: arrow.PrimitiveTypes.Uint64,
	matrix.LabelReal: arrow.PrimitiveTypes.Float64, matrix.LabelBoolean: arrow.FixedWidthTypes.Boolean, matrix.LabelText: arrow.BinaryTypes.String,
}

var numberTypes = map[matrix.Element]arrow.DataType{
	matrix.Float64: arrow.PrimitiveTypes.Float64, matrix.Float32: arrow.PrimitiveTypes.Float32, matrix.Int8: arrow.PrimitiveTypes.Int8, matrix.Uint8: arrow.PrimitiveTypes.Uint8,
}

func schemaOf(o columnar.Output) *arrow.Schema {
	variable := numberTypes[o.Element()]
	if o.List && o.Fixed {
		variable = arrow.FixedSizeListOf(int32(o.Cols), variable)
	} else if o.List {
		variable = arrow.ListOf(variable)
	}
	fields := make([]arrow.Field, len(o.Names))
	for j, name := range o.Names {
		if fields[j] = (arrow.Field{Name: name, Type: variable, Nullable: true}); j < len(o.Labels) {
			fields[j].Type = labelTypes[o.Labels[j]]
		}
	}
	return arrow.NewSchema(fields, nil)
}

// Declare is the reverse of [Declared].
func Declare(o columnar.Output) (string, error) {
	var message bytes.Buffer
	err := ipc.NewWriter(&message, ipc.WithSchema(schemaOf(o))).Close()
	return base64.StdEncoding.EncodeToString(message.Bytes()), err
}

func (w *writer) Write(all matrix.Block) error {
	for from := 0; from < all.Len(); {
		b := all.Slice(from, min(from+w.step-w.rows, all.Len()))
		for j, labels := range b.Labels {
			if err := w.appendLabels(j, labels); err != nil {
				return err
			}
		}
		numbers := w.columns.Numbers(b.Values)
		for j, column := range w.builder.Fields()[len(b.Labels):] {
			if lists, ok := column.(array.ListLikeBuilder); ok {
				w.appendLists(lists, numbers)
			} else {
				appendNumbers(column, numbers[j:], w.columns.Cols)
			}
		}
		from += b.Len()
		if w.rows, w.text = w.rows+b.Len(), w.text+columnar.LabelBytes(b.Labels); w.rows == w.step || w.text > source.BlockBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) appendLabels(j int, labels []string) error {
	column := w.builder.Field(j)
	if texts, ok := column.(*array.StringBuilder); ok {
		texts.AppendValues(labels, nil)
		return nil
	}
	for _, text := range labels {
		if text == "" {
			column.AppendNull()
			continue
		}
		bits, err := w.columns.Label(j, text)
		if err != nil {
			return err
		}
		switch column := column.(type) {
		case *array.Int32Builder:
			column.Append(int32(bits))
		case *array.Int64Builder:
			column.Append(int64(bits))
		case *array.Uint64Builder:
			column.Append(bits)
		case *array.Float64Builder:
			column.Append(math.Float64frombits(bits))
		case *array.BooleanBuilder:
			column.Append(bits == 1)
		}
	}
	return nil
}

func (w *writer) appendLists(lists array.ListLikeBuilder, numbers []float64) {
	for row := range slices.Chunk(numbers, w.columns.Cols) {
		if w.columns.Null(row) {
			lists.AppendNull()
			continue
		}
		lists.Append(true)
		appendNumbers(lists.ValueBuilder(), row, 1)
	}
}

// appendNumbers appends the values that lie a stride apart.
func appendNumbers(column array.Builder, values []float64, stride int) {
	switch column := column.(type) {
	case *array.Float32Builder:
		column.AppendValues(every[float32](values, stride), nil)
	case *array.Float64Builder:
		column.AppendValues(every[float64](values, stride), nil)
	case *array.Int8Builder:
		column.AppendValues(every[int8](values, stride), present(values, stride))
	case *array.Uint8Builder:
		column.AppendValues(every[uint8](values, stride), present(values, stride))
	}
}

func every[T matrix.Number](values []float64, stride int) []T {
	picked := make([]T, (len(values)+stride-1)/stride)
	for i := range picked {
		picked[i] = T(values[i*stride])
	}
	return picked
}

func present(values []float64, stride int) (valid []bool) {
	for i := 0; i < len(values); i += stride {
		valid = append(valid, !math.IsNaN(values[i]))
	}
	return valid
}

func (w *writer) flush() error {
	batch := w.builder.NewRecordBatch()
	defer batch.Release()
	w.rows, w.text = 0, 0
	return w.out.Write(batch)
}

func (w *writer) Close() error {
	defer run.End(w.account)
	if w.rows > 0 {
		if err := w.flush(); err != nil {
			return err
		}
	}
	return w.out.Close()
}
