package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// folderKind is a format whose files make one matrix together.
type folderKind struct {
	kind
	// matches reports whether a folder with these files is of the kind.
	matches func(names []string) bool
	open    func(context.Context, source.Folder, Options) (source.Reader, error)
}

// find returns the inputs that a name stands for.
func find(name string, opts Options, remarks *run.Log) ([]*file, error) {
	if name == "-" {
		if opts.Stdin == nil {
			return nil, errors.New(`there is no standard input to read for "-"`)
		}
		return []*file{{name: "standard input", stdin: opts.Stdin, opts: opts, size: redirectedSize(opts.Stdin)}}, nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	if !info.IsDir() {
		return []*file{{name: name, opts: opts, size: regularSize(info)}}, nil
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for i, k := range folderKinds {
		if strings.EqualFold(opts.Format, k.name) || opts.Format == "" && k.matches(names) {
			slices.SortStableFunc(names, compareNaturally)
			return []*file{{name: name, folder: &folderKinds[i], members: names, opts: opts}}, nil
		}
	}
	return findParts(name, opts, remarks)
}

func regularSize(info fs.FileInfo) int64 {
	if !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// redirectedSize returns the size of standard input if it is a whole file.
func redirectedSize(stdin io.Reader) int64 {
	f, ok := stdin.(*os.File)
	if !ok {
		return 0
	}
	info, err := f.Stat()
	if at, seekErr := f.Seek(0, io.SeekCurrent); err != nil || seekErr != nil || at != 0 {
		return 0
	}
	return regularSize(info)
}

// findParts returns the data files in and below a folder, as Spark, Dask and
// pyarrow write them: names that begin with "." or "_" are not data.
func findParts(dir string, opts Options, remarks *run.Log) ([]*file, error) {
	byKind := map[string][]*file{}
	var partitioned, pictures bool
	err := fs.WalkDir(os.DirFS(dir), ".", func(relative string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, filepath.FromSlash(relative))
		if err != nil {
			return cannotRead(path, err)
		}
		name := entry.Name()
		hidden := relative != "." && strings.ContainsAny(name[:1], "._") && !strings.Contains(name, "=")
		switch {
		case name == "_delta_log" || name == ".hoodie" || strings.HasSuffix(name, ".metadata.json"):
			return fmt.Errorf("%s is a Delta, Hudi or Iceberg table, whose folder keeps deleted rows too; export it to plain Parquet", dir)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			partitioned = partitioned || strings.Contains(name, "=")
		case !hidden:
			pictures = pictures || imagefile.Named(name) && strings.Contains(relative, "/")
			k := byName(path)
			if k == nil || strings.HasPrefix(strings.ToLower(name), "readme") {
				return nil
			}
			info, err := os.Stat(path)
			if err != nil {
				return cannotRead(path, err)
			}
			if regularSize(info) > 0 {
				byKind[k.name] = append(byKind[k.name], &file{name: path, opts: opts, size: info.Size()})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := slices.Sorted(maps.Keys(byKind))
	chosen := strings.ToLower(opts.Format)
	switch {
	case len(found) == 0 && pictures:
		return nil, fmt.Errorf("%s has its images in folders of their own; name those, as in %s", dir, filepath.Join(dir, "*"))
	case len(found) == 0:
		return nil, fmt.Errorf("%s is a folder without data files; name a file, a 10x folder or a folder of parts", dir)
	case len(found) == 1:
		chosen = found[0]
	case byKind[chosen] == nil:
		return nil, fmt.Errorf("%s holds files of several formats (%s); name the files, or choose with Options.Format", dir, strings.Join(found, ", "))
	}
	files := byKind[chosen]
	slices.SortFunc(files, func(a, b *file) int { return cmp.Or(compareNaturally(a.name, b.name), cmp.Compare(a.name, b.name)) })
	remarks.Add(matrix.Note.Remark("folder-parts", "%s: its %s files are read as one data set, in the order of their names (%d in all)", dir, chosen, len(files)))
	if partitioned {
		remarks.Add(matrix.Decision.Remark("partitions-ignored", "%s: the values in the names of its folders (key=value) are not read as columns", dir))
	}
	return files, nil
}

// compareNaturally orders runs of digits by their value, so that part-2 comes before part-10.
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if restA == a || restB == b {
			x, y, restA, restB = a[:1], b[:1], a[1:], b[1:]
		}
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
