package parquet

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/raw"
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
	account        context.Context
	rowBytes, held int
	groupBytes     int
	single         bool
	values         [][]parquet.Value // for each thread
	buffer         []byte
}

// Create writes a column of text for each label and one of floats for each variable.
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	names, err := columnar.Header(schema)
	if err != nil {
		return nil, err
	}
	ctx := run.Begin(context.Background(), 0)
	groupBytes := int(max(leastGroup, min(mostGroup, run.Free(ctx)/8)))
	groups := math.Ceil(8 * float64(schema.Rows) * float64(len(names)) / float64(groupBytes))
	run.Foresee(ctx, (1+groups)*entryBytes*float64(len(names)))
	if err := run.Take(ctx, writing, float64(2*groupBytes+(writerBytes+entryBytes)*len(names))); err != nil {
		return nil, err
	}
	out := &writer{account: ctx, rowBytes: 8 * len(names), groupBytes: groupBytes, single: raw.FloatType(schema.Element).Size == 4}
	out.values = make([][]parquet.Value, run.Workers(ctx, opts.Threads, 2*24*stepRows))
	root := orderedGroup{Group: parquet.Group{}}
	for j, name := range names {
		node := parquet.Leaf(parquet.DoubleType)
		if j < len(schema.LabelNames) {
			node = parquet.Compressed(parquet.Encoded(parquet.String(), &parquet.Plain), &parquet.Snappy)
		} else if out.single {
			node = parquet.Leaf(parquet.FloatType)
		}
		root.Group[name], root.fields = node, append(root.fields, parquet.Group{name: node}.Fields()[0])
	}
	pageBytes := max(256, min(256<<10, groupBytes/4/max(1, len(names))))
	out.Writer = parquet.NewWriter(w, parquet.NewSchema("schema", root), parquet.DataPageVersion(1), parquet.PageBufferSize(pageBytes))
	return out, nil
}

func (w *writer) Write(all matrix.Block) error {
	columns, step := w.ColumnWriters(), min(stepRows, source.BlockRows(w.rowBytes))
	for from := 0; from < all.Len(); from += step {
		b := all.Slice(from, min(from+step, all.Len()))
		numbers, labels := raw.Packed[float64](b.Values, &w.buffer), len(b.Labels)
		err := par.Try(context.Background(), len(w.values), len(columns), func(worker, j int) error {
			values := w.values[worker][:0]
			for i := range b.Len() {
				var v parquet.Value
				if j < labels {
					v = parquet.ByteArrayValue([]byte(b.Labels[j][i]))
				} else if x := numbers[i*(len(columns)-labels)+j-labels]; w.single {
					v = parquet.FloatValue(float32(x))
				} else {
					v = parquet.DoubleValue(x)
				}
				values = append(values, v.Level(0, 0, j))
			}
			w.values[worker] = values
			_, err := columns[j].WriteRowValues(values)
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
