// Package h5data finds the data set in an HDF5 file: an AnnData object (.h5ad), a
// matrix of Cell Ranger's, or any array.
package h5data

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// file is an open input.
type file struct {
	ctx  context.Context // with the account that lasts as long as its reader
	in   source.Input
	opts options.Read
	root *hdf5.Object
}

// Open reads the data set that the options name, or else the one that the file is made for. It needs in.At.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	root, err := hdf5.Open(ctx, in.At, in.Size)
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	f := &file{ctx, in, opts, root}
	if opts.Array != "" {
		return f.openNamed(strings.Trim(opts.Array, "/"))
	}
	switch {
	case isAnnData(root):
		return f.openAnnData(root)
	case root.Has("matrix/barcodes"):
		return f.openCellRanger("matrix")
	}
	genomes, err := f.genomes()
	switch {
	case err != nil:
		return nil, err
	case genomes != nil:
		return f.openGenome(genomes)
	}
	return f.openOnly()
}

// fail names the file in an error of its container.
func (f *file) fail(err error) error {
	if err == nil {
		return nil
	}
	return f.in.Errorf("%w", err)
}

// damaged returns the error for parts that do not fit together.
func (f *file) damaged(path, format string, args ...any) error {
	return f.in.Errorf("%s: %s; the file is damaged, so copy or save it again", path, fmt.Sprintf(format, args...))
}

// vector returns a member of a group that must be an array of one dimension.
func (f *file) vector(group *hdf5.Object, name string) (*hdf5.Array, error) {
	o, err := group.Get(name)
	switch {
	case errors.Is(err, hdf5.ErrNotFound):
		return nil, f.damaged(group.Path, "it lacks %q", name)
	case err != nil:
		return nil, f.fail(err)
	case o.Data == nil || len(o.Data.Shape) != 1:
		return nil, f.damaged(o.Path, "it is not a list")
	}
	return o.Data, nil
}

// refuse reports the first of some options that was given, and means nothing to this kind of data.
func (f *file) refuse(kind string, names ...string) error {
	given := map[string]bool{"Layer": f.opts.Layer != "", "Genome": f.opts.Genome != "", "FeatureType": len(f.opts.FeatureType) > 0}
	for _, name := range names {
		if given[name] {
			return f.in.Errorf("Options.%s does not apply to %s; leave it out", name, kind)
		}
	}
	return nil
}
