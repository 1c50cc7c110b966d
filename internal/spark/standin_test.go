package spark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"net"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// standIn answers requests as the Python driver does, but runs the workers
// itself, so that all of the Go side is tested without Spark.
type standIn struct {
	kind       string   // of the one column of vectors
	columns    string   // if not empty, these stand in for that one, as sampleOf takes them
	weighted   bool     // there is a second column, "w"
	vectors    []vector // the first ones
	partitions [][]byte // an Arrow stream each
	version    string   // of the workers

	passes int
	scores [][]byte
}

// arrowStream encodes rows in batches of at most 97.
func arrowStream(t *testing.T, kind string, b matrix.Block) []byte {
	t.Helper()
	element := arrow.PrimitiveTypes.Float64
	if kind == "floats" {
		element = arrow.PrimitiveTypes.Float32
	}
	fields := []arrow.Field{
		{Name: "values", Type: arrow.ListOf(element)},
		{Name: "indices", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true},
		{Name: "size", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
	}
	if b.Weights != nil {
		fields = append(fields, arrow.Field{Name: "weight", Type: arrow.ListOf(arrow.PrimitiveTypes.Float64)})
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	list := func(field int) array.Builder {
		lists := builder.Field(field).(*array.ListBuilder)
		lists.Append(true)
		return lists.ValueBuilder()
	}
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(builder.Schema()))
	n, cols := b.Values.Dims()
	row := make([]float64, cols)
	for i := range n {
		values := row
		if sparse, ok := b.Values.(*matrix.CSR[float64]); ok {
			var indices []int32
			indices, values = sparse.Row(i)
			list(1).(*array.Int32Builder).AppendValues(indices, nil)
			builder.Field(2).(*array.Int32Builder).Append(int32(cols))
		} else {
			b.Values.CopyRow(row, i)
			builder.Field(1).AppendNull()
			builder.Field(2).AppendNull()
		}
		switch entries := list(0).(type) {
		case *array.Float64Builder:
			entries.AppendValues(values, nil)
		case *array.Float32Builder:
			for _, v := range values {
				entries.Append(float32(v))
			}
		}
		if b.Weights != nil {
			list(3).(*array.Float64Builder).Append(b.Weights[i])
		}
		if i%97 == 96 || i == n-1 {
			must(t, writer.Write(builder.NewRecordBatch()))
		}
	}
	must(t, writer.Close())
	return stream.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shard spreads rows over partitions of uneven size, one of a single row.
func shard(t *testing.T, b matrix.Block) *standIn {
	t.Helper()
	n, cols := b.Values.Dims()
	s := &standIn{kind: "numbers", weighted: b.Weights != nil, vectors: []vector{{Stored: cols}}}
	switch m := b.Values.(type) {
	case *matrix.Dense[float32]:
		s.kind = "floats"
	case *matrix.CSR[float64]:
		s.kind, s.vectors = "vector", []vector{{Stored: m.Stored() / n, Size: &cols}}
	}
	bounds := []int{0, n / 5, n/5 + 1, max(n/2, n/5+1), n}
	for i := range len(bounds) - 1 {
		if bounds[i] < bounds[i+1] {
			s.partitions = append(s.partitions, arrowStream(t, s.kind, b.Slice(bounds[i], bounds[i+1])))
		}
	}
	return s
}

// fromJSON holds one partition of rows of two entries, as the driver would pass them on.
func fromJSON(t *testing.T, element arrow.DataType, rows string) *standIn {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "values", Type: arrow.ListOf(element), Nullable: true},
		{Name: "indices", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true},
		{Name: "size", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		{Name: "file", Type: arrow.BinaryTypes.LargeString, Nullable: true},
		{Name: "row", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	must(t, err)
	stream, err := streamOf(batch)
	must(t, err)
	return &standIn{kind: "vector", vectors: []vector{{Stored: 2}}, partitions: [][]byte{stream}}
}

// sampleOf returns one row of the columns that a text such as "a:number b:text" lists.
func sampleOf(t *testing.T, columns string) sample {
	t.Helper()
	doubles, integers := arrow.ListOf(arrow.PrimitiveTypes.Float64), arrow.PrimitiveTypes.Int32
	kinds := map[string]struct {
		arrow.DataType
		cell string
	}{
		"text": {arrow.BinaryTypes.String, `"x"`}, "flag": {arrow.FixedWidthTypes.Boolean, "true"}, "date": {arrow.FixedWidthTypes.Date32, "1"},
		"float": {arrow.PrimitiveTypes.Float32, "2"}, "number": {arrow.PrimitiveTypes.Float64, "2"},
		"floats": {arrow.ListOf(arrow.PrimitiveTypes.Float32), "[2]"}, "numbers": {doubles, "[2]"},
		"vector": {arrow.StructOf(
			arrow.Field{Name: "size", Type: integers}, arrow.Field{Name: "indices", Type: arrow.ListOf(integers)}, arrow.Field{Name: "values", Type: doubles},
		), `{"size": null, "indices": null, "values": [2]}`},
	}
	s := sample{name: "the DataFrame"}
	var fields []arrow.Field
	var cells []arrow.Array
	for c := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(c, ":")
		cell, _, err := array.FromJSON(memory.DefaultAllocator, kinds[kind].DataType, strings.NewReader("["+kinds[kind].cell+"]"))
		must(t, err)
		s.columns, fields, cells = append(s.columns, column{name, kind == "text"}), append(fields, arrow.Field{Name: name, Type: cell.DataType()}), append(cells, cell)
	}
	var err error
	s.arrow, err = streamOf(array.NewRecordBatch(arrow.NewSchema(fields, nil), cells, 1))
	must(t, err)
	return s
}

// open returns the frame that the stand-in serves.
func (s *standIn) open(t *testing.T) *Frame {
	t.Helper()
	frame, err := s.openFor(t, matrix.Contract{})
	must(t, err)
	return frame
}

// openFor is open for the rows that a model expects.
func (s *standIn) openFor(t *testing.T, expect matrix.Contract) (*Frame, error) {
	t.Helper()
	ours, theirs := net.Pipe()
	go s.serve(t.Context(), theirs, sampleOf(t, cmp.Or(s.columns, "x:"+s.kind+map[bool]string{true: " w:number"}[s.weighted])))
	driver := Attach(ours)
	t.Cleanup(func() { _ = driver.Close() })
	opts := options.Read{Expect: expect}
	if s.weighted {
		opts.Weights = "w"
	}
	return driver.Open(t.Context(), Source{}, opts)
}

func (s *standIn) serve(ctx context.Context, channel net.Conn, first sample) {
	defer channel.Close()
	for {
		text, _ := receive(channel)
		task, err := receive(channel)
		var r request
		if err != nil || json.Unmarshal(text, &r) != nil {
			return
		}
		a, parts := answer{Columns: first.columns, Vectors: s.vectors}, [][]byte(nil)
		switch r.Do {
		case "open":
			parts = [][]byte{first.arrow}
		case "reduce":
			parts, err = s.reduce(ctx, task)
		case "score":
			s.scores, err = s.each(ctx, "score", task)
		}
		if a.Parts = len(parts); err != nil {
			a.Error = err.Error()
		}
		text, _ = json.Marshal(a)
		_ = send(channel, append([][]byte{text}, parts...)...)
	}
}

// work runs a worker on some messages and then a stream, and returns its answers.
func (s *standIn) work(ctx context.Context, step string, partition int, stream []byte, messages ...[]byte) (answers [][]byte, err error) {
	var in, out bytes.Buffer
	_ = send(&in, messages...)
	worker := Worker{Version: s.version, Partition: partition}
	err = worker.Work(ctx, step, io.MultiReader(&in, bytes.NewReader(stream)), &out)
	for err == nil && out.Len() > 0 {
		var message []byte
		message, err = receive(&out)
		answers = append(answers, message)
	}
	return answers, err
}

func (s *standIn) each(ctx context.Context, step string, task []byte) (all [][]byte, err error) {
	for i, stream := range s.partitions {
		answers, err := s.work(ctx, step, i, stream, task)
		if err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

// reduce merges the first two parts on a worker, and leaves the rest to the asker.
func (s *standIn) reduce(ctx context.Context, task []byte) ([][]byte, error) {
	s.passes++
	parts, err := s.each(ctx, "reduce", task)
	if len(parts) < 3 {
		return parts, err
	}
	merged, err := s.work(ctx, "merge", 0, nil, parts[:2]...)
	return append(merged, parts[2:]...), err
}

// scoreRows returns the last scores, k to a row.
func (s *standIn) scoreRows(k int) (all []float64) {
	for _, message := range s.scores {
		n := len(message) / 8 / k
		for i := range n * k {
			all = append(all, math.Float64frombits(binary.LittleEndian.Uint64(message[8*(i%k*n+i/k):])))
		}
	}
	return all
}
