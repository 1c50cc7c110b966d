package parquet

import (
	"context"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// groupBytes is about the size of a row group, which is held in memory.
const groupBytes = 32 << 20

// orderedGroup keeps its fields in order; a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type writer struct {
	*parquet.Writer
	rowBytes, held int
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
	out := &writer{rowBytes: 8 * len(names), single: raw.FloatType(schema.Element).Size == 4, values: make([][]parquet.Value, par.Threads(opts.Threads))}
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
	columns, step := w.ColumnWriters(), source.BlockRows(w.rowBytes)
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
		if w.held += b.Len() * w.rowBytes; err == nil && w.held >= groupBytes {
			w.held, err = 0, w.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
