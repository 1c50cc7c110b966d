package format

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// stamp is what the system said of a file when it was found.
type stamp struct {
	path string
	info fs.FileInfo
}

// Files lists every file that the reader reads, with its path and what
// [os.SameFile] knows it by: the parts or pictures of a folder, the files beside
// a 10x matrix, and Options.Stdin if that is a file, as "standard input".
func (r *Reader) Files() iter.Seq2[string, fs.FileInfo] {
	return func(yield func(string, fs.FileInfo) bool) {
		for _, f := range r.files {
			for _, s := range f.stamps {
				if !yield(s.path, s.info) {
					return
				}
			}
		}
	}
}

// stamp notes the files that an input is read from.
func (f *file) stamp() error {
	if f.stdin != nil {
		if opened, ok := f.stdin.(*os.File); ok {
			if info, err := opened.Stat(); err == nil {
				f.stamps = []stamp{{f.name, info}}
			}
		}
		return nil
	}
	paths := []string{f.name}
	if f.folder != nil {
		paths = f.folder.reads(f.members)
		for i, name := range paths {
			paths[i] = filepath.Join(f.name, name)
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return cannotRead(path, err)
		}
		f.stamps = append(f.stamps, stamp{path, info})
	}
	return nil
}
