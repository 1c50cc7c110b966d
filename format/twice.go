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
	var repeats []string
	for _, f := range r.files {
		if f.stamps == nil || f.piped() {
			continue
		}
		path, info := filepath.Clean(f.name), f.stamps[0].info
		if _, packed := extensions(path); packed != nil {
			path = path[:len(path)-len(packed.extension)]
		}
		key := look{info.Size(), info.ModTime().UnixNano()}
		if paths[path] || slices.ContainsFunc(alike[key], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			repeats = append(repeats, f.name)
		} else if len(alike[key]) < few { // thousands may look alike, if they came from an archive
			alike[key] = append(alike[key], info)
		}
		paths[path] = true
	}
	if repeats != nil {
		r.remarks.Add(matrix.Warning.Remark("file-repeated", "rows may count twice, as these are given again, or both packed and unpacked: %s", columns.List(repeats)))
	}
}
