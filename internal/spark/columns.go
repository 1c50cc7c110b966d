package spark

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/matrix"
)

// column is one column of a DataFrame.
type column struct {
	Name string `json:"name"`
	Text bool   `json:"text"`
}

// selection gives the positions of the columns in each role.
type selection struct {
	Variables []int  `json:"variables"` // scalars, or one column of vectors
	Weights   []int  `json:"weights"`   // at most one
	Labels    []int  `json:"labels"`
	Type      string `json:"type"` // what Spark casts the variables to
}

// sample is the first rows of a DataFrame.
type sample struct {
	name    string // for messages
	columns []column
	arrow   []byte // a stream
	whole   bool   // there are no more rows
	unnamed bool   // Spark made the names up, for CSV without a header
}

// roles reads the sample as a local fit reads a file, so that both take the columns alike.
func (s sample) roles(ctx context.Context, opts options.Read) (matrix.Schema, []matrix.Remark, error) {
	named := strings.NewReplacer("standard input", s.name).Replace
	open := func() (*format.Reader, error) {
		opts.Format, opts.Stdin, opts.OnePass = "arrows", bytes.NewReader(s.arrow), true
		return format.Open(ctx, opts, "-")
	}
	reader, err := open()
	if err == nil && !s.whole { // no column holds totals, and the last row of a sample tells nothing
		reader.Close()
		opts.KeepTotals = true
		reader, err = open()
	}
	if err == nil {
		defer reader.Close()
	}
	for err == nil {
		_, err = reader.Next(ctx)
	}
	if !errors.Is(err, io.EOF) {
		return matrix.Schema{}, nil, cmp.Or[error](ctx.Err(), &format.FileError{Name: s.name, Err: errors.New(named(err.Error()))})
	}
	schema, remarks := reader.Schema(), reader.Remarks()
	for i := range remarks {
		remarks[i].Text = named(remarks[i].Text)
	}
	schema.Rows, schema.Sources = 0, nil
	schema.NA = slices.DeleteFunc(schema.NA, func(code string) bool { // a model's, which is now said to be real
		return !slices.Contains(opts.NA, code) && (slices.Contains(opts.Real, code) || slices.Contains(opts.Real, "all"))
	})
	return schema, remarks, nil
}

// choose finds the columns of a schema in the DataFrame. The length of vectors is left to be measured.
func (s sample) choose(schema matrix.Schema, weights string) (c selection, l layout, err error) {
	var names []string
	at := map[string]int{}
	for j, column := range s.columns {
		if _, twice := at[column.Name]; twice {
			at[column.Name] = -1
		} else {
			at[column.Name] = j
		}
		names = append(names, column.Name)
	}
	find := func(wanted ...string) []int {
		places := []int{}
		for _, name := range wanted {
			j, ok := at[name]
			if !ok || j < 0 {
				err = matrix.ShapeErrorf("%s has no one column named %q; rename it", s.name, name)
			}
			places = append(places, j)
		}
		return places
	}
	l = layout{Schema: schema, Field: schema.Layout.List, Stored: schema.Cols}
	c = selection{Variables: find(schema.Names...), Weights: find(), Labels: find(schema.LabelNames...), Type: "double"}
	if schema.Names == nil {
		c.Variables = find(l.Field)
	}
	if err == nil && weights != "" {
		c.Weights, err = columns.Find("Weights", []string{weights}, names, len(names))
	}
	if err != nil {
		return c, l, err
	}
	if l.Weights = cmp.Or(columns.Pick(names, c.Weights)...); s.unnamed {
		l.Schema.Names = nil
	}
	if slices.ContainsFunc(c.Variables, func(j int) bool { return s.columns[j].Text }) {
		c.Type, l.Schema.Element = "string", matrix.Float64 // the workers parse it, and can say which cell is wrong
	} else if schema.Element == matrix.Float32 {
		c.Type = "float"
	}
	return c, l, nil
}

// typeText makes the sample of what Spark's reader of CSV gives, whose columns are all text.
func (s *sample) typeText(rows [][]string, marks string) (err error) {
	s.unnamed = true
	for j, c := range s.columns {
		s.unnamed = s.unnamed && c.Name == fmt.Sprint("_c", j)
	}
	if !s.unnamed && s.columns[0].Name == "_c0" { // the row index, as pandas and R write it
		s.columns[0].Name = ""
	}
	var fields []arrow.Field
	var arrays []arrow.Array
	for j, c := range s.columns {
		numbers, texts := array.NewFloat64Builder(memory.DefaultAllocator), array.NewStringBuilder(memory.DefaultAllocator)
		lead := 0 // of numbers over words, so that a slip is an error and not a reason to drop the column
		for _, row := range rows {
			value, ok := number.Parse([]byte(strings.TrimSpace(row[j])))
			if ok {
				lead++
			} else if value = math.NaN(); !format.IsMissing(row[j]) {
				lead--
			}
			numbers.Append(value)
			texts.Append(row[j])
		}
		chosen := numbers.NewArray()
		if lead < 0 {
			chosen = texts.NewArray()
		}
		fields, arrays = append(fields, arrow.Field{Name: c.Name, Type: chosen.DataType()}), append(arrays, chosen)
	}
	metadata := arrow.MetadataFrom(map[string]string{"pandas": marks})
	s.arrow, err = streamOf(array.NewRecordBatch(arrow.NewSchema(fields, &metadata), arrays, int64(len(rows))))
	return err
}

func streamOf(batch arrow.RecordBatch) ([]byte, error) {
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	err := cmp.Or(writer.Write(batch), writer.Close())
	return stream.Bytes(), err
}

func allNumbers(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, ok := number.Parse([]byte(strings.TrimSpace(name)))
		return !ok
	})
}
