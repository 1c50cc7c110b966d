package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// folderKind is a format whose files make one matrix together.
type folderKind struct {
	kind
	// matches reports whether a folder with these files is of the kind. It may be nil.
	matches func(names []string) bool
	// reads returns those of the names that are read.
	reads func(names []string) []string
	open  func(context.Context, source.Folder, Options) (source.Reader, error)
}

// findInputs returns the inputs that a name stands for.
func (r *Reader) findInputs(name string, opts Options) ([]*file, error) {
	if name == "-" {
		if opts.Stdin == nil {
			return nil, errors.New(`there is no standard input to read for "-"`)
		}
		return []*file{{origin: origin{name: "standard input", stdin: opts.Stdin, opts: opts, size: redirectedSize(opts.Stdin)}}}, nil
	}
	if opts.FS != nil {
		return r.findInFS(name, opts)
	}
	info, err := os.Stat(name)
	if err != nil && fileSet(name+".bed", opts) != nil {
		return nil, fmt.Errorf("%w; for the PLINK file set, name %s.bed", cannotRead(name, err), name)
	}
	if err != nil {
		if typed := typedInput(name, opts); typed != nil {
			return typed, nil
		}
		return nil, cannotRead(name, err)
	}
	if !info.IsDir() {
		if set := fileSet(name, opts); set != nil {
			return set, nil
		}
		if f := r.besideMatrix(name, opts); f != nil {
			f.Add(matrix.Decision.Remark("read-as-folder", "%s is read with its barcodes and features, so that cells are rows; Options.Format mtx reads it alone, as it is stored", name))
			return []*file{f}, nil
		}
		return []*file{{origin: origin{name: name, opts: opts, size: regularSize(info)}}}, nil
	}
	entries, err := r.disk.readDir(name)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	if slices.ContainsFunc(entries, marksZarr) {
		return nil, fmt.Errorf("%s is a Zarr store, which cannot be read; save it as .h5ad, with anndata's read_zarr and write_h5ad, or an array as .npy", name)
	}
	l := list(name, entries)
	if opts.Format == "" || strings.EqualFold(opts.Format, tenxFolder.name) {
		if files, err := r.findSamples(name, entries, opts); err != nil || files != nil {
			return files, err
		}
	}
	for i, k := range folderKinds {
		if strings.EqualFold(opts.Format, k.name) || opts.Format == "" && k.matches != nil && k.matches(l.names) {
			l.matters = func(e fs.DirEntry) bool { return len(k.reads([]string{e.Name()})) > 0 }
			r.listings = append(r.listings, l)
			names := slices.SortedStableFunc(slices.Values(l.names), columns.CompareNaturally)
			return []*file{{origin: origin{name: name, home: name, folder: &folderKinds[i], members: names, opts: opts}}}, nil
		}
	}
	return r.findParts(name, opts)
}

func marksZarr(e fs.DirEntry) bool {
	return slices.Contains([]string{".zgroup", ".zarray", "zarr.json"}, e.Name())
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
