// Package container reads and writes the model file: an .npz archive of plain
// arrays and one meta.json, which numpy.load opens without pickle.
package container

import (
	"archive/zip"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/matrix"
)

const metaName = "meta.json"

// Header starts the metadata of every kind of file; embed it.
type Header struct {
	Kind    string `json:"kind"`
	Version int    `json:"format_version"`
}

func (h Header) header() Header { return h }

// Meta is a struct that embeds [Header].
type Meta interface{ header() Header }

// Value is a type that an array can hold.
type Value interface {
	float64 | float32 | int8 | uint8 | int16 | int32 | int64
}

// Array is a named array, ready to be written.
type Array struct {
	name, descr string
	shape       []int
	write       func(w io.Writer) error
}

// NewArray returns an array of the given shape, by default a vector.
func NewArray[T Value](name string, data []T, shape ...int) Array {
	if shape == nil {
		shape = []int{len(data)}
	}
	return Array{name, descr[T](), shape, func(w io.Writer) error { return writeValues(w, data) }}
}

// NewMatrix returns a two-dimensional array.
func NewMatrix[T matrix.Number](name string, m *matrix.Dense[T]) Array {
	if m.Stride != m.Cols {
		m = m.Clone()
	}
	return NewArray(name, m.Data[:m.Rows*m.Cols], m.Rows, m.Cols)
}

// Write stores the metadata and the arrays. The same content gives the same bytes.
func Write[M Meta](w io.Writer, meta M, arrays ...Array) error {
	return write(w, zip.Store, meta, arrays)
}

// WriteCompressed is Write with every member deflated.
func WriteCompressed[M Meta](w io.Writer, meta M, arrays ...Array) error {
	return write(w, zip.Deflate, meta, arrays)
}

func write[M Meta](w io.Writer, method uint16, meta M, arrays []Array) error {
	text, err := json.Marshal(meta)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	member := func(name string, content []byte) (io.Writer, error) {
		const epoch = 1<<5 | 1 // 1 January 1980, the first date that zip can hold
		m, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, ModifiedDate: epoch})
		if err == nil {
			_, err = m.Write(content)
		}
		return m, err
	}
	if _, err := member(metaName, text); err != nil {
		return err
	}
	for _, array := range arrays {
		m, err := member(array.name+".npy", npyheader.Encode(array.descr, array.shape...))
		if err == nil {
			err = array.write(m)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// chunk is how many values are converted to or from bytes at a time.
const chunk = 1 << 15

func writeValues[T Value](w io.Writer, data []T) error {
	for part := range slices.Chunk(data, chunk) {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

// descr returns NumPy's name for T.
func descr[T Value]() string {
	return map[string]string{
		"float64": "<f8", "float32": "<f4", "int8": "|i1", "uint8": "|u1", "int16": "<i2", "int32": "<i4", "int64": "<i8",
	}[fmt.Sprintf("%T", T(0))]
}
