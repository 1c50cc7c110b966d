package npz

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

type writer struct {
	destination           io.Writer
	schema                matrix.Schema
	number                *raw.Output
	data, indices, indptr *scratch.Store
	rows, stored          int
}

// Create writes sparse rows as scipy.sparse.save_npz does a CSR array, and dense
// rows as numpy.savez does one array.
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	out := &writer{destination: w, schema: schema, data: opts.Scratch(), indices: opts.Scratch(), indptr: opts.Scratch(), number: raw.OutputOf(schema, true)}
	_, err := out.indptr.Write(make([]byte, 8))
	return out, err
}

func (w *writer) Write(b matrix.Block) error {
	w.rows += b.Len()
	switch {
	case !w.schema.Sparse:
		return w.number.Write(w.data, b.Values)
	case w.number.Size == 4:
		return writeSparse(w, raw.Stored[float32](b.Values))
	}
	return writeSparse(w, raw.Stored[float64](b.Values))
}

func writeSparse[T matrix.Float](w *writer, c *matrix.CSR[T]) error {
	first, end := c.Offsets[0], c.Offsets[c.Rows]
	ends := make([]int64, c.Rows)
	for i := range ends {
		ends[i] = int64(w.stored + c.Offsets[i+1] - first)
	}
	w.stored += end - first
	return cmp.Or(put(w.indptr, ends), put(w.indices, c.Indices[first:end]), put(w.data, c.Values[first:end]))
}

func put[T scratch.Scalar](store *scratch.Store, values []T) error {
	_, err := store.Write(scratch.Bytes(values))
	return err
}

func (w *writer) Close() error {
	out := zip.NewWriter(w.destination)
	add := func(name, descr string, values io.WriterTo, shape ...int) error {
		member, err := out.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
		if err == nil {
			_, err = member.Write(npyheader.Encode(descr, shape...))
		}
		if err == nil {
			_, err = values.WriteTo(member)
		}
		return err
	}
	if !w.schema.Sparse {
		return cmp.Or(add("arr_0", npy.Descr(w.number.Type), w.data, w.rows, w.number.Cols), out.Close())
	}
	integer := func(size int) string { return npy.Descr(raw.Type{Kind: raw.Signed, Size: size, Big: raw.BigHost}) }
	return cmp.Or(
		add("indices", integer(4), w.indices, w.stored),
		add("indptr", integer(8), w.indptr, w.rows+1),
		add("format", "|S3", bytes.NewReader([]byte("csr"))),
		add("shape", integer(8), bytes.NewReader(scratch.Bytes([]int64{int64(w.rows), int64(w.schema.Cols)})), 2),
		add("data", npy.Descr(w.number.Type), w.data, w.stored),
		add("_is_array", "|b1", bytes.NewReader([]byte{1})),
		out.Close())
}
