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
	checked bool // that all the members fit in memory
	err     error
}

// Read opens a file of the given kind, or one of the others, whose format version is at most newest.
func Read(r io.Reader, kind string, newest int, others ...string) (*File, error) {
	rest, err := Rest(r)
	if err != nil {
		return nil, err
	}
	f, err := Open(rest, rest.Size())
	switch {
	case err != nil:
		return nil, err
	case f.Kind != kind && !slices.Contains(others, f.Kind):
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("the file is of kind %q, not %q", f.Kind, kind)}
	case f.Version > newest:
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("the file has format version %d, and this release reads up to %d; upgrade Eckart", f.Version, newest)}
	}
	return f, nil
}

// Rest returns what r has left, and consumes it. It holds the bytes in memory
// only if r gives no random access.
func Rest(r io.Reader) (*io.SectionReader, error) {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if from, err := file.Seek(0, io.SeekCurrent); err == nil {
			if end, err := file.Seek(0, io.SeekEnd); err == nil && end > from {
				return io.NewSectionReader(file, from, end-from), nil
			}
		}
	}
	data, err := io.ReadAll(r)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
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
	f.readMeta()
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

// metaInflation is the memory that a byte of meta.json may take once it is
// decoded: a short name becomes a string in a list that grows.
const metaInflation = 8

// Bytes returns the most memory that the content takes once it is read.
func (f *File) Bytes() (bytes float64) {
	for _, m := range f.archive.File {
		size := min(float64(m.UncompressedSize64), maxInflation*float64(f.size))
		if m.Name == metaName {
			size *= metaInflation
		}
		bytes += size
	}
	return bytes
}

const task = "opening the model"

// open returns a member's content and its size, or nil after a fault.
func (f *File) open(name string) (io.Reader, int64) {
	m := f.find(name)
	switch {
	case m == nil:
		f.Damaged(name + " is missing")
	case m.UncompressedSize64/maxInflation > uint64(f.size):
		f.Damaged(name + " claims more than the file holds")
	}
	if f.err != nil {
		return nil, 0
	}
	r, err := m.Open()
	if err != nil {
		f.Damaged(fmt.Sprintf("%s: %v", name, err))
		return nil, 0
	}
	return r, int64(m.UncompressedSize64)
}

// finish reads a member to its end, where its checksum is verified, unless
// reading it has already failed with err.
func (f *File) finish(name string, r io.Reader, err error) {
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	if err != nil {
		f.Damaged(fmt.Sprintf("%s: %v", name, err))
	}
}

func (f *File) readMeta() {
	r, size := f.open(metaName)
	if r != nil && run.Check(context.Background(), task, metaInflation*float64(size)) != nil {
		f.err = run.Check(context.Background(), task, f.Bytes()) // for a figure that is enough
	}
	if f.err == nil {
		f.meta = make([]byte, size)
		_, err := io.ReadFull(r, f.meta)
		f.finish(metaName, r, err)
	}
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
	r, size := f.open(name + ".npy")
	if r == nil {
		return nil
	}
	h, err := npyheader.Read(r)
	count := 1.0
	for _, n := range shape {
		count *= float64(n)
	}
	switch {
	case err != nil:
		f.Damaged(name + " is not a NumPy array")
	case h.Descr != descr[T]() || h.Fortran || !slices.Equal(h.Shape, shape) || count*float64(binary.Size(T(0))) != float64(size-h.Size):
		f.Damaged(fmt.Sprintf("%s is not an array of %T with shape %v", name, T(0), shape))
	case !f.checked:
		f.checked, f.err = true, run.Check(context.Background(), task, f.Bytes())
	}
	if f.err != nil {
		return nil
	}
	data := make([]T, int(count))
	buffer := make([]byte, binary.Size(data[:min(chunk/4, len(data))]))
	for part := range slices.Chunk(data, chunk/4) {
		buffer = buffer[:binary.Size(part)]
		if _, err = io.ReadFull(r, buffer); err != nil {
			break
		}
		_, _ = binary.Decode(buffer, binary.LittleEndian, part) // the lengths agree
	}
	if f.finish(name+".npy", r, err); slices.ContainsFunc(data, func(v T) bool { return v*0 != 0 }) {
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
