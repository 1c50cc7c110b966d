package cli

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
)

// protect refuses the outputs, standard output among them, that would harm a file that is read.
func (a *app) protect(name string, info fs.FileInfo) error {
	input := atomicfile.Place{File: info}
	if input.Collides(a.outputs.screen) {
		return usagef("standard output goes to the input %s; send it to another file", name)
	}
	for _, output := range a.outputs.planned {
		if input.Collides(output.Place) {
			return usagef("%s would overwrite the input %s; give it another name", output.flag, output.name)
		}
	}
	return nil
}

// protectNamed protects an input as the command line names it, and notes it for the
// last check. Models, titles and pictures have no reader to watch them.
func (a *app) protectNamed(name string) error {
	stat := func() (fs.FileInfo, error) { return os.Stat(name) }
	if file, ok := a.stdin.(*os.File); ok && name == "-" {
		stat = file.Stat
	}
	before, err := stat()
	if err != nil {
		return nil //nolint:nilerr // reading it will say so
	}
	a.outputs.checks = append(a.outputs.checks, func() error {
		now, err := stat()
		if err == nil && before.Mode().IsRegular() && os.SameFile(before, now) && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return fmt.Errorf("%s %w; run again when nothing writes to it", summary.Files(name), format.ErrChanged)
		}
		return nil
	})
	return a.protect(name, before)
}

// protectData protects the files that the names of a data set stand for. It also
// refuses an output that the next run would take for one more of them, which for a
// pure folder is any file of rows.
func (a *app) protectData(names []string, pure bool, files iter.Seq2[string, fs.FileInfo]) error {
	formats := map[string]bool{}
	for name, info := range files {
		if err := a.protect(name, info); err != nil {
			return err
		}
		formats[partFormat(name)] = true
	}
	outputs := a.outputs.planned
	if path, err := filepath.EvalSymlinks("/dev/stdout"); err == nil && a.outputs.stdout != "" { // Linux tells where it is redirected
		outputs = append(slices.Clip(outputs), planned{target{"standard output", path, writesRows}, atomicfile.Find(path)})
	}
	for _, folder := range names {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		for _, output := range outputs {
			path, kind := output.Below(folder), partFormat(output.name)
			seen := path != nil && !slices.ContainsFunc(path, format.Hidden)
			if kind == pictures {
				seen = len(path) == 1 && path[0][0] != '.'
			}
			if seen && kind != "" && (formats[kind] || (pure || formats[""]) && output.use == writesRows) {
				return usagef("%s would put %s among the files of the input folder %s, where the next run would take it for data; give it another folder", output.flag, output.name, folder)
			}
		}
	}
	return nil
}

// pictures is the format of all pictures, which a folder may mix. Those in its subfolders are not read.
const pictures = "pictures"

// partFormat returns what a file in a folder is read as, or "" if its name does not tell.
func partFormat(name string) string {
	if format.PictureFormat(name) != "" {
		return pictures
	}
	return format.DataFormat(name)
}
