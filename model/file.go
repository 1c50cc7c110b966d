package model

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/nmf"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/picture"
	"github.com/eckart-go/eckart/svd"
)

// Content is what a model file holds: a [Model], a [*pca.Summary] or a
// [*picture.Compressed].
type Content interface {
	Save(w io.Writer) error
}

// kinds holds the loader of each kind that meta.json can give.
var kinds = map[string]func(io.Reader) (Content, error){
	"pca":         loader(pca.Load),
	"summary":     loader(pca.LoadSummary),
	"kpca":        loader(kpca.Load),
	"mds":         loader(mds.Load),
	"svd":         loader(svd.Load),
	"concepts":    loader(concept.Load),
	"autoencoder": loader(autoencoder.Load),
	"nmf":         loader(nmf.Load),
	"ca":          loader(categorical.Load),
	"mca":         loader(categorical.Load),
	"famd":        loader(categorical.Load),
	"image":       loader(picture.Load),
}

func loader[C Content](load func(io.Reader) (C, error)) func(io.Reader) (Content, error) {
	return func(r io.Reader) (Content, error) { return load(r) }
}

// Saved is a model file of any kind.
type Saved struct {
	Kind    string  `json:"kind"` // such as "pca" or "summary"
	Version int     `json:"format_version"`
	Content Content `json:"-"`
}

// Read reads a model file that this release or an earlier one wrote. A damaged
// or newer file gives a [*matrix.ModelError].
func Read(r io.Reader) (Saved, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return Saved{}, err
	}
	return open(bytes.NewReader(data), int64(len(data)), true)
}

// ReadFile is [Read] for a file. It does not read a large data file in vain.
func ReadFile(name string) (Saved, error) { return openFile(name, true) }

// KindOf returns the kind of a model file, without reading its arrays.
func KindOf(name string) (string, error) {
	saved, err := openFile(name, false)
	return saved.Kind, err
}

// IsSummary reports whether a name is that of a file which holds a [*pca.Summary]. It
// leaves a pipe unread, as that cannot be opened twice.
func IsSummary(name string) bool {
	if info, err := os.Stat(name); name == "-" || err != nil || !info.Mode().IsRegular() {
		return false
	}
	kind, err := KindOf(name)
	return err == nil && kind == "summary"
}

func openFile(name string, whole bool) (saved Saved, err error) {
	file, err := os.Open(name)
	if err != nil {
		return saved, &format.FileError{Name: name, Err: err}
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		saved, err = open(file, info.Size(), whole)
	} else if err == nil { // a pipe
		saved, err = Read(file)
	}
	if err != nil {
		err = &format.FileError{Name: name, Err: fmt.Errorf("%s: %w", name, err)}
	}
	return saved, err
}

func open(r io.ReaderAt, size int64, whole bool) (saved Saved, err error) {
	f, err := container.Open(r, size)
	if err != nil {
		return saved, err
	}
	load := kinds[f.Kind]
	if saved.Kind, saved.Version = f.Kind, f.Version; load == nil {
		err = &matrix.ModelError{Problem: fmt.Sprintf("this release does not know models of kind %q; upgrade Eckart", f.Kind)}
	} else if whole {
		saved.Content, err = load(io.NewSectionReader(r, 0, size))
	}
	if err != nil {
		return Saved{}, err
	}
	return saved, nil
}

// Model returns the content, if it is of a kind that encodes rows.
func (s Saved) Model() (Model, error) {
	if m, ok := s.Content.(Model); ok {
		return m, nil
	}
	return nil, &matrix.ModelError{Problem: fmt.Sprintf("a file of kind %q does not encode rows", s.Kind)}
}

// Load is [Read] for a model of any kind that encodes rows.
func Load(r io.Reader) (Model, error) {
	saved, err := Read(r)
	if err != nil {
		return nil, err
	}
	return saved.Model()
}

// LoadFile is [Load] for a file.
func LoadFile(name string) (Model, error) {
	saved, err := ReadFile(name)
	if err != nil {
		return nil, err
	}
	return saved.Model()
}

// SaveFile saves to an .npz file that appears whole or not at all.
func SaveFile(name string, content Content) error {
	if err := atomicfile.CheckExtension(name, ".npz"); err != nil {
		return err
	}
	return atomicfile.Write(name, content.Save)
}
