package format

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// ErrChanged is the cause of a [*FileError] for an input that was written to,
// replaced or removed, or a folder that gained a part, since it was opened.
var ErrChanged = errors.New("changed while it was read")

func changed(name, how string) error {
	return &FileError{Name: name, Err: fmt.Errorf("%s %w (%s); run again when nothing writes to it", name, ErrChanged, how)}
}

// Files lists every file that the reader reads, with its path and what
// [os.SameFile] knows it by: the parts or pictures of a folder, the files beside
// a 10x matrix, Options.Metadata, and Options.Stdin if that is a file, as "standard input".
func (r *Reader) Files() iter.Seq2[string, fs.FileInfo] {
	return func(yield func(string, fs.FileInfo) bool) {
		for _, f := range r.inputs() {
			for _, s := range f.stamps {
				if !yield(s.path, s.info) {
					return
				}
			}
		}
	}
}

func (r *Reader) inputs() []*file {
	if r.sheet == nil {
		return r.files
	}
	return append(slices.Clip(r.files), r.sheet)
}

// Unchanged reports [ErrChanged] if any input is no longer as Open found it, also
// after Close. The reader checks by itself whenever it delivers rows.
func (r *Reader) Unchanged() error {
	for _, f := range r.inputs() {
		if err := f.unchanged(); err != nil {
			return err
		}
	}
	for _, l := range r.listings {
		if err := l.unchanged(); err != nil {
			return err
		}
	}
	return nil
}

// stamp is what the system said of a file before any of its rows were read.
type stamp struct {
	path string
	info fs.FileInfo
}

// stat describes one of an input's files.
func (f *file) stat(path string) (fs.FileInfo, error) {
	if opened, ok := f.stdin.(*os.File); ok {
		return opened.Stat()
	}
	return os.Stat(path)
}

// stamp notes the files that an input is read from.
func (f *file) stamp() error {
	if _, isFile := f.stdin.(*os.File); f.stdin != nil && !isFile || f.stdin == nil && f.opts.FS != nil {
		return nil
	}
	paths := []string{f.name}
	if f.folder != nil {
		paths = f.folder.reads(f.members)
		for i, name := range paths {
			paths[i] = filepath.Join(f.home, name)
		}
	}
	for _, path := range paths {
		info, err := f.stat(path)
		if err != nil {
			return cannotRead(path, err)
		}
		os.SameFile(info, info) // Windows looks up an identity when it is first compared
		f.stamps = append(f.stamps, stamp{path, info})
	}
	return nil
}

// settle waits until the clock of files has moved on from the last change of
// each, so that any further change shows in the file's time.
func (r *Reader) settle(ctx context.Context) {
	const tick, coarsest = 20 * time.Millisecond, 2 * time.Second // of a kernel, and of FAT
	var until time.Time
	now := time.Now()
	for _, info := range r.Files() {
		last := touched(info)
		if regularSize(info) == 0 || last.Sub(now) > tick { // by the clock of another machine
			continue
		}
		if last.Nanosecond() == 0 {
			last = last.Add(coarsest)
		}
		if last.After(until) {
			until = last
		}
	}
	for !fileClock().After(until) && time.Since(now) < coarsest+2*tick && ctx.Err() == nil {
		time.Sleep(time.Millisecond / 2)
	}
}

func (f *file) unchanged() error {
	for _, s := range f.stamps {
		if regularSize(s.info) == 0 { // a pipe, or a file that the system makes up as it is read
			continue
		}
		switch now, err := f.stat(s.path); {
		case errors.Is(err, os.ErrClosed):
		case errors.Is(err, fs.ErrNotExist):
			return changed(s.path, "it was removed")
		case err != nil:
			return typed(s.path, cannotRead(s.path, err))
		case !os.SameFile(s.info, now):
			return changed(s.path, "it was replaced")
		case now.Size() != s.info.Size():
			return changed(s.path, fmt.Sprintf("it went from %d to %d bytes", s.info.Size(), now.Size()))
		case !now.ModTime().Equal(s.info.ModTime()) || backdated(s.info, now):
			return changed(s.path, "it was written to")
		}
	}
	return nil
}

// listing is what a folder held when its files were found.
type listing struct {
	dir     string
	names   []string               // in order
	matters func(fs.DirEntry) bool // whether a further entry would be data
}

func list(dir string, entries []fs.DirEntry) listing {
	l := listing{dir: dir}
	for _, entry := range entries {
		l.names = append(l.names, entry.Name())
	}
	return l
}

// unchanged looks for new files only, since stamps tell of the others.
func (l listing) unchanged() error {
	entries, _ := os.ReadDir(l.dir)
	for _, entry := range entries {
		if _, known := slices.BinarySearch(l.names, entry.Name()); !known && l.matters(entry) {
			return changed(l.dir, entry.Name()+" was added")
		}
	}
	return nil
}
