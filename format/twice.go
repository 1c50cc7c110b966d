package format

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// warnOfRepeats names the inputs that are an earlier one again: by the same path,
// through a link, or packed beside it.
func (r *Reader) warnOfRepeats() {
	type look struct{ size, time int64 }
	paths, alike := map[string]bool{}, map[look][]fs.FileInfo{}
	linked := func(info fs.FileInfo) bool {
		key := look{info.Size(), info.ModTime().UnixNano()}
		met := slices.ContainsFunc(alike[key], func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		if !met && len(alike[key]) < few { // thousands may look alike, if they came from an archive
			alike[key] = append(alike[key], info)
		}
		return met
	}
	var repeats []string
	for _, f := range r.files {
		if f.stamps == nil && f.opts.FS == nil || f.piped() {
			continue
		}
		path := unpackedName(filepath.Clean(f.name))
		if paths[path] || f.stamps != nil && linked(f.stamps[0].info) {
			repeats = append(repeats, f.name)
		}
		paths[path] = true
	}
	if repeats != nil {
		r.remarks.Add(matrix.Warning.Remark("file-repeated", "rows may count twice, as these are given again, or both packed and unpacked: %s", columns.List(repeats)))
	}
}

// unpackedName returns a name without the extension of its compression, if it has one.
func unpackedName(name string) string {
	if _, packed := extensions(name); packed != nil {
		return name[:len(name)-len(packed.extension)]
	}
	return name
}
