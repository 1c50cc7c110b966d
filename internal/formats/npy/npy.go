package npy

import (
	"context"
	"io"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Open reads an array as a matrix with a row for each index of its first side.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	h, err := npyheader.Read(in.Reader)
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	layout := raw.Layout{Offset: h.Size}
	if layout.Type, err = TypeOf(h); err != nil {
		return nil, in.Errorf("%w", err)
	}
	if layout.Rows, layout.Cols, err = raw.Flatten(in, h.Shape); err != nil {
		return nil, err
	}
	layout.ByColumn = h.Fortran && layout.Cols > 1
	if layout.ByColumn && len(h.Shape) > 2 {
		layout.Sides = h.Shape[1:]
	}
	r, err := raw.Open(ctx, in, layout, opts)
	if err == nil && len(h.Shape) > 2 {
		r.Add(matrix.Note.Remark("array-flattened", "%s: the %s array is read as %d rows of %d values", in.Name, h.ShapeText(), layout.Rows, layout.Cols))
	}
	if err == nil && layout.Long() {
		r = source.LongIntegers{Reader: r}
	}
	return r, err
}

type writer struct {
	destination io.Writer
	values      io.Writer // the destination, or staging while the header has to wait
	staging     *scratch.Store
	number      *raw.Output
	schema      matrix.Schema
	rows        int
}

// Create writes the values as float32 if the schema's are, codes as bytes, and others as
// float64. The format has no place for names or labels.
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	out := &writer{destination: w, values: w, staging: opts.Scratch(), number: raw.OutputOf(schema, true), schema: schema}
	if _, patchable := w.(io.WriterAt); schema.Rows == 0 && !patchable {
		out.values = out.staging
		return out, nil
	}
	_, err := w.Write(out.header(schema.Rows))
	return out, err
}

func (w *writer) header(rows int) []byte {
	return npyheader.Encode(Descr(w.number.Type), rows, w.number.Cols)
}

func (w *writer) Write(b matrix.Block) error {
	w.rows += b.Len()
	return w.number.Write(w.values, b.Values)
}

func (w *writer) Close() error {
	if w.schema.Rows > 0 {
		return nil
	}
	if at, ok := w.destination.(io.WriterAt); ok {
		_, err := at.WriteAt(w.header(w.rows), 0)
		return err
	}
	if _, err := w.destination.Write(w.header(w.rows)); err != nil {
		return err
	}
	_, err := w.staging.WriteTo(w.destination)
	return err
}
