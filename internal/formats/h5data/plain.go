package h5data

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

func isMatrix(a *hdf5.Array) bool { return len(a.Shape) > 1 && a.Type.Numeric() }

// contents lists the paths of a file's arrays and sparse matrices, each also with
// its shape, and those of them that are matrices.
func (f *file) contents() (paths, described, matrices []string, err error) {
	sparse := "\x00" // the group whose parts come next
	err = f.root.Walk(func(o *hdf5.Object) error {
		path, shape := o.Path[1:], "sparse"
		if o.Data == nil {
			if layout, _, err := sparseLayout(o); layout == "" {
				return err
			}
			sparse = path + "/"
		} else if shape = strings.ReplaceAll(strings.Trim(fmt.Sprint(o.Data.Shape), "[]"), " ", " × "); strings.HasPrefix(path, sparse) {
			return nil
		}
		paths, described = append(paths, path), append(described, fmt.Sprintf("%s (%s)", path, shape))
		if o.Data == nil || isMatrix(o.Data) {
			matrices = append(matrices, path)
		}
		return nil
	})
	return paths, described, matrices, f.fail(err)
}

// openOnly reads the only matrix of a file that is of no known kind.
func (f *file) openOnly() (source.Reader, error) {
	if f.root.Has("matrix") && f.root.Has("row_attrs") && f.root.Has("col_attrs") {
		return nil, &matrix.AmbiguityError{Saw: f.in.Name + " is a loom file, which has genes as rows, and whose names are not read", Readings: []matrix.Reading{
			{If: "cells are the observations", Use: "Options.Array matrix Options.Transpose"}, {If: "genes are", Use: "Options.Array matrix"},
		}}
	}
	paths, described, matrices, err := f.contents()
	switch {
	case err != nil:
		return nil, err
	case paths == nil:
		return nil, f.in.Errorf("it is an HDF5 file without arrays")
	case matrices == nil:
		return nil, f.in.Errorf("it has no matrix of numbers, only %s; Options.Array reads a list of numbers as one column", columns.List(described))
	case len(matrices) == 1:
		r, err := f.openNamed(matrices[0])
		if err == nil && len(paths) > 1 {
			r.Add(f.in.OnlyMatrix(paths, matrices[0]))
		}
		return r, err
	}
	return nil, f.in.AskWhichArray(described, matrices)
}

// openNamed reads an array, a sparse matrix, or an AnnData object within the file.
func (f *file) openNamed(path string) (source.Reader, error) {
	o, err := f.find(path)
	if err != nil {
		return nil, err
	}
	if isAnnData(o) {
		return f.openAnnData(o)
	}
	annotated := isAnnData(f.root)
	if annotated && f.opts.Layer == "" {
		all, err := f.layers(f.root)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(all, func(l layer) bool { return l.matrix == path }); at >= 0 {
			f.opts.Layer = all[at].name
			return f.openAnnData(f.root)
		}
	}
	if err := f.refuse("a plain array", "Layer", "Genome", "FeatureType"); err != nil {
		return nil, err
	}
	var v values
	var remarks []matrix.Remark
	ofCells := annotated && (strings.HasPrefix(path, "obsm/") || strings.HasPrefix(path, "obsp/"))
	if o.Data != nil && !ofCells {
		v, remarks, err = f.meant(o)
	} else if v, err = f.matrixAt(o); err == nil && ofCells {
		remarks, err = f.labelCells(f.root, &v)
	}
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s, array %q", f.in.Name, path)
	r, err := reshape.Select(name, source.Indexed(name, v.schema, v.Rows), f.opts)
	if err != nil {
		return nil, err
	}
	if r.Add(remarks...); v.long {
		r = source.LongIntegers{Reader: r}
	}
	return r, nil
}

// find returns the object at a path or, as in the obsm of anndata before 0.7, a member of an array of records.
func (f *file) find(path string) (*hdf5.Object, error) {
	o, err := f.root.Get(path)
	if !errors.Is(err, hdf5.ErrNotFound) {
		return o, f.fail(err)
	}
	if at := strings.LastIndex(path, "/"); at > 0 {
		if table, err := f.root.Get(path[:at]); err == nil {
			if column, err := table.Column(path[at+1:]); err == nil {
				return column, nil
			}
		}
	}
	paths, _, _, err := f.contents()
	if err != nil {
		return nil, err
	}
	return nil, f.in.Errorf("Options.Array: there is no array %q; %s", path, columns.Suggest(path, paths))
}
