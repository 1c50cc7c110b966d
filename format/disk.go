package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// disk is where names are looked up: Options.FS, or this machine if that is nil.
type disk struct {
	fs fs.FS
	// listed, unless it is nil, keeps the folders, which are searched for documents, samples and parts in turn.
	listed map[string][]fs.DirEntry
}

func (d disk) stat(name string) (fs.FileInfo, error) {
	if d.fs == nil {
		return os.Stat(name)
	}
	return fs.Stat(d.fs, name)
}

// readDir returns entries in the order of their names, which the caller must keep.
func (d disk) readDir(name string) (entries []fs.DirEntry, err error) {
	key := filepath.Clean(name)
	switch known, ok := d.listed[key]; {
	case ok:
		return known, nil
	case d.fs != nil:
		return fs.ReadDir(d.fs, name)
	}
	if entries, err = os.ReadDir(name); err == nil && d.listed != nil {
		d.listed[key] = entries
	}
	return entries, err
}

// join names what lies below a folder. It keeps the two slashes of a URL.
func (d disk) join(dir, relative string) string {
	switch {
	case d.fs == nil || dir == ".":
		return filepath.Join(dir, relative)
	case relative == ".":
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + filepath.ToSlash(relative)
}

// resolve returns the one name of a file that links may lead to.
func (d disk) resolve(name string) (string, error) {
	if d.fs != nil {
		return name, nil
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(target)
}

// openAt opens a file of Options.FS.
func (d disk) openAt(name string) (io.ReaderAt, io.Closer, error) {
	opened, err := d.fs.Open(name)
	if err != nil {
		return nil, nil, cannotRead(name, err)
	}
	at, ok := opened.(io.ReaderAt)
	if !ok {
		return nil, nil, errors.Join(fmt.Errorf("cannot read %s: the files of Options.FS need a ReadAt method", name), opened.Close())
	}
	return at, opened, nil
}

// findInFS returns the inputs that a name stands for in Options.FS.
func (r *Reader) findInFS(name string, opts Options) ([]*file, error) {
	info, err := r.disk.stat(name)
	switch {
	case err != nil:
		return nil, cannotRead(name, err)
	case info.IsDir():
		return r.findParts(name, opts)
	}
	return []*file{{origin: origin{name: name, opts: opts, size: info.Size()}}}, nil
}
