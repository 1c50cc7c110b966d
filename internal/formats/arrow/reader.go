// Package arrow reads and writes Apache Arrow's IPC formats: the file, also
// known as Feather, and the stream.
package arrow

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The first bytes of the two formats.
const (
	FileMagic   = "ARROW1\x00\x00"
	StreamMagic = "\xff\xff\xff\xff"
)

// maxMetadata is room for the schema of a million columns.
const maxMetadata = 128 << 20

type file struct {
	schema *arrow.Schema
	next   func() (arrow.RecordBatch, error)
	fields []columnar.Field
	paths  [][]int // of each field: its column, and then the children of structs
	batch  arrow.RecordBatch
}

// Open reads the columns of numbers, or one column of lists. The file format needs in.At.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	f := new(file)
	if err := f.open(ctx, in); err != nil {
		return nil, columnar.Damaged(in, err)
	}
	return columnar.Open(ctx, in, f, opts)
}

func (f *file) open(ctx context.Context, in source.Input) (err error) {
	defer columnar.Guard(&err)
	b := &budget{ctx: ctx, dictionaries: map[int64]float64{}}
	options := []ipc.Option{ipc.WithAllocator(b), ipc.WithBodySizeLimit(math.MaxInt64), ipc.WithMetadataSizeLimit(maxMetadata)}
	if magic, _ := in.Reader.Peek(len(FileMagic)); string(magic) == FileMagic && in.At != nil {
		if err := checkFile(in, b); err != nil {
			return err
		}
		r, err := ipc.NewFileReader(io.NewSectionReader(in.At, 0, in.Size), options...)
		if err != nil {
			return err
		}
		read := 0
		f.schema, f.next = r.Schema(), func() (arrow.RecordBatch, error) {
			if read++; read > r.NumRecords() {
				return nil, io.EOF
			}
			return r.RecordBatchAt(read - 1) // Read would keep the last batch meanwhile
		}
	} else {
		r, err := ipc.NewReaderFromMessageReader(&stream{in.Reader, b}, options...)
		if err != nil {
			return err
		}
		f.schema, f.next = r.Schema(), r.Read
	}
	for j, field := range f.schema.Fields() {
		f.describe(field.Name, field.Type, []int{j})
	}
	return nil
}

func storage(t arrow.DataType) arrow.DataType {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return extension.StorageType()
	}
	return t
}

// describe adds the fields of a type.
func (f *file) describe(name string, t arrow.DataType, path []int) {
	t = storage(t)
	if parent, ok := t.(*arrow.StructType); ok {
		for j, child := range parent.Fields() {
			f.describe(name+"."+child.Name, child.Type, append(path[:len(path):len(path)], j))
		}
		return
	}
	field := columnar.Field{Name: name}
	if list, ok := t.(arrow.ListLikeType); ok {
		field.List, field.Fixed, t = true, t.ID() == arrow.FIXED_SIZE_LIST, list.Elem()
	}
	switch id := t.ID(); {
	case id == arrow.BOOL:
		field.Class, field.Label = columnar.Flag, matrix.LabelBoolean
	case arrow.IsInteger(id):
		field.Class, field.Label = columnar.Integer, columnar.IntegerLabel(t.(arrow.FixedWidthDataType).BitWidth(), arrow.IsUnsignedInteger(id))
	case id == arrow.FLOAT16:
		field.Class, field.Element = columnar.Real, matrix.Float16
	case id == arrow.FLOAT32:
		field.Class, field.Element = columnar.Real, matrix.Float32
	case id == arrow.FLOAT64 || arrow.IsDecimal(id):
		field.Class, field.Decimal = columnar.Real, id != arrow.FLOAT64
	case id == arrow.NULL:
		field.Class = columnar.Null
	case id == arrow.DURATION:
		field.Class, field.Unit = columnar.Coded, t.(*arrow.DurationType).Unit.String()
	case id == arrow.DICTIONARY && isNumber(t.(*arrow.DictionaryType).ValueType.ID()):
		field.Class = columnar.Coded
	case !arrow.IsNested(id):
		field.Class = columnar.Text
	}
	if arrow.IsFloating(t.ID()) {
		field.Label = matrix.LabelReal
	}
	if stamp, ok := t.(*arrow.TimestampType); ok && stamp.TimeZone != "" {
		field.Zone = zoneOf(stamp)
	}
	f.fields, f.paths = append(f.fields, field), append(f.paths, path)
}

func isNumber(id arrow.Type) bool { return arrow.IsInteger(id) || arrow.IsFloating(id) }

// zoneOf returns UTC for a zone that this machine does not know. A label shows its offset.
func zoneOf(t *arrow.TimestampType) *time.Location {
	if zone, err := t.GetZone(); err == nil {
		return zone
	}
	return time.UTC
}

// Declared returns the fields of the schema that Arrow's writers keep in a
// Parquet file's metadata, as a message in base64, or nil if it cannot be read.
// Only a lack of memory is an error.
func Declared(ctx context.Context, encoded string) ([]columnar.Field, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	message, _ := base64.StdEncoding.DecodeString(encoded)
	f := new(file)
	if err := f.open(ctx, source.Bytes("", message)); errors.As(err, new(*matrix.MemoryError)) {
		return nil, err
	}
	return f.fields, nil
}

// Bytes is 0, because a cursor reads a batch that has been drawn.
func (*file) Bytes([]int) (all, most float64, err error) { return 0, 0, nil }

func (f *file) Fields() []columnar.Field { return f.fields }

func (f *file) Metadata(key string) string {
	value, _ := f.schema.Metadata().GetValue(key)
	return value
}

func (f *file) Rows() int { return 0 }

func (f *file) NextRun() (rows int, err error) {
	f.batch = nil
	if f.batch, err = f.next(); err != nil {
		return 0, err
	}
	if f.batch.NumRows() < 0 {
		return 0, errors.New("a record batch has a negative length")
	}
	return int(f.batch.NumRows()), nil
}

// Close leaves the buffers to the garbage collector.
func (f *file) Close() error {
	f.next, f.batch = nil, nil
	return nil
}
