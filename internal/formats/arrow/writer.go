package arrow

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/raw"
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
	account context.Context
	text    int // bytes of labels in the builder
	builder *array.RecordBuilder
	rows    int // in the builder
	step    int // rows in a batch
	buffer  []byte
}

// CreateFile writes a column of text for each label and one of floats for each variable.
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
	names, err := columnar.Header(schema)
	if err != nil {
		return nil, err
	}
	// Each batch describes every column again, which should take less room than its values.
	step := max(32, source.BlockRows(8*len(names)))
	ctx := run.Begin(context.Background(), 0)
	if err := run.Take(ctx, "writing Arrow", float64(len(names))*float64(columnBytes+3*8*min(step, cmp.Or(schema.Rows, step)))); err != nil {
		return nil, err
	}
	var fields []arrow.Field
	for j, name := range names {
		field := arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64, Nullable: true}
		if j < len(schema.LabelNames) {
			field.Type = arrow.BinaryTypes.String
		} else if raw.FloatType(schema.Element).Size == 4 {
			field.Type = arrow.PrimitiveTypes.Float32
		}
		fields = append(fields, field)
	}
	return &writer{account: ctx, builder: array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil)), step: step}, nil
}

func (w *writer) Write(all matrix.Block) error {
	_, cols := all.Values.Dims()
	for from := 0; from < all.Len(); {
		b := all.Slice(from, min(from+w.step-w.rows, all.Len()))
		numbers := raw.Packed[float64](b.Values, &w.buffer)
		for j, column := range w.builder.Fields() {
			switch column := column.(type) {
			case *array.StringBuilder:
				column.AppendValues(b.Labels[j], nil)
			case *array.Float32Builder:
				column.AppendValues(every[float32](numbers[j-len(b.Labels):], cols), nil)
			case *array.Float64Builder:
				column.AppendValues(every[float64](numbers[j-len(b.Labels):], cols), nil)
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

// every returns the values that lie a stride apart.
func every[T matrix.Float](values []float64, stride int) []T {
	picked := make([]T, (len(values)+stride-1)/stride)
	for i := range picked {
		picked[i] = T(values[i*stride])
	}
	return picked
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
