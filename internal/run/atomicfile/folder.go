package atomicfile

import (
	"os"
	"path/filepath"
)

// Folder is a new folder of outputs, which like a [File] is filled under a hidden
// name and then renamed.
type Folder struct{ entry File }

// CreateFolder starts a folder where there is nothing yet.
func CreateFolder(name string) (*Folder, error) {
	target := filepath.Clean(name)
	f := &Folder{File{name: name, target: target, temporary: beside(target)}}
	pending.Lock()
	defer pending.Unlock()
	if err := os.Mkdir(f.entry.temporary, 0o777); err != nil {
		return nil, failure(name, err)
	}
	pending.paths[f.entry.temporary] = true
	return f, nil
}

// Path returns where to make its files, which must be committed before it is.
func (f *Folder) Path() string { return f.entry.temporary }

// Flush does nothing, as each file is flushed by itself.
func (f *Folder) Flush() error { return nil }

// Commit puts the folder in its place.
func (f *Folder) Commit() error { return f.entry.place() }

// Close discards the folder and its files unless it was committed.
func (f *Folder) Close() error { return f.entry.Close() }
