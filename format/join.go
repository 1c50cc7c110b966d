package format

import (
	"cmp"
	"fmt"

	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/matrix"
)

// join opens files as one data set, with one coding.
func join(name string, files []*file) (matrix.Dataset, error) {
	if err := startAll(files); err != nil {
		return nil, err
	}
	var parts []reshape.Part
	var first *file // of the folders of pictures
	for _, f := range files {
		if own := f.coding.Pixels; own.Bits > 0 {
			if first = cmp.Or(first, f); own != first.coding.Pixels {
				return nil, typed(f.name, fmt.Errorf("%s has images of %s, but %s of %s; save them all alike", f.name, images.Describe(own), first.name, images.Describe(first.coding.Pixels)))
			}
		}
		if f.Schema().Cols > 0 { // or it has no row that would tell its width
			parts = append(parts, reshape.Part{Reader: f, Name: f.name, Rest: f.rest})
		}
	}
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%s: it has no rows", name)
	case len(files) == 1:
		return files[0], nil
	}
	return reshape.Chain(parts)
}

// startAll opens the files with one base for their indices. A file seems to count
// from 1 until another uses the index 0, and is then read again.
func startAll(files []*file) error {
	var zero *file
	var doubtful error // of a file that may have a column more than it seems to
	for i, f := range files {
		if zero != nil {
			f.opts.Expect.IndexBase = matrix.FromZero
		}
		switch err := f.start(); {
		case f.coding.IndexBase == matrix.FromOne:
			doubtful = cmp.Or(doubtful, err)
		case err != nil:
			return err
		case f.coding.IndexBase == matrix.FromZero:
			zero = cmp.Or(zero, f)
		}
		if i > 0 {
			f.rest()
		}
	}
	if zero == nil {
		return doubtful
	}
	for _, f := range files {
		if f.coding.IndexBase != matrix.FromOne {
			continue
		}
		if f.piped() {
			return typed(f.name, fmt.Errorf("%s was read with indices from 1, but %s uses the index 0; give Options.Format libsvm0", f.name, zero.name))
		}
		f.Close()
		f.reader, f.opts.Expect.IndexBase = nil, matrix.FromZero
		if err := f.start(); err != nil {
			return err
		}
	}
	return nil
}
