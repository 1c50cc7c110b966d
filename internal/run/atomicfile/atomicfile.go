// Package atomicfile writes files that appear whole or not at all, even if the
// power fails.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
)

// pending holds the temporary files and folders that are neither committed nor removed.
var pending = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// RemovePending removes every uncommitted file and then calls exit, during which
// no other can be made.
func RemovePending(exit func()) {
	pending.Lock()
	defer pending.Unlock()
	for path := range pending.paths {
		os.RemoveAll(path)
	}
	clear(pending.paths)
	exit()
}

// File is an output that is written beside its place and then renamed into it.
// It does not buffer. After one call has failed, the file cannot be committed.
type File struct {
	name      string // as the caller gave it
	target    string // name with its links followed
	temporary string // empty for a device, and once committed or removed
	file      *os.File
	syncer    syncer
	err       error
}

// Create starts the file. An older one keeps its content until Commit, and its
// owner and permissions after. A device or FIFO is written directly.
func Create(name string) (*File, error) {
	f := &File{name: name}
	target, older, err := inspect(name)
	if err != nil {
		return nil, f.fail(err)
	}
	if target == "" {
		if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return nil, f.fail(err)
		}
		return f, nil
	}
	mode := fs.FileMode(0o666)
	if older != nil {
		mode = 0o600 // until it has the right owner
	}
	f.target, f.temporary = target, beside(target)
	pending.Lock()
	defer pending.Unlock()
	if f.file, err = os.OpenFile(f.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, f.fail(err)
	}
	pending.paths[f.temporary] = true
	if older != nil {
		inherit(f.file, target, older)
	}
	return f, nil
}

// beside returns a new, hidden name in the folder of path.
func beside(path string) string { return folderOf(path) + ".eckart-" + rand.Text()[:12] + ".tmp" }

// Check reports whether Create would succeed, and leaves nothing behind.
func Check(name string) error {
	if IsDevice(name) {
		return nil // opening a FIFO would wait for its reader, and then end its input
	}
	f, err := Create(name)
	if err != nil {
		return err
	}
	return f.Close()
}

// IsDevice reports whether name would be written directly.
func IsDevice(name string) bool {
	target, _, err := inspect(name)
	return err == nil && target == ""
}

// inspect returns the path to rename to, which is empty for a device, and the
// file that is there now, if any.
func inspect(name string) (target string, older fs.FileInfo, err error) {
	older, err = os.Stat(name)
	switch {
	case name == "":
		return "", nil, errors.New("the name is empty")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", nil, err
	case older.IsDir():
		return "", nil, errors.New("it is a folder")
	case !older.Mode().IsRegular():
		return "", older, nil
	default:
		// A rename would replace even a file that is protected from writing.
		probe, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return "", nil, err
		}
		probe.Close()
	}
	switch target = follow(name); {
	case isDescriptor(target) && older == nil:
		return "", nil, errors.New("that descriptor is not open") // and an input may yet get its number
	case isDescriptor(target):
		return "", older, nil // its file belongs to whoever opened it
	case older != nil && !mayReplace(target, older):
		return "", nil, errors.New("it is another user's, and its folder lets only the owner replace a file")
	}
	return target, older, nil
}

// Write appends to the file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if err == nil && !f.Direct() {
		err = f.syncer.wrote(f.file, n)
	}
	return n, f.fail(err)
}

// Direct reports whether the file is a device, which WriteAt cannot write to.
func (f *File) Direct() bool { return f.target == "" }

// WriteAt replaces bytes that were written before.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.fail(err)
}

// Flush ends the writing, and waits until the disk has the content. Flushing
// every output before committing any keeps a full disk from leaving only some.
func (f *File) Flush() error {
	if f.err == nil && !f.Direct() {
		_ = f.fail(f.syncer.finish(f.file))
	}
	if err := f.file.Close(); !errors.Is(err, os.ErrClosed) {
		return f.fail(err)
	}
	return f.err
}

// Commit flushes the file and puts it in its place.
func (f *File) Commit() error {
	if err := f.Flush(); err != nil || f.temporary == "" {
		return err
	}
	return f.place()
}

// Show puts the file in its place as it is. It grows there, and stays whatever follows.
func (f *File) Show() error {
	if f.err != nil || f.temporary == "" {
		return f.err
	}
	if runtime.GOOS != "windows" {
		return f.place()
	}
	// There an open file cannot be renamed.
	if err := f.Commit(); err != nil {
		return err
	}
	var err error
	f.file, err = os.OpenFile(f.target, os.O_WRONLY|os.O_APPEND, 0)
	return f.fail(err)
}

func (f *File) place() error {
	if err := f.settle(func() error { return os.Rename(f.temporary, f.target) }); err != nil {
		return err
	}
	syncFolderOf(f.target)
	return nil
}

// syncFolderOf makes a new name last. Not every system can, and a failure is no
// error: the name is in place, and a power cut leaves it or the older file.
func syncFolderOf(path string) {
	if folder, err := os.Open(folderOf(path) + "."); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// Close discards the file unless it was committed.
func (f *File) Close() error {
	f.file.Close()
	if f.temporary == "" {
		return nil
	}
	defer func() { _ = f.fail(os.ErrClosed) }()
	if err := f.settle(func() error { return os.RemoveAll(f.temporary) }); f.temporary != "" {
		return err
	}
	return nil
}

func (f *File) settle(action func() error) error {
	pending.Lock()
	defer pending.Unlock()
	if err := action(); err != nil {
		return f.fail(err)
	}
	delete(pending.paths, f.temporary)
	f.temporary = ""
	return nil
}

// fail keeps the first error, under the output's own name, and returns it.
func (f *File) fail(err error) error {
	if err == nil || f.err != nil {
		return f.err
	}
	f.err = failure(f.name, err)
	return f.err
}

// failure blames err on an output, without the path of its temporary file.
func failure(name string, err error) error {
	return &Error{Name: name, Err: cmp.Or(errors.Unwrap(err), err)}
}

// Error is every error of this package.
type Error struct {
	Name string // of the output
	Err  error
}

func (e *Error) Error() string {
	if errors.Is(e.Err, fs.ErrNotExist) {
		return fmt.Sprintf("cannot write %s: its folder does not exist", e.Name)
	}
	return fmt.Sprintf("cannot write %s: %v", e.Name, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Write makes a file of what write writes.
func Write(name string, write func(io.Writer) error) error {
	file, err := Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
