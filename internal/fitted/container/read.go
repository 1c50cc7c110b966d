package container

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// maxInflation is the most that deflate can expand its input (RFC 1951: 258
// bytes from two bits). A member that claims more is lying.
const maxInflation = 1032

// File is an open model file. The first fault found in its content is kept,
// so a loader reads all it needs and then asks Err once.
type File struct {
	Header
	archive *zip.Reader
	size    int64
	meta    []byte
	err     error
}

// Read opens a file of the given kind whose format version is at most newest.
func Read(r io.Reader, kind string, newest int) (*File, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	switch {
	case err != nil:
		return nil, err
	case f.Kind != kind:
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("the file is of kind %q, not %q", f.Kind, kind)}
	case f.Version > newest:
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("the file has format version %d, and this release reads up to %d; upgrade Eckart", f.Version, newest)}
	}
	return f, nil
}

// Open reads the header of a file of any kind.
func Open(r io.ReaderAt, size int64) (*File, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, &matrix.ModelError{Problem: "this is not a model file, or it is cut short or damaged; name the .npz that a fit saved, or copy or fit it again"}
	}
	f := &File{archive: archive, size: size}
	if f.find(metaName) == nil {
		return nil, &matrix.ModelError{Problem: "this archive has no meta.json, so it is not a model that Eckart saved"}
	}
	f.meta = f.member(metaName)
	if f.Header = Decode[Header](f); f.Kind == "" || f.Version < 1 {
		f.Damaged("meta.json gives no kind or format version")
	}
	if f.err != nil {
		return nil, f.err
	}
	return f, nil
}

// Err returns the first fault found in the file.
func (f *File) Err() error { return f.err }

// Damaged records a fault in the content, unless one is already known.
func (f *File) Damaged(problem string) {
	if f.err == nil {
		f.err = &matrix.ModelError{Problem: "the model file is damaged: " + problem + "; copy it or fit it again"}
	}
}

func (f *File) find(name string) *zip.File {
	if at := slices.IndexFunc(f.archive.File, func(m *zip.File) bool { return m.Name == name }); at >= 0 {
		return f.archive.File[at]
	}
	return nil
}

// member returns a member's content, verified against its checksum.
func (f *File) member(name string) []byte {
	m := f.find(name)
	switch {
	case m == nil:
		f.Damaged(name + " is missing")
	case m.UncompressedSize64/maxInflation > uint64(f.size):
		f.Damaged(name + " claims more than the file holds")
	case f.err == nil && m.UncompressedSize64 > 1<<20:
		f.err = run.Check(context.Background(), "opening the model", 2*float64(m.UncompressedSize64))
	}
	if f.err != nil {
		return nil
	}
	content := bytes.NewBuffer(make([]byte, 0, min(m.UncompressedSize64, uint64(f.size))+bytes.MinRead))
	r, err := m.Open()
	if err == nil {
		_, err = content.ReadFrom(r)
	}
	if err != nil {
		f.Damaged(fmt.Sprintf("%s: %v", name, err))
	}
	return content.Bytes()
}

// Decode returns the metadata.
func Decode[M Meta](f *File) M {
	var meta M
	if err := json.Unmarshal(f.meta, &meta); err != nil {
		f.Damaged("meta.json: " + err.Error())
	}
	return meta
}

// Get returns an array that must have type T, the given shape and finite
// values. After a fault it returns nil.
func Get[T Value](f *File, name string, shape ...int) []T {
	content := f.member(name + ".npy")
	h, err := npyheader.Read(bytes.NewReader(content))
	if err != nil {
		f.Damaged(name + " is not a NumPy array")
		return nil
	}
	content, count := content[h.Size:], 1.0
	for _, n := range shape {
		count *= float64(n)
	}
	if h.Descr != descr[T]() || h.Fortran || !slices.Equal(h.Shape, shape) || count*float64(binary.Size(T(0))) != float64(len(content)) {
		f.Damaged(fmt.Sprintf("%s is not an array of %T with shape %v", name, T(0), shape))
		return nil
	}
	data := make([]T, int(count))
	if _, err := binary.Decode(content, binary.LittleEndian, data); err != nil || slices.ContainsFunc(data, func(v T) bool { return v*0 != 0 }) {
		f.Damaged(name + " holds a value that is not finite")
	}
	if f.err != nil {
		return nil
	}
	return data
}

// GetMatrix is Get for a matrix.
func GetMatrix[T matrix.Number](f *File, name string, rows, cols int) *matrix.Dense[T] {
	return &matrix.Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: Get[T](f, name, rows, cols)}
}
